"""A matchup with another player in one seat."""

import dataclasses

from arena.agents.player import Player
from arena.engine.matchup import Matchup
from arena.games.luck import address
from arena.record.design import Lineup


def reseated(matchup: Matchup, seat: int, name: str, player: Player, *version: str) -> Matchup:
    """The matchup with `player` in a seat, as a lineup of its own. `version` tells apart players of the same name."""
    names, players = list(matchup.lineup.players), list(matchup.players)
    names[seat], players[seat] = name, player
    lineup = Lineup(f"{address(matchup.lineup.key, seat, name, *version):016x}", tuple(names))
    return dataclasses.replace(matchup, lineup=lineup, players=tuple(players))
