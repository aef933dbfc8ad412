"""Read the probability of each option from the alternatives that a provider lists for each token."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

_VALUE = re.compile(r"""["']move["']\s*:\s*["']?(?=[^\s"'])""", re.I)
_VALUE_END = r"""\s*(["'},\n]|\.\Z)"""
_BARE = re.compile(r"""\A[\s"'*]*(?=\S)""")


class Token(NamedTuple):
    """A token of a reply, with those that the provider lists in its place."""

    text: str
    alternatives: dict[str, float]  # Log-probabilities, the token's own included.


class Scores(NamedTuple):
    """How a model's probability is spread over the options, as far as it can be seen."""

    probabilities: Sequence[float]  # What is known to fall on each option.
    ambiguous: float = 0.0  # On tokens that begin several options, and that the reply didn't go on from.
    unlisted: float = 0.0  # The most that can fall on options that are missing from the list.


def merged(readings: Sequence[Scores]) -> Scores:
    """What several replies to one prompt show together: each may have gone on from another token."""
    known = [max(column) for column in zip(*(scores.probabilities for scores in readings), strict=True)]
    ambiguous = min(sum(scores.probabilities) + scores.ambiguous for scores in readings) - sum(known)
    return Scores(known, max(0.0, ambiguous), 0.0 if all(known) else max(scores.unlisted for scores in readings))


def reasons_first(text: str) -> bool:
    """Whether words come before the move, so that its probabilities hold only given those words."""
    matches = list(_VALUE.finditer(text))
    return bool(matches and re.search(r"\w", text[: matches[-1].start()].replace("```json", "")))


def option_scores(tokens: Sequence[Token], options: Sequence[str]) -> Scores:
    """The probabilities at the place where the reply gives its move. They are 0 if it has no such place."""
    text = "".join(token.text for token in tokens)
    # Case is ignored, unless it is all that tells two options apart.
    fold = str.casefold if len({option.casefold() for option in options}) == len(set(options)) else str
    keys = [fold(option).strip() for option in options]
    matches = list(_VALUE.finditer(text))
    if not matches and fold(text.strip(" \n\"'*.")) in keys:
        matches = list(_BARE.finditer(text))
    if not matches:
        return Scores([0.0] * len(options))
    start = matches[-1].end()
    ends = list(itertools.accumulate(len(token.text) for token in tokens))
    first = next(index for index, end in enumerate(ends) if end > start)
    lead = tokens[first].text[: start - ends[first] + len(tokens[first].text)].strip()
    probabilities = [0.0] * len(options)
    ambiguous = unlisted = 0.0
    written, reach = "", 1.0  # The part of the move so far, and its probability.

    def begun(piece: str) -> list[int]:
        """The options that the reply may still be naming, if this piece comes next."""
        value = (written + piece).lstrip()
        value = fold(value[len(lead) :].lstrip()) if value.startswith(lead) else ""
        ended = [index for index, key in enumerate(keys) if re.match(re.escape(key) + _VALUE_END, value)]
        unfinished = [index for index, key in enumerate(keys) if value and key.startswith(value)]
        # What ends one option may go on to another, as in L and L'.
        longest = max((len(keys[index]) for index in ended), default=0)
        return unfinished or [index for index in ended if len(keys[index]) == longest]

    sought = set(range(len(options)))
    for token in tokens[first:]:
        shares = {piece: math.exp(logprob) for piece, logprob in token.alternatives.items()}
        for piece, share in shares.items():
            fits = begun(piece)
            sought -= set(fits)
            if len(fits) == 1:
                probabilities[fits[0]] += reach * share
            elif fits and piece != token.text:
                ambiguous += reach * share
        # The list holds the likeliest tokens, and the one that was written.
        least = min([share for piece, share in shares.items() if piece != token.text] or [1.0])
        unlisted += reach * min(max(0.0, 1 - sum(shares.values())), len(sought) * least)
        sought = set(begun(token.text))
        if len(sought) < 2:
            break
        written, reach = written + token.text, reach * shares[token.text]
    return Scores(probabilities, ambiguous, unlisted)
