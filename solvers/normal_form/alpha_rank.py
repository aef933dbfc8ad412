"""α-Rank (Omidshafiei et al., 2019): how long evolution dwells on each player of a symmetric game for two."""

import numpy as np
from scipy.special import logsumexp

from arena.common.arrays import Array


def alpha_rank(payoffs: Array, intensity: float, population: int = 50) -> Array:
    """Each player's share of the time, from `payoffs` that give what each row earns against each column.

    Where what a player earns against itself is NaN, a mutant and the residents are each judged by what they earn
    against the other alone.
    """
    against_itself, mutants = np.diag(payoffs), np.arange(1, population)[:, None, None]
    leads = np.broadcast_to(payoffs.T - payoffs, (population - 1, *payoffs.shape))  # By mutants, resident and mutant.
    if not np.isnan(against_itself).any():
        mutant = (mutants - 1) * against_itself + (population - mutants) * payoffs.T
        leads = (mutant - mutants * payoffs - (population - mutants - 1) * against_itself[:, None]) / (population - 1)
    rates = -np.logaddexp(0, logsumexp(-intensity * np.cumsum(np.nan_to_num(leads), axis=0), axis=0))
    return _stationary(rates)


def _stationary(rates: Array) -> Array:
    """A chain's stationary distribution, from the logarithms of its rates (Grassmann et al., 1985).

    Nothing is subtracted, so rare moves keep their digits.
    """
    rates, shares = rates.copy(), np.zeros(len(rates))
    for last in range(len(rates) - 1, 0, -1):
        rates[:last, last] -= logsumexp(rates[last, :last])
        rates[:last, :last] = np.logaddexp(rates[:last, :last], rates[:last, last, None] + rates[last, :last])
    for state in range(1, len(rates)):
        shares[state] = logsumexp(shares[:state] + rates[:state, state])
    return np.asarray(np.exp(shares - logsumexp(shares)))
