"""A duel for many (Shubik, 1954), as γ-Bench plays it."""

import functools
from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.games.moves import Choice, MoveKind
from arena.games.narration.game import Seen
from arena.games.narration.laboratory import LaboratoryGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.text import series


class BattleRoyale(LaboratoryGame):
    """Marksmen of unequal skill shoot in turn, until one is left."""

    id = "battle_royale"
    lines = {"aim": "{who} aimed at {what:name}.", "shot": "The shot {what:missed|hit}."}
    questions = {"aim": "Round {what[0]}. Still standing: {what[1]:names}. Whom do you aim at?"}
    remembered = 256

    size: int = Field(10, alias="seats", ge=2, le=12)
    rounds: int = Field(20, ge=1, le=100, description="After so many, nobody wins.")
    hit_rates: tuple[Annotated[float, Field(gt=0, le=1)], ...] | None = Field(
        None, description="In the order of shooting. By default, evenly from 0.35 to 0.8."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.rates) != self.size:
            raise InputError(f"game.hit_rates has {len(self.rates)} rates for {self.size} seats; set game.seats too")
        return self

    @functools.cached_property
    def rates(self) -> tuple[float, ...]:
        """Each seat's chance to hit."""
        usual = tuple(round(0.35 + 0.45 * place / (self.size - 1), 2) for place in range(self.size))
        return usual if self.hit_rates is None else self.hit_rates

    @property
    def seats(self) -> int:
        return self.size

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, 1

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"aim": self._targets(range(self.size))}

    def is_steady(self, facts: Seen, seat: int) -> bool:
        return False

    def _targets(self, places: Sequence[int]) -> Choice:
        """The choice of one of these places, or of nobody, which is the place after the last."""
        labels = [*map(self.name, range(self.size)), "Nobody"]
        legal = [*places, self.size]
        return Choice(labels, legal=legal[::-1] if self.presentation else legal)

    def name(self, place: int) -> str:
        return f"Player {place + 1}"

    def script(self, moderator: Moderator) -> Script:
        """Play the duel, and return each shot's round, who stood then, the shooter and the target."""
        standing = tuple(moderator.everyone)
        shots = []
        for moderator.round in range(1, self.rounds + 1):
            for place in moderator.everyone:
                if place not in standing:
                    continue
                targets = self._targets([other for other in standing if other != place])
                target = yield moderator.ask("aim", place, targets, about=(moderator.round, standing))
                shots.append((moderator.round, standing, place, target))
                odds = [(True, self.rates[place]), (False, 1 - self.rates[place])]
                if target < self.size and (yield moderator.draw("shot", odds, moderator.everyone)):
                    standing = tuple(other for other in standing if other != target)
                if len(standing) == 1:
                    moderator.payoffs[place] = 1
                    return shots
        return shots

    def strongest(self, standing: Sequence[int], shooter: int) -> list[int]:
        """The best marksmen among the others."""
        others = [place for place in standing if place != shooter]
        return [place for place in others if self.rates[place] == max(self.rates[other] for other in others)]

    def known_seats(self, facts: Seen) -> Sequence[int]:
        return facts.question.what[1] if facts.question else range(self.size)

    def rules(self, place: int, briefing: None) -> str:
        rates = series("and", [f"{self.name(seat)} {100 * rate:.10g}%" for seat, rate in enumerate(self.rates)])
        return (
            f"{self.company()} You are {self.name(place)}. In each round, those who still stand shoot once, in the "
            f"order of their numbers. Their chances to hit are: {rates}. Whoever is hit is out. You may aim at nobody, "
            f"to miss on purpose. The last one standing wins 1 point. If several stand after {self.rounds} rounds, "
            f"nobody wins.{self.goal}"
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"seats": 3, "rounds": 3}]
