"""A game too large to list: fit the player, and really play the best response to that fit.

What that response gains is at most what the best one would, so it bounds NashConv from below whatever the fit is worth.
"""

import dataclasses
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.agents.player import Player
from arena.agents.scripted.baselines import Random
from arena.agents.scripted.exploit import Exploit, Response
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.engine.match import replayed
from arena.engine.matchup import Matchup
from arena.games.luck import address
from arena.games.matrix.repeated import RepeatedGame
from arena.games.rules import View
from arena.plugins.registry import study_of
from arena.record.design import Lineup
from arena.record.history import StoredMatch, decode, payoffs_of
from arena.runner.play import play_match
from arena.stats.estimates import Clusters, Estimate, Tally, difference_bounds, within
from arena.tasks.audit import fits

_SCRIPTED_ROUNDS = 6000  # For each lineup, at least. They cost next to nothing.


async def lower_bound(matchup: Matchup, call_source: CallSource, about: str) -> tuple[dict[str, Any], Response]:
    game, seats = matchup.game, range(matchup.game.seats)
    if not matchup.has_models:
        matchup = dataclasses.replace(
            matchup, matches=max(matchup.matches, int(_SCRIPTED_ROUNDS / study_of(game).usual_rounds))
        )
    # Other deals than the response is tried on, or it could learn their cards.
    exploring = dataclasses.replace(matchup, seed=address(matchup.seed, "fit"))
    trials = [_with(exploring, seat, "random", Random(), "") for seat in seats]
    observed = _observed(trials, await _played(matchup, trials, call_source))
    memory, moves = (
        fits.against_memory(game, observed)
        if isinstance(game, RepeatedGame)
        else (None, fits.against_table(game, observed))
    )
    response = Response(game=about, orders=1, memory=memory, moves=moves)

    exploit = Exploit({game.fingerprint: response})
    alone = _with(matchup, 0, matchup.lineup.players[0], matchup.players[0], "alone")
    tests = [alone, *(_with(matchup, seat, "exploit", exploit, json.dumps(moves)) for seat in seats)]
    missing = [np.nan] * game.seats
    usual, *against = (
        np.array([payoffs_of(each) or missing for each in own]) for own in await _played(matchup, tests, call_source)
    )
    best = np.column_stack([own[:, seat] for seat, own in enumerate(against)])
    low, high = difference_bounds(game.bounds)

    def estimate(by_deal: Array, bounds: tuple[float, float]) -> Estimate | None:
        return Tally(Clusters(matchup.matches)).add(np.arange(matchup.matches), by_deal).estimate(bounds)

    gain, most = estimate((best - usual).sum(axis=1), (low * game.seats, high * game.seats)), high * game.seats
    found = {"method": "fitted", "exact": False, "policy": None, "nash_conv": None, "lower_bound": gain}
    if gain is None:
        return found, response
    whole = ~np.isnan((best - usual).sum(axis=1))
    return found | {
        "nash_conv": within((0, most), max(0.0, gain["mean"]), gain["low"], most),
        "not_equilibrium": gain["low"] > 0,
        "deals": int(whole.sum()),
        "seats": [
            {
                "payoff": float(usual[whole, seat].mean()),
                "best_response": estimate(np.where(whole, best[:, seat], np.nan), game.bounds),
                "gain": estimate(np.where(whole, (best - usual)[:, seat], np.nan), (low, high)),
            }
            for seat in seats
        ],
    }, response


def _with(matchup: Matchup, seat: int, name: str, player: Player, version: str) -> Matchup:
    """The matchup with another player in one seat."""
    names, players = list(matchup.lineup.players), list(matchup.players)
    names[seat], players[seat] = name, player
    lineup = Lineup(f"{address(matchup.lineup.key, seat, name, version):016x}", tuple(names))
    return dataclasses.replace(matchup, lineup=lineup, players=tuple(players))


async def _played(audited: Matchup, matchups: list[Matchup], call_source: CallSource) -> list[list[StoredMatch]]:
    results: dict[tuple[int, int], StoredMatch] = {}

    async def play(match: tuple[int, int]) -> None:
        matchup, deal = matchups[match[1]], match[0]
        results[match] = await play_match(matchup, deal, call_source.caller(matchup.lineup, deal))
        call_source.keep(matchup.lineup, results[match])

    for matchup in matchups:
        call_source.enlist(audited.lineup, matchup.lineup)
    deals = matchups[0].matches
    await run_concurrently(np.ndindex(deals, len(matchups)), play, call_source.concurrency, flush=True)
    return [[results[deal, at] for deal in range(deals)] for at in range(len(matchups))]


def _observed(matchups: list[Matchup], results: list[list[StoredMatch]]) -> Iterator[tuple[View, Any]]:
    for seat, (matchup, own) in enumerate(zip(matchups, results, strict=True)):
        for result in own:
            for view, move in replayed(matchup, result.deal, decode(result.history)):
                if view.seat != seat:
                    yield view, move
