"""What any condition found, in plain sentences."""

from collections.abc import Iterator

from arena.reporting.cells import text_of
from arena.reporting.conditions.results import ConditionResult, sharpest
from arena.reporting.conditions.tables import ahead, measured
from arena.reporting.report import Finding
from arena.reporting.text import between, count, interval
from arena.stats.estimates import Estimate, is_certain

_SOURCES = {"random": "under random play", "blind": "under blind play", "equilibrium": "in equilibrium"}


def ablation_findings(result: ConditionResult) -> Iterator[Finding]:
    if tried := [(line, gain) for line in result.ablation if (gain := line["gain"])]:
        best, gain = max(tried, key=lambda pair: pair[1]["mean"])
        clear = sum(line["distinct"] for line, _ in tried)
        yield (
            f"Of {count(len(tried), 'module')} tried, {clear:,} changed the payoff beyond chance"
            f"{result.basis()}. The best was +{best['module']} on {result.names[best['player']]}, with a gain of "
            f"{interval(gain)} a match."
        )


def outcome_findings(result: ConditionResult) -> Iterator[Finding]:
    """A study's first measure, of whole matches if it has one, beside what theory or chance would give."""
    for name, measure in sorted(result.measures.items(), key=lambda item: bool(item[1].by_seat)):
        if estimate := result.overall.get(name):
            beside = "".join(
                f"; {_SOURCES.get(source, source)}: {text_of(measured(figures[name], measure))}"
                for source, figures in result.references.items()
                if name in figures
            )
            value = interval(estimate, measure.share)
            yield f"Over all players, “{measure.title}” is {value}{result.basis()}{beside}."
            return


def _stated(estimate: Estimate | None, has_voids: bool) -> str:
    """Where matches are void, the mean of the others may be far off, so a sentence gives only the interval."""
    return between(estimate) if estimate and has_voids and not is_certain(estimate) else interval(estimate)


def leader_findings(result: ConditionResult) -> Iterator[Finding]:
    """The first two in the order. One is said to lead only if their paired comparison shows it."""
    names, players = result.names, result.players
    best = [name for name in result.compared if players[name].estimates["payoff"]][:2]
    if not best or result.ablation:
        return
    has_voids = any(map(result.has_voids, best))
    earned = (", and " if has_voids else " and ").join(
        f"{names[name]} earns {_stated(sharpest(players[name].estimates, 'payoff'), has_voids)} a match"
        f"{result.basis(name)}"
        for name in best
    )
    for comparison in result.comparisons:
        if {*comparison["players"]} == {*best} and comparison["difference"]:
            first, second, gap = ahead(comparison, result)
            size = f" ({count(comparison['deals'], 'paired deal')})" if comparison["deals"] else ""
            both, stated = f"{names[first]} and {names[second]}", _stated(gap, has_voids)
            if comparison["distinct"]:
                yield f"At the top, {names[first]} is ahead of {names[second]} by {stated} a match{size}."
            elif is_certain(gap):
                yield f"At the top, {both} earn exactly the same."
            else:
                voids = ", depending on how the void matches would have ended" if has_voids else ""
                yield f"At the top, {both} can't be told apart: the gap is {stated}{size}{voids}."
    in_unlike_seats = len(best) > 1 and result.condition.seating == "fixed" and not result.comparisons
    yield f"{earned}, in seats that can't be compared." if in_unlike_seats else f"{earned}."
