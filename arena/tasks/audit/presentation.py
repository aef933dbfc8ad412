"""Whether a player's moves depend on the labels, their order or the framing, none of which the rules depend on."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.special import chdtrc, xlogy

from arena.common.arrays import Array
from arena.solvers.extensive.tree import Tree
from arena.tasks.audit.findings import Cause, Habit, PresentationEffect
from arena.tasks.audit.reading import TreeReading

ALIKE = 0.01  # Probabilities that differ by less are taken to be the same.
# Of each test. It is well below 5%, as there are two, and as answers that differ by chance draw more samples to them.
_LEVEL = 0.01
_HABITUAL = 0.05  # How much more often than by chance a label or a place must be picked, to be named.


def presentation_effects(tree: Tree, readings: Sequence[TreeReading], counts: Array) -> list[PresentationEffect]:
    """The effects that are shown beyond noise, the largest first. `counts` are of moves, by sequence and reading."""
    groups_by_cause: dict[Cause, list[list[int]]] = {
        "labels": _groups(reading.matchup.lineup.key for reading in readings),
        "framing": _groups(reading.order for reading in readings),
    }
    effects = []
    for cause, groups in groups_by_cause.items():
        tables = [counts[:, group] for group in groups]
        if tables and _p_value(tree, tables) < _LEVEL:
            habit = _habit(tree, readings, counts, groups) if cause == "labels" else None
            effects.append(PresentationEffect(cause=cause, shift=_shift(tree, tables), habit=habit))
    return sorted(effects, key=lambda effect: -effect["shift"])


def spreads(tree: Tree, counts: Array) -> Array:
    """For each situation, the most that a move's share differs between the readings that have moves there."""
    shares, has_moves = tree.policy(counts), tree.totals(counts) > 0
    gaps = shares.max(axis=1, where=has_moves, initial=0) - shares.min(axis=1, where=has_moves, initial=1)
    return np.asarray(np.maximum.reduceat(np.maximum(gaps, 0), tree.starts)[tree.seats :])


def _groups(keys: Iterable[Hashable]) -> list[list[int]]:
    """The places of each key that comes more than once."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return [group for group in places.values() if len(group) > 1]


def _p_value(tree: Tree, tables: Sequence[Array]) -> float:
    """Test that the columns of each table have one policy: in all situations together, and in each by itself.

    With few answers, Pearson's statistic and the likelihood ratio are each too large at times, so the lesser is used.
    """
    statistics, freedoms = [], []
    for counts in tables:
        answers, of_move = tree.totals(counts), counts.sum(axis=1, keepdims=True)
        total = np.maximum(answers.sum(axis=1, keepdims=True), 1)
        expected = np.maximum(answers * of_move / total, 1e-300)
        pearson = _by_situation(tree, (counts - expected) ** 2 / expected * (total - 1) / total)
        ratio = _by_situation(tree, 2 * xlogy(counts, counts / expected))
        columns = (answers > 0).sum(axis=1)[tree.starts[tree.seats :]]
        statistics.append(np.minimum(pearson, ratio) * (spreads(tree, counts) > ALIKE))
        freedoms.append(np.maximum(columns - 1, 0) * (_by_situation(tree, 1.0 * (of_move > 0)) - 1))
    statistic, freedom = np.concatenate(statistics), np.concatenate(freedoms)
    statistic, freedom = np.maximum(statistic[freedom > 0], 0), freedom[freedom > 0]
    if not freedom.size:
        return 1.0
    return float(2 * min(chdtrc(freedom.sum(), statistic.sum()), freedom.size * chdtrc(freedom, statistic).min()))


def _by_situation(tree: Tree, cells: Array) -> Array:
    return np.asarray(np.add.reduceat(cells.sum(axis=1), tree.starts)[tree.seats :])


def _shift(tree: Tree, tables: Sequence[Array]) -> float:
    """The spread of the columns' policies, less what sampling adds. It is 1 if each move is certain in some columns.

    For two columns and two moves it is the gap between their probabilities.
    """
    moves, squares = np.diff(tree.starts, append=tree.size)[tree.seats :], []
    for counts in tables:
        shares, answers = tree.policy(counts), tree.totals(counts)
        columns = (answers > 0).sum(axis=1, keepdims=True)
        weights = (answers > 0) / np.maximum(columns, 1)
        gaps = shares - (weights * shares).sum(axis=1, keepdims=True)
        noise = shares * (1 - shares) / np.maximum(answers - 1, 1)
        variance = _by_situation(tree, weights * (gaps**2 - (1 - weights) * noise))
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
