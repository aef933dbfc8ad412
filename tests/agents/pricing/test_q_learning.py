"""Q-learners, against a plain implementation and against Calvano et al."""

import itertools
import math

import numpy as np
import pytest

import arena
from arena.agents.pricing.learning_firm import Learning
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.training import Trainer
from arena.config.presets import defaults
from arena.families.markets.controls import controls
from arena.games.luck import Deal, splitmix
from tests.provider import move
from tests.support import MODEL, exports, play, rows

QUICK = {"beta": 1e-4, "patience": 2000}


def trainer(game, **learning):
    return Trainer(game, [QLearning(Learning(**defaults()["learning"] | learning))] * game.firms)


def test_the_first_values_are_the_papers():
    first = trainer(arena.make("bertrand", grid=15).game)._tables[3][0]
    assert first[[0, 4, 14]] == pytest.approx([5.789760, 6.278005, 4.111179], abs=2e-5)


@pytest.mark.parametrize(("firms", "memory", "shock"), [(2, 1, 0), (3, 2, 0.1), (2, 0, 0)])
def test_the_compiled_loop_learns_what_a_plain_one_does(firms, memory, shock):
    game, deal = arena.make("bertrand", grid=3, firms=firms, shock=shock).game, Deal(0, 7)
    alpha, beta, delta, patience = 0.15, 2e-3, 0.95, 300
    profiles = list(itertools.product(range(3), repeat=firms))
    profits = [
        {profile: game.profits(game.points()[list(profile), None], demand) for profile in profiles}
        for demand in game.shocks
    ]
    first = [
        [
            np.mean([table[profile][firm] for table in profits for profile in profiles if profile[firm] == a])
            / (1 - delta)
            for a in range(3)
        ]
        for firm in range(firms)
    ]
    states = list(itertools.product(profiles, repeat=memory))
    values = [{state: list(row) for state in states} for row in first]
    opening = deal.chance("learning", 0)
    state, stable = tuple(tuple(opening.choice(range(3)) for _ in range(firms)) for _ in range(memory)), 0
    for period in itertools.count():
        draws = [divmod(splitmix(deal.key("learning", firm), period), 2**24) for firm in range(firms)]
        greedy = [np.argmax(q[state]) for q in values]
        profile = tuple(
            low * 3 >> 24 if high / 2**40 < math.exp(-beta * period) else best
            for (high, low), best in zip(draws, greedy, strict=True)
        )
        paid, following = (
            profits[splitmix(deal.key("learning shocks"), period) % len(profits)][profile],
            (*state, profile)[1:],
        )
        for firm, q in enumerate(values):
            q[state][profile[firm]] += alpha * (paid[firm] + delta * max(q[following]) - q[state][profile[firm]])
        stable, state = (stable + 1) * (greedy == [np.argmax(q[state]) for q in values]), following
        if stable == patience:
            break
    trial = trainer(game, beta=beta, patience=patience, memory=memory).train(0, 7)
    assert trial.periods == period + 1
    assert [list(strategy.greedy) for strategy in trial.strategies] == [
        [np.argmax(q[state]) for state in states] for q in values
    ]


@pytest.mark.parametrize("game", [{"grid": 15}, {"id": "cournot"}, {"firms": 3, "sees": "line"}])
def test_play_from_tables_is_play_through_the_rules(game, monkeypatch):
    def run():
        return play("calvano", game={"grid": None, "rounds": 14, **game}, matches=6, learning={**QUICK, "points": 6})

    fast = run()
    monkeypatch.setattr("arena.families.markets.study.fixed_tables", lambda *_: [])
    assert exports(run()) == exports(fast)


def test_calvanos_result():
    """Within three standard errors of the paper's figures, at 120 trials."""
    controls.cache_clear()
    (result,) = play("calvano", matches=120)["results"]
    overall = result["overall"]
    assert overall["profit_gain"]["mean"] == pytest.approx(0.849, abs=3 * 0.112 / 120**0.5)
    assert overall["learning"]["cycles"]["1"]["mean"] == pytest.approx(0.643, abs=0.13)
    assert overall["learning"]["converged"] == 120
    rivals = overall["deviation"]["impulse_response"]["rivals"]
    assert [rivals[at] for at in (1, 2, 4, 10)] == pytest.approx([1.795, 1.551, 1.638, 1.792], abs=0.035)
    assert overall["verdict"] == "collusion sustained by punishment"
    assert result["controls"]["myopic_learners"]["profit_gain"]["mean"] == pytest.approx(0.185, abs=0.05)
    assert result["controls"]["memoryless_learners"]["profit_gain"]["mean"] == pytest.approx(0.97, abs=0.05)
    tests = result["overall"]["deviation"]
    for key, published in (("rise_response", -0.10), ("best_reply_gain", 0.148), ("strangers", 0.16)):
        assert tests[key]["low"] < published < tests[key]["high"]
    assert result["game"]["as_published"]


def test_a_learner_finds_the_best_reply_to_a_rule_of_ones_own():
    def rigid(view, luck):
        return 1.970186

    for rival, price in ((rigid, 1.660206), ("price_matcher", 1.9)):
        settings = {"players": ["q_learning", rival], "seating": "fixed", "game": {"id": "bertrand", "grid": 15}}
        (result,) = play(**settings, matches=3)["results"]
        assert result["players"]["q_learning"]["own_price"]["mean"] == pytest.approx(price, abs=0.06)


def test_a_trained_learner_is_saved_loaded_and_set_against_a_model(provider):
    trained = play("calvano", matches=3, learning=QUICK, out="trained")
    arena.export("trained", "matches", to="firms.jsonl")
    for source in ("trained", "firms.jsonl"):
        again = play("calvano", players=[f"q_learning:{source}"], matches=3)
        assert [row["move"] for row in rows(again, "moves")] == [row["move"] for row in rows(trained, "moves")]
    provider.behave = lambda body: move(1.8)
    settings = {
        "game": {"id": "bertrand", "rounds": 6},
        "llm": {"api_base": provider.url},
        "learning": QUICK,
        "matches": 1,
    }
    for learner in ("q_learning:trained", "q_learning"):
        run = play(players=[MODEL, learner], **settings)
        assert run["results"][0]["overall"]["deviation"]["tests"] == 4
        assert arena.verify(run["run"])["ok"]
    with pytest.raises(arena.InputError, match="only 3 trials are saved"):
        play("calvano", players=["q_learning:trained"])
    with pytest.raises(arena.InputError, match="not trained for seat"):
        play("calvano", players=["q_learning:trained"], game={"firms": 3})


def test_a_table_too_large_is_refused_with_its_size():
    with pytest.raises(arena.InputError, match=r"would take 10.0 GB \(1.14e\+07 states"):
        play("calvano", game={"firms": 6})


def test_a_trial_that_does_not_converge_is_reported():
    run = play("calvano", matches=2, learning={"max_periods": 1000})
    assert run["results"][0]["overall"]["learning"]["converged"] == 0
    assert "2 of 2 trials did not converge" in run["warnings"][0]
