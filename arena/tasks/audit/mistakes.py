"""The moves that are shown to cost a player most, against itself in the other seats."""

import numpy as np

from arena.common.arrays import Array
from arena.reporting.cells import text_of
from arena.reporting.text import seat_name
from arena.stats.estimates import ALPHA
from arena.stats.policies import Costs, losses
from arena.tasks.audit.findings import Mistake
from arena.tasks.audit.observed import ObservedPlay
from arena.tasks.audit.tree_report import mistake_sentence

_LISTED = 5


def costliest_mistakes(play: ObservedPlay) -> list[Mistake]:
    """The moves whose cost stays above 0 whatever is unseen and whatever sampling did, by how much stays.

    Every move is a candidate, so the error is shared among them all (Bonferroni). Where the play differs between
    readings, a move is judged in each, and listed once, for the reading in which it is worst.
    """
    tree = play.tree
    by_reading = [
        Costs(*(part * is_seen for part in reading.costs()))
        for reading, is_seen in zip(play.readings, play.is_seen.T, strict=True)
    ]
    differs = tree.by_sequence(play.differs)
    alpha = ALPHA / (tree.size - tree.seats + (len(by_reading) - 1) * differs.sum())
    observed = np.column_stack([costs.observed for costs in by_reading])
    least_in_each = np.column_stack([costs.least(alpha) for costs in by_reading])
    least_in_mean = Costs.mean_of(by_reading).least(alpha)
    least = np.where(differs, least_in_each.max(axis=1), least_in_mean)
    regrets = np.column_stack([tree.plan(policy)[tree.parents] * losses(tree, policy) for policy in play.policies.T])
    mistakes = []
    for sequence in np.argsort(-least, kind="stable")[:_LISTED]:
        if least[sequence] > play.tolerance:
            column = int(least_in_each[sequence].argmax()) if differs[sequence] else None
            mistakes.append(_mistake(play, sequence, column, observed, regrets, float(least[sequence])))
    return sorted(mistakes, key=lambda mistake: -mistake["cost"])


def _mistake(
    play: ObservedPlay, sequence: int, column: int | None, costs: Array, regrets: Array, least: float
) -> Mistake:
    """A move's figures in one reading, or without a `column`, in all together."""
    tree, columns = play.tree, slice(None) if column is None else [column]
    situation = tree.situations[tree.runs[sequence] - tree.seats]
    move = sequence - situation.first
    by_move = regrets[situation.sequences, columns].mean(axis=1)
    by_move[move] = np.inf
    mistake = Mistake(
        seat=situation.seat,
        situation=situation.caption,
        move=situation.labels[move],
        probability=float(play.pooled[sequence] if column is None else play.policies[sequence, column]),
        better=situation.labels[int(by_move.argmin())],
        cost=float(costs[sequence, columns].mean()),
        least_cost=least,
        variant=None if column is None else play.variant(column, situation),
        text="",
    )
    seat = seat_name(situation.seat, play.game.player_names)
    is_stated = play.readings[0].statements is not None
    sentence = mistake_sentence(mistake, seat, play.shown_moves(situation), play.game.noun, is_stated)
    mistake["text"] = f"{text_of(sentence)} against itself."
    return mistake
