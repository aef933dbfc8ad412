"""Matches to look at, drawn from the policies that were read. They cost no calls, and no figure rests on them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from arena.agents.llm.messages import Call
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Decision, NoMove, Player
from arena.engine.matchup import Matchup
from arena.games.luck import Luck
from arena.games.rules import Game, View
from arena.tasks.play.exact.policies import PolicyBook
from arena.tasks.play.exact.questions import FieldReading


class PolicyPlayer(Player):
    """Draws a model's moves from its readings. Where it gave no legal move, there is none."""

    def __init__(self, readings: Sequence[FieldReading]) -> None:
        self._readings = readings

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        return self

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        reading = self._readings[view.game.presentation]
        situation = reading.tree.situations[reading.tree.index[view.seat, view.facts]]
        weights = reading.weights[situation.sequences]
        if not weights.any():
            return NoMove("invalid")
        shares = (weights / weights.sum()).tolist()
        return Decision(luck.choice(situation.moves, shares), "policy", dict(zip(situation.moves, shares, strict=True)))


def replayed_by_policies(matchup: Matchup, book: PolicyBook) -> Matchup:
    """The matchup with each model's policy in its place."""
    players = [
        PolicyPlayer(book.readings.get(name, ())) if isinstance(player, ModelPlayer) else player
        for name, player in zip(matchup.lineup.players, matchup.players, strict=True)
    ]
    return replace(matchup, players=tuple(players))
