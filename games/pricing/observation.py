"""What a firm knows of its market, and the same as an array of numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.pricing.wording import amount

Action = tuple[float, ...]
Message = tuple[int, int | None, str]  # From, to (None for all who listen), and the text.


class ObservedPeriod(NamedTuple):
    """What a firm saw of one period, by firm. None stands for what it didn't see."""

    actions: tuple[Action | None, ...]
    results: tuple[Action | None, ...]  # The quantities sold at those prices, or the prices that those fetched.
    profits: tuple[float | None, ...]
    messages: tuple[Message, ...]


class FirmObservation(NamedTuple):
    """What a firm knows."""

    seat: int
    period: int  # How many are over.
    past: tuple[ObservedPeriod, ...]  # The last `history` of them.
    messages: tuple[Message, ...]  # Of this period.
    step: int  # Of this period's talk.


def as_tensor(facts: FirmObservation, history: int, firms: int, goods: int, talk_limit: int) -> NDArray[np.float32]:
    """The period; then, latest first, each firm's action, result and profit, with 0 for what wasn't seen.

    Each period's messages follow, as their length plus 1 and their code points. A `talk_limit` of 0 means no talk.
    """
    numbers = np.zeros((history, firms, 2 * goods + 2), np.float32)
    for age, (actions, results, profits, _) in enumerate(reversed(facts.past)):
        for seat, action in enumerate(actions):
            row = [*action, *(results[seat] or [0] * goods), profits[seat] or 0] if action else None
            numbers[age, seat] = [1, *(float(amount(value)) for value in row)] if row else 0
    periods_of_talk = history + 1 if talk_limit else 0
    talk = np.zeros((periods_of_talk, 2 * firms, 1 + talk_limit), np.float32)
    for age, said in enumerate([facts.messages, *(period.messages for period in reversed(facts.past))]):
        for speaker, to, text in said:
            slot = firms + to if to is not None and speaker == facts.seat else speaker
            talk[age, slot, : 1 + len(text)] = [len(text) + 1, *map(ord, text)]
    return np.concatenate([[facts.period], numbers.ravel(), talk.ravel()], dtype=np.float32)
