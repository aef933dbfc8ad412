"""Werewolf for seven rule-based players on one core, stored, summarised and reported."""

from collections.abc import Iterator
from pathlib import Path

import arena
from scripts.benchmarks import Figure, timed

MATCHES = 5000


def measure(folder: Path) -> Iterator[Figure]:
    def play(player: str, matches: int) -> float:
        settings = {"game": "werewolf", "players": [player], "seating": "fixed", "matches": matches}
        return matches / timed(lambda: arena.run(**settings, out=folder / f"{player}{matches}", progress=False))[0]

    play("random", 10)
    ours, floor = play("rule_based", MATCHES), play("random", MATCHES)
    peer = f"random players, who neither speak nor think, {floor:,.0f} ({ours / floor:.2f}x)"
    yield Figure("Matches a second", f"{ours:,.0f}", peer, ours, 200, "")
