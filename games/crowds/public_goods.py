"""The linear public goods game, with the punishment stage of Fehr and Gächter (2002) as an option."""

import functools
from collections.abc import Mapping, Sequence

from pydantic import Field, JsonValue

from arena.common.numbers import number
from arena.games.crowds.crowd import MAX_SEATS, PHRASES, Crowd, templates
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.laboratory import cents
from arena.games.narration.moderator import Event, Moderator, Script
from arena.games.parts import Bundle

MOST_FINES = 10  # From one seat on another, in a round.
_LINES, _QUESTIONS = templates(
    "Contributions. {what:each}.", "The pot held {what[1]}.", "How many points do you put in?"
)


class PublicGoods(Crowd):
    """Whatever is put into a pot is multiplied, and shared by all."""

    id = "public_goods"
    phrases = PHRASES | {
        "rules": (
            "In a round, everyone gets {endowment} points, and all at once put any of them into a pot and keep the "
            "rest. The pot is multiplied by {multiplier} and shared equally among all {seats}, whatever they put in."
        ),
        "fines": (
            "Then everyone may give each of the others up to {most} fines, without being named. A fine costs its giver "
            "{cost} point, and its target {fine}."
        ),
    }
    lines = _LINES | {
        "fine": "The fines that you gave, in order: {what:by describe_fines}.",
        "fined": "Others gave you {what} fines.",
    }
    questions = _QUESTIONS | {"fine": "How many fines do you give each of the others?"}

    size: int = Field(4, alias="seats", ge=2, le=MAX_SEATS)
    rounds: int = Field(10, ge=1, le=1000)
    endowment: int = Field(20, ge=1, le=10**6, description="What each gets in each round.")
    multiplier: float = Field(2.0, gt=0, le=1000)
    punishment: bool = False
    fine: int = Field(3, ge=1, le=100, description="What a fine takes from its target. It costs 1 to give.")

    @property
    def kind(self) -> MoveKind:
        return Number(0, self.endowment, whole=True)

    @property
    def stage_bounds(self) -> tuple[float, float]:
        fines = MOST_FINES * (self.size - 1) * (1 + self.fine) if self.punishment else 0
        return -fines, self.endowment * max(self.multiplier, 1 + self.multiplier * (self.size - 1) / self.size)

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        fines = {"fine": self._fines(0)} if self.punishment else {}
        return {"move": self.kind, **fines, **self.speech}

    def _others(self, place: int) -> list[int]:
        return [other for other in range(self.size) if other != place]

    def _fines(self, place: int) -> Bundle:
        others = self._others(place)
        names = [PHRASES["other"] if self.size == 2 else PHRASES["player"].format(number=other + 1) for other in others]
        return Bundle(names, [MOST_FINES] * len(others), [*map(self.name, others)])

    def stage(self, moves: Sequence[int]) -> Sequence[float]:
        share = sum(moves) * self.multiplier / self.size
        return [self.endowment - contribution + share for contribution in moves]

    def summary(self, moves: Sequence[int]) -> tuple[float]:
        return (cents(sum(moves)),)

    def afterwards(self, moderator: Moderator) -> Script:
        if not self.punishment:
            return
        fines = yield moderator.ask_all("fine", {place: self._fines(place) for place in moderator.everyone}, to=())
        for place in moderator.everyone:
            # A giver's fines skip its own place.
            received = sum(fines[giver][place if place < giver else place - 1] for giver in self._others(place))
            moderator.payoffs[place] -= sum(fines[place]) + self.fine * received
            moderator.tell("fined", what=received, to=[place])

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> dict[int, list[int]]:
        """The fines that the seat received came from anyone."""
        others = self._others(facts.place)
        received = next(what for kind, _, what in coming if kind == "fined")
        givers = luck.shuffled(others * MOST_FINES)[:received]
        return {
            giver: [givers.count(giver) if target == facts.place else 0 for target in self._others(giver)]
            for giver in others
        }

    def describe_fines(self, fines: Sequence[tuple[int, Sequence[int]]]) -> str:
        return ", ".join(map(str, fines[0][1]))

    def explained(self) -> str:
        rules = self.say("rules", endowment=self.endowment, multiplier=number(self.multiplier), seats=self.size)
        return rules + self.further(
            self.say("fines", most=MOST_FINES, cost=1, fine=self.fine) if self.punishment else ""
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"seats": 3, "rounds": 2, "endowment": 5, "punishment": True, "talk": True}]
