"""All equilibria of random games with payoffs from 0 to 999, ours in exact fractions."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import nashpy
import numpy as np
from quantecon import game_theory

from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import vertex_filter  # noqa: F401 (like the peers' imports, it is not timed)
from arena.solvers.normal_form.vertex_enumeration import extreme_equilibria
from scripts.benchmarks import Figure, timed


def _ours(games: list[np.ndarray]) -> int:
    return sum(len(extreme_equilibria(PayoffTable.of(game.tolist()))) for game in games)


def _nashpy(games: list[np.ndarray]) -> int:
    return sum(len(list(nashpy.Game(game[..., 0], game[..., 1]).vertex_enumeration())) for game in games)


def _quantecon(games: list[np.ndarray]) -> int:
    return sum(len(game_theory.vertex_enumeration(game_theory.NormalFormGame(game.astype(float)))) for game in games)


def measure(folder: Path) -> Iterator[Figure]:
    warnings.simplefilter("ignore")
    generator = np.random.default_rng(0)
    for size, count, name, peer, target in ((8, 10, "Nashpy", _nashpy, 100), (12, 40, "QuantEcon", _quantecon, 0.5)):
        games = list(generator.integers(0, 1000, (count, size, size, 2)))
        _ours(games[:1]), peer([games[0][:3, :3]])
        (ours, found), (theirs, also) = timed(lambda: _ours(games)), timed(lambda: peer(games))  # noqa: B023
        yield Figure(
            f"Speed on {count} games of {size}x{size}",
            f"{1000 * ours / count:.1f} ms a game, {found} equilibria",
            f"{name}'s vertex enumeration {1000 * theirs / count:.1f} ms, {also} equilibria",
            theirs / ours,
            target,
        )
