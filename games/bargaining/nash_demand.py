"""Nash's (1953) demand game."""

import functools
from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from arena.games.bargaining.alternating_offers import FALLBACK_PHRASES, Outside, PieBargaining
from arena.games.bargaining.offers import LINES, Pair, Settlement
from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import TALK_PHRASES, TALK_QUESTIONS, cents
from arena.games.narration.moderator import Moderator, Script


class NashDemand(PieBargaining):
    """Both demand part of a pie at once, and get it only if the demands fit."""

    id = "nash_demand"
    phrases = {
        **TALK_PHRASES,
        **FALLBACK_PHRASES,
        "rules": (
            "You each demand some of {pie} points, at the same time. If the demands add up to at most {pie}, that is a "
            "deal, and each gets what they demanded."
        ),
    }
    lines = LINES | {"demand": "Demands. {what:each}."}
    questions = TALK_QUESTIONS | {"chat": "What is your message?", "demand": "How many points do you demand?"}

    outside: Outside = (0.0, 0.0)

    @property
    def simultaneous(self) -> bool:
        return True

    @property
    def fallback(self) -> Pair:
        return self.outside

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"demand": Number(0, self.pie, whole=True), **self.speech}

    def script(self, moderator: Moderator) -> Script:
        yield from self.chat(moderator)
        demands = list((yield moderator.ask_all("demand", dict.fromkeys((0, 1), self.widest["demand"]))).values())
        agreed = sum(demands) <= self.pie
        moderator.payoffs = list(demands if agreed else self.outside)
        for place, paid in enumerate(moderator.payoffs):
            moderator.tell("paid", what=cents(paid), to=[place])
        return Settlement((None, None), demands, agreed)

    def rules(self, place: int, briefing: None) -> str:
        rules = self.phrasebook.paragraph(self.company(), self.say("rules", pie=self.pie), self.fallback_rule(place))
        return rules + self.talk_rule + self.goal

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"pie": 10, "outside": [2, 1], "talk": True}]
