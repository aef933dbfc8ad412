"""The voters behind a set of contests."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from scipy import sparse

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.formats.contests import FIRST, TIE, Contests
from arena.solvers.social_choice.maxmin import MOST_FOUND, groups_by_em
from arena.tasks.rank.ratings import unit_weights


class Electorate:
    """Voters, each with its own table of wins, which can be sorted into groups and resampled.

    A unit of the contests is a voter, and a vote that belongs to no unit is a voter by itself.
    """

    def __init__(self, contests: Contests, names: Sequence[str]) -> None:
        self.names = names
        index, size = {name: place for place, name in enumerate(names)}, len(names)
        wins: dict[Hashable, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        copies = dict(contests.copies)
        for (unit, pairing, outcome), count in contests.counts.items():
            if len(pairing.first) > 1 or len(pairing.second) > 1:
                raise InputError("this rule compares single players, and these are teams; use method=bradley_terry")
            first, second = index[pairing.first[0][0]], index[pairing.second[0][0]]
            if unit is None:
                unit = (pairing, outcome)
                copies[unit] = count
            won = 0.5 if outcome == TIE else float(outcome == FIRST)
            wins[unit][first * size + second] += won * count / copies.get(unit, 1)
            wins[unit][second * size + first] += (1 - won) * count / copies.get(unit, 1)
        # Voters are sorted by how they voted, so that a resample doesn't depend on the order of a file's rows.
        cells = {unit: sorted(table.items()) for unit, table in wins.items()}
        self.units = sorted(cells, key=lambda unit: (cells[unit], copies.get(unit, 1), contests.groups.get(unit, "")))
        entries = np.array([(voter, *cell) for voter, unit in enumerate(self.units) for cell in cells[unit]]).T
        self.votes = sparse.csr_array((entries[2], entries[:2].astype(int)), (len(cells), size**2))  # A row a voter.
        self.copies = np.array([copies.get(unit, 1) for unit in self.units], float)  # For how many each stands.
        groups, self.members = np.unique([contests.groups.get(unit, "") for unit in self.units], return_inverse=True)
        self.groups: list[str] = groups.tolist()
        lengths = [sum(map(len, ballot.order)) for ballot in contests.ballots]
        self._overlap = max(1.0, float(np.mean(lengths) + 1) / 3) if lengths else 1.0  # A ballot's pairs overlap.

    def find_groups(self, count: int | None) -> bool:
        """Sort the voters into groups by EM, and return whether those fit the votes better than one group does.

        Without a `count`, there are as many as Schwarz's criterion favours, but at least two.
        """
        best = groups_by_em(self.votes, self.copies, count or 2, self._overlap)
        if not count:
            for larger_count in range(3, MOST_FOUND + 1):
                fit = groups_by_em(self.votes, self.copies, larger_count, self._overlap)
                if fit.criterion >= best.criterion:
                    break
                best = fit
        self.members = best.members.astype(int)
        self.groups = [f"group {number + 1}" for number in range(self.members.max() + 1)]
        return best.criterion < groups_by_em(self.votes, self.copies, 1, self._overlap).criterion

    def wins(self, dice: np.random.Generator | None = None) -> Array:
        """Each group's table of wins. With `dice`, a resample's, with about half a made-up win each way for a pair."""
        weights = unit_weights(dice, self.copies) if dice else self.copies
        membership = sparse.csr_array((weights, (self.members, np.arange(len(weights)))))
        wins: Array = (membership @ self.votes).toarray().reshape(-1, len(self.names), len(self.names))
        if dice:
            wins = wins + dice.gamma(0.5, size=wins.shape) * (wins + wins.transpose(0, 2, 1) > 0)
        return wins
