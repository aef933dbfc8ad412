"""SmolLM2-360M-Instruct in float32, in ten-round matches against three scripts."""

import math
import random
from collections.abc import Iterator
from pathlib import Path

import torch

import arena
from arena.agents.llm.backends import backend_for
from arena.agents.llm.embedded import Embedded
from arena.agents.llm.messages import Request
from arena.agents.llm.settings import ModelSettings
from arena.config.presets import defaults
from scripts.benchmarks import Figure, timed

MODEL = "hf/HuggingFaceTB/SmolLM2-360M-Instruct"
SAMPLE = 30  # Of the run's prompts, for the peer.


def measure(folder: Path) -> Iterator[Figure]:
    backend, settings = backend_for(MODEL), ModelSettings(**defaults()["llm"])
    assert isinstance(backend, Embedded)
    model = backend.load(MODEL, settings)
    arena.run(players=["nash", "random"], out=folder / "warm", progress=False)
    opponents = ["tit_for_tat", "random", "defector"]
    seconds, _ = timed(lambda: arena.run(players=[MODEL], opponents=opponents, out=folder / "run", progress=False))
    calls = list(arena.export(folder / "run", "calls"))
    sample = random.Random(0).sample(calls, SAMPLE)

    @torch.inference_mode()
    def plainly() -> list[list[float]]:
        requests = [
            Request(MODEL, settings, call["messages"], arena.Choice(call["options"]), call["options"])
            for call in sample
        ]
        return [[math.exp(model.plain_score(*each)) for each in model.continuations(own)] for own in requests]

    peer, plain = timed(plainly)
    ours, peer = seconds / len(calls), peer / SAMPLE
    yield Figure(
        "Speed, the whole run included",
        f"{ours * 1000:.0f} ms a move over {len(calls)} moves",
        f"a plain pass for each label {peer * 1000:.0f} ms a move over {SAMPLE} of them",
        peer / ours,
        10,
    )
    gaps = [
        abs(a - b)
        for call, own in zip(sample, plain, strict=True)
        for a, b in zip(call["probabilities"], own, strict=True)
    ]
    yield Figure("Largest difference in a probability", "as stored", "plain passes", max(gaps), 1e-4, "", at_most=True)
