"""Read the probability of each option from the alternatives that a provider lists for each token."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from arena.games.errors import InputError

_VALUE = re.compile(r"""["']move["']\s*:\s*["']?(?=[^\s"'])""", re.I)
_BARE = re.compile(r"""\A[\s"'*]*(?=\S)""")
_UNRESOLVED = 0.01  # The most probability that may fall on tokens that begin several options.


class Token(NamedTuple):
    text: str
    alternatives: dict[str, float]  # Log-probabilities, the token's own included.


def option_probabilities(tokens: Sequence[Token], options: Sequence[str]) -> list[float] | None:
    """The probabilities at the place where the reply gives its move, or None if it has no such place."""
    text = "".join(token.text for token in tokens)
    keys = [option.casefold() for option in options]
    places = list(_VALUE.finditer(text))
    if not places and text.strip(" \n\"'*.").casefold() in keys:
        places = list(_BARE.finditer(text))
    if not places:
        return None
    start = places[-1].end()
    ends = list(itertools.accumulate(len(token.text) for token in tokens))
    first = next(at for at, end in enumerate(ends) if end > start)
    lead = tokens[first].text[: start - ends[first] + len(tokens[first].text)].strip()
    probabilities, unresolved, reach, written = [0.0] * len(options), 0.0, 1.0, ""

    def begun(piece: str) -> list[int]:
        """The options that the reply may still be naming, if this piece comes next."""
        value = (written + piece).lstrip()
        value = value[len(lead) :].lstrip().casefold() if value.startswith(lead) else ""
        ended = [at for at, key in enumerate(keys) if re.match(re.escape(key) + r"""\s*(["'},\n]|\.\Z)""", value)]
        return ended or [at for at, key in enumerate(keys) if value and key.startswith(value)]

    for token in tokens[first:]:
        for piece, logprob in token.alternatives.items():
            fits = begun(piece)
            if len(fits) == 1:
                probabilities[fits[0]] += reach * math.exp(logprob)
            elif fits and piece != token.text:
                unresolved += reach * math.exp(logprob)
        if len(begun(token.text)) < 2:
            break
        reach, written = reach * math.exp(token.alternatives[token.text]), written + token.text
    if unresolved > _UNRESOLVED:
        raise InputError(
            "decide=score can't tell these moves apart, because they begin with the same token; "
            "use game.labels=neutral or llm.decide=generate"
        )
    return probabilities
