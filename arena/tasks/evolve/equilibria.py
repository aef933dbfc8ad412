"""The equilibria of the game whose strategies are a run's players."""

from typing import TypedDict

import numpy as np

from arena.families.selection.population import FieldGame
from arena.solvers.normal_form.symmetric_nash import followed, symmetric_equilibria
from arena.stats.estimates import Estimate

MAX_LISTED = 100


class FieldEquilibrium(TypedDict):
    """A mix of players in which none, there or not, earns more than the mix does."""

    shares: dict[str, Estimate]
    payoff: Estimate
    holds: bool | None  # True if these players have one in every draw of the payoffs. None if the matches can't tell.


def field_equilibria(population: FieldGame) -> tuple[list[FieldEquilibrium], bool]:
    """The symmetric equilibria under the mean payoffs, from the fewest players; and whether those are certainly all."""
    games, solution = population.games, symmetric_equilibria(population.games.first)
    equilibria = []
    for mix in sorted(solution.mixes, key=np.count_nonzero)[:MAX_LISTED]:
        shares, holds = followed(games, mix)
        present = sorted(np.flatnonzero(mix).tolist(), key=lambda player: -mix[player])
        equilibria.append(
            FieldEquilibrium(
                shares={population.names[player]: population.estimate(shares[player].round(9)) for player in present},
                payoff=population.estimate((shares * games.against(shares)).sum(axis=0).round(9) + 0.0),
                holds=True if holds.all() else None,
            )
        )
    return equilibria, solution.complete and len(solution.mixes) <= MAX_LISTED
