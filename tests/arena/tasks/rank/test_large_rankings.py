"""The quick ways to cycles and to a bootstrap, each beside a plain way to the same answer."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats

from arena.formats.contests import FIRST, SECOND, TIE, Contests
from arena.solvers.social_choice import bradley_terry
from arena.tasks.rank.cycles import is_acyclic, shortest_cycles
from arena.tasks.rank.design import add_gammas
from arena.tasks.rank.elo import SCALE, Elo
from arena.tasks.rank.head_to_head import HeadToHead


def votes_among(players, count):
    dice = np.random.default_rng(0)
    first, strengths = dice.integers(players, size=count), dice.normal(size=players) / 2
    second = (first + dice.integers(1, players, size=count)) % players
    lead = strengths[first] - strengths[second] + dice.logistic(size=count)
    return first, second, np.select([lead > 0.3, lead < -0.3], [FIRST, SECOND], TIE)


def contests_of(first, second, outcomes):
    return Contests.of_votes(Counter(zip(itertools.repeat(None), map(str, first), map(str, second), outcomes.tolist())))


@pytest.mark.parametrize("shape", ["dense", "sparse", "two sides", "ordered", "one long ring"])
def test_cycles_are_those_that_networkx_lists(shape):
    dice, players = np.random.default_rng(0), np.arange(14)
    met = {
        "dense": 1,
        "sparse": dice.random((14, 14)) < 0.3,
        "two sides": (players[:, None] + players) % 2,
    }
    for _ in range(10):
        margins = np.triu(dice.integers(-3, 4, (14, 14)) * met.get(shape, 0), 1).astype(float)
        if shape == "ordered":
            margins = np.triu(np.ones((14, 14)), 1)
        elif shape == "one long ring":
            margins = np.roll(np.eye(14), 1, axis=1)
        margins -= margins.T
        is_clear, graph = dice.random((14, 14)) < 0.6, nx.DiGraph(np.argwhere(margins > 0).tolist())
        expected = []
        for cycle in next(filter(None, ([*nx.simple_cycles(graph, length)] for length in range(3, 7))), []):
            start, wins = cycle.index(min(cycle)), (cycle, np.roll(cycle, -1))
            expected.append((not is_clear[wins].all(), -margins[wins].min(), cycle[start:] + cycle[:start]))
        cycles = shortest_cycles(margins > 0, margins, is_clear.__and__)
        assert cycles == (len(expected), sum(not doubtful for doubtful, *_ in expected), sorted(expected)[:20])
        assert is_acyclic(margins > 0) == nx.is_directed_acyclic_graph(graph)


def test_every_cycle_of_three_is_counted_however_many_there_are():
    """Kendall and Babington Smith (1940): in a full tournament, each other triple has one player who beats both."""
    upper = np.triu(np.random.default_rng(0).choice([-1.0, 1.0], (160, 160)), 1)
    margins = upper - upper.T
    wins = (margins > 0).sum(axis=1)
    expected = 160 * 159 * 158 // 6 - (wins * (wins - 1) // 2).sum()
    assert shortest_cycles(margins > 0, margins, lambda marked: marked)[:2] == (expected, expected)
    assert expected > 100_000


def test_a_cycle_is_beyond_noise_if_each_win_passes_the_sign_test():
    dice, names = np.random.default_rng(0), [*"abcdefgh"]
    wins = dice.integers(1, 60, (8, 8))
    votes = {(None, names[a], names[b], FIRST): wins[a, b] for a, b in itertools.permutations(range(8), 2)}
    votes |= {(None, "a", name, TIE): 30 for name in names[1:]}

    def is_clear(a, b):
        return wins[a, b] > wins[b, a] and stats.binomtest(wins[a, b], wins[a, b] + wins[b, a]).pvalue < 0.05 / 28

    triples = [(a, b, c) for a, b, c in itertools.permutations(range(8), 3) if a < min(b, c)]
    expected = sum(is_clear(a, b) and is_clear(b, c) and is_clear(c, a) for a, b, c in triples)
    assert HeadToHead.of_wins(Contests.of_votes(votes), names).cycles()["beyond_noise"] == expected


@pytest.mark.parametrize(("players", "games", "by_newton"), [(60, 10, 0), (4, 1e3, 0), (4, 2, None), (4, 1e13, 30)])
def test_refits_are_where_newtons_method_ends(players, games, by_newton, monkeypatch):
    dice, pairs = np.random.default_rng(0), np.array([*itertools.combinations(range(players), 2)])
    design = sparse.csr_array(np.eye(players)[pairs[:, 0]] - np.eye(players)[pairs[:, 1]])
    shares = dice.uniform(0.3, 0.7, len(pairs))
    totals = games * np.array([shares, 1 - shares])
    fit, resamples = bradley_terry.strengths(design, *totals), [dice.gamma(totals) for _ in range(30)]
    expected = np.array([bradley_terry.strengths(design, *resample) for resample in resamples])
    calls, newton = [], bradley_terry.strengths
    monkeypatch.setattr(bradley_terry, "strengths", lambda *arguments: calls.append(1) or newton(*arguments))
    refits = np.array([*bradley_terry.refitted(design, fit, totals.sum(axis=0), resamples)])
    errors = (refits - expected) @ design.T
    assert np.abs(errors).max() < 0.003 * (expected @ design.T).std(axis=0).min()
    assert by_newton in (None, len(calls))


@pytest.mark.parametrize("shape", [0.002, 0.01, 0.5])
def test_draws_of_any_shape_are_gammas(shape):
    draws, edges = np.zeros(10**6), [0, 1e-15, 1e-9, 1e-3, 0.1, 1, 3, np.inf]
    add_gammas(np.random.default_rng(0), np.full(len(draws), shape), draws)
    expected = np.diff(stats.gamma(shape).cdf(edges)) * len(draws)
    assert np.histogram(draws, edges)[0] == pytest.approx(expected, abs=4 * np.sqrt(expected.max() * 0.3), rel=0)
    assert draws.mean() == pytest.approx(shape, abs=4 * np.sqrt(shape / len(draws)))


@pytest.mark.parametrize(("players", "count"), [(60, 12_000), (8, 12_000)])
def test_the_bootstrap_spreads_as_the_sandwich_estimator_says(players, count):
    first, second, outcomes = votes_among(players, count)
    elo = Elo.of_players(contests_of(first, second, outcomes), seat_effect=False)
    elo.resample(1000)
    ratings = [elo.rating(str(player)) for player in range(players)]
    design, scores = np.eye(players)[first] - np.eye(players)[second], np.array([1, 0, 0.5])[outcomes]
    chances = stats.logistic.cdf(design @ [rating["mean"] / SCALE for rating in ratings])
    assert design.T @ (scores - chances) == pytest.approx(0, abs=1e-5)
    bread = np.linalg.pinv(design.T * chances * (1 - chances) @ design, 1e-10)
    errors = SCALE * np.sqrt(np.diag(bread @ (design.T * (scores - chances) ** 2 @ design) @ bread))
    ratios = [(rating["high"] - rating["low"]) / 3.92 for rating in ratings] / errors
    assert ratios.mean() == pytest.approx(1, abs=0.03)
    assert ratios == pytest.approx(1, abs=0.12)
