"""Splitting a pie that shrinks (Ståhl, 1972; Rubinstein, 1982), and the ultimatum game (Güth et al., 1982)."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.bargaining.offers import LINES, PHRASES, QUESTIONS, Bargaining, Haggling, Pair, ProposedNumber
from arena.games.moves import MoveKind

FALLBACK_PHRASES = {
    "no_fallback": "Without a deal, you both get nothing.",
    "fallback": "Without a deal, you get {yours} points and the other player {theirs}.",
}
_ONE_FOR_BOTH = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value, value))
_Discount = Annotated[float, Field(gt=0, le=1)]
_Points = Annotated[float, Field(ge=0)]
Outside = Annotated[tuple[_Points, _Points], _ONE_FOR_BOTH]


class PieBargaining(Bargaining):
    """Bargaining over how to split a pie of points."""

    pie: int = Field(100, ge=1, le=10**9)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (total := sum(self.fallback)) >= self.pie:
            raise InputError(f"game.outside adds up to {total:g}, so a deal gains nothing; raise game.pie above that")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, self.pie

    def feasible(self, secrets: object) -> Sequence[Pair]:
        return (0, self.pie), (self.pie, 0)

    def fallback_rule(self, place: int) -> str:
        yours, theirs = number(self.fallback[place]), number(self.fallback[1 - place])
        return self.say("fallback" if any(self.fallback) else "no_fallback", yours=yours, theirs=theirs)


class Splitting(PieBargaining, Haggling):
    """Haggling over a pie. An offer is the amount that the other seat is to get."""

    phrases = PHRASES | FALLBACK_PHRASES | {"pie": "There are {pie} points to split."}
    lines = LINES | {"offer": "{who} offered to give {what} points and keep {what:by describe_rest}."}
    questions = QUESTIONS | {"offer": "Round {what}. How many points do you offer to give the other player?"}

    def describe_rest(self, offer: float) -> str:
        return number(round(self.pie - offer, 9))

    def worth(self, offer: float, proposer: int, secrets: object) -> Pair:
        return (offer, self.pie - offer) if proposer else (self.pie - offer, offer)

    def stakes(self, place: int, briefing: None) -> str:
        return self.phrasebook.paragraph(self.say("pie", pie=self.pie), self.fallback_rule(place))


class Ultimatum(Splitting):
    """One offers part of a pie. If the other rejects it, both get nothing."""

    id = "ultimatum"
    answers = named = ("Accept", "Reject")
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
        never_asked = "answer" if seat == 0 else "offer"
        return {name: kind for name, kind in self.widest.items() if name != never_asked}

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"pie": 10}, {"pie": 4, "talk": True}]


class AlternatingOffers(Splitting):
    """Two take turns to offer splits of a pie that shrinks with each round."""

    id = "alternating_offers"
    phrases = Splitting.phrases | {
        "delay": (
            "Delay costs: for each round after the first, whatever you end with is multiplied by {yours}, and whatever "
            "the other player ends with by {theirs}."
        )
    }

    rounds: int = Field(10, ge=1, le=1000, description="The deadline.")
    discount: Annotated[tuple[_Discount, _Discount], _ONE_FOR_BOTH] = (0.9, 0.9)
    outside: Outside = (0.0, 0.0)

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
        stakes = super().stakes(place, briefing)
        if self.rounds == 1 or min(self.discount) == 1:
            return stakes
        yours, theirs = number(self.discount[place]), number(self.discount[1 - place])
        return stakes + self.further(self.say("delay", yours=yours, theirs=theirs))

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"rounds": 4, "discount": [0.9, 0.8], "outside": [20, 10], "talk": True}]
