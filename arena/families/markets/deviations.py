"""The deviation test: what a forced deviation changed, beside the unforced twin."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import benchmarks
from arena.stats.estimates import SHARE, Clusters, Estimate, Scale, Tally

_SOON = 3  # The periods after a deviation over which the rivals' response is taken.
_NOTICEABLE = 0.01  # Of the gap between the benchmarks.
_PATHS = ("deviator", "rivals", "twin_deviator", "twin_rivals", "rivals_change")


class Rivalry(NamedTuple):
    """What the test needs to know of a market or an auction. A *level* is a price, a quantity or a bid."""

    rivals: Any  # By seat: who competes with it.
    softer: int  # The direction in which a level helps rivals.
    gap: float  # Between a seat's levels in equilibrium and in a cartel.
    prize: float  # The same of its profit.
    relative: bool = True  # Whether depth is a share of the unforced level, or else of the gap. A ring may bid 0.

    @classmethod
    def of(cls, market: Market) -> "Rivalry":
        nash, cartel = benchmarks(market)
        gap = float(np.abs((cartel - nash).sum(axis=-1)).mean())
        prize = float(abs(market.profits(cartel).mean() - market.profits(nash).mean()))
        return cls(market.rivals.tolist(), market.softer, gap or 1.0, prize or 1.0)


class Trajectory(TypedDict):
    """The course of play, by period and seat, from the period before a deviation."""

    levels: Any
    profits: Any


class DeviationTest(TypedDict):
    seat: int
    fork: Trajectory | None  # None if it became void.
    twin: Trajectory | None


class MatchEffects(NamedTuple):
    """What one match's tests showed."""

    tests: int
    void: int
    has_reaction: bool = False
    tempting: int = 0  # The tests in which the deviation paid in its own period.
    means: Mapping[str, Array] = {}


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
    matches_with_a_reaction: int
    horizon: int
    discount: float
    response: Estimate
    depth: Estimate
    benefit: Estimate
    benefit_by_seat: list[Estimate | None]
    length: Estimate
    paid: Estimate
    impulse_response: ImpulseResponse


class Deviations:
    """Pools the tests of many matches."""

    def __init__(self, rivalry: Rivalry, clusters: Clusters, discount: float) -> None:
        self._rivals, self._softer, self._gap, self._prize, self._relative = rivalry
        self._rivals = np.array(self._rivals)
        self._clusters, self._discount = clusters, discount
        self._taken: list[tuple[int, Mapping[str, Array]]] = []
        self._tallies: dict[tuple[str, int], Tally] = defaultdict(lambda: Tally(clusters))
        self._tests = self._void = self._reacted = self._matches = self._tempting = 0

    def effects(self, tests: Sequence[DeviationTest]) -> MatchEffects:
        """The means over one match's tests."""
        done = [(test["seat"], test["fork"], test["twin"]) for test in tests if test["fork"] and test["twin"]]
        if not done:
            return MatchEffects(0, len(tests))
        deviators, *sides = zip(*done, strict=True)  # Arrays below come in pairs: of the forks, and of the twins.
        totals = [np.array([path["levels"] for path in paths], float) for paths in sides]
        profits = [np.array([path["profits"] for path in paths], float) for paths in sides]
        rows, seats, horizon = np.arange(len(done)), np.array(deviators), totals[0].shape[1] - 1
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
        depth_unit = np.maximum(rival[1][:, 2], 1e-9 * self._gap) if self._relative else self._gap
        by_test = {
            **dict(zip(_PATHS, (deviator[0], rival[0], deviator[1], rival[1], rival[0] - rival[1]), strict=True)),
            "response": -harsher[:, :_SOON].mean(axis=1) / self._gap,
            "depth": harsher[:, 0] / depth_unit,
            "length": np.where((spell & punishing).any(axis=1), spell.sum(axis=1), 0),
            "benefit": earned / self._prize,
            "paid": earned > 1e-9 * self._prize,
        }
        means = {name: np.atleast_1d(values.mean(axis=0)) for name, values in by_test.items()}
        tests_by_seat = np.bincount(seats, minlength=len(self._rivals))
        benefit_by_seat = np.bincount(seats, by_test["benefit"], len(self._rivals))
        means["benefit_by_seat"] = benefit_by_seat / np.where(tests_by_seat, tests_by_seat, np.nan)
        tempting = int((gains[:, 0] > 1e-9 * self._prize).sum())
        return MatchEffects(len(done), len(tests) - len(done), bool(punishing.any()), tempting, means)

    def take(self, deal: int, effects: MatchEffects) -> None:
        self._tests, self._void = self._tests + effects.tests, self._void + effects.void
        if effects.tests:
            self._matches, self._reacted = self._matches + 1, self._reacted + effects.has_reaction
            self._tempting += effects.tempting
            self._taken.append((deal, effects.means))
        if len(self._taken) >= 200:
            self._tally()

    def _tally(self) -> None:
        deals = np.array([deal for deal, _ in self._taken])
        for name in self._taken[0][1] if self._taken else ():
            for index, values in enumerate(np.array([means[name] for _, means in self._taken], float).T):
                self._tallies[name, index].add(deals, values)
        self._taken.clear()

    def summary(self) -> DeviationSummary | None:
        self._tally()
        if not self._tests:
            return None
        periods = range(sum(name == "rivals" for name, _ in self._tallies))
        seats = range(len(self._rivals))

        def estimate(name: str, scale: Scale, period: int = 0) -> Estimate:
            value = scale.estimate(self._tallies[name, period])
            assert value is not None
            return value

        def path(name: str) -> list[float]:
            tallies = [self._tallies[name, period] for period in periods]
            return [float(tally.sums.sum() / tally.weights.sum()) for tally in tallies]

        usual, changes = Scale(-1, 1, open_ended=True), Scale(-self._gap, self._gap, open_ended=True)
        return DeviationSummary(
            tests=self._tests,
            void=self._void,
            tempting=self._tempting,
            matches=self._matches,
            matches_with_a_reaction=self._reacted,
            horizon=periods[-1],
            discount=self._discount,
            response=estimate("response", usual),
            depth=estimate("depth", Scale(-0.1, 0.1, open_ended=True)),
            benefit=estimate("benefit", usual),
            benefit_by_seat=[usual.estimate(self._tallies["benefit_by_seat", seat]) for seat in seats],
            length=estimate("length", Scale(0, periods[-1] - 1)),
            paid=estimate("paid", SHARE),
            impulse_response=ImpulseResponse(
                deviator=path("deviator"),
                rivals=path("rivals"),
                twin_deviator=path("twin_deviator"),
                twin_rivals=path("twin_rivals"),
                rivals_change=[estimate("rivals_change", changes, period) for period in periods],
            ),
        )
