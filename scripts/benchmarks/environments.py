"""Steps a second under random play, with an observation at each, beside PettingZoo's rock-paper-scissors."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pettingzoo

import arena
from scripts.benchmarks import Figure

GAMES = (
    "first_price_auction",
    "second_price_auction",
    "all_pay_auction",
    "ultimatum",
    "alternating_offers",
    "nash_demand",
    "item_negotiation",
    "buyer_seller",
)
STEPS, TURNS = 4000, 15


def rate(environment: Any) -> float:
    """Resets count towards the time, and seats that are done take a last step, as in PettingZoo's own test."""
    steps, started = 0, time.process_time()
    while steps < STEPS:
        environment.reset()
        for agent in environment.agent_iter():
            _, _, over, cut, _ = environment.last()
            environment.step(None if over or cut else environment.action_space(agent).sample())
            steps += 1
    return steps / (time.process_time() - started)


def measure(folder: Path) -> Iterator[Figure]:
    peer = pettingzoo.make("aec", "classic/rps-v2")
    for name in GAMES:
        environment = arena.make(name)
        environment.reset(seed=0)
        turns = [(rate(environment), rate(peer)) for _ in range(TURNS)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        yield Figure(
            name,
            f"{ours:,.0f} steps/s",
            f"rock-paper-scissors {theirs:,.0f}",
            statistics.median(a / b for a, b in turns),
            0.5,
        )
