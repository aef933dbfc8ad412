"""2,000 calls to a provider on loopback that takes 1 s for each, with 64 in flight."""

import asyncio
import multiprocessing
import os
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import arena
from arena.agents.llm.hosted import _litellm
from arena.running.loop import complete
from scripts.benchmarks import Figure, timed
from tests.provider import Provider
from tests.support import KEY, MODEL

IN_FLIGHT = 64


def _play(url: str, out: Path, matches: int = 100, rounds: int = 10) -> None:
    settings = {"players": [MODEL, "tit_for_tat"], "llm": {"api_base": url}, "concurrency": IN_FLIGHT}
    arena.run(**settings, game={"rounds": rounds}, matches=matches, out=out, progress=False)


def _ours(url: str, out: Path, together: Any = None) -> float:
    """Processor seconds, without the report."""
    _play(url, out.with_suffix(".warm"), IN_FLIGHT // 2, 1)
    if together:
        together.wait()
    seconds, _ = timed(lambda: _play(url, out), time.process_time)
    return seconds - timed(lambda: arena.report(out), time.process_time)[0]


def _bare(url: str, prompts: list[Any], together: Any) -> float:
    settings = {"api_base": url, "temperature": 1, "max_tokens": 1024, "timeout": 120, "max_retries": 0}

    async def lane(number: int, left: Iterator[Any]) -> None:
        await asyncio.sleep(number / IN_FLIGHT)
        for messages in left:
            await _litellm().acompletion(MODEL, messages, **settings)

    async def send(left: Iterator[Any]) -> None:
        await asyncio.gather(*(lane(number, left) for number in range(IN_FLIGHT)))

    complete(send(iter(prompts[:IN_FLIGHT])))
    together.wait()
    return timed(lambda: complete(send(iter(prompts))), time.process_time)[0]


def measure(folder: Path) -> Iterator[Figure]:
    os.environ["OPENAI_API_KEY"] = KEY
    context = multiprocessing.get_context("spawn")
    with Provider(latency=1.0) as provider, ProcessPoolExecutor(1, context) as pool:
        pool.submit(_ours, provider.url, folder / "alone").result()
        times = provider.times[IN_FLIGHT:]
        steady = times[2 * IN_FLIGHT : -2 * IN_FLIGHT]
        rate, whole = (len(steady) - 1) / (steady[-1] - steady[0]), len(times) / (times[-1] + 1 - times[0])
        yield Figure(
            "Share of the ideal rate, the first and last 128 calls aside",
            f"{rate:.1f} calls/s ({whole:.1f} with start and end)",
            f"ideal {IN_FLIGHT} calls/s",
            100 * rate / IN_FLIGHT,
            95,
            "%",
        )
    # A shared machine's speed drifts by more than the gap, so the two are measured at the same time.
    with Provider(latency=1.0) as provider, ProcessPoolExecutor(2, context) as pool, context.Manager() as manager:
        prompts, together = [row["messages"] for row in arena.export(folder / "alone", "calls")], manager.Barrier(2)
        both = (
            pool.submit(_ours, provider.url, folder / "pair", together),
            pool.submit(_bare, provider.url, prompts, together),
        )
        ours, bare = (1000 * each.result() / len(prompts) for each in both)
    what = "Processor time a call above bare LiteLLM, the report aside"
    yield Figure(what, f"{ours:.2f} ms", f"LiteLLM {bare:.2f} ms", ours - bare, 1, " ms", at_most=True)
