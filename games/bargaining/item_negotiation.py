"""Deal or No Deal (Lewis, Yarats, Dauphin, Parikh and Batra, 2017), on instances that are generated afresh."""

import functools
import itertools
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import Field, JsonValue

from arena.games.bargaining.offers import LINES, PHRASES, QUESTIONS, Haggling, Pair, ProposedBundle
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import Event, Moderator, Script

GOODS = ("books", "hats", "balls")
TOTAL = 10  # What the whole pool is worth to each.
_POOL_SIZES = range(5, 8)

Counts = tuple[int, ...]  # A number for each of the goods.


class Interests(NamedTuple):
    """What a seat knows: the pool of goods, and what they are worth to it."""

    pool: Counts
    values: Counts  # Of one of each good.

    def of(self, goods: Sequence[int]) -> int:
        """What these goods are worth to the seat."""
        return int(sum(map(operator.mul, self.values, goods)))


@functools.cache
def instances() -> dict[Counts, list[tuple[Interests, Interests]]]:
    """Every instance of the game, by pool. Every good matters to someone, and at least one to both."""
    by_pool = {}
    for pool in itertools.product(range(1, _POOL_SIZES[-1]), repeat=len(GOODS)):
        if sum(pool) not in _POOL_SIZES:
            continue
        candidates = (Interests(pool, values) for values in itertools.product(range(TOTAL + 1), repeat=len(GOODS)))
        possible = [interests for interests in candidates if interests.of(pool) == TOTAL]
        by_pool[pool] = [
            (first, second)
            for first, second in itertools.product(possible, possible)
            if all(map(max, first.values, second.values)) and any(map(min, first.values, second.values))
        ]
    return {pool: pairs for pool, pairs in by_pool.items() if pairs}


@functools.cache
def _rivals(interests: Interests) -> list[Interests]:
    return [second for first, second in instances()[interests.pool] if first == interests]


class ItemNegotiation(Haggling):
    """Two divide books, hats and balls, and neither knows what they are worth to the other."""

    id = "item_negotiation"
    named = (*Haggling.answers, *GOODS)
    phrases = PHRASES | {
        "book": "book",
        "hat": "hat",
        "ball": "ball",
        "goods": "{count} {goods}",
        "value": "each {good} {value}",
        "undrawn": "There are goods to divide.",
        "rules": (
            "There are {pool} to divide. You get points for what you end with: for {values}. The other player has "
            "values of their own, which you don't know. The whole pool is worth {total} to each of you. Without a "
            "deal, you both get nothing."
        ),
    }
    lines = LINES | {"offer": "{who} asked to take {what:by describe_goods}, and to leave the rest."}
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
        pools = [*instances().values()]
        pairs = pools[luck.bits() % len(pools)]
        return pairs[luck.bits() % len(pairs)]

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> tuple[Interests, ...]:
        rival = luck.choice(_rivals(facts.briefing))
        return (rival, facts.briefing) if facts.place else (facts.briefing, rival)

    def terms(self, briefing: Interests | None) -> MoveKind:
        most = briefing.pool if briefing else [_POOL_SIZES[-1] - len(GOODS) + 1] * len(GOODS)
        return ProposedBundle(GOODS, most, [*map(self.phrasebook.label, GOODS)])

    def worth(self, offer: Counts, proposer: int, secrets: Sequence[Interests]) -> Pair:
        taken, left = secrets[proposer].of(offer), TOTAL - secrets[1 - proposer].of(offer)
        return (left, taken) if proposer else (taken, left)

    def feasible(self, secrets: Sequence[Interests]) -> Sequence[Pair]:
        return [self.worth(offer, 0, secrets) for offer in self.terms(secrets[0]).options or ()]

    def describe_goods(self, counts: Counts) -> str:
        goods = [
            self.say("goods", count=count, goods=self.say(good[:-1]) if count == 1 else self.phrasebook.label(good))
            for count, good in zip(counts, GOODS, strict=True)
        ]
        return self.phrasebook.series("and", goods)

    def stakes(self, place: int, briefing: Interests | None) -> str:
        if briefing is None:
            return self.say("undrawn")
        by_good = zip(GOODS, briefing.values, strict=True)
        values = self.phrasebook.series(
            "and", (self.say("value", good=self.say(good[:-1]), value=value) for good, value in by_good)
        )
        return self.say("rules", pool=self.describe_goods(briefing.pool), values=values, total=TOTAL)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"rounds": 3}]
