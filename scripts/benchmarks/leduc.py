"""Leduc poker by CFR+ to exploitability 0.001, which is NashConv 0.002."""

from collections.abc import Iterator
from pathlib import Path

import pyspiel

import arena
from arena.solvers.extensive.cfr import cfr_plus
from arena.solvers.extensive.tree import Tree
from scripts.benchmarks import Figure, timed


def _openspiel() -> tuple[float, int]:
    """Its checks of exploitability are not timed."""
    game = pyspiel.load_game("leduc_poker")
    (seconds, solver), iterations = timed(lambda: pyspiel.CFRPlusSolver(game)), 0
    while iterations < 400 or iterations % 5 or pyspiel.exploitability(game, solver.average_policy()) > 0.001:
        seconds, iterations = seconds + timed(solver.evaluate_and_update_policy)[0], iterations + 1
    return seconds, iterations


def measure(folder: Path) -> Iterator[Figure]:
    arena.solve("kuhn_poker", "cfr_plus")
    building, tree = timed(lambda: Tree(arena.make("leduc_poker").game))
    solving, (_, iterations) = timed(lambda: cfr_plus(tree, 0.002, 10**6))
    peer, theirs = _openspiel()
    yield Figure(
        "Speed, with our checks and the walk of the rules",
        f"{building:.3f} s to build the tree and {solving:.3f} s for {iterations} iterations",
        f"OpenSpiel's C++ {peer:.2f} s for {theirs}",
        peer / (building + solving),
        20,
    )
