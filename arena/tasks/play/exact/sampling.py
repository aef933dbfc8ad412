"""Where further samples of a policy narrow the pairings' payoffs most (Neyman, 1934), and when there are enough."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.runner.reading import MAX_SAMPLES, MODEL_GOAL, SCRIPT_GOAL
from arena.solvers.extensive.histories import histories_of
from arena.solvers.extensive.tree import Tree
from arena.stats.policies import allocation
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.policies import PolicyBook, variance_factor
from arena.tasks.play.exact.questions import FieldReading

_CRITICAL = 2.2  # Standard errors in half an interval, as it comes out from the draws.


class Need(NamedTuple):
    """What the pairings whose payoffs are still too uncertain want of the sampled readings."""

    influences: dict[FieldReading, Array]  # By situation: how much one answer moves them, in wanted half-widths.
    excess: float  # The widest half-width, over the one that is wanted.


def need_of(field: Field, book: PolicyBook, precision: float | None) -> Need:
    variances: dict[FieldReading, Array] = defaultdict(lambda: np.zeros(1))
    excess = 0.0
    for lineup, tree in field.trees.items():
        if not (seats := book.sampled_seats(lineup)):
            continue
        has_models = any(lineup.players[seat] not in field.scripts for seat in seats)
        wanted = wanted_width(tree, has_models, precision)
        histories, orders = histories_of(tree), field.orders(lineup)
        total, parts = np.zeros(tree.seats), list[tuple[FieldReading, Array]]()
        for order in range(orders):
            policies = book.policies(lineup, order)
            shares = policies.smoothed[:, None]
            slopes = histories.gradient(histories.steps(policies.smoothed), histories.payoffs) / orders / wanted
            of_one_answer = shares * (slopes - tree.totals(shares * slopes)) ** 2  # By sequence and payoff.
            # Where a question's own answers decided how often it is asked, its mean would lean towards pure play.
            evenly = tree.uniform[:, None]
            if_undecided = evenly * (slopes - tree.totals(evenly * slopes)) ** 2
            for seat in seats:
                (in_tree, in_reading), reading = book.places(lineup, seat), book.reading(lineup.players[seat], order)
                if reading.method == "sampled":
                    # A reading that serves several orders has the same error in all of them.
                    repeats = orders // len(book.readings[lineup.players[seat]])
                    total += repeats * variance_factor(tree.totals(policies.counts))[in_tree] @ of_one_answer[in_tree]
                    situations, variances_there = (
                        reading.tree.runs[in_reading] - tree.seats,
                        if_undecided[in_tree].max(axis=1),
                    )
                    parts.append((reading, repeats * np.bincount(situations, variances_there, len(reading.asked))))
        if (width := _CRITICAL * float(np.sqrt(total.max()))) > 1:
            excess = max(excess, width)
            for reading, variance in parts:
                variances[reading] = np.maximum(variances[reading], variance)
    return Need(
        {reading: np.sqrt(variance / reading.worth_of_an_answer) for reading, variance in variances.items()}, excess
    )


def wanted_width(tree: Tree, has_models: bool, precision: float | None) -> float:
    """The half-width at which a pairing's payoffs are known well enough."""
    return precision or (MODEL_GOAL if has_models else SCRIPT_GOAL)[0] * float(np.ptp(tree.payoffs)) or 1.0


def next_batch(need: Need, precision: float | None) -> dict[FieldReading, Array] | Literal["precision", "samples"]:
    """How many more samples each question is to get, or why there are to be none."""
    if not need.influences:
        return "precision"
    by_player = defaultdict(list)
    for reading in need.influences:
        by_player[reading.matchup.lineup].append(reading)
    batch: dict[FieldReading, Array] = {}
    for readings in by_player.values():
        asked = np.concatenate([reading.asked for reading in readings])
        influences = np.concatenate([need.influences[reading] for reading in readings])
        influences += 0.02 * influences.mean()  # So that no situation is left to one unlucky answer.
        influences *= ~np.concatenate([reading.given_up for reading in readings])
        left = most_samples(len(asked), readings[0].is_model, precision) - asked.sum()
        if left > 0 and influences.any():
            needed = asked.sum() * (need.excess**2 - 1)
            size = int(min(left, max(len(asked) / 4, 1, min(needed, asked.sum() / 2))))
            batch |= dict(zip(readings, np.split(allocation(influences, asked, size), len(readings)), strict=True))
    return batch or "samples"


def most_samples(questions: int, is_model: bool, precision: float | None) -> int:
    return MAX_SAMPLES if precision else min(MAX_SAMPLES, (MODEL_GOAL if is_model else SCRIPT_GOAL)[1] * questions)


def samples_for(influences: Array) -> float:
    """About how many samples bring a payoff that has these influences to the wanted half-width."""
    return float((_CRITICAL * influences.sum()) ** 2)
