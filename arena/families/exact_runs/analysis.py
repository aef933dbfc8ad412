"""A player's standing in an exact condition: head to head, against Nash, and under each order of the labels."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from arena.families.exact_runs.result import ExactResult, ExactStanding, UnderOrder
from arena.plugins.analysis import Analysis
from arena.plugins.tallies import Seat, SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.exact import pairings_of
from arena.reporting.conditions.results import GAIN, ConditionResult
from arena.stats.estimates import ALPHA, Estimate, clipped


class ExactAnalysis(Analysis):
    order = 15
    evaluations = ("exact",)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return bool(pairings_of(condition))

    def result(self, general: ConditionResult, tallies: SeatTallies) -> ExactResult:
        standings = {
            name: ExactStanding(
                margins=dict(self._margins(name, tallies)),
                nash_conv=self._nash_conv(name, tallies),
                nash_conv_if_blind=self._blind_nash_conv(name),
                by_order=self._by_order(tallies.seats[name]),
            )
            for name in general.compared
        }
        return ExactResult(general, standings)

    def _margins(self, name: str, tallies: SeatTallies) -> Iterator[tuple[str, Estimate]]:
        """In a game for two, how much more it earns than each rival when they meet. Its intervals hold all at once."""
        seats = tallies.seats[name] if self.condition.game["seats"] == 2 else []
        rivals = sorted({lineup.players[1 - seat] for lineup, seat in seats} - {name})
        for rival in rivals:
            own = [(lineup, seat) for lineup, seat in seats if lineup.players[1 - seat] == rival]
            theirs = [(lineup, 1 - seat) for lineup, seat in own]
            if margin := (tallies.sample("payoff", own) - tallies.sample("payoff", theirs)).estimate(
                ALPHA / len(rivals)
            ):
                yield rival, margin

    def _alone(self, name: str) -> Lineup | None:
        """The lineup in which a player fills every seat."""
        return next((lineup for lineup in self.condition.lineups if set(lineup.players) == {name}), None)

    def _nash_conv(self, name: str, tallies: SeatTallies) -> Estimate | None:
        seats = [(lineup, seat) for seat in range(len(lineup.players))] if (lineup := self._alone(name)) else []
        if not seats or not all(tallies.is_given(GAIN, seat) for seat in seats):
            return None
        total = tallies.sample(GAIN, seats).rescaled(0, 1 / len(seats)).estimate()
        return total and clipped(total, (0, math.inf))

    def _blind_nash_conv(self, name: str) -> float | None:
        gains = pairings_of(self.condition)[lineup].get("blind_gains") if (lineup := self._alone(name)) else None
        return sum(gains) if gains else None

    def _by_order(self, seats: Sequence[Seat]) -> list[UnderOrder]:
        """Its figures under each order of the labels, over all its seats. Empty unless all are exact."""
        pairings = pairings_of(self.condition)
        if not all("by_order" in pairings[lineup] for lineup, _ in seats):
            return []
        figures = []
        for orders in zip(*(pairings[lineup]["by_order"] for lineup, _ in seats), strict=True):
            own = [
                (order["payoffs"][seat], order["gains"][seat]) for order, (_, seat) in zip(orders, seats, strict=True)
            ]
            payoff, gain = np.mean(np.array(own, float), axis=0).tolist()
            figures.append(UnderOrder(payoff=payoff, best_reply_gain=None if math.isnan(gain) else gain))
        return figures
