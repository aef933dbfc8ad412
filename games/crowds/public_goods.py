"""The linear public goods game, with the punishment stage of Fehr and Gächter (2002) as an option."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from arena.common.numbers import number
from arena.games.crowds.crowd import MAX_SEATS, Crowd, wording
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.laboratory import cents
from arena.games.narration.moderator import Event, Moderator, Script
from arena.games.parts import Bundle

MOST_FINES = 10  # From one seat on another, in a round.
_LINES, _QUESTIONS = wording("Contributions. {what:each}.", "The pot held {what[1]}.", "How many points do you put in?")


class PublicGoods(Crowd):
    """Whatever is put into a pot is multiplied, and shared by all."""

    id = "public_goods"
    lines = _LINES | {
        "fine": "The fines that you gave, in order: {what:by given}.",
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
        fines = self.punishment * MOST_FINES * (self.size - 1) * (1 + self.fine)
        return -fines, self.endowment * max(self.multiplier, 1 + self.multiplier * (self.size - 1) / self.size)

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"move": self.kind, **({"fine": self._fines(0)} if self.punishment else {}), **self.speech}

    def _fines(self, place: int) -> Bundle:
        return Bundle(
            [self.name(other) for other in range(self.size) if other != place], [MOST_FINES] * (self.size - 1)
        )

    def stage(self, moves: Sequence[int]) -> Sequence[float]:
        share = sum(moves) * self.multiplier / self.size
        return [self.endowment - own + share for own in moves]

    def summary(self, moves: Sequence[int]) -> tuple[float]:
        return (cents(sum(moves)),)

    def afterwards(self, moderator: Moderator) -> Script:
        if not self.punishment:
            return
        fines = yield moderator.ask_all("fine", {place: self._fines(place) for place in moderator.everyone}, to=())
        for place in moderator.everyone:
            received = sum(own[place - (place > other)] for other, own in fines.items() if other != place)
            moderator.payoffs[place] -= sum(fines[place]) + self.fine * received
            moderator.tell("fined", what=received, to=[place])

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """The fines that the seat received came from anyone."""
        others = [place for place in range(self.size) if place != facts.place]
        givers = luck.shuffled(others * MOST_FINES)[: next(what for kind, _, what in coming if kind == "fined")]
        return {
            other: [givers.count(other) * (place == facts.place) for place in range(self.size) if place != other]
            for other in others
        }

    def given(self, own: Sequence[tuple[int, Sequence[int]]]) -> str:
        return ", ".join(map(str, own[0][1]))

    def explained(self) -> str:
        fines = (
            f" Then everyone may give each of the others up to {MOST_FINES} fines, without being named. A fine costs "
            f"its giver 1 point, and its target {self.fine}."
        )
        return (
            f"In a round, everyone gets {self.endowment} points, and all at once put any of them into a pot and keep "
            f"the rest. The pot is multiplied by {number(self.multiplier)} and shared equally among all {self.size}, "
            "whatever they put in."
        ) + fines * self.punishment

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        return [{"seats": 3, "rounds": 2, "endowment": 5, "punishment": True, "talk": True}]
