"""An exact condition's own findings, in words and in tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypedDict

from matplotlib.figure import Figure

from arena.games.names import game_name
from arena.plugins.analysis import Across, AnalysisResult, Fields
from arena.record.exact import ExactResults, pairings_of, results_of
from arena.reporting.cells import Cell, Interval, Joined, estimated, share
from arena.reporting.conditions.best_replies import MOST_NAMED
from arena.reporting.conditions.results import ConditionResult, compared_names
from arena.reporting.conditions.tables import invalid_replies
from arena.reporting.drawing import intervals
from arena.reporting.report import Finding
from arena.reporting.tables import Table
from arena.reporting.text import count, figure, interval, percent, points, scale_of, series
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
    "A player's distance from Nash: the points that best replies to it would gain, added over the seats, if it filled "
    "them all. It is 0 only in an equilibrium.",
)
_OF_THE_MOST = ("Of the most possible", "NashConv as a share of the game's range of payoffs, added over the seats.")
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

    @property
    def distances(self) -> dict[str, Estimate]:
        """NashConv, of each player in focus that has one. The closest to equilibrium comes first."""
        standings = {name: self.standings[name] for name in self.general.focus if name in self.standings}
        known = {name: distance for name, standing in standings.items() if (distance := standing["nash_conv"])}
        return dict(sorted(known.items(), key=lambda item: item[1]["mean"]))

    def verdicts(self) -> Iterator[Finding]:
        names = [*self.distances]
        if len(names) > MOST_NAMED:
            closest, furthest = names[0], names[-1]
            yield (
                f"Distances from a Nash equilibrium (NashConv) range from {interval(self.distances[closest])} points "
                f"a match, for {self.general.names[closest]}, to {interval(self.distances[furthest])}, for "
                f"{self.general.names[furthest]}."
            )
        elif names:
            yield " ".join(map(self._distance, names))

    def findings(self) -> Iterator[Finding]:
        focus = [name for name in self.general.focus if name in self.standings]
        for place, name in enumerate(focus if len(focus) <= MOST_NAMED else ()):
            yield from self._share_of_labels(name)
            yield from self._head_to_head(name, told=focus[:place])

    def verdict_table(self) -> Table | None:
        general = self.general
        rows: list[list[Cell]] = [
            [
                general.names[name],
                Interval(distance),
                _share_cell(_of_the_most(distance, general)),
                estimated(general.players[name].estimates["payoff"]),
                invalid_replies(general.players[name]),
            ]
            for name, distance in self.distances.items()
        ]
        columns = ["Player", "NashConv", _OF_THE_MOST[0], "Points a match", "Invalid replies"]
        return Table(
            "Distance from Nash", columns, rows, scale_of(general.condition.payoff_range), [self._distance_chart]
        )

    def _distance_chart(self) -> Figure | None:
        rows = [(self.general.names[name], distance) for name, distance in self.distances.items()]
        return intervals(rows, "Distance from Nash", "NashConv, in points a match", {"Nash equilibrium": 0})[0]

    def _distance(self, name: str) -> Finding:
        who, distance = self.general.names[name], self.distances[name]
        if distance["high"] == 0:
            return f"Against itself, {who} plays a Nash equilibrium."
        exactly = "exactly " if is_certain(distance) else ""
        return f"{who} is {exactly}{points(interval(distance))} a match from a Nash equilibrium (its NashConv)."

    def _share_of_labels(self, name: str) -> Iterator[Finding]:
        distance, blind = self.distances.get(name), self.standings[name]["nash_conv_if_blind"]
        if distance and blind is not None and abs(blind - distance["mean"]) > _NOTABLE * max(blind, distance["mean"]):
            owed = f", so they account for {percent(1 - blind / distance['mean'])}" if blind < distance["mean"] else ""
            yield (
                f"If {self.general.names[name]} were blind to the labels of moves and their order, its NashConv would "
                f"be {figure(blind, distance['mean'])}{owed}."
            )

    def _head_to_head(self, name: str, told: Sequence[str]) -> Iterator[Finding]:
        """How a player fares against each rival but those whose meetings have been `told` already."""
        margins = {rival: gap for rival, gap in self.standings[name]["margins"].items() if rival not in told}
        names = self.general.names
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
        if parts := [f"{verb} {series(listed)}" for verb, listed in rivals.items() if listed]:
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
        glossary = [_NASH_CONV, _OF_THE_MOST] if has_nash_conv else []
        across = Across(warnings=[*warnings, *sorted(masses)], glossary=glossary)
        measured = [result for result in results if result.distances]
        if len(measured) < 2:
            return across
        return replace(across, findings=[*_tallies(measured)], main_table=_distances_by_condition(measured))


def _of_the_most(distance: Estimate, result: ConditionResult) -> Estimate | None:
    """NashConv as a share of what it would be if each seat could go from the game's least payoff to its most."""
    if result.condition.payoff_range is None:
        return None
    low, high = result.condition.payoff_range
    most = result.condition.game["seats"] * (high - low)
    return Estimate(mean=distance["mean"] / most, low=distance["low"] / most, high=distance["high"] / most)


def _share_cell(estimate: Estimate | None) -> Cell:
    return share(estimate["mean"]) if estimate and is_certain(estimate) else estimated(estimate, is_share=True)


def _tallies(results: Sequence[ExactResult]) -> Iterator[Finding]:
    """For each of a few players, in how many conditions it is shown to be off equilibrium."""
    names = compared_names(result.general for result in results)
    for name in names if len(names) <= MOST_NAMED else ():
        if distances := [result.distances[name] for result in results if name in result.distances]:
            off = sum(distance["low"] > 0 for distance in distances)
            on = sum(distance["high"] == 0 for distance in distances)
            read = f"{count(len(distances), 'condition')} in which its whole strategy was read"
            if off == len(distances) > 1:
                yield f"{names[name]} plays a Nash equilibrium in none of the {read}."
                continue
            parts = [
                f"misses a Nash equilibrium in {off:,}" if off else "",
                f"plays a Nash equilibrium in {on:,}" if on else "",
            ]
            parts.append(f"can't be told from one in {unclear:,}" if (unclear := len(distances) - off - on) else "")
            yield f"Of the {read}, {names[name]} {series(filter(None, parts))}."


def _distances_by_condition(results: Sequence[ExactResult]) -> Table:
    entries = [(result.general, name, distance) for result in results for name, distance in result.distances.items()]
    rows: list[list[Cell]] = [
        [
            game_name(general.label),
            general.names[name],
            Interval(distance),
            _share_cell(_of_the_most(distance, general)),
        ]
        for general, name, distance in entries
    ]

    def chart() -> Figure | None:
        has_rivals = len({name for _, name, _ in entries}) > 1
        shares = [
            (
                f"{general.label}: {general.names[name]}" if has_rivals else game_name(general.label),
                _of_the_most(distance, general),
            )
            for general, name, distance in entries
        ]
        unit = "NashConv, as a share of the most possible"
        return intervals(shares, "Distance from Nash", unit, {"Nash equilibrium": 0}, is_share=True)[0]

    columns = ["Condition", "Player", "NashConv, points a match", _OF_THE_MOST[0]]
    return Table("Distance from Nash", columns, rows, charts=[chart], keys=2).pruned()


def _span(values: Sequence[float | None]) -> Cell:
    known = [value for value in values if value is not None]
    if not known or figure(min(known)) == figure(max(known)):
        return known[0] if known else None
    return Joined([("low", min(known)), " to ", ("high", max(known))])
