"""Calvano's duopoly. The peer is baselines/qlearning.c under ARENA_REFERENCE_DIR, which needs gcc."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import arena
from scripts.benchmarks import Figure, timed
from scripts.benchmarks.scaling import measured


def _periods(out: Path, trials: int) -> float:
    learning = arena.run("calvano", matches=trials, out=out, progress=False)["results"][0]["overall"]["learning"]
    return float(learning["periods"] * trials)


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
    peer = float(subprocess.run([folder / "peer", "100"], check=True, capture_output=True).stdout)
    for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
        os.sched_setaffinity(int(thread), {min(cores)})
    seconds, periods = timed(lambda: _periods(folder / "one", 1000))
    ours = f"{periods / seconds / 1e6:.1f} million, with the deviation tests, the record and the report"
    yield Figure("Periods a second on one core", ours, f"C {peer / 1e6:.1f} million", periods / seconds / peer, 1.5)
