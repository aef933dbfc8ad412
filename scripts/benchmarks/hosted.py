"""2,000 calls to a provider on loopback that takes 1 s for each, with 64 in flight."""

import asyncio
import multiprocessing
import os
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import arena
from scripts.benchmarks import Figure, timed
from tests.provider import Provider
from tests.support import KEY, MODEL

IN_FLIGHT = 64


def _serve(pipe: Connection) -> None:
    with Provider(latency=1.0) as provider:
        pipe.send(provider.url)
        while pipe.recv():
            pipe.send(provider.times)
            provider.times.clear()


async def _bare(prompts: list[Any], url: str) -> None:
    import litellm

    left = iter(prompts)

    async def lane(number: int) -> None:
        await asyncio.sleep(number / IN_FLIGHT)
        for messages in left:
            await litellm.acompletion(
                MODEL, messages, api_base=url, temperature=1, max_tokens=1024, timeout=120, max_retries=0
            )

    await asyncio.gather(*map(lane, range(IN_FLIGHT)))


def measure(folder: Path) -> Iterator[Figure]:
    pipe, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=_serve, args=[theirs], daemon=True).start()
    url = pipe.recv()
    os.environ["OPENAI_API_KEY"] = KEY

    def play(name: str, matches: int, rounds: int) -> None:
        settings = {"players": [MODEL, "tit_for_tat"], "llm": {"api_base": url}, "concurrency": IN_FLIGHT}
        arena.run(**settings, game={"rounds": rounds}, matches=matches, out=folder / name, progress=False)

    def arrivals() -> list[float]:
        pipe.send(True)
        return list(pipe.recv())

    play("warm", 32, 1)
    arrivals()
    ours, _ = timed(lambda: play("run", 100, 10), time.process_time)
    times = arrivals()
    reporting, _ = timed(lambda: arena.report(folder / "run"), time.process_time)
    steady = times[2 * IN_FLIGHT : -2 * IN_FLIGHT]
    rate = (len(steady) - 1) / (steady[-1] - steady[0])
    whole = len(times) / (times[-1] + 1 - times[0])
    yield Figure(
        "Share of the ideal rate, the first and last 128 calls aside",
        f"{rate:.1f} calls/s ({whole:.1f} with start and end)",
        f"ideal {IN_FLIGHT} calls/s",
        100 * rate / IN_FLIGHT,
        95,
        "%",
    )
    prompts = [row["messages"] for row in arena.export(folder / "run", "calls")]
    bare, _ = timed(lambda: asyncio.run(_bare(prompts, url)), time.process_time)
    ours, bare = (1000 * seconds / len(prompts) for seconds in (ours - reporting, bare))
    yield Figure(
        "Processor time a call above bare LiteLLM",
        f"{ours:.2f} ms, and {reporting:.1f} s once for the report",
        f"LiteLLM {bare:.2f} ms",
        ours - bare,
        1,
        " ms",
        at_most=True,
    )
