"""Give each model a persona from a population."""

from typing import Any, Self

from arena.agents.llm.player import ModelPlayer
from arena.common.errors import InputError
from arena.engine.match import Match
from arena.families.personas import population
from arena.families.personas.population import Population
from arena.games.luck import address
from arena.plugins.roster import Roster
from arena.plugins.study import Study
from arena.plugins.treatment import Treatment
from arena.record.history import Observation


class Personas(Treatment):
    order = 1

    def __init__(self, people: Population) -> None:
        self._people = people
        self.facts = {"personas": people.facts()}
        self.identity = {"personas": f"{address(people):016x}"}

    @classmethod
    def of(cls, roster: Roster, study: Study[Any]) -> Self | None:
        if not roster.design.personas:
            return None
        people = roster.sources.table(roster.design.personas, population.read)
        if not roster.models(roster.entrants):
            raise InputError("personas are for models, and no player is one")
        return cls(people)

    def before(self, match: Match) -> None:
        for player, number in zip(match.players, self._drawn(match), strict=True):
            if number and isinstance(player, ModelPlayer):
                player.adopt(self._people.text(number))

    async def after(self, match: Match) -> Observation:
        numbers = self._drawn(match)
        return {"personas": numbers} if any(numbers) else {}

    def _drawn(self, match: Match) -> list[int | None]:
        count, seed = len(self._people.rows), match.matchup.seed
        return [
            population.drawn(count, seed, match.deal, seat) if isinstance(player, ModelPlayer) else None
            for seat, player in enumerate(match.players)
        ]
