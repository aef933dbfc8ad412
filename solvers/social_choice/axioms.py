"""Whether a rule breaks an axiom of social choice on one profile. Each check returns a witness, or None.

A rule takes `wins`, by group, to scores. Those of a lottery are its weights.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array

_COPIES = (1, 3)


class Rule(NamedTuple):
    """A voting rule, and the most alternatives that it can take."""

    scores: Callable[[Array], Array]
    is_lottery: bool = False
    most: int = 10**6

    def chosen(self, wins: Array) -> Array:
        """Each alternative's chance of being chosen."""
        scores = self.scores(wins).round(7)
        weights = scores if self.is_lottery else scores == scores.max()
        return np.asarray(weights / weights.sum())


def condorcet_winner(wins: Array) -> int | None:
    """The alternative that beats every other by majority, if there is one."""
    total = wins.sum(axis=0)
    margins = total - total.T + np.eye(len(total))
    return next((int(winner) for winner in np.flatnonzero((margins > 1e-9).all(axis=1))), None)


def passed_over(rule: Rule, wins: Array, due: int | None) -> int | None:
    """An alternative that is chosen though another is `due`: the Condorcet winner, or a majority's first choice."""
    others = [] if due is None else [chosen for chosen in np.flatnonzero(rule.chosen(wins)) if chosen != due]
    return int(others[0]) if others else None


def unanimous(wins: Array) -> Array:
    """The pairs in which all who compared them preferred the first."""
    return np.argwhere(((total := wins.sum(axis=0)) > 0) & (total.T == 0))


def pareto(rule: Rule, wins: Array) -> tuple[int, int] | None:
    """A unanimous pair whose loser scores more, or may be chosen."""
    scores, chosen = rule.scores(wins).round(7), rule.chosen(wins)
    return next(((int(a), int(b)) for a, b in unanimous(wins) if scores[b] > scores[a] or chosen[b]), None)


def cloned(wins: Array, original: int, copies: int) -> Array:
    """The profile with copies of one alternative, which every voter puts in order just after it."""
    count = wins.shape[1]
    sources, family = np.r_[:count, [original] * copies], np.r_[original, count : count + copies]
    voters = (wins + wins.transpose(0, 2, 1))[:, original].max(axis=1)
    more = wins[:, sources][:, :, sources]
    more[:, family[:, None], family] = voters[:, None, None] * np.triu(np.ones((copies + 1,) * 2), 1)
    return more


def clones(rule: Rule, wins: Array, originals: Iterable[int]) -> tuple[int, int, int] | None:
    """An alternative, a number of copies, and another alternative or itself that only then can win, or wins more."""
    before, count = rule.chosen(wins), wins.shape[1]
    for copies in (number for number in _COPIES if count + number <= rule.most):
        for original in originals:
            after = rule.chosen(cloned(wins, original, copies))
            after = np.bincount(np.r_[:count, [original] * copies], after)
            gains = after - before if rule.is_lottery else (after > 0) & (before == 0)
            if gains.max() > 1e-4:
                return original, copies, int(gains.argmax())
    return None
