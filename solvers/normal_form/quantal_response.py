"""Logit quantal response equilibria (McKelvey and Palfrey, 1995), traced as in Turocy (2005)."""

import numpy as np

from arena.common.arrays import Array
from arena.solvers.normal_form.best_response import by_seat, value_slopes

_MAX_STEPS = 5000


def unit_payoffs(payoffs: Array) -> Array:
    """The same game, with payoffs from 0 to 1."""
    return np.asarray((payoffs - payoffs.min()) / (np.ptp(payoffs) or 1.0))


def logit_path(payoffs: Array, highest: float) -> tuple[Array, Array]:
    """Points along the branch that begins at uniform play: precisions, and all moves' log-probabilities.

    At precision λ a move's probability is in proportion to exp(λ times its value). The branch may turn back in λ,
    so it is followed by its length, with a predictor and Newton's corrector, until λ passes `highest`.
    """
    shape = payoffs.shape[:-1]
    firsts = np.cumsum([0, *shape[:-1]])
    together = np.repeat(np.eye(len(shape)), shape, axis=1)
    gaps = np.eye(sum(shape)) - np.eye(sum(shape))[np.repeat(firsts, shape)]  # Each move less its seat's first.

    def equations(point: Array) -> tuple[Array, Array]:
        logs, precision = point[:-1], point[-1]
        shares = np.exp(np.minimum(logs, 1))
        values, slopes = value_slopes(payoffs, by_seat(shares, shape))
        errors = gaps @ (logs - precision * values)
        jacobian = np.column_stack([gaps - precision * gaps @ slopes * shares, -gaps @ values])
        errors[firsts], jacobian[firsts, :-1] = together @ shares - 1, together * shares
        return errors, jacobian

    points = [np.append(-np.log(np.repeat(shape, shape)), 0.0)]
    tangent, length = np.eye(sum(shape) + 1)[-1], 0.05
    for _ in range(_MAX_STEPS):
        if points[-1][-1] >= highest or length < 1e-10:
            break
        point = points[-1] + length * tangent
        for _ in range(6):
            errors, jacobian = equations(point)
            step = np.linalg.lstsq(np.vstack([jacobian, tangent]), np.append(errors, 0), rcond=None)[0]
            point = point - step
            if settled := np.abs(step).max() < 1e-7 * (1 + np.abs(point).max()) ** 0.5:
                break
        secant = (point - points[-1]) / np.linalg.norm(point - points[-1])
        near = np.abs(np.exp(np.minimum(point[:-1], 1)) - np.exp(points[-1][:-1])).max() < 0.05
        if settled and near and (len(points) == 1 or secant @ tangent > 0.98):
            points.append(point)
            tangent, length = secant, min(2 * length, 0.25 * (1 + np.linalg.norm(point[-1])))
        else:
            length /= 2
    path = np.array(points)
    return path[:, -1], path[:, :-1]
