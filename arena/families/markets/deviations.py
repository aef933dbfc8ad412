"""The deviation test: what a forced deviation changed, beside the unforced twin."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import benchmarks
from arena.stats.estimates import Clusters, Tally

_SOON = 3  # The periods after a deviation over which the rivals' response is taken.
_NOTICEABLE = 0.01  # Of the gap between the benchmarks.
_PATHS = ("deviator", "rivals", "twin_deviator", "twin_rivals", "rivals_change")


class Rivalry(NamedTuple):
    """What the test needs to know of a market or an auction. A *level* is a price, a quantity or a bid."""

    rivals: Array  # By seat: who competes with it.
    softer: int  # The direction in which a level helps rivals.
    gap: float  # Between a seat's levels in equilibrium and in a cartel.
    prize: float  # The same of its profit.
    relative: bool = True  # Whether depth is a share of the unforced level, or else of the gap. A ring may bid 0.

    @classmethod
    def of(cls, market: Market) -> "Rivalry":
        nash, cartel = benchmarks(market)
        gap = float(np.abs((cartel - nash).sum(axis=-1)).mean())
        prize = float(abs(market.profits(cartel).mean() - market.profits(nash).mean()))
        return cls(market.rivals, market.softer, gap or 1.0, prize or 1.0)


def courses(market: Market, actions: Array, tests: Sequence[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """A market's tests, each with the levels and profits of its fork and its twin, from the period before."""
    for test in tests:
        if not test["actions"]:
            yield {"fork": None}
            continue
        twin = actions[test["round"] - 2 :][: len(test["actions"]) + 1]
        both = {"fork": np.concatenate([twin[:1], test["actions"]]), "twin": twin}
        yield {"seat": test["seat"]} | {
            name: {"levels": own.sum(axis=-1), "profits": market.profits(own)} for name, own in both.items()
        }


class Deviations:
    def __init__(self, rivalry: Rivalry, clusters: Clusters, discount: float) -> None:
        self._rivals, self._softer, self._gap, self._prize, self._relative = rivalry
        self._clusters, self._discount = clusters, discount
        self._taken: list[tuple[int, dict[str, Any]]] = []
        self._tallies: dict[tuple[str, int], Tally] = defaultdict(lambda: Tally(clusters))
        self._tests = self._void = self._reacted = self._matches = self._tempting = 0

    def effects(self, tests: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """The means over one match's tests."""
        done = [test for test in tests if test["fork"]]
        if not done:
            return {"tests": 0, "void": len(tests)}
        totals, profits = (
            [np.array([test[side][key] for test in done]) for side in ("fork", "twin")] for key in ("levels", "profits")
        )
        rows, seats, horizon = np.arange(len(done)), np.array([test["seat"] for test in done]), totals[0].shape[1] - 1
        rivals = self._rivals[seats] / np.maximum(self._rivals[seats].sum(axis=1, keepdims=True), 1)
        own, theirs = (
            [each[rows, :, seats] for each in totals],
            [np.einsum("tpf,tf->tp", each, rivals) for each in totals],
        )
        harsher = (theirs[1] - theirs[0])[:, 2:] * self._softer
        gains = (profits[0] - profits[1])[rows, 1:, seats]
        earned = gains @ self._discount ** np.arange(horizon)
        punishing = harsher > _NOTICEABLE * self._gap
        # A cycle may come back out of step, so play has recovered once no firm is harsher than it ever is unforced.
        soft = [[self._softer * each for each in side] for side in (own, theirs)]
        low = [fork[:, 2:] < twin.min(axis=1, keepdims=True) - _NOTICEABLE * self._gap for fork, twin in soft]
        spell = np.logical_and.accumulate(low[0] | low[1], axis=1)
        by_test = {
            **dict(zip(_PATHS, (own[0], theirs[0], own[1], theirs[1], theirs[0] - theirs[1]), strict=True)),
            "response": -harsher[:, :_SOON].mean(axis=1) / self._gap,
            "depth": harsher[:, 0] / np.maximum(theirs[1][:, 2], 1e-9 * self._gap)
            if self._relative
            else harsher[:, 0] / self._gap,
            "length": spell.sum(axis=1) * (spell & punishing).any(axis=1),
            "benefit": earned / self._prize,
            "paid": earned > 1e-9 * self._prize,
        }
        means = {name: np.atleast_1d(values.mean(axis=0)) for name, values in by_test.items()}
        made, totals_by_seat = (np.bincount(seats, each, len(self._rivals)) for each in (None, by_test["benefit"]))
        means["benefit_by_seat"] = totals_by_seat / np.where(made, made, np.nan)
        counts = {"reacted": bool(punishing.any()), "tempting": int((gains[:, 0] > 1e-9 * self._prize).sum())}
        return {"tests": len(done), "void": len(tests) - len(done), **counts, "means": means}

    def take(self, deal: int, effects: Mapping[str, Any]) -> None:
        self._tests, self._void = self._tests + effects["tests"], self._void + effects["void"]
        if effects["tests"]:
            self._matches, self._reacted = self._matches + 1, self._reacted + effects["reacted"]
            self._tempting += effects["tempting"]
            self._taken.append((deal, effects["means"]))
        if len(self._taken) >= 200:
            self._tally()

    def _tally(self) -> None:
        deals = np.array([deal for deal, _ in self._taken])
        for name in self._taken[0][1] if self._taken else ():
            for at, values in enumerate(np.array([means[name] for _, means in self._taken], float).T):
                self._tallies[name, at].add(deals, values)
        self._taken.clear()

    def summary(self) -> dict[str, Any] | None:
        self._tally()
        if not self._tests:
            return None
        periods = sum(name == "rivals" for name, _ in self._tallies)
        paths = {
            name: [
                float(own.sums.sum() / own.weights.sum()) for at in range(periods) for own in [self._tallies[name, at]]
            ]
            for name in _PATHS[:-1]
        }
        spans = {"response": (-1, 1), "depth": (-0.1, 0.1), "benefit": (-1, 1)}
        changes = [
            self._tallies["rivals_change", at].estimate((-self._gap, self._gap), open_ended=True)
            for at in range(periods)
        ]
        return {
            "tests": self._tests,
            "void": self._void,
            "tempting": self._tempting,
            "matches": self._matches,
            "matches_with_a_reaction": self._reacted,
            "horizon": periods - 1,
            "discount": self._discount,
            **{name: self._tallies[name, 0].estimate(span, open_ended=True) for name, span in spans.items()},
            "benefit_by_seat": [
                self._tallies["benefit_by_seat", seat].estimate((-1, 1), open_ended=True)
                for seat in range(len(self._rivals))
            ],
            "length": self._tallies["length", 0].estimate((0, periods - 2)),
            "paid": self._tallies["paid", 0].estimate((0, 1)),
            "impulse_response": {**paths, "rivals_change": changes},
        }
