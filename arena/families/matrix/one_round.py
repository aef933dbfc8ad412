"""What another move would have gained in a round, taken within each presentation and then averaged.

The best move must be chosen from the same matches that show what it gains, and that flatters it. So each deal is
judged by the move that the *other* deals speak for, which gives the mean and the low end. The high end rests on the
move that looks best with hindsight, which can only overstate.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena.common.arrays import Array
from arena.games.matrix.repeated import RepeatedGame
from arena.record.design import KnownSeat
from arena.solvers.normal_form.best_response import gains
from arena.stats.estimates import Clusters, Scale, Tally
from arena.stats.samples import Sample


@dataclass
class Units:
    """The play of one lineup in independent units: deals, or clusters of them where no player reads the labels."""

    deals: Array  # The first of each.
    matches: Array
    rounds: Array
    counts: list[Array]  # By seat, unit and move.
    regrets: list[Array]  # Likewise: the sum over its matches of what that move would have gained a round.

    @classmethod
    def of(cls, game: RepeatedGame, known: Sequence[KnownSeat], deals: Array, joint: Array, size: int) -> "Units":
        """From each match's rounds by cell. `size` is how many deals make a unit."""
        rounds = joint.reshape(len(joint), -1).sum(axis=1)
        deals, joint, rounds = deals[rounds > 0], joint[rounds > 0], rounds[rounds > 0]
        first, unit = np.unique(deals - deals % size, return_inverse=True)

        def summed(values: Array) -> Array:
            return np.column_stack([np.bincount(unit, column, len(first)) for column in values.T])

        shares = joint / rounds.reshape(-1, *[1] * game.seats)
        for seat, facts in enumerate(known):
            if "mix" in facts:  # What it would play is known, so what it happened to draw is only noise.
                shares = shares.sum(axis=seat + 1, keepdims=True) * _along(np.array(facts["mix"]), seat, game.seats)
        axes = set(range(1, game.seats + 1))
        return cls(
            first,
            np.bincount(unit, minlength=len(first)).astype(float),
            np.bincount(unit, rounds, len(first)),
            [summed(joint.sum(axis=tuple(axes - {seat + 1}))) for seat in range(game.seats)],
            [summed(_regrets(game, shares, seat)) for seat in range(game.seats)],
        )

    @classmethod
    def joined(cls, parts: Sequence["Units"]) -> "Units":
        return cls(
            np.concatenate([part.deals for part in parts]),
            np.concatenate([part.matches for part in parts]),
            np.concatenate([part.rounds for part in parts]),
            [*map(np.concatenate, zip(*(part.counts for part in parts), strict=True))],
            [*map(np.concatenate, zip(*(part.regrets for part in parts), strict=True))],
        )


def _along(values: Array, seat: int, seats: int) -> Array:
    """Values by a seat's move, shaped to multiply a table."""
    return values.reshape([-1 if axis == seat else 1 for axis in range(seats)])


def _regrets(game: RepeatedGame, shares: Array, seat: int) -> Array:
    """By match and move: what that move would have earned against the others' moves, less what was earned."""
    payoffs = game.stage.floats[..., seat]
    by_others = np.moveaxis(payoffs, seat, -1).reshape(-1, payoffs.shape[seat])
    fixed = shares.sum(axis=seat + 1).reshape(len(shares), len(by_others)) @ by_others
    return np.asarray(fixed - (shares.reshape(len(shares), payoffs.size) @ payoffs.ravel())[:, None])


class OneRound:
    """The gains of one lineup's seats in a round. `readers` are the seats whose moves may depend on the labels."""

    def __init__(
        self,
        game: RepeatedGame,
        known: Sequence[KnownSeat],
        units: Units,
        readers: Sequence[int],
        clusters: Clusters,
        is_certain: bool,
    ) -> None:
        self._game, self._known, self._units, self._readers = game, known, units, readers
        self._clusters, self._is_certain = clusters, is_certain
        self._rounding = 1e-10 * float(np.abs(game.stage.floats).max())
        self._mixes = [
            np.tile(facts["mix"], (len(counts), 1)) if "mix" in facts else counts / units.rounds[:, None]
            for facts, counts in zip(known, units.counts, strict=True)
        ]
        self._everyone = np.zeros(len(units.deals), int)
        self._presentations = units.deals % game.presentations if readers else self._everyone

    def regret(self, seat: int) -> Sample:
        """What the best single move would gain against the others' moves. Good timing makes it negative."""
        matches = self._units.matches
        return self._gain({seat: self._units.regrets[seat] / matches[:, None]}, matches)

    def nash_conv(self) -> Sample:
        """The sum over seats of what a best reply to the others' frequencies would gain."""
        units, payoffs = self._units, self._game.stage.floats
        weights = units.rounds * units.matches.sum() / units.rounds.sum()
        means = [
            _group_means(mix, weights, self._presentations if seat in self._readers else self._everyone)
            for seat, mix in enumerate(self._mixes)
        ]
        # Gains are linear in each seat's frequencies, so to first order a unit adds what each of its seats changes.
        at_means = gains(payoffs, means)
        changed = [gains(payoffs, [*means[:seat], mix, *means[seat + 1 :]]) for seat, mix in enumerate(self._mixes)]
        by_seat = {seat: gain + sum(one[seat] - gain for one in changed) for seat, gain in enumerate(at_means)}
        return self._gain(by_seat, weights)

    def _gain(self, by_seat: dict[int, Array], weights: Array) -> Sample:
        """The sum of some seats' gains, given by unit and move, when each seat takes its best move."""
        seats, rows = [*by_seat], np.arange(len(weights))
        with_hindsight = [_group_means(gain, weights, self._presentations).argmax(axis=1) for gain in by_seat.values()]
        held_out = with_hindsight
        if len(rows) > 1 and not self._is_certain:
            held_out = [_others_means(gain, weights, self._habit).argmax(axis=1) for gain in by_seat.values()]

        def tally(values: Array) -> Tally:
            sums = self._clusters.sum(self._units.deals, np.where(abs(values) > self._rounding, values, 0) * weights)
            return Tally.of_sums(self._clusters, sums, self._clusters.sum(self._units.deals, weights))

        values, flattered = (
            np.sum([by_seat[seat][rows, moves] for seat, moves in zip(seats, choice, strict=True)], axis=0)
            for choice in (held_out, with_hindsight)
        )
        least = np.average(self._ends(seats, held_out)[:, 0], weights=weights)
        seen = tally(values)
        in_doubt = [seat for seat in seats if not all("mix" in facts for facts in _without(self._known, seat))]
        if self._is_certain or not in_doubt:
            most = np.average(self._ends(seats, held_out)[:, 1], weights=weights)
            return Sample.of(seen, Scale(float(least), float(most)))
        most = sum(self._ends([seat], [np.arange(self._game.table.shape[seat])])[:, 1].max() for seat in seats)
        # A move that can't lose needs no choosing. Any other is the best of the moves, in the best of the groupings.
        choices = (
            len(self._groupings) * math.prod(self._game.table.shape[seat] for seat in in_doubt) if least < 0 else 1
        )
        return Sample(seen, seen, tally(flattered), Scale(float(least), float(most)), choices=choices)

    def _ends(self, seats: Sequence[int], choice: Sequence[Array]) -> Array:
        """By unit, the least and the most that these seats can gain together in a round by the moves of a choice."""
        choices, which = np.unique(np.column_stack(choice), axis=0, return_inverse=True)
        ends = []
        for moves in choices.tolist():
            payoffs = [self._game.stage.floats[..., seat] for seat in seats]
            table = np.sum(
                [paid.take([move], seat) - paid for paid, seat, move in zip(payoffs, seats, moves, strict=True)], axis=0
            )
            for seat, facts in enumerate(self._known):
                if "mix" in facts:
                    table = (table * _along(np.array(facts["mix"]), seat, table.ndim)).sum(axis=seat, keepdims=True)
                elif "moves" in facts:
                    table = table.take(facts["moves"], seat)
            ends.append([table.min(), table.max()])
        by_unit = np.array(ends)[which.ravel()]
        return np.where(abs(by_unit) > self._rounding, by_unit, 0)

    @functools.cached_property
    def _groupings(self) -> list[Array]:
        """Ways to group the units: all together; or by labels, order or both, if that leaves each group a few."""
        groupings = [self._everyone]
        shown, which = np.unique(self._presentations, return_inverse=True)
        framings = [self._game.presented(number).framing for number in shown.tolist()]
        for aspects in (["shown"], ["legal"], ["shown", "legal"]):
            keys = [
                [getattr(framing.choices[seat], aspect) for seat in self._readers for aspect in aspects]
                for framing in framings
            ]
            groups = np.array([keys.index(key) for key in keys])[which]
            is_new = not any(np.array_equal(groups, other) for other in groupings)
            if is_new and len(groups) >= (1 + len(aspects)) * len(np.unique(groups)):
                groupings.append(groups)
        return groupings

    @functools.cached_property
    def _habit(self) -> Array:
        """The grouping in which the other units of a group best predict a unit's frequencies."""
        if len(self._groupings) == 1:
            return self._everyone
        frequencies, weights = np.hstack([self._mixes[seat] for seat in self._readers]), self._units.matches

        def error(groups: Array) -> float:
            return round(
                float(weights @ ((frequencies - _others_means(frequencies, weights, groups)) ** 2).sum(axis=1)), 9
            )

        return min(self._groupings, key=error)


def _without(seats: Sequence[KnownSeat], seat: int) -> list[KnownSeat]:
    return [*seats[:seat], *seats[seat + 1 :]]


def _group_sums(values: Array, weights: Array, groups: Array) -> tuple[Array, Array]:
    """For each unit, the weighted sum of the rows of its group, and their weight."""
    sums = np.column_stack([np.bincount(groups, column * weights) for column in values.T])
    return sums[groups], np.bincount(groups, weights)[groups, None]


def _group_means(values: Array, weights: Array, groups: Array) -> Array:
    sums, totals = _group_sums(values, weights, groups)
    return np.asarray(sums / totals)


def _others_means(values: Array, weights: Array, groups: Array) -> Array:
    """For each unit, the mean row of the others in its group; or of all the others, if it is alone there."""
    sums, totals = _group_sums(values, weights, groups)
    is_alone = np.bincount(groups)[groups, None] == 1
    sums, totals = np.where(is_alone, weights @ values, sums), np.where(is_alone, weights.sum(), totals)
    return np.asarray((sums - values * weights[:, None]) / (totals - weights[:, None]))
