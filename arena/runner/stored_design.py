"""A record's conditions, with what follows from the strategies that are known, even if that wasn't stored."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.agents.player import Player
from arena.agents.scripted import scripted_players
from arena.agents.scripted.exploit import Exploit
from arena.common.errors import InputError
from arena.config.layers import Config
from arena.engine.matchup import Matchup
from arena.games.rules import Game
from arena.plugins.players import scripted_player
from arena.plugins.registry import study_of
from arena.record.design import Condition, describe, identity_key
from arena.record.store import Record
from arena.runner.views import stored_game


def conditions_of(record: Record) -> list[Condition]:
    """Format 1 stored no best replies. They are worked out here, where the game and the scripts are our own."""
    conditions, identities = [], record.note("identity", {})
    for condition in record.conditions():
        identity = identities.get(identity_key(condition.label), {})
        is_complete = "constant_sum" in condition.game or not condition.paired
        if not is_complete and (game := stored_game(identity.get("settings", {}))):
            with contextlib.suppress(InputError):
                condition = _with_known_play(condition, game, identity["players"])
        conditions.append(condition)
    return conditions


def _with_known_play(condition: Condition, game: Game[Any, Any], settings: Mapping[str, Config]) -> Condition:
    players, known = {name: _script(settings.get(name, {})) for name in condition.names}, {}
    for lineup in condition.lineups:
        seated = tuple(players[name] for name in lineup.players)
        if play := study_of(game).known_play(Matchup(lineup, game, seated, condition.matches, condition.seed, "void")):
            known[lineup.key] = play.seats
    return replace(condition, game={**describe(game), **condition.game, "known": known})


def _script(settings: Config) -> Player:
    """The built-in script that these settings name. Any other player is one of which nothing is known."""
    given = dict(settings)
    name, colon, argument = str(given.pop("player", "")).partition(":")
    if name not in scripted_players() or name == Exploit.name or "code" in given:
        return Player()
    return scripted_player(name, name, argument if colon else None, given)
