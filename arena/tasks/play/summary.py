"""The summary of a run, as `--json` prints it."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from arena.families.kin.analysis import kin
from arena.families.probes.analysis import ProbeResults
from arena.families.probes.scoreboard import scoreboard
from arena.plugins.task import TaskResult
from arena.record.calls import CallCount
from arena.record.counts import call_counts, match_counts, reply_warnings
from arena.record.design import Condition
from arena.record.store import Record
from arena.reporting.report import Report
from arena.stats.estimates import Tally, mean_of_means
from arena.tasks.play.condition import ConditionResults
from arena.tasks.play.effects import Cell, effects, families


class TournamentResult(TaskResult):
    def __init__(self, record: Record) -> None:
        self._fields = summarise(record)
        self.calls = [self._fields["calls"]]

    def fields(self) -> Mapping[str, object]:
        return self._fields

    def report(self) -> Report:
        return Report([])


def summarise(record: Record) -> dict[str, Any]:
    conditions, results, cells = list(record.conditions()), [], []
    calls: dict[str, list[CallCount]] = {}
    statuses: Counter[str] = Counter()
    scores: dict[str, list[tuple[Tally, Tally]]] = defaultdict(list)
    probes, told = list[ProbeResults](), list[ConditionResults]()
    for condition in conditions:
        found = ProbeResults(record, condition) if condition.seating == "panel" else ConditionResults(record, condition)
        results.append(found.summary())
        if isinstance(found, ProbeResults):
            probes.append(found)
        else:
            means = {
                measure: {name: own[name].means for name in condition.players}
                for measure, own in found.whole_deals.items()
            }
            cells.append(Cell(condition, found.bounds, means))
            told += [found] * ("kin" in condition.game)
            for name in condition.players if "suite" in condition.game else ():
                key = condition.game["suite"]
                scores[name].append((found.tally(key, name), found.worst_case(key, name)))
        statuses = sum(found.statuses.values(), statuses)
        for name, counts in found.calls.items():
            calls.setdefault(name, []).extend(counts)
    matches = match_counts(sum(result["matches"]["planned"] for result in results), [statuses])
    totals = call_counts([*itertools.chain(*calls.values())])
    return {
        "matches": matches,
        "calls": {"made": totals["made"], "reused": 0, **totals},
        "results": results,
        "effects": effects(cells) if cells and not told else [],
        "families": families(cells),
        **(_suite(results[0]["game"], scores) if scores else {}),
        **{key: own for key, own in {"scoreboard": scoreboard(probes), "kin": kin(told)}.items() if own},
        "warnings": [
            *_match_warnings(record, matches),
            *_learning_warnings(results),
            *_precision_warnings(results),
            *_model_warnings(record, conditions, calls),
        ],
        "models": record.note("models", {}),
        "versions": record.note("versions", []),
    }


def _suite(game: Mapping[str, Any], scores: Mapping[str, Sequence[tuple[Tally, Tally]]]) -> dict[str, Any]:
    """Each player's mean over the games. It has none if some game gave it no score."""
    measure = game["measures"][game["suite"]]
    players, worst = (
        {
            name: mean_of_means([pair[at] for pair in own], (measure["low"], measure["high"]))
            for name, own in scores.items()
        }
        for at in (0, 1)
    )
    return {"suite": {"measure": game["suite"], "players": players, "worst_case": worst}}


def _match_warnings(record: Record, matches: Mapping[str, int]) -> Iterator[str]:
    played = matches["finished"] + matches["void"]
    if played < matches["planned"]:
        yield (
            f"The run is unfinished: {played:,} of {matches['planned']:,} matches have been played. Estimates use the "
            "deals that every pairing has played; where there is none, they compare unlike matches."
        )
    if matches["void"]:
        yield f"{matches['void']:,} of {played:,} matches are void, as a player made no move. Estimates leave them out."
    if matches.get("forfeit"):
        yield f"{matches['forfeit']:,} of {played:,} matches were forfeited."
    if others := record.count_all_played() - played:
        yield f"The record also keeps {others:,} matches that the present settings leave out."


def _learning_warnings(results: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    learning = [own for result in results if (own := result["overall"].get("learning"))]
    trials, converged = (sum(own[key] for own in learning) for key in ("trials", "converged"))
    if any(result["overall"].get("learning") and result["game"]["talk"] != "none" for result in results):
        yield "Q-learners neither speak nor listen, so talk can't change what they do."
    if converged < trials:
        yield (
            f"{trials - converged:,} of {trials:,} trials did not converge within learning.max_periods. "
            "They count, with what they had learned by then."
        )


def _precision_warnings(results: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    if compared := [each for result in results for each in result["comparisons"] if "settled" in each]:
        yield "Play stops as comparisons are settled. Their intervals allow for that, and the other intervals don't."
        if still := sum(not each["settled"] for each in compared):
            yield f"{still:,} of {len(compared):,} comparisons are not settled; raise matches to go on."


def _model_warnings(
    record: Record, conditions: Sequence[Condition], calls: Mapping[str, list[CallCount]]
) -> Iterator[str]:
    for name, counts in calls.items():
        yield from reply_warnings(record, name, counts)
    uneven = [
        each
        for each in conditions
        if each.matches % each.game["presentations"] and each.game["name"] != "consensus" and calls.keys() & each.names
    ]
    if uneven:
        period = uneven[0].game["presentations"]
        yield f"Labels and their order are fully balanced only when matches is a multiple of {period}."
    for each in [each for each in conditions if each.matches % each.game.get("personas", {"count": 1})["count"]][:1]:
        yield f"All personas play equally often only when matches is a multiple of {each.game['personas']['count']:,}."
    if unsplit := next((own for each in conditions if (own := each.game.get("personas", {}).get("unsplit"))), None):
        yield f"Results are not split by {', '.join(unsplit)}: their values are many, and not all numbers."
    if any(each.game.get("reflects") for each in conditions):
        yield (
            "With +reflect each deal builds on the last, so deals are not independent and intervals may be too narrow."
        )
    failed = any(count.status in ("invalid", "cut_off", "refused") for counts in calls.values() for count in counts)
    if failed and any(each["settings"]["on_invalid"] == "random" for each in record.note("identity").values()):
        yield "Where a model made no move, a random one was played. It counts for payoffs, but not as its play."
