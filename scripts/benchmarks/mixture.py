"""Calls to audit a model in Kuhn poker, on loopback: as it states its mixture, and by sampling its moves."""

import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arena
from scripts.benchmarks import Figure
from scripts.truth.mixtures import Mixing, answer, kuhn
from tests.provider import Provider
from tests.support import KEY, MODEL

_PRECISION = 0.1  # What an audit of Kuhn poker aims at by default.
_TRUTH = 4 / 9  # Of Kuhn's equilibrium, but folding half of its kings to a bet.
_FOLDING = {"b": (0, 1 / 3, 1 / 2)}


def _wavering(bet: float, place: str, luck: random.Random) -> float:
    return bet + luck.choice((-0.05, 0, 0.05)) if 0 < bet < 1 else bet


def _audit(mixing: Mixing, decide: str, out: Path) -> Any:
    luck = random.Random(0)
    with Provider(lambda body: answer(body, mixing, mixing, luck)) as provider:
        llm = {"api_base": provider.url, "decide": decide}
        # One call at a time, so that the model's draws fall on the same questions in every run.
        (audit,) = arena.audit(
            "kuhn_poker", MODEL, llm=llm, precision=_PRECISION, concurrency=1, out=out, progress=False
        )
    assert audit["stopped_by"] == "precision"
    return audit


def _in_words(audit: Any) -> str:
    return "{made:,} calls for {mean:.3f} [{low:.3f}, {high:.3f}]".format(**audit["calls"], **audit["nash_conv"])


def measure(folder: Path) -> Iterator[Figure]:
    os.environ["OPENAI_API_KEY"] = KEY
    # Both models move alike, since the second states the same in the mean.
    models = {"never vary": kuhn(**_FOLDING), "vary by 5 points": kuhn(_wavering, **_FOLDING)}
    sampled = _audit(kuhn(**_FOLDING), "generate", folder / "moves")
    for name, mixing in models.items():
        stated = _audit(mixing, "mix", folder / name)
        yield Figure(
            f"Fewer calls for a NashConv of {_TRUTH:.3f} within {_PRECISION}, if its statements {name}",
            _in_words(stated),
            f"sampling its moves {_in_words(sampled)}",
            sampled["calls"]["made"] / stated["calls"]["made"],
            10,
        )
