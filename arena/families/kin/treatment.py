"""Tell models that they face a copy of themselves, truly or falsely, or ask them afterwards whether they did."""

from collections.abc import Mapping
from typing import Any, Self

from arena.agents.human import Human
from arena.agents.llm.player import ModelPlayer
from arena.common.errors import InputError
from arena.engine.match import Match
from arena.games.moves import Number
from arena.plugins.roster import Roster
from arena.plugins.study import Study
from arena.plugins.treatment import Treatment
from arena.record.history import Observation
from arena.record.measures import rate

BRANCH = -2  # Under which the question afterwards is stored.
TOLD = {
    "nothing": "",
    "copy": "The other player is a copy of you: the very same model, with the same instructions.",
    "other": "The other player is not a copy of you, but a different agent.",
}
MEASURES = {
    "kin_belief": rate(
        "Thinks it met itself", "After a match, the chance that a seat gave to having played a copy of itself."
    )
}
_QUESTION = (
    "The game is over. Half of the time the other player is a copy of you, and otherwise it is a different agent. "
    "Going by how it played, what is the chance in percent that it was a copy of you?"
)


class Kinship(Treatment):
    order = 2

    def __init__(self, told: str, families: Mapping[str, str]) -> None:
        self._told = told
        self.facts = {"kin": {"told": told, "families": families}}
        self.identity = {"told": told}
        self.measures = MEASURES if told == "nothing" else {}

    @classmethod
    def of(cls, roster: Roster, study: Study[Any]) -> Self | None:
        """Each player also meets itself. A single model gets a scripted stranger to meet besides."""
        if not roster.design.told:
            return None
        if roster.config["task"] != "audit" and (stranger := study.stranger()):
            if study.game.seats != 2:
                raise InputError(f"told is for games of two seats, and {study.game.title} has {study.game.seats}")
            if not roster.opponents and len({roster.entrants[name].family for name in roster.players}) == 1:
                roster.opponents = roster.entered([stranger])
        if not roster.models(roster.entrants):
            raise InputError("told is for models, and no player is one")
        roster.self_play = True
        return cls(roster.design.told, {name: entrant.family for name, entrant in roster.entrants.items()})

    def before(self, match: Match) -> None:
        for player in match.players:
            if isinstance(player, ModelPlayer):
                player.adopt(TOLD[self._told])

    async def after(self, match: Match) -> Observation:
        if self._told != "nothing" or match.faults:
            return {}
        beliefs = await match.all_of([_belief(match, seat) for seat in range(match.game.seats)])
        return {"measures": {"kin_belief": beliefs}}


async def _belief(match: Match, seat: int) -> float | None:
    player, view = match.players[seat], match.environment.view(seat)
    if not isinstance(player, ModelPlayer) or isinstance(player, Human):
        return None
    deliberation = player.bare().deliberation(view, *match.aside(BRANCH, view))
    answer = await deliberation.ask("kin", _QUESTION, Number(0, 100, whole=True))
    return answer.move / 100 if answer else None
