"""Six stand-in models behind LiteLLM: the calls of an exact tournament, beside those that sampled play would take."""

import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import ndtri

import arena
from scripts.benchmarks import Figure
from tests.provider import Provider, options_of, prompt_of, scored
from tests.support import KEY

MODELS = [f"openai/model-{number}" for number in range(6)]
HALF_WIDTH, DEALS = 0.05, 600


def _behave(body: dict[str, Any]) -> Any:
    """Each model has its own arbitrary probabilities for each prompt."""
    options, seed = options_of(body), zlib.crc32((body["model"] + prompt_of(body)).encode())
    return scored(dict(zip(options, np.random.default_rng(seed).dirichlet([1] * len(options)).tolist(), strict=True)))


def _calls_to_sample(run: str) -> float:
    """What each pairing's plain mean over duplicate deals would take. The replays are such play."""
    moves = Counter(row["match"] for row in arena.export(run, "moves"))
    paid, calls = defaultdict(lambda: np.zeros(DEALS)), Counter[tuple[str, ...]]()
    for match in arena.export(run, "matches"):
        pair = tuple(sorted(match["players"]))
        paid[pair][match["deal"]] += match["payoffs"][match["players"].index(pair[0])] / 2
        calls[pair] += moves[match["match"]]
    return sum((ndtri(0.975) * paid[pair].std(ddof=1) / HALF_WIDTH) ** 2 * calls[pair] / DEALS for pair in paid)


def measure(folder: Path) -> Iterator[Figure]:
    os.environ["OPENAI_API_KEY"] = KEY
    for game, target in (("kuhn_poker", 50), ("leduc_poker", 25)):
        with Provider(_behave) as provider:
            settings = {"evaluate": "exact", "matches": DEALS, "llm": {"api_base": provider.url}, "progress": False}
            run = arena.run(game=game, players=MODELS, out=folder / game, **settings)
        ours, theirs = len(provider.requests), _calls_to_sample(run["run"])
        peer = f"sampled play about {theirs:,.0f}, by the spread of {DEALS} deals"
        yield Figure(
            f"{game}: fewer calls for 15 pairings within {HALF_WIDTH}", f"{ours:,} calls", peer, theirs / ours, target
        )
        widest = max(
            payoff["high"] - payoff["low"] for pairing in run["results"][0]["pairings"] for payoff in pairing["payoffs"]
        )
        yield Figure(
            f"{game}: the widest interval", "of a pairing's payoff", "none wanted", widest, 0, "", at_most=True
        )
