"""How well each rule of the consensus game ranks answers."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from matplotlib.figure import Figure

from arena.plugins.analysis import Fields, MainResult
from arena.record.design import Lineup
from arena.reporting.cells import Cell, Interval, estimated
from arena.reporting.conditions.tables import yes_or_no
from arena.reporting.drawing import PALETTE, intervals
from arena.reporting.report import Finding
from arena.reporting.tables import Chart, Table
from arena.reporting.text import between, count, interval
from arena.stats.estimates import Estimate, Estimates

_TITLES = {
    "g": "G: the generator",
    "mi": "MI: generator times judge",
    "sc": "SC: the generator, normalised",
    "d": "D: the judge, normalised",
    "er_g": "ER-G: the generator in equilibrium",
    "er_d": "ER-D: the judge in equilibrium",
}


class Gain(TypedDict):
    """Of a rule's accuracy, over the generator's alone."""

    gain: Estimate
    distinct: bool


class Rankings(NamedTuple):
    shares: Estimates  # The accuracy of each rule, and how often generator and judge agree.
    gains: dict[str, Gain]

    def fields(self) -> dict[str, object]:
        return {**self.shares, "gains": self.gains}


class RankedQuestion(NamedTuple):
    deal: int
    question: str
    right: list[str] | None  # None if that isn't known.
    answers: dict[str, str]  # By rule.

    def fields(self) -> dict[str, object]:
        return {"deal": self.deal, "question": self.question, "right": self.right, **self.answers}


@dataclass
class RankingResult(MainResult):
    pooled: Rankings
    pairings: dict[Lineup, Rankings]
    questions: dict[Lineup, list[RankedQuestion]]

    stands_alone = True

    def _name(self, lineup: Lineup) -> str:
        return " judged by ".join(self.general.names[name] for name in dict.fromkeys(lineup.players))

    def fields(self) -> Fields:
        pairings = {
            lineup: {**rankings.fields(), "answers": [question.fields() for question in self.questions[lineup]]}
            for lineup, rankings in self.pairings.items()
        }
        return Fields({"pikl": self.general.condition.game["pikl"]}, self.pooled.fields(), pairings)

    def findings(self) -> Iterator[Finding]:
        for lineup, (shares, gains) in self.pairings.items():
            name, voids = self._name(lineup), self.general.pairings[lineup].matches["void"]
            marked = [question for question in self.questions[lineup] if question.right is not None]
            size = count(len(marked or self.questions[lineup]), "question") + (f", and {voids:,} void" if voids else "")
            before, after, agrees = (
                _stated(shares[name], bool(voids)) for name in ("accuracy_g", "accuracy_er_d", "agreement_after")
            )
            if gain := gains.get("er_d"):
                verdict = (
                    f"a clear {'gain' if gain['gain']['low'] > 0 else 'loss'}"
                    if gain["distinct"]
                    else "no clear change"
                )
                yield f"{name} is right {before} of the time as it is, and {after} in equilibrium: {verdict} ({size})."
            else:
                yield f"{name} agrees with its judge {agrees} of the time in equilibrium ({size})."

    def main_table(self, drawn: Sequence[Chart]) -> Table:
        return next(table for table in self.tables() if table.rows)

    def tables(self) -> Iterable[Table]:
        return self._accuracy_table(), self._agreement_table(), self._answer_table()

    def _accuracy_table(self) -> Table:
        rows: list[list[Cell]] = []
        for (lineup, (shares, gains)), (rule, title) in itertools.product(self.pairings.items(), _TITLES.items()):
            if accuracy := shares[f"accuracy_{rule}"]:
                gain = gains.get(rule)
                compared = (
                    (Interval(gain["gain"], is_share=True), yes_or_no(gain["distinct"])) if gain else (None, None)
                )
                rows.append([self._name(lineup), title, Interval(accuracy, is_share=True), *compared])
        note = "Gains are paired by question, and corrected so that all these intervals hold at once."
        if self.general.matches["void"]:
            note += " A gain counts only if it holds however the void questions would have gone."
        charts = [functools.partial(self._chart, lineup) for lineup in [*self.pairings][: len(PALETTE)]]
        return Table(
            "Accuracy", ["Model", "Rule", "Right", "Gain over G", "Beyond chance?"], rows, note, charts, keys=2
        )

    def _chart(self, lineup: Lineup) -> Figure | None:
        shares = self.pairings[lineup].shares
        rows = [(title, shares[f"accuracy_{rule}"]) for rule, title in _TITLES.items()]
        unit = "Share of questions answered rightly"
        return intervals(rows, "How often each rule is right", unit, about=self._name(lineup), is_share=True)[0]

    def _agreement_table(self) -> Table:
        rows: list[list[Cell]] = []
        for lineup, (shares, _) in self.pairings.items():
            estimates = (
                shares["agreement_before"],
                shares["agreement_after"],
                self.general.pairings[lineup].estimates["understood"],
            )
            rows.append([self._name(lineup), *(estimated(estimate, is_share=True) for estimate in estimates)])
        note = "How often generator and judge rank the same answer first: SC and D before, ER-G and ER-D after."
        return Table(
            "Agreement", ["Model", "Before", "In equilibrium", self.general.measures["understood"].title], rows, note
        )

    def _answer_table(self) -> Table:
        rows = [
            [
                self._name(lineup),
                question,
                answers["er_d"],
                None if right is None else yes_or_no(answers["er_d"] in right),
            ]
            for lineup in self.pairings
            for _, question, right, answers in self.questions[lineup]
        ]
        columns = ["Model", "Question", "Answer", "Right?"]
        return Table("Answers, by ER-D", columns, rows, "--json has those of every rule.")


def _stated(share: Estimate | None, has_voids: bool) -> str:
    """Where questions are void, the mean of the rest may flatter a model, so only the interval is stated."""
    return between(share, share=True) if share and has_voids else interval(share, share=True)
