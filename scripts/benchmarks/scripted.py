"""A round robin of ten strategies, 200 rounds, noise 0.05, stored and summarised."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import axelrod

import arena
from arena.runner import scheduler
from scripts.benchmarks import Figure, timed

STRATEGIES = {
    "cooperator": axelrod.Cooperator,
    "defector": axelrod.Defector,
    "tit_for_tat": axelrod.TitForTat,
    "tit_for_two_tats": axelrod.TitFor2Tats,
    "suspicious_tit_for_tat": axelrod.SuspiciousTitForTat,
    "grudger": axelrod.Grudger,
    "win_stay_lose_shift": axelrod.WinStayLoseShift,
    "alternator": axelrod.Alternator,
    "random": axelrod.Random,
    "defect_once": lambda: axelrod.MemoryOnePlayer((1, 1, 1, 1), axelrod.Action.D),
}
ROUNDS, NOISE = 200, 0.05


def _play(out: Path, matches: int) -> dict[str, Any]:
    game = {"rounds": ROUNDS, "noise": NOISE}
    return arena.run(players=[*STRATEGIES], self_play=True, game=game, matches=matches, out=out, progress=False)


def measure(folder: Path) -> Iterator[Figure]:
    _play(folder / "compiled", 3)  # Also compiles, which happens once for an installation.
    seconds, summary = timed(lambda: _play(folder / "run", 2000))
    ours = summary["matches"]["finished"] * ROUNDS * 2 / seconds

    repetitions, players = 40, [make() for make in STRATEGIES.values()]
    tournament = axelrod.Tournament(players, turns=ROUNDS, noise=NOISE, repetitions=repetitions, seed=0)
    peer_seconds, _ = timed(lambda: tournament.play(filename=str(folder / "axelrod.csv"), progress_bar=False))
    peer = len(players) * (len(players) + 1) / 2 * repetitions * ROUNDS * 2 / peer_seconds
    yield Figure(
        "Moves a second",
        f"{ours:,.0f} ({summary['matches']['finished']:,} matches in {seconds:.1f} s)",
        f"Axelrod {peer:,.0f} ({repetitions} repetitions in {peer_seconds:.1f} s)",
        ours / peer,
        100,
    )

    scheduler.WORTH_COMPILING = 10**18
    _play(folder / "plain", 3)
    fast, plain = (list(arena.export(folder / name, "moves")) for name in ("compiled", "plain"))
    different = sum(a != b for a, b in zip(fast, plain, strict=True))
    yield Figure("Moves that differ", f"{len(fast):,} compiled", "the plain path", different, 0, "", at_most=True)
