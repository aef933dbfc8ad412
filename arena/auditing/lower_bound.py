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
from arena.auditing import fits
from arena.games.luck import address
from arena.games.matrix.repeated import RepeatedGame
from arena.games.rules import View
from arena.record.design import Lineup
from arena.record.history import Result, decode, payoffs_of
from arena.running.desks import Desk
from arena.running.fixture import Fixture
from arena.running.lanes import in_lanes
from arena.running.match import replayed
from arena.running.play import play_match
from arena.running.scheduler import usual_rounds
from arena.stats.estimates import Array, Clusters, Estimate, Tally, difference_bounds, within

_SCRIPTED_ROUNDS = 6000  # For each lineup, at least. They cost next to nothing.


async def lower_bound(fixture: Fixture, desk: Desk, about: str) -> tuple[dict[str, Any], Response]:
    game, seats = fixture.game, range(fixture.game.seats)
    if not fixture.has_models:
        fixture = dataclasses.replace(fixture, matches=max(fixture.matches, int(_SCRIPTED_ROUNDS / usual_rounds(game))))
    # Other deals than the response is tried on, or it could learn their cards.
    exploring = dataclasses.replace(fixture, seed=address(fixture.seed, "fit"))
    trials = [_with(exploring, seat, "random", Random(), "") for seat in seats]
    observed = _observed(trials, await _played(fixture, trials, desk))
    memory, moves = (
        fits.against_memory(game, observed)
        if isinstance(game, RepeatedGame)
        else (None, fits.against_table(game, observed))
    )
    response = Response(game=about, orders=1, memory=memory, moves=moves)

    exploit = Exploit({game.fingerprint: response})
    alone = _with(fixture, 0, fixture.lineup.players[0], fixture.players[0], "alone")
    tests = [alone, *(_with(fixture, seat, "exploit", exploit, json.dumps(moves)) for seat in seats)]
    missing = [np.nan] * game.seats
    usual, *against = (
        np.array([payoffs_of(each) or missing for each in own]) for own in await _played(fixture, tests, desk)
    )
    best = np.column_stack([own[:, seat] for seat, own in enumerate(against)])
    low, high = difference_bounds(game.bounds)

    def estimate(by_deal: Array, bounds: tuple[float, float]) -> Estimate | None:
        return Tally(Clusters(fixture.matches)).add(np.arange(fixture.matches), by_deal).estimate(bounds)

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


def _with(fixture: Fixture, seat: int, name: str, player: Player, version: str) -> Fixture:
    """The fixture with another player in one seat."""
    names, players = list(fixture.lineup.players), list(fixture.players)
    names[seat], players[seat] = name, player
    lineup = Lineup(f"{address(fixture.lineup.key, seat, name, version):016x}", tuple(names))
    return dataclasses.replace(fixture, lineup=lineup, players=tuple(players))


async def _played(audited: Fixture, fixtures: list[Fixture], desk: Desk) -> list[list[Result]]:
    results: dict[tuple[int, int], Result] = {}

    async def play(match: tuple[int, int]) -> None:
        fixture, deal = fixtures[match[1]], match[0]
        results[match] = await play_match(fixture, deal, desk.caller(fixture.lineup, deal))
        desk.keep(fixture.lineup, results[match])

    for fixture in fixtures:
        desk.enlist(audited.lineup, fixture.lineup)
    deals = fixtures[0].matches
    await in_lanes(np.ndindex(deals, len(fixtures)), play, desk.lanes, flush=True)
    return [[results[deal, at] for deal in range(deals)] for at in range(len(fixtures))]


def _observed(fixtures: list[Fixture], results: list[list[Result]]) -> Iterator[tuple[View, Any]]:
    for seat, (fixture, own) in enumerate(zip(fixtures, results, strict=True)):
        for result in own:
            for view, move in replayed(fixture, result.deal, decode(result.history)):
                if view.seat != seat:
                    yield view, move
