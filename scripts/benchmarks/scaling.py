"""Ten times the matches: run, report and export, each in a process of its own."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from scripts.benchmarks import Figure
from tests.provider import Provider
from tests.support import ARENA, KEY, MODEL


def _job(out: Path, arguments: list[str], table: str) -> tuple[float, float]:
    return measured(
        [["run", *arguments, f"out={out}"], ["report", str(out)], ["export", str(out), table, "--to", f"{out}.csv"]]
    )


def measured(commands: list[list[str]]) -> tuple[float, float]:
    """Seconds, and the peak of memory in MB."""
    started, peak = time.perf_counter(), 0.0
    for command in commands:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*ARENA, *command], env={**os.environ, "OPENAI_API_KEY": KEY}, **quiet) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        peak = max(peak, usage.ru_maxrss / 1024)
    return time.perf_counter() - started, peak


def measure(folder: Path) -> Iterator[Figure]:
    strategies = "players=[tit_for_tat,grudger,win_stay_lose_shift,random,defector]"
    with Provider() as provider:
        jobs = {
            "Scripted": ([strategies, "game.rounds=200", "game.noise=0.05"], 20, 5000, "matches"),
            "Hosted": (
                [f"players=[{MODEL},tit_for_tat]", f"llm.api_base={provider.url}", "game.rounds=4"],
                2,
                100,
                "calls",
            ),
        }
        for name, (arguments, lineups, deals, table) in jobs.items():
            _job(folder / f"{name}-warm", [*arguments, "matches=10"], table)
            small, large = (
                _job(folder / f"{name}{n}", [*arguments, f"matches={n}"], table) for n in (deals, 10 * deals)
            )
            many, few = f"for {10 * deals * lineups:,} matches", f"for {deals * lineups:,}"
            time_ratio, memory_ratio = large[0] / small[0], large[1] / small[1]
            yield Figure(
                f"{name}, time", f"{large[0]:.1f} s {many}", f"{small[0]:.1f} s {few}", time_ratio, 11, "x", True
            )
            memory = f"{large[1]:.0f} MB {many}", f"{small[1]:.0f} MB {few}"
            yield Figure(f"{name}, memory", *memory, memory_ratio, 1.5, "x", True)
            yield Figure(f"{name}, peak", *memory, large[1], 500, " MB", True)
