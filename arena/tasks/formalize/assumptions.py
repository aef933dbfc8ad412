"""The numbers of a game that its description doesn't give."""

import re
from collections.abc import Iterator
from fractions import Fraction

from arena.common.numbers import number
from arena.common.text import normal
from arena.games.trees.nodes import CHANCE
from arena.games.trees.tree import TreeGame
from arena.tasks.formalize.drafts import Draft
from arena.tasks.formalize.form import Json

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
_WHOLE = {word: at for at, word in enumerate(_SMALL.split())} | {"nothing": 0, "none": 0, "once": 1, "twice": 2}
_WHOLE |= {word: 10 * at for at, word in enumerate(_TENS.split(), 2)}
_PARTS = {word: at for at, word in enumerate(_ORDINALS.split(), 3)} | {"half": 2, "quarter": 4}
_PARTS |= {"percent": 100, "%": 100}
_LARGE = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_TOKEN = re.compile(r"\d{1,3}(?:,\d{3}){1,9}(?!\d)(?:\.\d{1,40})?|\d{0,40}\.\d{1,40}|\d{1,40}|[a-z]+|[%/⁄]")
_BETWEEN = ("/", "⁄", "in", "of")


def assumptions(draft: Draft, description: str) -> list[Json]:
    """Those that the model declares, and then the payoffs and probabilities that appear nowhere in the text."""
    stated = {*_stated(description)}
    known = stated | {value for each in draft.assumed for value in _stated(each["number"])}
    unstated = [(what, value) for what, value in dict.fromkeys(_used(draft)) if abs(value) not in known]
    return [{**each, "declared": True} for each in draft.assumed] + [
        {"number": number(value), "why": f"this {what} appears nowhere in the text", "declared": False}
        for what, value in unstated
    ]


def _used(draft: Draft) -> Iterator[tuple[str, Fraction]]:
    if isinstance(draft.game, TreeGame):
        for node in draft.game.nodes:
            yield from (("probability" if node.seat == CHANCE else "payoff", Fraction(each)) for each in node.values)
    else:
        yield from (("payoff", value) for cell in draft.game.table.cells for value in cell)


def _stated(text: str) -> Iterator[Fraction]:
    """Without signs, since prose says "loses 3". Words for numbers are read in English only."""
    tokens = _TOKEN.findall(normal(text).casefold().replace("per cent", "percent"))
    values = [_value(token) for token in tokens]
    for at, (token, value) in enumerate(zip(tokens, values, strict=True)):
        before = values[at - 1] if at else None
        if value is not None:
            yield value
            if before and tokens[at - 1] in _TENS.split() and value < 10:
                values[at] = before + value
                yield before + value
            if value and at and tokens[at - 1] in _BETWEEN:  # 1/3, one in three, 1 time in 3, one out of three.
                yield from (above / value for above in values[max(0, at - 3) : at - 1] if above)
        elif parts := _PARTS.get(token.removesuffix("s")):
            yield Fraction(before or 1) / parts
        elif token in _LARGE:
            yield Fraction(before or 1) * _LARGE[token]


def _value(token: str) -> Fraction | None:
    if token[-1].isdigit():
        return Fraction(token.replace(",", ""))
    return Fraction(_WHOLE[token]) if token in _WHOLE else None
