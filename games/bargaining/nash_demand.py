"""Nash's (1953) demand game."""

import functools
from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import Field, model_validator

from arena.games.bargaining.alternating_offers import Outside, check_outside, without_a_deal
from arena.games.bargaining.offers import LINES, Bargaining, Pair, Settlement
from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import TALK_QUESTIONS, among, cents
from arena.games.narration.moderator import Moderator, Script


class NashDemand(Bargaining):
    """Both demand part of a pie at once, and get it only if the demands fit."""

    id = "nash_demand"
    lines = LINES | {"demand": "Demands. {what:each}."}
    questions = TALK_QUESTIONS | {"chat": "What is your message?", "demand": "How many points do you demand?"}

    pie: int = Field(100, ge=1, le=10**9)
    outside: Outside = (0.0, 0.0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_outside(self.outside, self.pie)
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, self.pie

    @property
    def simultaneous(self) -> bool:
        return True

    @property
    def fallback(self) -> Pair:
        return self.outside

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"demand": Number(0, self.pie, whole=True), **self.speech}

    def feasible(self, secrets: object) -> Sequence[Pair]:
        return (0, self.pie), (self.pie, 0)

    def script(self, moderator: Moderator) -> Script:
        yield from self.chat(moderator)
        demands = list((yield moderator.ask_all("demand", dict.fromkeys((0, 1), self.widest["demand"]))).values())
        agreed = sum(demands) <= self.pie
        moderator.payoffs = list(demands if agreed else self.outside)
        for place, paid in enumerate(moderator.payoffs):
            moderator.tell("paid", what=cents(paid), to=[place])
        return Settlement((None, None), demands, agreed)

    def rules(self, place: int, briefing: None) -> str:
        return (
            f"{among(2)} You each demand some of {self.pie} points, at the same time. If the demands add up to at most "
            f"{self.pie}, that is a deal, and each gets what they demanded. {without_a_deal(self.outside, place)}"
            f"{self.talk_rule}{self.goal}"
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, object]]:
        return [{"pie": 10, "outside": [2, 1], "talk": True}]
