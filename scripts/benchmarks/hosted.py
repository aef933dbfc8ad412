"""Calls to a provider on loopback that takes 1 s for each, with 64 in flight."""

import asyncio
import multiprocessing
import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import arena
from arena.agents.llm.hosted import _litellm
from arena.calls.loop import complete
from scripts.benchmarks import Figure, timed
from tests.provider import Provider
from tests.support import KEY, MODEL

IN_FLIGHT = 64
RUNS, TURNS = 5, 11


def _play(url: str, out: Path, matches: int, rounds: int = 10) -> None:
    settings = {"players": [MODEL, "tit_for_tat"], "llm": {"api_base": url}, "concurrency": IN_FLIGHT}
    arena.run(**settings, game={"rounds": rounds}, matches=matches, out=out, progress=False)


async def _bare(url: str, prompts: Iterator[Any]) -> None:
    settings = {"api_base": url, "temperature": 1, "max_tokens": 1024, "timeout": 120, "max_retries": 0}

    async def lane(number: int) -> None:
        await asyncio.sleep(number / IN_FLIGHT)
        for messages in prompts:
            await _litellm().acompletion(MODEL, messages, **settings)

    await asyncio.gather(*map(lane, range(IN_FLIGHT)))


def _costs(url: str, out: Path) -> tuple[float, float]:
    """Processor time a call in ms: ours without the report, and bare LiteLLM's on the same prompts."""
    ours, _ = timed(lambda: _play(url, out, IN_FLIGHT // 2, 7), time.process_time)
    reporting, _ = timed(lambda: arena.report(out), time.process_time)
    prompts = [row["messages"] for row in arena.export(out, "calls")]
    bare, _ = timed(lambda: complete(_bare(url, iter(prompts))), time.process_time)
    return 1000 * (ours - reporting) / len(prompts), 1000 * bare / len(prompts)


def _client() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _rates(out: Path) -> tuple[float, float]:
    """Calls a second in a fresh process: with the first and the last few aside, and in all."""
    with Provider(latency=1.0) as provider, _client() as client:
        client.submit(_play, provider.url, out, 100).result()
    times, steady = provider.times, provider.times[2 * IN_FLIGHT : -2 * IN_FLIGHT]
    return (len(steady) - 1) / (steady[-1] - steady[0]), len(times) / (times[-1] + 1 - times[0])


def measure(folder: Path) -> Iterator[Figure]:
    os.environ["OPENAI_API_KEY"] = KEY
    runs = sorted(_rates(folder / f"run{number}") for number in range(RUNS))
    rate, whole = runs[RUNS // 2]
    yield Figure(
        f"Share of the ideal rate over 2,000 calls, the first and last 128 aside, the median of {RUNS} runs",
        f"{rate:.1f} calls/s ({whole:.1f} with start and end), with runs from {runs[0][0]:.1f} to {runs[-1][0]:.1f}",
        f"ideal {IN_FLIGHT} calls/s",
        100 * rate / IN_FLIGHT,
        96,
        "%",
    )
    with Provider(latency=1.0) as provider, _client() as client:
        client.submit(_costs, provider.url, folder / "imports").result()
        # A shared machine's speed drifts by more than the gap, so the two take turns.
        turns = [client.submit(_costs, provider.url, folder / str(turn)).result() for turn in range(TURNS)]
    ours, bare = map(statistics.median, zip(*turns, strict=True))
    gaps = sorted(own - theirs for own, theirs in turns)
    yield Figure(
        f"Processor time a call above bare LiteLLM, the median of {TURNS} turns",
        f"{ours:.2f} ms, with gaps from {gaps[0]:.2f} to {gaps[-1]:.2f}",
        f"LiteLLM {bare:.2f} ms",
        statistics.median(gaps),
        1,
        " ms",
        at_most=True,
    )
