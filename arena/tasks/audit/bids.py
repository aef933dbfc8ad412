"""The audit of a bidder: its bid at each of a grid of values, and what best replies to that function would gain."""

import itertools
from collections.abc import Sequence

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
from arena.stats.estimates import Estimate, within
from arena.tasks.audit.case import AuditCase, LineupLabels
from arena.tasks.audit.findings import BidFindings, BidsAtValue, NoFindings

_MODEL_STEPS, _SCRIPT_STEPS = 10, 100  # Of the grid.
_TURNS = 10_000  # A call is stored under a step that is so many times its point of the grid, plus its turn.
_TYPES = 6000  # The number of signals at which the bid function is read off.
_GOLDEN_RATIO = 0.6180339887  # Its multiples, modulo 1, are spread evenly.
_RESAMPLES = 60
_RESOLUTION = 5e-4  # Of the range of values: a gain that the sums can't tell from none.


class BidAudit(AuditCase):
    """Asks a bidder at each value of a grid, as many times as the matchup has matches."""

    def __init__(self, matchup: Matchup, study: AuctionStudy) -> None:
        super().__init__(matchup)
        game = study.game
        if game.rounds > 1:
            raise InputError("an audit is of a single auction; drop game.rounds, or play them with arena run")
        if isinstance(game, EnglishAuction) and game.values == "common" and game.size > 2:
            raise InputError(
                "bidders who see others leave have no one bid function; audit second_price_auction instead"
            )
        self._study = study
        self._grid = _grid(game, _MODEL_STEPS if matchup.has_models else _SCRIPT_STEPS)
        self._bids = np.full((len(self._grid), matchup.matches), np.nan)  # By point and sample. NaN is no answer.

    async def ask(self, call_source: CallSource) -> None:
        async def ask_one(question: tuple[int, int]) -> None:
            sample, point = question
            self._bids[point, sample] = await self._bid(call_source, sample, point)

        concurrency = call_source.concurrency if self.matchups[0].has_models else 1
        await run_concurrently(np.ndindex(self._bids.T.shape), ask_one, concurrency)

    async def _bid(self, call_source: CallSource, sample: int, point: int) -> float | None:
        """How far the player goes against rivals that are passive. None if it made no move."""
        (matchup,) = self.matchups
        game = self._study.game.presented(sample)
        seat = sample // game.presentations % game.size
        player = matchup.players[0].seated(game, seat)
        luck, caller = Deal(matchup.seed, sample), call_source.caller(matchup.lineup, sample)
        state = game.after(game.start(), (float(self._grid[point]),) * game.size)
        for step in itertools.count(point * _TURNS):
            if not (turn := game.turn(state)):
                break
            if isinstance(turn, Chance):
                state = game.after(state, turn.draw(luck.chance(turn.purpose, turn.index)))
                continue
            moves = {other: "" if isinstance(kind, Speech) else game.passive for other, kind in turn.items()}
            if seat in turn:
                seat_luck = luck.decision(seat, step, matchup.lineup.key)
                decision = await player.decide(game.view(state, seat), seat_luck, caller(0, step, seat))
                if not isinstance(decision, Decision):
                    return None
                moves[seat] = decision.move
            state = game.after(state, moves)
        sale = next(details for kind, _, details in state.events if kind == "sale")
        if sale.bids[seat] is not None:
            return float(sale.bids[seat])
        # It never stopped the clock, which rises in an English auction and falls in a Dutch one.
        return float(game.most) if isinstance(game, EnglishAuction) else 0.0

    def findings(self, labels: LineupLabels) -> BidFindings | NoFindings:
        game, facts, heading = self._study.game, self._study.facts(), self._heading(labels)
        heading |= {"unanswered": int(np.isnan(self._bids).sum()), "samples": self.matchups[0].matches}
        heading["unseen"] = _unseen_share(game, self._grid, self._bids)
        samples = [bids[~np.isnan(bids)] for bids in self._bids]
        if not all(map(len, samples)):
            return NoFindings(**heading, method="bids", exact=False, nash_conv=None, policy=None)
        payoff, mean_gain = _payoff_and_gain(game, self._grid, samples)
        seen = _with_interval(mean_gain, game, self._grid, samples)
        gain, best_response = _with_unseen_bids(seen, payoff, game, heading["unseen"])
        mean, low, high = gain["mean"], gain["low"], gain["high"]
        return BidFindings(
            **heading,
            method="bids",
            exact=False,
            nash_conv=Estimate(mean=game.size * mean, low=game.size * low, high=game.size * high),
            not_equilibrium=low > 0,
            seats=[{"payoff": payoff, "best_response": best_response, "gain": gain} for _ in range(game.size)],
            signal=facts["signal"],
            equilibrium_bids=facts["equilibrium_bids"],
            policy=[self._bids_at(value, bids) for value, bids in zip(self._grid.tolist(), samples, strict=True)],
        )

    def _bids_at(self, value: float, bids: Array) -> BidsAtValue:
        low, high = np.quantile(bids, [0.1, 0.9]).tolist()
        equilibrium = self._study.equilibrium_bid(value)
        return BidsAtValue(value=value, mean=float(bids.mean()), low=low, high=high, equilibrium=equilibrium)


def _grid(game: Auction, steps: int) -> Array:
    """Values at even steps, and on both sides of the reserve, where bids jump."""
    unit = game.step or 0.01
    points = game.low + unit * np.linspace(0, game.steps, min(steps, game.steps) + 1).round()
    at_reserve = [game.reserve - unit, game.reserve] if not game.step and game.low < game.reserve else []
    return np.unique(np.round([*points, *at_reserve], 2))


def _payoff_and_gain(game: Auction, grid: Array, samples: Sequence[Array]) -> tuple[float, float]:
    """What a bidder earns among its like, and what its best replies would gain, given its bids at each point.

    Between the points, each quantile of the bids is interpolated.
    """
    types = np.arange(_TYPES)
    signals = signal_at(game, (types + 0.5) / _TYPES)
    quantiles = types * _GOLDEN_RATIO % 1
    table = np.array([np.sort(bids)[(quantiles * len(bids)).astype(int)] for bids in samples])  # By point and type.
    place = np.interp(signals, grid, np.arange(len(grid)))
    left = np.minimum(place.astype(int), len(grid) - 2)
    bids = table[left, types] + (place - left) * (table[left + 1, types] - table[left, types])
    return best_reply_gain(game, signals, bids)


def _with_interval(gain: float, game: Auction, grid: Array, samples: Sequence[Array]) -> Estimate:
    """Allow for the grid, by what half of it gives, and for sampling, which mostly pushes the gain up."""
    slack = _RESOLUTION * (game.high - game.low)
    if len(grid) <= game.steps:  # Some values lie between its points.
        half = sorted({*range(0, len(grid), 2), len(grid) - 1, *np.flatnonzero(abs(grid - game.reserve) < 0.011)})
        _, coarse_gain = _payoff_and_gain(game, grid[half], [samples[point] for point in half])
        slack += abs(gain - coarse_gain)
    bias = spread = 0.0
    if any(np.ptp(bids) for bids in samples):
        generator = np.random.default_rng(0)
        resamples = ([generator.choice(bids, len(bids)) for bids in samples] for _ in range(_RESAMPLES))
        errors = [_payoff_and_gain(game, grid, resample)[1] - gain for resample in resamples]
        bias = max(0.0, float(np.mean(errors)))
        spread = 2 * float(np.std(errors))
    return Estimate(mean=gain, low=max(0.0, gain - 2.5 * bias - spread - slack), high=gain + spread + slack)


def _unseen_share(game: Auction, grid: Array, bids: Array) -> float:
    """How often the player makes no bid, over the signals that it may get."""
    signals = signal_at(game, (np.arange(_TYPES) + 0.5) / _TYPES)
    return float(np.interp(signals, grid, np.isnan(bids).mean(axis=1)).mean())


def _with_unseen_bids(gain: Estimate, payoff: float, game: Auction, unseen: float) -> tuple[Estimate, Estimate]:
    """A bidder's gain and its best response's payoff, if each bid that wasn't made could have been any.

    Only the auctions with such a bid can go otherwise. A rival's bid changes a payoff by no more than the largest
    value or price, and a bid of its own costs a bidder no more than the range of payoffs.
    """
    by_rivals = (1 - (1 - unseen) ** (game.size - 1)) * max(game.high, game.most)
    widest = game.bounds[1] - game.bounds[0]
    mean, low, high = gain["mean"], gain["low"], gain["high"]
    best_response = within(game.bounds, payoff + mean, payoff + low - by_rivals, payoff + high + by_rivals)
    slack = 2 * by_rivals + unseen * widest
    return within((0, widest), mean, low - slack, high + slack), best_response
