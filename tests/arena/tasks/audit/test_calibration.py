"""The sampled audit over seeded simulations, with its adaptive sampling and its rule for stopping."""

import asyncio
import itertools
from types import SimpleNamespace

import numpy as np
import pytest

import arena
from arena.record.design import Lineup
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import nash_conv
from arena.solvers.extensive.tree import tree_of
from arena.tasks.audit.mistakes import costliest_mistakes
from arena.tasks.audit.observed import ObservedPlay
from arena.tasks.audit.reading import TreeReading
from arena.tasks.audit.subject import Subject
from tests.support import size

SIMULATIONS = size(60, 200)


def simulated(game, policy, precision, monkeypatch, orders=1, times=SIMULATIONS):
    """The player's answers are drawn straight from the policy."""
    tree, generator = tree_of(game), np.random.default_rng(0)
    firsts = policy[[situation.first for situation in tree.situations]]

    async def sample(reading, index):
        reading.asked[index] += 1
        reading.weights[tree.situations[index].first + (generator.random() >= firsts[index])] += 1

    async def audits():
        for number in range(times):
            matchup = SimpleNamespace(game=game, players=[SimpleNamespace()], lineup=Lineup(str(number), ()))
            subject = Subject([matchup], tree, SimpleNamespace(concurrency=1, record=None), precision)
            for reading, index in itertools.product(subject.readings, range(len(tree.situations))):
                await sample(reading, index)
            while await subject.refine():
                pass
            intervals.append(subject.estimates()[0])

    intervals = []
    monkeypatch.setattr(TreeReading, "sample", sample)
    monkeypatch.setattr("arena.tasks.audit.subject.orders", lambda matchup: orders)
    asyncio.run(audits())
    return intervals


@pytest.mark.parametrize(
    ("game", "mistakes", "precision"),
    [("kuhn_poker", 0, 0.2), ("kuhn_poker", 1, 0.35), ("battle_of_sexes", 0, 2)],
)
def test_intervals_cover_the_truth_and_spare_equilibrium_players(game, mistakes, precision, monkeypatch):
    rules = arena.make(game, **({} if game == "kuhn_poker" else {"rounds": 1})).game
    tree = tree_of(rules)
    policy = (1 - mistakes) * equilibrium.highest_entropy(tree) + mistakes * tree.uniform
    truth, intervals = round(nash_conv(tree, policy), 9), simulated(rules, policy, precision, monkeypatch)
    covered, flagged = np.mean(
        [(bounds["low"] <= truth <= bounds["high"], bounds["low"] > 0) for bounds in intervals], axis=0
    )
    print(f"{game}, {mistakes}: covered {covered}, called not equilibrium {flagged}")
    assert covered >= 0.93
    assert flagged <= 0.07 if mistakes == 0 else flagged > 0.9


def test_a_fair_coin_is_spared_in_the_mean_over_label_orders(monkeypatch):
    rules = arena.make("matching_pennies", rounds=1).game
    intervals = simulated(rules, tree_of(rules).uniform, 0.4, monkeypatch, orders=4, times=SIMULATIONS // 2)
    assert np.mean([bounds["low"] == 0 for bounds in intervals]) >= 0.92


@pytest.mark.parametrize(("game", "answers"), [("kuhn_poker", 4), ("kuhn_poker", 200), ("battle_of_sexes", 50)])
def test_noise_is_neither_a_mistake_nor_an_effect_of_the_labels(game, answers):
    rules = arena.make(game, **({} if game == "kuhn_poker" else {"rounds": 1})).game
    tree, generator = tree_of(rules), np.random.default_rng(0)
    policy, claims = equilibrium.highest_entropy(tree).clip(0, 1), []
    for number in range(60):
        matchup = SimpleNamespace(game=rules, players=[SimpleNamespace()], lineup=Lineup(str(number), ()))
        readings = [TreeReading(matchup, order, tree, None) for order in range(rules.presentations)]
        for reading, situation in itertools.product(readings, tree.situations):
            reading.weights[situation.sequences] = generator.multinomial(answers, policy[situation.sequences])
        play = ObservedPlay(tree, readings, [{}] * len(readings))
        claims.append([bool(play.effects), bool(costliest_mistakes(play))])
    assert np.mean(claims, axis=0).max() <= 0.07
