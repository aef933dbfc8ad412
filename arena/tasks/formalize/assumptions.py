"""The numbers of a game that its description doesn't give."""

import re
from collections.abc import Iterator
from fractions import Fraction

from arena.common.numbers import number
from arena.common.text import normal
from arena.games.trees.nodes import CHANCE
from arena.games.trees.tree import TreeGame
from arena.tasks.formalize.drafts import Draft
from arena.tasks.formalize.findings import Assumption

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
_WHOLE = {word: value for value, word in enumerate(_SMALL.split())} | {"nothing": 0, "none": 0, "once": 1, "twice": 2}
_WHOLE |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_PARTS = {word: parts for parts, word in enumerate(_ORDINALS.split(), 3)} | {"half": 2, "quarter": 4}
_PARTS |= {"percent": 100, "%": 100}
_LARGE = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_TOKEN = re.compile(r"\d{1,3}(?:,\d{3}){1,9}(?!\d)(?:\.\d{1,40})?|\d{0,40}\.\d{1,40}|\d{1,40}|[a-z]+|[%/⁄]")
_FRACTION_BARS = ("/", "⁄", "in", "of")  # As in 1/3, one in three, 1 time in 3, one out of three.


def assumptions(draft: Draft, description: str) -> list[Assumption]:
    """The numbers that the model says it assumed, then the payoffs and probabilities that the text doesn't state."""
    known = {*_numbers_in_text(description)}
    known |= {value for entry in draft.assumed for value in _numbers_in_text(entry["number"])}
    declared = [Assumption(**entry, declared=True) for entry in draft.assumed]
    undeclared = [
        Assumption(number=number(value), why=f"this {role} appears nowhere in the text", declared=False)
        for role, value in dict.fromkeys(_numbers_in_game(draft))
        if abs(value) not in known
    ]
    return declared + undeclared


def _numbers_in_game(draft: Draft) -> Iterator[tuple[str, Fraction]]:
    """Each number of a game, after its role: "payoff" or "probability"."""
    if isinstance(draft.game, TreeGame):
        for node in draft.game.nodes:
            role = "probability" if node.seat == CHANCE else "payoff"
            yield from ((role, Fraction(value)) for value in node.values)
    else:
        yield from (("payoff", value) for cell in draft.game.table.cells for value in cell)


def _numbers_in_text(text: str) -> Iterator[Fraction]:
    """All numbers that a text may mean, without signs, since prose says "loses 3". Words are read in English only."""
    tokens = _TOKEN.findall(normal(text).casefold().replace("per cent", "percent"))
    values = [_token_value(token) for token in tokens]
    for index, (token, value) in enumerate(zip(tokens, values, strict=True)):
        previous_token, previous = (tokens[index - 1], values[index - 1]) if index else ("", None)
        if value is not None:
            yield value
            if previous and previous_token in _TENS.split() and value < 10:  # As in twenty-five.
                values[index] = previous + value
                yield previous + value
            if value and previous_token in _FRACTION_BARS:
                yield from (numerator / value for numerator in values[max(0, index - 3) : index - 1] if numerator)
        elif parts := _PARTS.get(token.removesuffix("s")):
            yield Fraction(previous or 1) / parts
        elif token in _LARGE:
            yield Fraction(previous or 1) * _LARGE[token]


def _token_value(token: str) -> Fraction | None:
    if token[-1].isdigit():
        return Fraction(token.replace(",", ""))
    return Fraction(_WHOLE[token]) if token in _WHOLE else None
