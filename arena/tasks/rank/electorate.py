"""Voters, each with its own wins, which can be sorted into groups and resampled."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from scipy import sparse

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.formats.contests import FIRST, TIE, Contests
from arena.solvers.social_choice.maxmin import MOST_FOUND, groups_by_em


class Electorate:
    """A vote that belongs to no unit is a voter by itself."""

    def __init__(self, contests: Contests, names: Sequence[str]) -> None:
        self.names, index, count = names, {name: at for at, name in enumerate(names)}, len(names)
        cells: dict[Hashable, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        copies = dict(contests.copies)
        for (unit, pairing, outcome), times in contests.counts.items():
            if pairing.first[1:] or pairing.second[1:]:
                raise InputError("this rule compares single players, and these are teams; use method=bradley_terry")
            a, b = index[pairing.first[0][0]], index[pairing.second[0][0]]
            if unit is None:
                copies[unit := (pairing, outcome)] = times
            won = 0.5 if outcome == TIE else float(outcome == FIRST)
            cells[unit][a * count + b] += won * times / copies.get(unit, 1)
            cells[unit][b * count + a] += (1 - won) * times / copies.get(unit, 1)
        listed = sorted(
            (sorted(own.items()), copies.get(unit, 1), contests.groups.get(unit, ""), at)
            for at, (unit, own) in enumerate(cells.items())
        )
        entries = np.array([(voter, *cell) for voter, own in enumerate(listed) for cell in own[0]]).T
        self.votes = sparse.csr_array((entries[2], entries[:2].astype(int)), (len(listed), count**2))
        self.copies, units = np.array([each[1] for each in listed], float), [*cells]
        self.units = [units[each[3]] for each in listed]
        labels, self.members = np.unique([each[2] for each in listed], return_inverse=True)
        self.groups: list[str] = labels.tolist()
        self._overlap = (
            (np.mean([sum(map(len, each.order)) for each in contests.ballots]) + 1) / 3 if contests.ballots else 1
        )

    def find_groups(self, count: int | None) -> bool:
        """As many as Schwarz's criterion favours, unless told, but at least two. False if one would do as well."""
        counts = [count] if count else range(2, MOST_FOUND + 1)
        fit, best = groups_by_em(self.votes, self.copies, 1, max(1, self._overlap)), None
        for own in counts:
            found = groups_by_em(self.votes, self.copies, own, max(1, self._overlap))
            if best and found.criterion >= best.criterion:
                break
            best = found
        assert best is not None
        self.members = best.members.astype(int)
        self.groups = [f"group {at + 1}" for at in range(self.members.max() + 1)]
        return best.criterion < fit.criterion

    @property
    def sizes(self) -> Array:
        return np.bincount(self.members, self.copies)

    def wins(self, dice: np.random.Generator | None = None) -> Array:
        """By group. With `dice`, those of a resample, with about half a made-up win each way for every pair."""
        weights = dice.gamma(self.copies) if dice else self.copies
        shares = sparse.csr_array((weights, (self.members, np.arange(len(weights)))))
        wins = (shares @ self.votes).toarray().reshape(-1, *[math.isqrt(self.votes.shape[1])] * 2)
        return np.asarray(
            wins + dice.gamma(0.5, size=wins.shape) * (wins + wins.transpose(0, 2, 1) > 0) if dice else wins
        )

    def draws(self, measure: Callable[[Array], Array], count: int) -> Array:
        """What the data give, and then each resample."""
        dice = np.random.default_rng(0)
        return np.array([measure(self.wins()), *(measure(self.wins(dice)) for _ in range(count))])
