"""Whether a player's moves depend on the labels, their order or the framing, none of which the rules depend on."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from arena.common.arrays import Array
from arena.solvers.extensive.tree import Tree
from arena.tasks.audit.findings import Cause, Habit, PresentationEffect
from arena.tasks.audit.homogeneity import ChiSquared, of_moves, of_statements, p_value
from arena.tasks.audit.reading import TreeReading

# Of each test. It is well below 5%, as there are two, and as answers that differ by chance draw more samples to them.
_LEVEL = 0.01
_HABITUAL = 0.05  # How much more often than by chance a label or a place must be picked, to be named.


class _Answers(NamedTuple):
    """The answers in some readings that are compared, by sequence and reading."""

    counts: Array  # Of moves, or the sums of stated probabilities.
    scatter: Array | None  # Of statements.

    @classmethod
    def of(cls, readings: Sequence[TreeReading], counts: Array, columns: list[int]) -> Self:
        scatter = [tally.scatter for column in columns if (tally := readings[column].statements)]
        return cls(counts[:, columns], np.column_stack(scatter) if scatter else None)

    def tested(self, tree: Tree) -> ChiSquared:
        return of_moves(tree, self.counts) if self.scatter is None else of_statements(tree, self.counts, self.scatter)


def presentation_effects(tree: Tree, readings: Sequence[TreeReading], counts: Array) -> list[PresentationEffect]:
    """The effects that are shown beyond noise, the largest first. `counts` are of moves, by sequence and reading."""
    groups_by_cause: dict[Cause, list[list[int]]] = {
        "labels": _groups(reading.matchup.lineup.key for reading in readings),
        "framing": _groups(reading.order for reading in readings),
    }
    effects = []
    for cause, groups in groups_by_cause.items():
        tables = [_Answers.of(readings, counts, group) for group in groups]
        if tables and p_value([table.tested(tree) for table in tables]) < _LEVEL:
            habit = _habit(tree, readings, counts, groups) if cause == "labels" else None
            effects.append(PresentationEffect(cause=cause, shift=_shift(tree, tables), habit=habit))
    return sorted(effects, key=lambda effect: -effect["shift"])


def _groups(keys: Iterable[Hashable]) -> list[list[int]]:
    """The places of each key that comes more than once."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return [group for group in places.values() if len(group) > 1]


def _shift(tree: Tree, tables: Sequence[_Answers]) -> float:
    """The spread of the columns' policies, less what sampling adds. It is 1 if each move is certain in some columns.

    For two columns and two moves it is the gap between their probabilities.
    """
    moves, squares = np.diff(tree.starts, append=tree.size)[tree.seats :], []
    for counts, scatter in tables:
        shares, answers = tree.policy(counts), tree.totals(counts)
        columns = (answers > 0).sum(axis=1, keepdims=True)
        weights = (answers > 0) / np.maximum(columns, 1)
        gaps = shares - (weights * shares).sum(axis=1, keepdims=True)
        of_one = shares * (1 - shares) if scatter is None else scatter / np.maximum(answers, 1)
        noise = of_one / np.maximum(answers - 1, 1)
        variance = tree.by_situation((weights * (gaps**2 - (1 - weights) * noise)).sum(axis=1))
        is_compared = (moves > 1) & (columns[tree.starts[tree.seats :], 0] > 1)
        squares.append(variance[is_compared] / (1 - 1 / moves[is_compared]))
    return float(np.sqrt(np.clip(np.concatenate(squares).mean(), 0, 1)))


def _habit(tree: Tree, readings: Sequence[TreeReading], counts: Array, groups: Sequence[Sequence[int]]) -> Habit | None:
    """The label or the place whose share is furthest above that of a player with the same moves that is blind to it."""
    # By label or place: the player's and the blind one's probability, each time that it was on offer.
    picks: dict[str | int, list[tuple[float, float]]] = defaultdict(list)
    policies, has_moves = tree.policy(counts), tree.totals(counts) > 0
    for group in groups:
        blind = tree.policy((policies * has_moves)[:, group].sum(axis=1))
        for situation in tree.situations:
            sequences = {name: situation.first + move for move, name in enumerate(situation.labels)}
            for column in group:
                if len(sequences) > 1 and has_moves[situation.first, column]:
                    for place, (name, shown) in enumerate(readings[column].offered(situation).items(), 1):
                        pick = policies[sequences[name], column], blind[sequences[name]]
                        picks[shown].append(pick)
                        picks[place].append(pick)
    liked = max(picks, key=lambda key: sum(share - blind_share for share, blind_share in picks[key]))
    share, blind_share = np.mean(picks[liked], axis=0).tolist()
    if share - blind_share < _HABITUAL:
        return None
    if isinstance(liked, str):
        return Habit(label=liked, place=None, share=share, blind_share=blind_share)
    return Habit(label=None, place=liked, share=share, blind_share=blind_share)
