"""The contest of 1,000 creators against an AI, beside SciPy's general root finder on its first-order conditions."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize

from arena.games.mechanisms.creator_contest import CreatorContest
from arena.solvers.mechanisms.creator_contest import pure_equilibrium
from scripts.benchmarks import Figure, timed

CREATORS, AUDIENCE, STRENGTH, LEARNING, CROWDING, POWER = 1000, 100.0, 1.0, 0.5, 0.9, 1.5


def competition(total: Any) -> Any:
    return STRENGTH * total**LEARNING + total**CROWDING


def conditions(log_outputs: Any, costs: Any, total: Any = None) -> Any:
    """Marginal revenue over marginal cost, less 1. In logs, no step of a root finder makes an output negative."""
    outputs = np.exp(log_outputs)
    total = total or outputs.sum()
    slope = STRENGTH * LEARNING * total ** (LEARNING - 1) + CROWDING * total ** (CROWDING - 1)
    revenue = AUDIENCE / competition(total) * (1 - outputs * slope / competition(total))
    return revenue / (POWER * costs * outputs ** (POWER - 1)) - 1


def largest_gain(outputs: Any, costs: Any) -> float:
    """By a search of each creator's profit, which shares no code with the solver and uses no derivative."""

    def loss(own: float, others: float, cost: float) -> float:
        return float(cost * own**POWER - AUDIENCE * own / competition(own + others))

    def gain(own: float, cost: float) -> float:
        given = outputs.sum() - own, cost
        best = optimize.minimize_scalar(loss, bounds=(0, AUDIENCE), args=given, options={"xatol": 1e-12})
        return loss(own, *given) - float(best.fun)

    return max(0.0, *map(gain, outputs, costs))


def fastest(work: Callable[[], Any]) -> tuple[float, Any]:
    return min((timed(work) for _ in range(3)), key=lambda each: each[0])


def measure(folder: Path) -> Iterator[Figure]:
    costs = np.random.default_rng(0).uniform(1, 10, CREATORS)
    market = {"audience": AUDIENCE, "ai_strength": STRENGTH, "ai_learning": LEARNING, "crowding": CROWDING}
    ours, search = fastest(lambda: pure_equilibrium(CreatorContest(costs=costs.tolist(), cost_power=POWER, **market)))
    outputs = search.equilibrium.outputs[:, 0]

    # The peer starts, free of charge, from the equilibrium of creators who all have the mean cost.
    alike = optimize.brentq(lambda each: conditions(each, costs.mean(), CREATORS * np.exp(each)), -30, 10)
    start = np.full(CREATORS, alike)
    theirs, root = fastest(lambda: optimize.root(conditions, start, args=(costs,)))
    free, spectral = fastest(lambda: optimize.root(conditions, start, args=(costs,), method="df-sane"))
    peer = f"scipy.optimize.root {theirs * 1000:.0f} ms; with method=df-sane, which needs no Jacobian, "
    peer += f"{free * 1000:.1f} ms" if spectral.success else "it fails"
    yield Figure("Speed", f"{ours * 1000:.1f} ms", peer, theirs / ours, 20)
    gap = float(np.abs(np.exp(root.x) / outputs - 1).max())
    yield Figure("The largest relative difference in an output", f"{gap:.1e}", "the same root", gap, 1e-6, "", True)
    gain, other = largest_gain(outputs, costs), largest_gain(np.exp(root.x), costs)
    yield Figure("The most that a creator could gain", f"{gain:.1e}", f"SciPy's {other:.1e}", gain, 1e-8, "", True)
