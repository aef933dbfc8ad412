"""What a module adds to a model's payoff, and to its cost, on the same deals."""

from collections.abc import Callable, Mapping

from arena.record.counts import CallTotals
from arena.reporting.conditions.results import AblationLine, MatchCost
from arena.stats.estimates import ALPHA, Bounds, Tally, excludes, negated


def ablation(
    differences: Mapping[tuple[str, str], Tally], bounds: Bounds, cost: Callable[[str], MatchCost]
) -> list[AblationLine]:
    """A line for each player whose name is another's with one more module.

    In the pairs of `differences`, names are in order, so a name comes before its extensions.
    """
    pairs = [(plain, extended) for plain, extended in differences if extended.rpartition("+")[0] == plain]
    lines: list[AblationLine] = []
    for plain, extended in pairs:
        loss = differences[plain, extended].estimate(bounds, ALPHA / len(pairs))
        lines.append(
            {
                "player": plain,
                "module": extended.rpartition("+")[2],
                "gain": negated(loss) if loss else None,
                "distinct": excludes(loss),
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
