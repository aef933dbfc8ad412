"""Bilateral trade, in which neither knows what the good is worth to the other (Myerson and Satterthwaite, 1983)."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.games.bargaining.offers import LINES, PHRASES, QUESTIONS, Haggling, Pair, ProposedNumber
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import Event, Moderator, Script, evenly

SELLER, BUYER = range(2)
_MOST_LISTED = 400  # The most pairs of a cost and a value that chance lists.
_Amount = Annotated[int, Field(ge=0, le=100_000)]


class BuyerSeller(Haggling):
    """A seller with a private cost and a buyer with a private value take turns to name a price."""

    id = "buyer_seller"
    phrases = PHRASES | {
        "seller": "You are the seller of one good.",
        "buyer": "You are the buyer of one good.",
        "rules": (
            "At an agreed price, the seller gets the price less their cost, and the buyer their value less the price. "
            "Without a deal, you both get nothing. The cost is a whole number from {least_cost} to {most_cost}, and "
            "the value from {least_value} to {most_value}, all equally likely. Each of you knows only their own."
        ),
        "your_cost": "Your cost is {secret}.",
        "your_value": "Your value is {secret}.",
        "undrawn": "not drawn yet",
    }
    lines = LINES | {"offer": "{who} offered a price of {what}."}
    questions = QUESTIONS | {"offer": "Round {what}. What price do you offer?"}

    rounds: int = Field(6, ge=1, le=1000, description="The deadline.")
    cost: tuple[_Amount, _Amount] = Field((0, 100), description="The least and the most that the seller's can be.")
    value: tuple[_Amount, _Amount] = Field((0, 100), description="The same of the buyer's value.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, (low, high) in (("cost", self.cost), ("value", self.value)):
            if low > high:
                raise InputError(f"game.{name} must go from its least to its most; write [{high},{low}]")
        if self.value[1] <= self.cost[0]:
            raise InputError("no game.value is above any game.cost, so trade can gain nothing; raise game.value")
        return self

    @property
    def deadline(self) -> int:
        return self.rounds

    @property
    def dearest(self) -> int:
        """The highest price that may be offered."""
        return max(self.cost[1], self.value[1])

    @property
    def bounds(self) -> tuple[float, float]:
        return -self.dearest, self.dearest

    def secrets(self, moderator: Moderator) -> Script:
        return (yield moderator.draw("worth", self._listed or self._drawn))

    @functools.cached_property
    def _listed(self) -> Sequence[tuple[tuple[int, int], float]]:
        """Every pair of a cost and a value if they are few, so that the game has a tree to solve; otherwise none."""
        costs, values = (range(low, high + 1) for low, high in (self.cost, self.value))
        return evenly([*itertools.product(costs, values)]) if len(costs) * len(values) <= _MOST_LISTED else ()

    def _drawn(self, luck: Luck) -> tuple[int, ...]:
        return tuple(low + int(luck.random() * (high - low + 1)) for low, high in (self.cost, self.value))

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> tuple[int, ...]:
        cost, value = self._drawn(luck)
        return (facts.briefing, value) if facts.place == SELLER else (cost, facts.briefing)

    def terms(self, briefing: int | None) -> MoveKind:
        return ProposedNumber(0, self.dearest, whole=True)

    def worth(self, offer: int, proposer: int, secrets: Sequence[int]) -> Pair:
        return offer - secrets[SELLER], secrets[BUYER] - offer

    def feasible(self, secrets: Sequence[int]) -> Sequence[Pair]:
        gain = max(0, secrets[BUYER] - secrets[SELLER])
        return (0, gain), (gain, 0)

    def stakes(self, place: int, briefing: int | None) -> str:
        ranges = dict(
            zip(("least_cost", "most_cost", "least_value", "most_value"), (*self.cost, *self.value), strict=True)
        )
        secret = self.say("undrawn") if briefing is None else briefing
        role, own = ("buyer", "your_value") if place == BUYER else ("seller", "your_cost")
        return self.phrasebook.paragraph(self.say(role), self.say("rules", **ranges), self.say(own, secret=secret))

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"rounds": 3, "cost": [0, 6], "value": [4, 10]}]
