"""What a module adds to a model's payoff, and to its cost, on the same deals."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arena.stats.estimates import ALPHA, Estimate, excludes

_COSTS = ("made", "input_tokens", "output_tokens", "usd")


def ablation(
    names: Sequence[str],
    players: Mapping[str, Any],
    seats: Mapping[str, int],
    gain: Callable[[str, str, float], Estimate | None],
) -> list[dict[str, Any]]:
    """A line for each player whose name is another's with one more module. `seats` counts the matches of each."""
    pairs = [(plain, other) for plain, other in itertools.permutations(names, 2) if other.rpartition("+")[0] == plain]

    def cost(name: str) -> dict[str, float | None]:
        calls = players[name]["calls"]
        return {
            "calls" if key == "made" else key: None
            if calls[key] is None or not seats[name]
            else calls[key] / seats[name]
            for key in _COSTS
        }

    return [
        {
            "player": plain,
            "module": other.rpartition("+")[2],
            "gain": (found := gain(other, plain, ALPHA / len(pairs))),
            "distinct": excludes(found),
            "without": cost(plain),
            "with": cost(other),
        }
        for plain, other in pairs
    ]
