"""The measures of a condition's seats, summed by deal."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.record.design import Condition, Lineup
from arena.stats.estimates import Clusters, Estimate, Estimates, Scale, Tally

Seat = tuple[Lineup, int]
_VOIDED = "voided"  # Holds the least payoff for each match that a seat made void.


class SeatTallies:
    """A tally for each measure in each seat of each lineup, which can be pooled over any of them."""

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        self.clusters = clusters
        self.scales = {"payoff": Scale(*condition.game["bounds"])}
        self.seats: dict[str, list[Seat]] = defaultdict(list)  # By player.
        for lineup in condition.lineups:
            for seat, name in enumerate(lineup.players):
                self.seats[name].append((lineup, seat))
        self._tallies: dict[str, dict[Seat, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        # By measure and player: its mean in each deal in which all of its matches were finished.
        self.whole_deals: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))

    def add(self, measure: str, seat: Seat, deals: Array, values: Array) -> None:
        self._tallies[measure][seat].add(deals, values)

    def add_void(self, seat: Seat, deal: int) -> None:
        """Count a match that this seat made void."""
        self.add(_VOIDED, seat, np.array([deal]), np.array([self.scales["payoff"].low]))

    def pooled(self, measure: str, seats: Iterable[Seat]) -> Tally:
        tallies = self._tallies.get(measure, {})
        return Tally.pooled(self.clusters, (tallies[seat] for seat in seats if seat in tallies))

    def of_player(self, measure: str, name: str, among: Callable[[Lineup], bool] = bool) -> Tally:
        """Over a player's seats, in all lineups or in some."""
        return self.pooled(measure, [(lineup, seat) for lineup, seat in self.seats[name] if among(lineup)])

    def worst_payoff(self, name: str) -> Estimate | None:
        """A player's payoff if each seat in which it made a match void had got the game's least."""
        both = [self.of_player(measure, name) for measure in ("payoff", _VOIDED)]
        return self.scales["payoff"].estimate(Tally.pooled(self.clusters, both))

    def worst_case(self, measure: str, name: str) -> Tally:
        """A player's tally, with the measure's least for all of its seats in each match that it made void."""
        tally = self.of_player(measure, name)
        for lineup, seats in itertools.groupby(self.seats[name], lambda seat: seat[0]):
            lost = np.minimum(self.pooled(_VOIDED, seats).weights, self.clusters.size) * lineup.players.count(name)
            tally.sums, tally.weights = tally.sums + lost * self.scales[measure].low, tally.weights + lost
        return tally

    def estimates(self, measures: Iterable[str], seats: Sequence[Seat]) -> Estimates:
        """The measures that have values. Payoffs are always there, as None if every match was void."""
        estimates = {
            name: self.scales[name].estimate(self.pooled(name, seats)) for name in measures if name in self.scales
        }
        return {name: value for name, value in estimates.items() if value or name in ("payoff", "payoff_per_round")}
