"""A deviation test: what a forced deviation changed, beside the unforced twin."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.ranges import profit_ranges
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import benchmarks
from arena.stats.estimates import SHARE, Clusters, Estimate, Scale, Tally, certain, clipped
from arena.stats.samples import Sample

_SOON = 3  # The periods after a deviation over which the rivals' response is taken, at the least.
_NOTICEABLE = 0.01  # Of the gap between the benchmarks.
_LEAST_LEVEL = 0.1  # Of the same. A change is relative to at least this, since a price may be 0.
_PATHS = ("deviator", "rivals", "twin_deviator", "twin_rivals", "rivals_change")


class Rivalry(NamedTuple):
    """What the test needs to know of a market or an auction. A *level* is a price, a quantity or a bid."""

    rivals: Any  # By seat: who competes with it.
    softer: int  # The direction in which a level helps rivals.
    gap: float  # Between a seat's levels in equilibrium and in a cartel.
    prize: float  # The same of its profit.
    relative: bool = True  # Whether depth is a share of the unforced level, or else of the gap. A ring may bid 0.
    swing: float = 0.0  # The widest gap between two legal levels, if that is known.
    stakes: float = 0.0  # The same between a seat's profits in a period.
    nash: float = 0.0  # A seat's mean level in equilibrium.

    @classmethod
    def of(cls, market: Market) -> "Rivalry":
        nash, cartel = benchmarks(market)
        gap = float(np.abs((cartel - nash).sum(axis=-1)).mean())
        prize = float(abs(market.profits(cartel).mean() - market.profits(nash).mean()))
        swing = float(np.ptp(market.points())) if market.grid else market.most
        stakes = max(high - low for low, high in profit_ranges(market))
        level = float(nash.sum(axis=-1).mean())
        return cls(market.rivals.tolist(), market.softer, gap or 1.0, prize or 1.0, True, swing, stakes, level)


class Trajectory(TypedDict):
    """The course of play, by period and seat, from the period before a deviation."""

    levels: Any
    profits: Any


class DeviationTest(TypedDict):
    seat: int
    fork: Trajectory | None  # None if it became void.
    twin: Trajectory | None
    kind: NotRequired[str]  # Without these two, it is an undercut for one period.
    forced: NotRequired[int]  # For how many periods.


class MatchEffects(NamedTuple):
    """What one match's tests showed."""

    tests: Array  # How many were finished, by deviator.
    void: Array
    has_reaction: bool = False
    tempting: int = 0  # The tests in which the deviation paid in its own period.
    means: Mapping[str, Array] = {}
    forced: int = 1  # For how many periods.


class ImpulseResponse(TypedDict):
    """Mean levels by period. The deviation is in period 1."""

    deviator: list[float]
    rivals: list[float]
    twin_deviator: list[float]
    twin_rivals: list[float]
    rivals_change: list[Estimate]


class DeviationSummary(TypedDict):
    tests: int
    void: int
    tempting: int
    matches: int
    independent: int  # How many of those, or of their chains, are independent of each other.
    matches_with_a_reaction: int
    horizon: int
    discount: float
    response: Estimate
    whole_response: Estimate  # The same over the whole fork, for rivals that answer late.
    depth: Estimate
    benefit: Estimate
    benefit_by_seat: list[Estimate | None]
    length: Estimate
    paid: Estimate
    returned: Estimate
    forced: int
    impulse_response: ImpulseResponse


class Deviations:
    """Pools the tests of many matches."""

    def __init__(self, rivalry: Rivalry, clusters: Clusters, discount: float) -> None:
        self._rivals, self._softer, self._gap, self._prize, self._relative, self._swing, self._stakes, _ = rivalry
        self._rivals = np.array(self._rivals)
        self._clusters, self._discount = clusters, discount
        self._taken: list[tuple[int, MatchEffects]] = []
        self._tallies: dict[tuple[str, int], Tally] = defaultdict(lambda: Tally(clusters))
        # By cluster, how much of its matches' tests became void: under None of all, and else of one deviator's.
        self._missing: dict[int | None, Array] = defaultdict(lambda: np.zeros(clusters.count))
        self._tests = self._void = self._reacted = self._matches = self._tempting = self._forced = 0

    def effects(self, tests: Sequence[DeviationTest]) -> MatchEffects:
        """The means over one match's tests."""
        done = [(test["seat"], test["fork"], test["twin"]) for test in tests if test["fork"] and test["twin"]]
        planned, finished = (
            np.bincount(np.array(seats, int), minlength=len(self._rivals))
            for seats in ([test["seat"] for test in tests], [seat for seat, *_ in done])
        )
        if not done:
            return MatchEffects(finished, planned)
        deviators, *sides = zip(*done, strict=True)  # Arrays below come in pairs: of the forks, and of the twins.
        totals = [np.array([path["levels"] for path in paths], float) for paths in sides]
        profits = [np.array([path["profits"] for path in paths], float) for paths in sides]
        rows, seats, horizon = np.arange(len(done)), np.array(deviators), totals[0].shape[1] - 1
        forced = tests[0].get("forced", 1)
        rival_weights = self._rivals[seats] / np.maximum(self._rivals[seats].sum(axis=1, keepdims=True), 1)
        deviator = [levels[rows, :, seats] for levels in totals]
        rival = [np.einsum("tpf,tf->tp", levels, rival_weights) for levels in totals]
        harsher = (rival[1] - rival[0])[:, 2:] * self._softer
        gains = (profits[0] - profits[1])[rows, 1:, seats]
        earned = gains @ self._discount ** np.arange(horizon)
        punishing = harsher > _NOTICEABLE * self._gap
        # A cycle may come back out of step, so play has recovered once no firm is harsher than it ever is unforced.
        soft = [[self._softer * levels for levels in side] for side in (deviator, rival)]
        low = [fork[:, 2:] < twin.min(axis=1, keepdims=True) - _NOTICEABLE * self._gap for fork, twin in soft]
        spell = np.logical_and.accumulate(low[0] | low[1], axis=1)
        depth_unit = np.maximum(rival[1][:, 2], _LEAST_LEVEL * self._gap) if self._relative else self._gap
        by_test = {
            **dict(zip(_PATHS, (deviator[0], rival[0], deviator[1], rival[1], rival[0] - rival[1]), strict=True)),
            "response": -harsher[:, : max(_SOON, forced)].mean(axis=1) / self._gap,
            "whole_response": -harsher.mean(axis=1) / self._gap,
            "depth": harsher[:, 0] / depth_unit,
            "length": np.where((spell & punishing).any(axis=1), spell.sum(axis=1), 0),
            "benefit": earned / self._prize,
            "paid": earned > 1e-9 * self._prize,
            "returned": ~(low[0] | low[1])[:, -2:].any(axis=1),
        }
        means = {name: np.atleast_1d(values.mean(axis=0)) for name, values in by_test.items()}
        benefit_by_seat = np.bincount(seats, by_test["benefit"], len(self._rivals))
        means["benefit_by_seat"] = benefit_by_seat / np.where(finished, finished, np.nan)
        tempting = int((gains[:, 0] > 1e-9 * self._prize).sum())
        return MatchEffects(finished, planned - finished, bool(punishing.any()), tempting, means, forced)

    @property
    def has_voids(self) -> bool:
        """Whether any fork became void."""
        return self._void > 0

    def take(self, deal: int, effects: MatchEffects) -> None:
        tests, void = int(effects.tests.sum()), int(effects.void.sum())
        self._tests, self._void = self._tests + tests, self._void + void
        if void:
            cluster = deal // self._clusters.size
            self._missing[None][cluster] += void / (tests + void)
            for seat in np.flatnonzero(effects.void).tolist():
                self._missing[seat][cluster] += effects.void[seat] / (effects.tests + effects.void)[seat]
        if tests:
            self._matches, self._reacted = self._matches + 1, self._reacted + effects.has_reaction
            self._tempting, self._forced = self._tempting + effects.tempting, effects.forced
            self._taken.append((deal, effects))
        if len(self._taken) >= 200:
            self._tally()

    def _tally(self) -> None:
        """Each match weighs 1 in all, of which its void forks take their share."""
        if not self._taken:
            return
        deals, taken = np.array([deal for deal, _ in self._taken]), [effects for _, effects in self._taken]
        tests = np.array([effects.tests for effects in taken])
        planned = tests + [effects.void for effects in taken]
        shares, shares_by_seat = tests.sum(axis=1) / planned.sum(axis=1), tests / np.maximum(planned, 1)
        for name in taken[0].means:
            for index, values in enumerate(np.array([effects.means[name] for effects in taken], float).T):
                weights = shares_by_seat[:, index] if name == "benefit_by_seat" else shares
                tally = self._tallies[name, index]
                tally.sums += self._clusters.sum(deals, np.nan_to_num(values) * weights)
                tally.weights += self._clusters.sum(deals, weights)
        self._taken.clear()

    def summary(self, void_matches: Array, is_certain: bool = False) -> DeviationSummary | None:
        """Forks that became void, and the tests of so many void matches in each cluster, may have shown anything."""
        self._tally()
        if not self._tests:
            return None
        periods = range(sum(name == "rivals" for name, _ in self._tallies))

        def estimate(name: str, usual: Scale, most: float = 0.0, index: int = 0) -> Estimate | None:
            """`most` is how far from 0 the rules let it go, if that is beyond the usual."""
            missing = void_matches + self._missing[index if name == "benefit_by_seat" else None]
            bounds = (-most, most) if most > usual.high else usual.bounds
            value = Sample.of(self._tallies[name, index], usual).with_missing(missing, bounds).estimate()
            if value and is_certain:
                return certain(value["mean"])
            return clipped(value, bounds) if value and not usual.open_ended else value

        def known(name: str, usual: Scale, most: float = 0.0, index: int = 0) -> Estimate:
            value = estimate(name, usual, most, index)
            assert value is not None
            return value

        def path(name: str) -> list[float]:
            return [self._tallies[name, period].mean for period in periods]

        usual, changes = Scale(-1, 1, open_ended=True), Scale(-self._gap, self._gap, open_ended=True)
        most_response = self._swing / self._gap
        most_benefit = self._stakes / self._prize * sum(self._discount**period for period in periods[:-1])
        return DeviationSummary(
            tests=self._tests,
            void=self._void,
            tempting=self._tempting,
            matches=self._matches,
            independent=int(np.count_nonzero(self._tallies["response", 0].weights)),
            matches_with_a_reaction=self._reacted,
            horizon=periods[-1],
            discount=self._discount,
            response=known("response", usual, most_response),
            whole_response=known("whole_response", usual, most_response),
            depth=known("depth", Scale(-0.1, 0.1, open_ended=True), most_response),
            benefit=known("benefit", usual, most_benefit),
            benefit_by_seat=[
                estimate("benefit_by_seat", usual, most_benefit, seat) for seat in range(len(self._rivals))
            ],
            length=known("length", Scale(0, periods[-1] - 1)),
            paid=known("paid", SHARE),
            returned=known("returned", SHARE),
            forced=self._forced,
            impulse_response=ImpulseResponse(
                deviator=path("deviator"),
                rivals=path("rivals"),
                twin_deviator=path("twin_deviator"),
                twin_rivals=path("twin_rivals"),
                rivals_change=[known("rivals_change", changes, self._swing, period) for period in periods],
            ),
        )
