"""Splitting a pie that shrinks (Ståhl, 1972; Rubinstein, 1982), and the ultimatum game (Güth et al., 1982)."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.bargaining.offers import LINES, QUESTIONS, Haggling, Pair, ProposedNumber
from arena.games.moves import MoveKind

_BOTH = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value, value))
_Discount = Annotated[float, Field(gt=0, le=1)]
_Points = Annotated[float, Field(ge=0)]
Outside = Annotated[tuple[_Points, _Points], _BOTH]


def check_outside(outside: Pair, pie: float) -> None:
    if sum(outside) >= pie:
        raise InputError(f"game.outside adds up to {sum(outside):g}, so a deal on a pie of {pie:g} gains nothing")


def without_a_deal(outside: Pair, place: int) -> str:
    if not any(outside):
        return "Without a deal, you both get nothing."
    return f"Without a deal, you get {number(outside[place])} points and the other player {number(outside[1 - place])}."


class Splitting(Haggling):
    """An offer is what the other seat is to get of the pie."""

    lines = LINES | {"offer": "{who} offered to give {what} points and keep {what:by kept}."}
    questions = QUESTIONS | {"offer": "Round {what}. How many points do you offer to give the other player?"}

    pie: int = Field(100, ge=1, le=10**9)

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, self.pie

    def kept(self, offer: float) -> str:
        return number(round(self.pie - offer, 9))

    def feasible(self, secrets: Any) -> Sequence[Pair]:
        return (0, self.pie), (self.pie, 0)

    def worth(self, offer: float, proposer: int, secrets: Any) -> Pair:
        return (offer, self.pie - offer) if proposer else (self.pie - offer, offer)

    def stakes(self, place: int, briefing: None) -> str:
        return f"There are {self.pie} points to split. {without_a_deal(self.fallback, place)}"


class Ultimatum(Splitting):
    """One offers part of a pie. If the other rejects it, both get nothing."""

    id = "ultimatum"
    answers = ("Accept", "Reject")
    questions = Splitting.questions | {
        "offer": "How many points do you offer to give the other player?",
        "answer": "What is your answer to this offer?",
    }

    @property
    def deadline(self) -> int:
        return 1

    def terms(self, briefing: None) -> MoveKind:
        return ProposedNumber(0, self.pie, whole=True)

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        return {name: kind for name, kind in self.widest.items() if name != ("answer", "offer")[seat]}

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        return [{"pie": 10}, {"pie": 4, "talk": True}]


class AlternatingOffers(Splitting):
    """Two take turns to offer splits of a pie that shrinks with each round."""

    id = "alternating_offers"

    rounds: int = Field(10, ge=1, le=1000, description="The deadline.")
    discount: Annotated[tuple[_Discount, _Discount], _BOTH] = (0.9, 0.9)
    outside: Outside = (0.0, 0.0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_outside(self.outside, self.pie)
        return self

    @property
    def deadline(self) -> int:
        return self.rounds

    @property
    def discounts(self) -> Pair:
        return self.discount

    @property
    def fallback(self) -> Pair:
        return self.outside

    def terms(self, briefing: None) -> MoveKind:
        return ProposedNumber(0, self.pie)

    def stakes(self, place: int, briefing: None) -> str:
        own, other = (number(self.discount[each]) for each in (place, 1 - place))
        delay = (
            f" Delay costs: for each round after the first, whatever you end with is multiplied by {own}, and "
            f"whatever the other player ends with by {other}."
        )
        return super().stakes(place, briefing) + delay * (self.rounds > 1 and min(self.discount) < 1)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        return [{"rounds": 4, "discount": [0.9, 0.8], "outside": [20, 10], "talk": True}]
