"""Calvano's duopoly. The peer is baselines/qlearning.c under ARENA_REFERENCE_DIR, which needs gcc."""

import functools
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import arena
from arena.config.files import Sources
from arena.config.presets import defaults
from arena.engine.matchup import Matchup
from arena.runner.plan import Plan
from scripts.benchmarks import Figure, timed
from scripts.benchmarks.scaling import measured


def _periods(out: Path, trials: int) -> float:
    learning = arena.run("calvano", matches=trials, out=out, progress=False)["results"][0]["overall"]["learning"]
    return float(learning["periods"] * trials)


def _trained(matchup: Matchup, deals: range) -> int:
    assert matchup.trainer is not None
    return sum(matchup.trainer.train(0, deal).periods for deal in deals)


def measure(folder: Path) -> Iterator[Figure]:
    _periods(folder / "warm", 2)
    cores = os.sched_getaffinity(0)
    spent = time.process_time()
    seconds, _ = timed(lambda: _periods(folder / "all", 400))
    busy = (time.process_time() - spent) / seconds
    yield Figure(
        "Cores kept busy, the report included", f"{busy:.2f}", f"{len(cores)} cores", 100 * busy / len(cores), 80, "%"
    )
    small, large = (measured([["run", "calvano", f"matches={n}", f"out={folder / str(n)}"]])[1] for n in (100, 1000))
    yield Figure("Memory", f"{large:.0f} MB for 1,000 trials", f"{small:.0f} MB for 100", large / small, 1.1, "x", True)

    if not os.environ.get("ARENA_REFERENCE_DIR"):
        print("  The comparison with C is skipped: ARENA_REFERENCE_DIR is not set")
        return
    source = Path(os.environ["ARENA_REFERENCE_DIR"], "baselines", "qlearning.c")
    subprocess.run(["gcc", "-O3", source, "-o", folder / "peer", "-lm"], check=True)
    for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
        os.sched_setaffinity(int(thread), {min(cores)})
    (matchup,) = Plan(defaults("calvano"), Sources()).matchups.values()
    ours, peers = [], []
    for turn in range(5):  # A shared machine's speed drifts, so the two take turns.
        peers.append(float(subprocess.run([folder / "peer", "30"], check=True, capture_output=True).stdout))
        seconds, periods = timed(functools.partial(_trained, matchup, range(50 * turn, 50 * turn + 50)))
        ours.append(periods / seconds)
    seconds, periods = timed(lambda: _periods(folder / "one", 500))
    training, peer, whole = statistics.median(ours), statistics.median(peers), periods / seconds
    extras = f"{whole / 1e6:.1f} million ({whole / peer:.2f}x) with the deviation tests, the record and the report"
    what = "Periods a second of training on one core"
    yield Figure(
        what, f"{training / 1e6:.1f} million, or {extras}", f"C {peer / 1e6:.1f} million", training / peer, 1.5
    )
