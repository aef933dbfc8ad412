"""What a module adds to a model's payoff, and to its cost, on the same deals."""

from collections.abc import Callable, Mapping

from arena.record.counts import CallTotals
from arena.reporting.conditions.results import AblationLine, MatchCost
from arena.stats.estimates import ALPHA, excludes
from arena.stats.samples import Sample


def ablation(payoffs: Mapping[str, Sample], cost: Callable[[str], MatchCost]) -> list[AblationLine]:
    """A line for each player whose name is another's with one more module."""
    pairs = sorted((plain, name) for name in payoffs if (plain := name.rpartition("+")[0]) in payoffs)
    lines: list[AblationLine] = []
    for plain, extended in pairs:
        gain = (payoffs[extended] - payoffs[plain]).estimate(ALPHA / len(pairs))
        lines.append(
            {
                "player": plain,
                "module": extended.rpartition("+")[2],
                "gain": gain,
                "distinct": excludes(gain),
                "without": cost(plain),
                "with": cost(extended),
            }
        )
    return lines


def cost_of_a_match(calls: CallTotals, matches: int) -> MatchCost:
    def mean(total: float | None) -> float | None:
        return total / matches if total is not None and matches else None

    return MatchCost(
        calls=mean(calls["made"]),
        input_tokens=mean(calls["input_tokens"]),
        output_tokens=mean(calls["output_tokens"]),
        usd=mean(calls["usd"]),
    )
