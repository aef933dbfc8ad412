"""An exact condition's own findings, in words and in tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from arena.games.text import series
from arena.plugins.analysis import Across, AnalysisResult, Fields
from arena.record.exact import ExactResults, pairings_of, results_of
from arena.reporting.cells import Cell, Joined, estimated, share
from arena.reporting.conditions.best_replies import MOST_NAMED
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.report import Finding
from arena.reporting.tables import Table
from arena.reporting.text import figure, interval, percent
from arena.stats.estimates import Estimate, is_certain, negated

_METHODS = {
    "scores": "its scores of the legal moves",
    "top_logprobs": "log-probabilities",
    "script": "asking it",
    "stated": "the mixtures that it stated",
    "sampled": "samples",
}
_NASH_CONV = (
    "NashConv",
    "A player's distance from equilibrium: what the seats together would gain in a match by best replies, if it filled "
    "them all. It is 0 only for a Nash equilibrium.",
)
_STOPS = {
    "budget": "The budget ran out before sampling was done; raise it to narrow the intervals.",
    "samples": "Sampling stopped at its limit, so some intervals are wider than usual; give precision=... to go on.",
}
_NOTABLE = 0.01  # Of unseen play.


class UnderOrder(TypedDict):
    payoff: float
    best_reply_gain: float | None


class ExactStanding(TypedDict):
    margins: dict[str, Estimate]  # By rival: how much more it earns than that one when they meet.
    nash_conv: Estimate | None  # If it meets itself.
    nash_conv_if_blind: float | None  # The same if its play were averaged over the orders of the labels.
    by_order: list[UnderOrder]


@dataclass
class ExactResult(AnalysisResult):
    standings: dict[str, ExactStanding]  # Of the players who are compared.

    @property
    def _stored(self) -> ExactResults:
        results = results_of(self.general.condition)
        assert results is not None
        return results

    def fields(self) -> Fields:
        players: dict[str, dict[str, object]] = {name: {**standing} for name, standing in self.standings.items()}
        for name, reading in self._stored["readings"].items():
            players.setdefault(name, {})["reading"] = reading
        pairings = {
            lineup: {"unseen": pairing["unseen"]} for lineup, pairing in pairings_of(self.general.condition).items()
        }
        return Fields(pairings=pairings, players=players, beside={"stopped_by": self._stored["stopped_by"]})

    def verdicts(self) -> Iterator[Finding]:
        focus = [name for name in self.general.focus if name in self.standings]
        for name in focus if len(focus) <= MOST_NAMED else ():
            yield from self._distance(name)
            yield from self._head_to_head(name)

    def _distance(self, name: str) -> Iterator[Finding]:
        standing, who = self.standings[name], self.general.names[name]
        if nash_conv := standing["nash_conv"]:
            exactly = "exactly " if is_certain(nash_conv) else ""
            if nash_conv["high"] == 0:
                yield f"Against itself, {who} plays a Nash equilibrium."
            else:
                yield f"{who} is {exactly}{interval(nash_conv)} a match from a Nash equilibrium (its NashConv)."
            blind = standing["nash_conv_if_blind"]
            if blind is not None and abs(blind - nash_conv["mean"]) > _NOTABLE * max(blind, nash_conv["mean"]):
                owed = (
                    f", so they account for {percent(1 - blind / nash_conv['mean'])}"
                    if blind < nash_conv["mean"]
                    else ""
                )
                size = figure(blind, nash_conv["mean"])
                yield f"If it were blind to the labels and their order, that would be {size}{owed}."

    def _head_to_head(self, name: str) -> Iterator[Finding]:
        margins, names = self.standings[name]["margins"], self.general.names
        rivals = {
            "beats": [f"{names[rival]} by {interval(gap)}" for rival, gap in margins.items() if gap["low"] > 0],
            "loses to": [
                f"{names[rival]} by {interval(negated(gap))}" for rival, gap in margins.items() if gap["high"] < 0
            ],
            "ties with": [names[rival] for rival, gap in margins.items() if gap["low"] == gap["high"] == 0],
            "can't be told from": [
                names[rival] for rival, gap in margins.items() if gap["low"] <= 0 <= gap["high"] and not is_certain(gap)
            ],
        }
        if parts := [f"{verb} {series('and', listed)}" for verb, listed in rivals.items() if listed]:
            yield f"Head to head, {names[name]} {'; '.join(parts)}."

    def tables(self) -> Iterator[Table]:
        yield self._reading_table()
        yield self._label_table()

    def _reading_table(self) -> Table:
        rows: list[list[Cell]] = [
            [
                self.general.names[name],
                _METHODS[reading["method"]],
                reading["questions"],
                reading["samples"] or None,
                share(reading["legal_mass"]),
            ]
            for name, reading in self._stored["readings"].items()
        ]
        note = "A question is an information set under one order of the labels. Replays are drawn from these policies."
        return Table(
            "How the policies were read", ["Player", "From", "Questions", "Samples", "On legal moves"], rows, note
        )

    def _label_table(self) -> Table:
        rows: list[list[Cell]] = [
            [
                self.general.names[name],
                estimated(standing["nash_conv"]),
                standing["nash_conv_if_blind"],
                _span([order["payoff"] for order in standing["by_order"]]),
                _span([order["best_reply_gain"] for order in standing["by_order"]]),
            ]
            for name, standing in self.standings.items()
            if standing["by_order"] or standing["nash_conv"]
        ]
        columns = ["Player", "NashConv", "If blind to labels", "Payoff, by order", "Best-reply gain, by order"]
        note = (
            "The rules don't depend on the labels or their order. A blind player makes the same moves on average, but "
            "alike under every order."
        )
        has_orders = any(standing["by_order"] for standing in self.standings.values())
        return Table(
            "Distance from Nash, and what the labels do" if has_orders else "Distance from Nash",
            columns,
            rows,
            note if has_orders else "",
        )

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        stops = dict.fromkeys(result._stored["stopped_by"] for result in results)
        warnings = [_STOPS[stop] for stop in stops if stop in _STOPS]
        unseen = max(pairing["unseen"] for result in results for pairing in result._stored["pairings"].values())
        if unseen > _NOTABLE:
            warnings.append(
                f"In up to {percent(unseen)} of a pairing's matches, a model comes to where its move wasn't seen or "
                "wasn't legal. Intervals allow for any move there."
            )
        masses = {
            f"{name} gave the legal moves of {result.general.game} only {percent(mass)} of its probability, so its "
            "policy among them says little of what it would write."
            for result in results
            for name, reading in result._stored["readings"].items()
            if (mass := reading["legal_mass"]) is not None and mass < 0.5
        }
        has_nash_conv = any(standing["nash_conv"] for result in results for standing in result.standings.values())
        return Across(warnings=[*warnings, *sorted(masses)], glossary=[_NASH_CONV] if has_nash_conv else [])


def _span(values: Sequence[float | None]) -> Cell:
    known = [value for value in values if value is not None]
    if not known or figure(min(known)) == figure(max(known)):
        return known[0] if known else None
    return Joined([("low", min(known)), " to ", ("high", max(known))])
