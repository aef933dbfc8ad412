"""The replicator dynamics, the Moran process and symmetric equilibria, against answers from elsewhere."""

import itertools
import math

import nashpy
import numpy as np
import pytest

from arena.solvers.normal_form.moran import fixation_chance
from arena.solvers.normal_form.replicator import replicator
from arena.solvers.normal_form.symmetric import SymmetricGames, companies
from arena.solvers.normal_form.symmetric_nash import followed, symmetric_equilibria


def game(payoffs, seats=2):
    return SymmetricGames(np.array(payoffs, float)[..., None], seats)


def in_the_end(payoffs, start, generations=1000, rate=None):
    return replicator(game(payoffs), np.array(start, float), [generations], rate)[0, :, 0]


def test_the_exponential_form_multiplies_the_odds_by_a_constant_against_a_constant_lead():
    shares = in_the_end([[-3, -7], [-5, -9]], [1, 4], generations=12, rate=0.1)
    assert shares[0] / shares[1] == pytest.approx(math.exp(0.1 * 2 * 12) / 4)


def test_rounding_picks_no_winner_between_equals_on_a_tipping_point():
    payoffs = [np.roll([0.7, 0.1, 0.3, 0.2, 0.11], shift) for shift in range(5)]
    assert in_the_end(payoffs, np.ones(5)) == pytest.approx([0.2] * 5)


def test_a_field_that_earns_nothing_stays_as_it_is():
    assert in_the_end([[0, 0], [0, 0]], [1, 3]) == pytest.approx([0.25, 0.75])
    assert fixation_chance(game([[0, 0], [0, 0]]), 0, 1, 8) == pytest.approx(1 / 8)
    assert fixation_chance(game([[5, 0], [0, 1]]), 0, 1, 8) == 0  # A lone mutant earns nothing, and is never born.


def test_constant_fitness_gives_morans_formula_even_in_a_large_population():
    assert fixation_chance(game([[3, 3], [2, 2]]), 0, 1, 20) == pytest.approx((1 - 2 / 3) / (1 - (2 / 3) ** 20))
    assert fixation_chance(game([[3, 3], [2, 2]]), 1, 0, 5000) == 0


@pytest.mark.parametrize(("seats", "rate"), [(2, None), (3, None), (4, 0.3)])
def test_fixation_is_that_of_the_whole_chain_over_individuals(seats, rate):
    size, mutant, resident = 6, 2, 0
    places = {company: place for place, company in enumerate(companies(3, seats))}
    payoffs = np.random.default_rng(seats).uniform(0, 5, (3, len(places)))
    steps = np.zeros((size + 1, size + 1))
    for mutants in range(1, size):
        people = [mutant] * mutants + [resident] * (size - mutants)
        earned = [
            np.mean([payoffs[own, places[tuple(sorted(met))]] for met in itertools.combinations(others, seats - 1)])
            for own, others in ((own, people[:at] + people[at + 1 :]) for at, own in enumerate(people))
        ]
        fitness = np.array(earned) if rate is None else np.exp(rate * np.array(earned))
        for (parent, chance), replaced in itertools.product(zip(people, fitness / fitness.sum(), strict=True), people):
            steps[mutants, mutants + (parent == mutant) - (replaced == mutant)] += chance / size
    expected = np.linalg.solve(np.eye(size + 1) - steps, np.eye(size + 1)[size])[1]
    assert fixation_chance(game(payoffs, seats), mutant, resident, size, rate) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_equilibria_are_nashpys_in_games_without_ties(seed):
    payoffs = np.random.default_rng(seed).normal(size=(4, 4))
    theirs = [x for x, y in nashpy.Game(payoffs, payoffs.T).vertex_enumeration() if np.allclose(x, y)]
    ours = symmetric_equilibria(game(payoffs))
    assert ours.complete
    assert sorted(tuple(mix.round(6)) for mix in ours.mixes) == sorted(tuple(mix.round(6)) for mix in theirs)


def test_the_volunteers_dilemma_for_three_has_its_mixed_equilibrium_and_it_moves_with_the_cost():
    costs = np.array([0.25, 0.09, 1.5])  # One stays out with the root of the cost, unless that is over the benefit.
    games = SymmetricGames(np.array([[1 - costs] * 3, [costs**0, costs**0, 0 * costs]]), 3)
    (mix,), complete = symmetric_equilibria(games.first)
    shares, holds = followed(games, mix)
    assert shares[1] == pytest.approx([0.5, 0.3, 1])
    assert (holds.tolist(), complete) == ([True, True, False], False)
