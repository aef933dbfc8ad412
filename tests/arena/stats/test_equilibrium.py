"""NashConv's interval and verdict, over 1,000 simulated pairings each."""

import numpy as np
import pytest

import arena
from arena.families.matrix.equilibrium import LineupMoves, equilibrium_tests, mean_nash_conv
from arena.stats.estimates import Clusters

THIRD = [1 / 3] * 3


def simulated(game, mixes, deals, rounds, sticky=False):
    """With `sticky`, a seat draws its move once for a whole match."""
    table, generator = arena.make(game).game.table, np.random.default_rng(0)
    for _ in range(1000):
        counts = [
            generator.multinomial(1 if sticky else rounds, mix, deals) * (rounds if sticky else 1) for mix in mixes
        ]
        yield table, LineupMoves(table, Clusters(deals), [own.astype(float) for own in counts])


@pytest.mark.parametrize(("deals", "rounds"), [(8, 10), (100, 1)])
@pytest.mark.parametrize(
    ("game", "mixes", "truth"),
    [
        ("matching_pennies", [[0.5, 0.5]] * 2, 0),
        ("matching_pennies", [[0.7, 0.3], [0.5, 0.5]], 0.4),
        ("rock_paper_scissors", [[0.5, 0.25, 0.25], THIRD], 0.25),
        ("battle_of_sexes", [[0.5, 0.5]] * 2, 1.5),
        ("prisoners_dilemma", [[0.1, 0.9], [0, 1]], 0.1),
    ],
)
def test_the_interval_covers_the_truth(game, mixes, truth, deals, rounds):
    found = [mean_nash_conv([play], table) for table, play in simulated(game, mixes, deals, rounds)]
    assert np.mean([each["low"] - 1e-12 <= truth <= each["high"] + 1e-12 for each in found]) >= 0.93


@pytest.mark.parametrize(
    ("game", "mixes", "deals", "rounds", "sticky"),
    [
        ("battle_of_sexes", [[10 / 17, 7 / 17], [7 / 17, 10 / 17]], 8, 10, False),
        ("rock_paper_scissors", [THIRD] * 2, 30, 1, False),
        ("matching_pennies", [[0.5, 0.5]] * 2, 30, 10, True),
    ],
)
def test_equilibrium_players_are_seldom_called_otherwise(game, mixes, deals, rounds, sticky):
    plays = simulated(game, mixes, deals, rounds, sticky)
    assert np.mean([equilibrium_tests([play], table)[0][1] for table, play in plays]) <= 0.07


def test_a_clear_bias_is_found():
    plays = simulated("matching_pennies", [[0.8, 0.2], [0.5, 0.5]], 8, 10)
    assert np.mean([equilibrium_tests([play], table)[0][1] for table, play in plays]) >= 0.95
