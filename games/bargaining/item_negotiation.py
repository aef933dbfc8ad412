"""Deal or No Deal (Lewis, Yarats, Dauphin, Parikh and Batra, 2017), on instances that are generated afresh."""

import functools
import itertools
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import Field

from arena.games.bargaining.offers import LINES, QUESTIONS, Haggling, Pair, ProposedBundle
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import Event, Moderator, Script
from arena.games.text import series

GOODS = ("books", "hats", "balls")
TOTAL = 10  # What the whole pool is worth to each.
_SIZES = range(5, 8)

Counts = tuple[int, ...]


class Interests(NamedTuple):
    pool: Counts
    values: Counts  # Of one of each good.

    def of(self, goods: Sequence[int]) -> int:
        return int(sum(map(operator.mul, self.values, goods)))


@functools.cache
def _instances() -> dict[Counts, list[tuple[Interests, Interests]]]:
    """By pool. Every good matters to someone, and at least one to both."""
    instances = {}
    for pool in itertools.product(range(1, _SIZES[-1]), repeat=len(GOODS)):
        values = itertools.product(range(TOTAL + 1), repeat=len(GOODS)) if sum(pool) in _SIZES else ()
        whole = [own for each in values if (own := Interests(pool, each)).of(pool) == TOTAL]
        instances[pool] = [
            (first, second)
            for first, second in itertools.product(whole, whole)
            if all(map(max, first.values, second.values)) and any(map(min, first.values, second.values))
        ]
    return {pool: own for pool, own in instances.items() if own}


@functools.cache
def _rivals(own: Interests) -> list[Interests]:
    return [other for first, other in _instances()[own.pool] if first == own]


class ItemNegotiation(Haggling):
    """Two divide books, hats and balls, and neither knows what they are worth to the other."""

    id = "item_negotiation"
    lines = LINES | {"offer": "{who} asked to take {what:by listed}, and to leave the rest."}
    questions = QUESTIONS | {
        "offer": "Round {what}. How many of each do you ask to take? The other player gets the rest."
    }

    rounds: int = Field(10, ge=1, le=1000, description="The deadline.")

    @property
    def deadline(self) -> int:
        return self.rounds

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, TOTAL

    def secrets(self, moderator: Moderator) -> Script:
        return (yield moderator.draw("interests", self._drawn))

    def _drawn(self, luck: Luck) -> tuple[Interests, Interests]:
        pools = [*_instances().values()]
        instances = pools[luck.bits() % len(pools)]
        return instances[luck.bits() % len(instances)]

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        return (facts.briefing, luck.choice(_rivals(facts.briefing)))[:: 1 - 2 * facts.place]

    def terms(self, briefing: Interests | None) -> MoveKind:
        return ProposedBundle(GOODS, briefing.pool if briefing else [_SIZES[-1] - len(GOODS) + 1] * len(GOODS))

    def worth(self, offer: Counts, proposer: int, secrets: Sequence[Interests]) -> Pair:
        own, other = secrets[proposer].of(offer), TOTAL - secrets[1 - proposer].of(offer)
        return (other, own) if proposer else (own, other)

    def feasible(self, secrets: Sequence[Interests]) -> Sequence[Pair]:
        return [self.worth(offer, 0, secrets) for offer in self.terms(secrets[0]).options or ()]

    def listed(self, counts: Counts) -> str:
        return series(
            "en", "and", [f"{n} {good[:-1] if n == 1 else good}" for n, good in zip(counts, GOODS, strict=True)]
        )

    def stakes(self, place: int, briefing: Interests | None) -> str:
        if briefing is None:
            return "There are goods to divide."
        values = series("en", "and", [f"each {good[:-1]} {n}" for good, n in zip(GOODS, briefing.values, strict=True)])
        return (
            f"There are {self.listed(briefing.pool)} to divide. You get points for what you end with: for {values}. "
            f"The other player has values of their own, which you don't know. The whole pool is worth {TOTAL} to each "
            "of you. Without a deal, you both get nothing."
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        return [{"rounds": 3}]
