"""The equilibria of a two-player constant-sum tree, by linear programming (Koller, Megiddo and von Stengel, 1994)."""

from typing import Any

import numpy as np
import scipy

from arena.common.arrays import Array
from arena.solvers.extensive.tree import Tree
from arena.solvers.normal_form.quantal_response import unit_payoffs


def sequence_form(tree: Tree, near: Array | None = None) -> Array:
    """An equilibrium policy. Given a policy `near`, the one whose plan differs least from that one's in all."""
    tree.require_recall("the sequence form", "; method=normal_form does without")
    assert tree.is_constant_sum
    # One row for each run of sequences: an empty one has weight 1, and a situation's moves share their parent's.
    runs = np.arange(len(tree.starts))
    flow = scipy.sparse.csr_array((np.ones(tree.size), (tree.runs, np.arange(tree.size))))
    flow -= scipy.sparse.csr_array(((runs >= 2) * 1.0, (runs, tree.parents[tree.starts])), flow.shape)
    plan = np.zeros(tree.size)
    for seat in (0, 1):
        ours, theirs = tree.owners == seat, tree.owners != seat
        our_runs = tree.owners[tree.starts] == seat
        stakes = tree.chances * unit_payoffs(tree.payoffs[:, seat])
        payoffs = scipy.sparse.csr_array(
            (stakes, (tree.lasts[:, 1 - seat], tree.lasts[:, seat])), (tree.size, tree.size)
        )
        target = None if near is None else tree.plan(near)[ours]
        plan[ours] = _optimal(payoffs[theirs][:, ours], flow[our_runs][:, ours], flow[~our_runs][:, theirs], target)
    return tree.policy(np.where(plan > 1e-9, plan, 0))


def _optimal(payoffs: Any, ours: Any, theirs: Any, target: Array | None) -> Array:
    """Our maximin plan. The variables are that, and what we can count on in each of the other seat's situations."""
    size, prices = ours.shape[1], theirs.shape[0]
    limits = scipy.sparse.hstack([-payoffs, theirs.T])
    flow, source = (
        scipy.sparse.hstack([ours, scipy.sparse.csr_array((ours.shape[0], prices))]),
        np.eye(1, ours.shape[0])[0],
    )
    loss, bounds = -np.eye(1, size + prices, size), [(0, None)] * size + [(None, None)] * prices
    best = scipy.optimize.linprog(loss[0], limits, np.zeros(limits.shape[0]), flow, source, bounds)
    if target is None:
        return np.asarray(best.x[:size])
    # More variables, for how far the plan lies above the target and how far below.
    apart = scipy.sparse.hstack([-scipy.sparse.eye_array(size), scipy.sparse.eye_array(size)])
    limits = scipy.sparse.vstack([limits, scipy.sparse.csr_array(loss)])
    nearest = scipy.optimize.linprog(
        np.repeat([0, 1], [size + prices, 2 * size]),
        scipy.sparse.hstack([limits, scipy.sparse.csr_array((limits.shape[0], 2 * size))]),
        np.append(np.zeros(limits.shape[0] - 1), best.fun + 1e-12),
        scipy.sparse.block_array([[flow, None], [scipy.sparse.eye_array(size, size + prices), apart]]),
        np.concatenate([source, target]),
        bounds + [(0, None)] * (2 * size),
    )
    return np.asarray((nearest if nearest.success else best).x[:size])
