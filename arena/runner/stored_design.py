"""A record's conditions, with what follows from our own games and scripts, even if that wasn't stored."""

import contextlib
import functools
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from arena.agents.player import Player
from arena.agents.scripted import scripted_players
from arena.agents.scripted.exploit import Exploit
from arena.common.comparing import close
from arena.common.errors import InputError
from arena.config.layers import Config
from arena.engine.matchup import Matchup
from arena.games.rules import Game
from arena.plugins.exact import sample_of
from arena.plugins.luck import LuckModel, StoredLuck
from arena.plugins.players import scripted_player
from arena.plugins.registry import study_of
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup, describe, identity_key
from arena.record.exact import DRAWS, current_results, pairings_of
from arena.record.store import Record
from arena.runner.views import stored_game
from arena.stats.estimates import Clusters


def conditions_of(record: Record) -> list[Condition]:
    """Format 1 stored no best replies. They are worked out here, where the game and the scripts are our own."""
    conditions, identities = [], record.note("identity", {})
    for condition in record.conditions():
        identity = identities.get(identity_key(condition.label), {})
        is_complete = "constant_sum" in condition.game or not condition.paired
        if not is_complete and (game := stored_game(identity.get("settings", {}))):
            with contextlib.suppress(InputError):
                condition = _with_known_play(condition, game, identity["players"])
        if condition.is_exact:
            results = current_results(record.note("exact", {}), condition, identity)
            condition = replace(condition, game={**condition.game, "exact_results": results})
        conditions.append(condition)
    return conditions


def _with_known_play(condition: Condition, game: Game[Any, Any], settings: Mapping[str, Config]) -> Condition:
    plays = {matchup.lineup.key: study_of(game).known_play(matchup) for matchup in _matchups(condition, game, settings)}
    known = {key: play.seats for key, play in plays.items() if play}
    return replace(condition, game={**describe(game), **condition.game, "known": known})


def tallies_of(record: Record, condition: Condition, deals: int | None = None) -> SeatTallies:
    """Tallies for a condition's matches, or for those of so many `deals`, which take out their luck if they can.

    Those of an exact condition hold its figures already, and take no matches.
    """
    if not condition.is_exact:
        clusters = Clusters(deals or condition.matches, condition.chain)
        return SeatTallies(condition, clusters, _luck_models(record, condition))
    tallies = SeatTallies(condition, Clusters(DRAWS), {})
    for lineup, pairing in pairings_of(condition).items():
        for measure, by_seat in pairing["by_seat"].items():
            for seat, figure in enumerate(by_seat):
                if figure:
                    tallies.put(measure, (lineup, seat), sample_of(figure))
    return tallies


def _luck_models(record: Record, condition: Condition) -> dict[Lineup, LuckModel]:
    """A lineup needs none if all of its strategies are known."""
    lineups = [lineup for lineup in condition.lineups if any("value" not in seat for seat in condition.known(lineup))]
    if not lineups or not condition.paired or condition.seating == "panel":
        return {}
    identity = record.note("identity", {}).get(identity_key(condition.label), {})
    game = stored_game(identity.get("settings", {}))
    if game is None:
        return {lineup: StoredLuck() for lineup in lineups}
    models = {}
    with contextlib.suppress(InputError):
        for matchup in _matchups(replace(condition, lineups=lineups), game, identity["players"]):
            if _is_as_played(matchup, condition) and (model := study_of(game).luck_model(matchup)):
                models[matchup.lineup] = model
    return models


def _is_as_played(matchup: Matchup, condition: Condition) -> bool:
    """Whether the scripts that were built again have the best replies that those had which played."""
    stored = condition.known(matchup.lineup)
    if not any("best" in seat for seat in stored) or not (play := study_of(matchup.game).known_play(matchup)):
        return True
    return all(
        close([old.get("best"), old.get("worst")], [new["best"], new["worst"]])
        for old, new in zip(stored, play.seats, strict=True)
        if "best" in new
    )


def _matchups(condition: Condition, game: Game[Any, Any], settings: Mapping[str, Config]) -> Iterator[Matchup]:
    players = {name: _script(json.dumps(settings.get(name, {}))) for name in condition.names}
    for lineup in condition.lineups:
        yield Matchup(
            lineup, game, tuple(players[name] for name in lineup.players), condition.matches, condition.seed, "void"
        )


@functools.lru_cache(maxsize=256)
def _script(settings: str) -> Player:
    """The built-in script that these settings, in JSON, name. Any other player is one of which nothing is known."""
    given = json.loads(settings)
    name, colon, argument = str(given.pop("player", "")).partition(":")
    if name not in scripted_players() or name == Exploit.name or "code" in given:
        return Player()
    return scripted_player(name, name, argument if colon else None, given)
