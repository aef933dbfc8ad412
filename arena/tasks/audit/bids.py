"""The audit of a bidder: its bid at each of a grid of values, and what best replies to that function would gain."""

import itertools
from typing import Any

import numpy as np

from arena.agents.player import Decision
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.engine.matchup import Matchup
from arena.families.auctions.study import AuctionStudy
from arena.games.auctions.auction import Auction
from arena.games.auctions.clock import EnglishAuction
from arena.games.luck import Deal
from arena.games.moves import Speech
from arena.games.rules import Chance
from arena.solvers.mechanisms.auctions import best_reply_gain, signal_at

_STEPS = {True: 10, False: 100}  # Of the grid, for a model and for a script.
_TURNS = 10_000  # A call's step is so many times its point, and its turn.
_TYPES = 6000  # At which the bid function is read off.
_RESAMPLES = 60
_RESOLUTION = 5e-4  # Of the range of values: a gain that the sums can't tell from none.


def check(game: Auction) -> None:
    if game.rounds > 1:
        raise InputError("an audit is of a single auction; drop game.rounds, or play them with arena run")
    if isinstance(game, EnglishAuction) and game.values == "common" and game.size > 2:
        raise InputError("bidders who see others leave have no one bid function; audit second_price_auction instead")


def _grid(game: Auction, steps: int) -> Array:
    unit = game.step or 0.01
    points = game.low + unit * np.linspace(0, game.steps, min(steps, game.steps) + 1).round()
    edge = [game.reserve - unit, game.reserve] if not game.step and game.low < game.reserve else []
    return np.unique(np.round([*points, *edge], 2))


async def _bid(matchup: Matchup, call_source: CallSource, sample: int, point: int, signal: float) -> float | None:
    """How far the player goes against rivals that are passive. None if it made no move."""
    game, luck = matchup.game.presented(sample), Deal(matchup.seed, sample)
    assert isinstance(game, Auction)
    seat, caller = sample // game.presentations % game.size, call_source.caller(matchup.lineup, sample)
    player, state = matchup.players[0].seated(game, seat), game.after(game.start(), (signal,) * game.size)
    for step in itertools.count(point * _TURNS):
        if not (turn := game.turn(state)):
            break
        if isinstance(turn, Chance):
            state = game.after(state, turn.draw(luck.chance(turn.purpose, turn.index)))
            continue
        moves = {other: "" if isinstance(kind, Speech) else game.passive for other, kind in turn.items()}
        if seat in turn:
            view = game.view(state, seat)
            decision = await player.decide(view, luck.decision(seat, step, matchup.lineup.key), caller(0, step, seat))
            if not isinstance(decision, Decision):
                return None
            moves[seat] = decision.move
        state = game.after(state, moves)
    bid = next(what for kind, _, what in state.events if kind == "sale").bids[seat]
    return float(bid if bid is not None else game.most * isinstance(game, EnglishAuction))


def _gain(game: Auction, grid: Array, samples: list[Array]) -> tuple[float, float]:
    """Between the points, each quantile of the bids is interpolated."""
    signals, quantiles = signal_at(game, (np.arange(_TYPES) + 0.5) / _TYPES), np.arange(_TYPES) * 0.6180339887 % 1
    table = np.array([np.sort(own)[(quantiles * len(own)).astype(int)] for own in samples])
    place = np.interp(signals, grid, np.arange(len(grid)))
    left, columns = np.minimum(place.astype(int), len(grid) - 2), np.arange(_TYPES)
    bids = table[left, columns] + (place - left) * (table[left + 1, columns] - table[left, columns])
    return best_reply_gain(game, signals, bids)


async def bid_function(matchup: Matchup, call_source: CallSource) -> dict[str, Any]:
    game = matchup.game
    assert isinstance(game, Auction)
    grid = _grid(game, _STEPS[matchup.has_models])
    made = np.full((len(grid), matchup.matches), np.nan)

    async def ask(place: tuple[int, int]) -> None:
        sample, point = place
        made[point, sample] = await _bid(matchup, call_source, sample, point, float(grid[point]))

    await run_concurrently(np.ndindex(made.T.shape), ask, call_source.concurrency if matchup.has_models else 1)
    samples, study = [own[~np.isnan(own)] for own in made], AuctionStudy(game)
    found = {"method": "bids", "exact": False, "unanswered": int(np.isnan(made).sum()), "samples": matchup.matches}
    if not all(map(len, samples)):
        return found | {"nash_conv": None, "policy": None}
    payoff, gain = _gain(game, grid, samples)
    # The interval allows for the grid, by what half of it gives, and for sampling, which mostly pushes the gain up.
    half = sorted({*range(0, len(grid), 2), len(grid) - 1, *np.flatnonzero(abs(grid - game.reserve) < 0.011)})
    coarse = gain if len(grid) > game.steps else _gain(game, grid[half], [samples[at] for at in half])[1]
    slack, dice = abs(gain - coarse) + _RESOLUTION * (game.high - game.low), np.random.default_rng(0)
    noisy = any(np.ptp(own) for own in samples)
    errors = [
        _gain(game, grid, [dice.choice(own, len(own)) for own in samples])[1] - gain for _ in range(_RESAMPLES * noisy)
    ]
    bias, spread = (max(0.0, float(np.mean(errors))), 2 * float(np.std(errors))) if noisy else (0.0, 0.0)
    own = {"mean": gain, "low": max(0.0, gain - 2.5 * bias - spread - slack), "high": gain + spread + slack}
    facts = study.facts()
    return found | {
        "nash_conv": {key: game.size * value for key, value in own.items()},
        "not_equilibrium": own["low"] > 0,
        "seats": [{"payoff": payoff, "best_response": {key: payoff + value for key, value in own.items()}, "gain": own}]
        * game.size,
        "signal": facts["signal"],
        "equilibrium_bids": facts["equilibrium_bids"],
        "policy": [
            {
                "value": float(signal),
                "mean": float(bids.mean()),
                **dict(zip(("low", "high"), np.quantile(bids, [0.1, 0.9]).tolist(), strict=True)),
                "equilibrium": study.equilibrium_bid(float(signal)),
            }
            for signal, bids in zip(grid, samples, strict=True)
        ],
    }
