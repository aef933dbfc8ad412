"""What each player got in each company, over all the seat orders of its table."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from arena.common.errors import InputError, TooLargeError
from arena.plugins.seating import Seats, seat_orders
from arena.plugins.tallies import Seat, SeatTallies
from arena.record.design import Condition
from arena.record.measures import EXPECTED
from arena.record.stored_formats import matrix_of
from arena.solvers.normal_form.symmetric import companies
from arena.stats.samples import Sample

MAX_MEANS = 10_000  # Players times companies.
_NAMED = 8


class UnplayedError(InputError):
    """Selection needs lineups that have no finished match."""

    def __init__(self, message: str, lineups: Sequence[Seats], remedy: str | None) -> None:
        super().__init__(message)
        self.lineups = lineups
        self.remedy = remedy  # What to add to `arena run RUN` to play them, if they can be played.


class Meetings:
    """A field of players in which all have met. Raises InputError if some haven't, or there is nothing to select."""

    def __init__(self, tallies: SeatTallies, names: Sequence[str]) -> None:
        self.tallies, self.names, condition = tallies, names, tallies.condition
        self.seats: int = condition.game["seats"]
        if self.seats < 2 or len(names) < 2:
            raise InputError("selection needs two or more players, and a game in which they meet")
        if (means := len(names) * math.comb(len(names) + self.seats - 2, self.seats - 1)) > MAX_MEANS:
            raise TooLargeError(
                f"{len(names)} players at {self.seats} seats have {means:,} mean payoffs, and selection takes at most "
                f"{MAX_MEANS:,}; name fewer, as in players=[{names[0]},{names[1]}]"
            )
        self.cells = [*itertools.product(range(len(names)), companies(len(names), self.seats))]
        self._lineups = {
            lineup.players: lineup
            for lineup in condition.lineups
            if tallies.sample("payoff", [(lineup, 0)]).seen.weights.any()
        }
        tables = [*itertools.combinations_with_replacement(sorted(names), self.seats)]
        self._orders = {table: sorted(set(seat_orders(table))) for table in tables}
        if _seats_are_alike(condition):
            self._orders = {
                table: [order for order in orders if order in self._lineups] or orders
                for table, orders in self._orders.items()
            }
        if missing := [order for orders in self._orders.values() for order in orders if order not in self._lineups]:
            raise self._unplayed(missing)

    def samples(self, measure: str) -> list[Sample] | None:
        """A measure without its luck, for each of the `cells`. None unless all have it."""
        if measure not in self.tallies.scales:
            return None
        samples = [self._sample(EXPECTED.get(measure, measure), player, company) for player, company in self.cells]
        return samples if all(sample.seen.weights.any() for sample in samples) else None

    def _sample(self, measure: str, player: int, company: Sequence[int]) -> Sample:
        name, table = self.names[player], tuple(sorted(self.names[member] for member in (player, *company)))
        by_order: list[list[Seat]] = [
            [(self._lineups[order], seat) for seat in range(self.seats) if order[seat] == name]
            for order in self._orders[table]
        ]
        samples = [self.tallies.sample(measure, seats) for seats in by_order]
        if len({sample.size for sample in samples}) == 1:
            return Sample.pooled_as_planned(self.tallies.clusters, samples)
        return Sample.mean_of(samples)  # A seat weighs no more for having been played more often.

    def _unplayed(self, missing: Sequence[Seats]) -> UnplayedError:
        condition = self.tallies.condition
        planned = {lineup.players: lineup for lineup in condition.lineups}
        absent = [order for order in missing if order not in planned]
        void = [order for order in missing if order in planned and self.tallies.has_voids([(planned[order], 0)])]
        if void and len(void) == len(missing):
            message = (
                f"every match of {_listed(void)} is void; give a model more room with llm.max_tokens, or play a new "
                "run with on_invalid=random"
            )
            return UnplayedError(message, void, None)
        missing = [order for order in missing if order not in void]
        message = f"selection needs every pairing, and these are missing: {_listed(missing)}"
        if not condition.paired:
            return UnplayedError(f"{message}; add their matches to the file, and import it again", missing, None)
        lacks_only_self_play = condition.seating == "rotate" and all(
            len(set(order)) == 1 and order[0] in condition.players for order in absent
        )
        return UnplayedError(
            message, missing, "" if not absent else "self_play=true" if lacks_only_self_play else "seating=all"
        )


def _seats_are_alike(condition: Condition) -> bool:
    """Whether the rules are known to be symmetric, so that one order of a table is as good as all."""
    if condition.game.get("seats_are_alike"):
        return True
    game = None if condition.game.get("own_rules") else matrix_of(condition)
    return bool(game and game.seats == 2 and np.array_equal(game.table.floats[..., 0], game.table.floats[..., 1].T))


def _listed(lineups: Sequence[Seats]) -> str:
    """A table of more than two is named once for all of its orders, and at a large one each player is counted."""

    def named(order: Seats) -> str:
        if len(order) <= 3:
            return " v ".join(order if len(order) == 2 else sorted(order))
        return " v ".join(f"{name} x{seats}" for name, seats in sorted(Counter(order).items()))

    names = [*dict.fromkeys(map(named, lineups))]
    listed = ", ".join(names[:_NAMED])
    return f"{listed} and {len(names) - _NAMED:,} more" if len(names) > _NAMED else listed
