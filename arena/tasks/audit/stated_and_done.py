"""Set the probabilities that a model states beside the moves that it makes when it is asked for one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.common.arrays import Array
from arena.engine.matchup import Matchup
from arena.stats.estimates import ALPHA
from arena.tasks.audit.findings import SituationGap, StatedAndDone, TreeFindings
from arena.tasks.audit.homogeneity import ChiSquared, of_moves, p_value
from arena.tasks.audit.observed import ObservedPlay, by_label

LEAST_STATEMENTS = 16  # For each question. NashConv needs fewer, but a claim about one situation doesn't.
_LISTED = 5


class Audited(NamedTuple):
    """One of the two audits."""

    findings: TreeFindings
    play: ObservedPlay


def asks_alike(first: Matchup, second: Matchup) -> bool:
    """Whether two matchups put one game in the same words to one model, whose settings differ only in `decide`."""
    one, other = first.players[0], second.players[0]
    if not (isinstance(one, ModelPlayer) and isinstance(other, ModelPlayer)) or first.game != second.game:
        return False
    return one.model == other.model and one.given.behaviour() == other.given.behaviour() | {"decide": one.given.decide}


def stated_and_done(stated: Audited, done: Audited) -> StatedAndDone | None:
    """How the two differ, or None if there is no situation in which both were seen.

    They are compared within each framing and order of the labels, since a mean over those may hide a habit.
    """
    tree, pairs = stated.play.tree, [*_pairs(stated.play, done.play)]
    tests = [of_moves(tree, _closest_counts(stated.play, done.play, *pair)) for pair in pairs]
    ours, theirs = [column for column, _ in pairs], [column for _, column in pairs]
    is_seen = stated.play.is_seen[:, ours] & done.play.is_seen[:, theirs]
    if not is_seen[tree.seats :].any():
        return None
    said, made = stated.play.policies[:, ours], done.play.policies[:, theirs]
    test = ChiSquared(*np.sum(tests, axis=0))
    overall = p_value([test])
    by_variant = stated.play.differs | done.play.differs
    gaps: list[SituationGap] = []
    for index in np.argsort(-test.statistic, kind="stable"):
        situation = tree.situations[index]
        columns = np.flatnonzero(is_seen[situation.first]).tolist()
        if not columns or len(gaps) == _LISTED or test.statistic[index] <= 0:
            continue
        if by_variant[index]:
            columns = [max(columns, key=[pair_test.statistic[index] for pair_test in tests].__getitem__)]
        first, second = (policies[situation.sequences, columns].mean(axis=1) for policies in (said, made))
        gaps.append(
            SituationGap(
                seat=situation.seat,
                situation=situation.caption,
                shown=stated.play.shown_moves(situation),
                variant=stated.play.variant(ours[columns[0]], situation) if by_variant[index] else None,
                stated=by_label(situation, first),
                done=by_label(situation, second),
                gap=float(np.abs(first - second).sum() / 2),
                distinct=bool(2 * test.p_values[index] < ALPHA),
            )
        )
    return StatedAndDone(
        stated=stated.findings["nash_conv"],
        done=done.findings["nash_conv"],
        done_condition=done.findings["condition"],
        done_method=done.findings["method"],
        distinct=overall < ALPHA,
        p_value=overall,
        situations=sorted(gaps, key=lambda gap: (not gap["distinct"], -gap["gap"])),
    )


def _pairs(stated: ObservedPlay, done: ObservedPlay) -> Iterator[tuple[int, int]]:
    """The columns of readings that were asked alike. None is used twice, so that the pairs are independent."""
    unpaired = dict(enumerate(done.readings))
    for column, reading in enumerate(stated.readings):
        for other_column, other in unpaired.items():
            if other.order == reading.order and asks_alike(reading.matchup, other.matchup):
                del unpaired[other_column]
                yield column, other_column
                break


def _closest_counts(stated: ObservedPlay, done: ObservedPlay, column: int, other_column: int) -> Array:
    """Counts of moves for two readings, with all that is unseen falling where it brings them closest together."""
    tree, said, made = stated.tree, stated.readings[column], done.readings[other_column]
    assert said.statements is not None

    def towards(least: Array, target: Array) -> Array:
        wanting = np.maximum(target - least, 0)
        return np.asarray(least + np.maximum(1 - tree.totals(least), 0) * tree.policy(wanting))

    made_shares = towards(made.least, said.policy)
    answers: Sequence[Array] = said.statements.effective_counts(in_each=True), done.counts[:, other_column]
    shares = towards(said.least, made_shares), made_shares
    counts = np.column_stack([share * tree.totals(number) for share, number in zip(shares, answers, strict=True)])
    return np.asarray(counts * (stated.is_seen[:, [column]] & done.is_seen[:, [other_column]]))
