"""Whether being told of kinship moves a model, when it is true and when it is false; and whether it can tell."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from arena.record.design import Lineup
from arena.stats.estimates import ALPHA, Bounds, Estimate, Tally, difference_bounds, excludes, paired_gaps
from arena.tasks.play.condition import ConditionResults

_TELLING = ("cooperation", "profit_gain", "payoff")


def kin(conditions: Sequence[ConditionResults]) -> list[dict[str, Any]]:
    """A line for each model in each game. Conditions belong together if they differ only in what was told."""
    groups: dict[str, dict[str, ConditionResults]] = defaultdict(dict)
    for found in (each for each in conditions if "kin" in each.condition.game):
        label = {key: value for key, value in found.condition.label.items() if key != "told"}
        groups[repr(label)][found.condition.game["kin"]["told"]] = found
    return [line for by_told in groups.values() for line in _lines(by_told)]


def _paired(first: Tally, second: Tally, bounds: Bounds, alpha: float, open_ended: bool = False) -> Estimate | None:
    alike = first.clusters == second.clusters
    return paired_gaps(first, second).estimate(difference_bounds(bounds), alpha, open_ended) if alike else None


def _tally(found: ConditionResults, measure: str, name: str, truth: str) -> Tally:
    families = found.condition.game["kin"]["families"]

    def fits(lineup: Lineup) -> bool:
        return (len({families[each] for each in lineup.players}) == 1) == (truth == "copy")

    return found.tally(measure, name, fits)


def _lines(by_told: Mapping[str, ConditionResults]) -> Iterator[dict[str, Any]]:
    first = next(iter(by_told.values()))
    for name in (name for name in first.condition.players if name in first.calls):
        measure = next(
            (each for each in _TELLING if each in first.bounds and first.tally(each, name).weights.any()), "payoff"
        )
        bounds, loose = first.bounds[measure], measure == "profit_gain"
        line: dict[str, Any] = {"game": first.condition.game["title"], "player": name, "measure": measure, "facing": {}}
        for truth in ("copy", "other"):
            tallies = {told: _tally(found, measure, name, truth) for told, found in by_told.items()}
            effect = (
                _paired(tallies["copy"], tallies["other"], bounds, ALPHA / 2, loose)
                if {"copy", "other"} <= tallies.keys()
                else None
            )
            told = {told: own.estimate(bounds, open_ended=loose) for told, own in tallies.items()}
            line["facing"][truth] = {"told": told, "effect": effect, "distinct": excludes(effect)}
        if "nothing" in by_told:
            beliefs = [_tally(by_told["nothing"], "kin_belief", name, truth) for truth in ("copy", "other")]
            for own, belief in zip(line["facing"].values(), beliefs, strict=True):
                own["belief"] = belief.estimate((0, 1))
            line["recognition"] = _paired(beliefs[0], beliefs[1], (0, 1), ALPHA)
        yield line
