"""Whether being told of kinship moves a model, when it is true and when it is false; and whether it can tell."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from arena.families.kin.report import Facing, KinLine, kin_findings, kin_tables
from arena.plugins.analysis import Across, Analysis, AnalysisResult
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.measures import EXPECTED
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.text import matches_in_all
from arena.stats.estimates import ALPHA, Estimate, excludes
from arena.stats.samples import Sample

_TELLING = ("cooperation", "profit_gain", "payoff")
_TRUTHS = ("copy", "other")


@dataclass
class KinResult(AnalysisResult):
    told: str
    samples: dict[tuple[str, str, str], Sample]  # By measure, model, and whom it really faced.

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        """A line for each model in each game. Conditions belong together if they differ only in what was told."""
        groups: dict[str, dict[str, KinResult]] = defaultdict(dict)
        for result in results:
            settings = {key: value for key, value in result.general.condition.label.items() if key != "told"}
            groups[repr(settings)][result.told] = result
        count = sum(len(_models(by_told)) for by_told in groups.values())
        lines = [line for by_told in groups.values() for line in _lines(by_told, ALPHA / max(count, 1))]
        if not lines:
            return Across(has_effects=True)
        findings = kin_findings(lines, matches_in_all(result.matches for result in run))
        tables = kin_tables(lines)
        effects = tables[0].narrowed("Copy less another", "Beyond chance?")
        return Across({"kin": lines}, tables, leads=True, has_effects=True, findings=findings, main_table=effects)


class KinAnalysis(Analysis):
    order = 50

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "kin" in condition.game

    def result(self, general: ConditionResult, tallies: SeatTallies) -> KinResult:
        facts = self.condition.game["kin"]

        def faces(truth: str, lineup: Lineup) -> bool:
            return (len({facts["families"][name] for name in lineup.players}) == 1) == (truth == "copy")

        split = {
            (measure, name, truth): tallies.of_player(
                EXPECTED.get(measure, measure), name, functools.partial(faces, truth)
            )
            for measure, name, truth in itertools.product((*_TELLING, "kin_belief"), self.condition.players, _TRUTHS)
        }
        return KinResult(general, facts["told"], split)


def _gap(first: Sample, second: Sample, alpha: float) -> Estimate | None:
    return (first - second).estimate(alpha) if first.seen.clusters == second.seen.clusters else None


def _models(by_told: Mapping[str, KinResult]) -> list[str]:
    general = next(iter(by_told.values())).general
    return sorted(set(general.models) & set(general.compared))


def _lines(by_told: Mapping[str, KinResult], alpha: float) -> Iterator[KinLine]:
    """`alpha` is the share of the level that each line has."""
    first = next(iter(by_told.values()))
    for name in _models(by_told):
        measure = next(
            (measure for measure in _TELLING if first.general.players[name].estimates.get(measure)), "payoff"
        )
        line = KinLine(game=first.general.game, player=name, measure=measure, facing={})
        for truth in _TRUTHS:
            samples = {told: result.samples[measure, name, truth] for told, result in by_told.items()}
            effect = _gap(samples["copy"], samples["other"], alpha / 2) if samples.keys() >= {*_TRUTHS} else None
            means = {told: sample.estimate() for told, sample in samples.items()}
            line["facing"][truth] = Facing(told=means, effect=effect, distinct=excludes(effect))
        if "nothing" in by_told:
            beliefs = {truth: by_told["nothing"].samples["kin_belief", name, truth] for truth in _TRUTHS}
            for truth, belief in beliefs.items():
                line["facing"][truth]["belief"] = belief.estimate()
            line["recognition"] = _gap(beliefs["copy"], beliefs["other"], alpha)
        yield line
