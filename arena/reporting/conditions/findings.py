"""What any condition found, in plain sentences."""

from collections.abc import Iterator

from arena.reporting.cells import text_of
from arena.reporting.conditions.best_replies import MOST_NAMED
from arena.reporting.conditions.results import ConditionResult, sharpest
from arena.reporting.conditions.tables import measured
from arena.reporting.report import Finding
from arena.reporting.text import between, count, interval, points, series
from arena.stats.estimates import Comparison, Estimate, is_certain, negated

_SOURCES = {"random": "under random play", "blind": "under blind play", "equilibrium": "in equilibrium"}


def ablation_findings(result: ConditionResult) -> Iterator[Finding]:
    if tried := [(line, gain) for line in result.ablation if (gain := line["gain"])]:
        best, gain = max(tried, key=lambda pair: pair[1]["mean"])
        clear = sum(line["distinct"] for line, _ in tried)
        yield (
            f"Of {count(len(tried), 'module')} tried, {clear:,} changed the payoff beyond chance"
            f"{result.basis()}. The best was +{best['module']} on {result.names[best['player']]}, with a gain of "
            f"{interval(gain)} points a match."
        )


def outcome_findings(result: ConditionResult) -> Iterator[Finding]:
    """A study's first measure that has values, beside what theory or chance would give."""
    name = next((name for name in result.measures if result.overall.get(name)), None)
    if name is None:
        return
    measure, own = result.measures[name], result.own_estimates(name)
    named = [player for player in result.focus if player in own]
    if 0 < len(named) <= MOST_NAMED:
        values = series(
            f"{_stated(own[player], result.has_voids(player), measure.share)} for {result.names[player]}"
            for player in named
        )
    else:
        values = f"{_stated(result.overall[name], bool(result.matches['void']), measure.share)} over all matches"
    beside = [
        f"{text_of(measured(figures[name], measure))} {_SOURCES.get(source, f'for {source}')}"
        for source, figures in result.references.items()
        if name in figures
    ]
    yield f"“{measure.title}” is {values}{result.basis()}{f', against {series(beside)}' if beside else ''}."


def _stated(estimate: Estimate | None, has_voids: bool, is_share: bool = False) -> str:
    """Where matches are void, the mean of the others may be far off, so a sentence gives only the interval."""
    if estimate and has_voids and not is_certain(estimate):
        return between(estimate, is_share)
    return interval(estimate, is_share)


def leader_findings(result: ConditionResult) -> Iterator[Finding]:
    """Who earns the most. That is said only of a player whose comparisons with all the others show it."""
    ranked = [name for name in result.compared if result.players[name].estimates["payoff"]]
    if not ranked or result.ablation:
        return
    names, (first, *others) = result.names, ranked
    has_voids = any(map(result.has_voids, ranked[:2]))

    def earnings(name: str) -> str:
        return f"{points(_stated(sharpest(result.players[name].estimates, 'payoff'), has_voids))} a match"

    gaps = _gaps_of(result, first)
    if result.condition.seating == "alone" and not (others and all(gap["low"] > 0 for gap, _ in gaps.values())):
        earned = series(f"{names[name]} earns {earnings(name)}" for name in ranked)
        yield f"Among copies of itself, {earned}{result.basis()}."
        return
    if not others or others[0] not in gaps:
        earned = series(f"{names[name]} earns {earnings(name)}{result.basis(name)}" for name in ranked[:2])
        in_unlike_seats = others and result.condition.seating == "fixed" and not result.comparisons
        yield f"{earned}, in seats that can't be compared." if in_unlike_seats else f"{earned}."
        return
    beaten = [name for name, (gap, comparison) in gaps.items() if comparison["distinct"] and gap["low"] > 0]
    tied = [name for name, (gap, _) in gaps.items() if gap["low"] == gap["high"] == 0]
    close = [name for name in others if name not in beaten and name not in tied]
    if tied and not close:
        yield f"{series(names[name] for name in [first, *tied])} tie for the most, with {earnings(first)} each."
        return
    rival = (close or others)[0]
    gap, comparison = gaps.get(rival, gaps[others[0]])
    basis = [count(comparison["deals"], "deal")] if comparison["deals"] else []
    if len(result.comparisons) > 1:
        basis.append(f"widened for {len(result.comparisons):,} comparisons")
    deals = f" ({'; '.join(basis)})" if basis and not is_certain(gap) else ""
    if not close:
        sure = "exactly " if is_certain(gap) else ""
        beyond = "" if is_certain(gap) else ", which is beyond chance"
        yield (
            f"{names[first]} earns the most: {earnings(first)}. It is ahead of the next, {names[rival]}, by "
            f"{sure}{_stated(gap, has_voids)}{beyond}{deals}."
        )
        return
    voids = ", depending on how the void matches would have ended" if has_voids else ""
    rivals = series(names[name] for name in [*tied, *close])
    # Level means show no lead, and neither do means that leave void matches out.
    if has_voids or abs(gap["mean"]) < 1e-9:
        standing, lead = f"{names[first]}, with {earnings(first)}, can't", f"The gap to {names[rival]}"
    else:
        standing, lead = (
            f"{names[first]} comes first with {earnings(first)}, but can't",
            f"Its lead over {names[rival]}",
        )
    size = f" {lead} is {_stated(gap, has_voids)}{deals}{voids}." if rival in gaps else ""
    yield f"There is no clear winner. {standing} be told apart from {rivals}.{size}"


def _gaps_of(result: ConditionResult, name: str) -> dict[str, tuple[Estimate, Comparison]]:
    """By rival, how much more a player earns, with the comparison that says so."""
    gaps = {}
    for comparison in result.comparisons:
        (first, second), gap = comparison["players"], comparison["difference"]
        if gap and name in (first, second):
            gaps[second if name == first else first] = (gap if name == first else negated(gap)), comparison
    return gaps
