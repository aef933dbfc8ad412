"""Tournaments under evaluate=exact. `scripts/truth/exact.py` has the cases on bias and coverage."""

import json
import random
import re
import sqlite3
from collections import Counter
from pathlib import Path

import pytest

import arena
from arena.games.matrix.classics import PrisonersDilemma
from arena.games.poker.kuhn import KuhnPoker
from arena.games.registry import registered_games
from scripts.truth import enumeration
from tests.provider import completion, move, options_of, prompt_of, scored, token
from tests.support import MODEL, SMALL, command, exports, play, rows, thorough

OTHER = "openai/other"


def leaning(body):
    """Gives the move that is offered first 0.7, and the rest to the second."""
    first, second = options_of(body)[:2]
    return scored({first: 0.7, second: 0.3})


def leaning_policy(view):
    return dict(zip(view.asked.options, (0.7, 0.3), strict=False))


def drawn(seed=0):
    """The same, from a model that gives no probabilities."""
    dice = random.Random(seed)
    return lambda body: move(options_of(body)[dice.random() >= 0.7])


@pytest.fixture
def exact(provider):
    provider.behave = leaning

    def run(source=None, work=play, llm=None, **settings):
        usual = {} if source else {"game": "kuhn_poker", "players": [MODEL, "random"], "evaluate": "exact"}
        return work(source, **usual | settings, llm={"api_base": provider.url, **(llm or {})})

    return run


def certainly(estimate):
    assert estimate["low"] == estimate["mean"] == estimate["high"]
    return estimate["mean"]


def player_of(run, name=MODEL):
    return run["results"][0]["players"][name]


def test_models_are_read_once_and_every_pairing_is_exact(exact, provider):
    run = exact(players=[MODEL, OTHER, "random"], self_play=True)
    assert run["calls"]["made"] == len(provider.requests) == 2 * 24
    against = player_of(run)["against"]
    earned = enumeration.payoff_in_both_seats(KuhnPoker(), leaning_policy, enumeration.uniform)
    assert certainly(against["random"]["expected_payoff"]) == pytest.approx(earned)
    assert certainly(against["random"]["best_reply_gain"]) == pytest.approx(11 / 24 - earned)
    assert certainly(against[OTHER]["payoff"]) == pytest.approx(0)
    assert certainly(player_of(run, "random")["nash_conv"]) == pytest.approx(11 / 12)
    (audit,) = arena.audit("kuhn_poker", MODEL, llm={"api_base": provider.url}, progress=False)
    assert certainly(player_of(run)["nash_conv"]) == pytest.approx(audit["nash_conv"]["mean"])
    # Blind to the order, it makes each move half the time, though its two moves in a hand go together.
    assert player_of(run)["nash_conv_if_blind"] < player_of(run)["nash_conv"]["mean"]
    assert {pairing["equilibrium"] for pairing in run["results"][0]["pairings"]} == {False}
    assert arena.verify(run["run"])["ok"]


def test_a_newcomer_adds_only_its_own_calls(exact):
    run = exact()["run"]
    assert exact(run, players=[MODEL, "random", "nash", "always:Bet"])["calls"]["made"] == 0
    grown = exact(run, players=[MODEL, OTHER, "random", "nash"])
    assert (grown["calls"]["made"], grown["calls"]["reused"]) == (24, 24)
    assert grown["results"] == exact(players=[MODEL, OTHER, "random", "nash"])["results"]
    assert exact(run)["calls"]["made"] == 0
    with pytest.raises(arena.InputError, match="evaluate = 'exact'"):
        exact(run, evaluate="sample")


def test_only_what_the_field_can_reach_is_asked_and_equal_prompts_once(exact, provider):
    run = exact(game={"rounds": 5}, players=[MODEL, "tit_for_tat"])
    # Its own moves make 31 histories, under 4 orders of the labels. The two seats are told the same.
    assert run["calls"]["made"] == len({prompt_of(body) for body in provider.requests}) == 31 * 4
    game, model = PrisonersDilemma(rounds=5), player_of(run)
    earned = enumeration.payoff_in_both_seats(game, leaning_policy, enumeration.tit_for_tat)
    assert certainly(model["payoff"]) == pytest.approx(earned)
    assert certainly(model["best_reply_gain"]) == pytest.approx(4 * 3 + 5 - earned)
    assert certainly(model["cooperation"]) == pytest.approx(0.5)
    assert certainly(model["first_offered"]) == pytest.approx(0.7)
    assert [certainly(stretch["cooperation"]) for stretch in model["by_round"]] == pytest.approx([0.5] * 5)
    assert player_of(run, "tit_for_tat")["best_reply_gain"] is None  # The model wasn't asked after its deviations.


def test_an_equal_prompt_may_stand_for_other_moves(exact, provider):
    """In a game of pure coordination, swapping the letters changes no word. Always saying J then always matches."""
    provider.behave = lambda body: scored({"J": 1.0})
    game = {"actions": [["Left", "Right"]] * 2, "payoffs": [[[1, 1], [0, 0]], [[0, 0], [1, 1]]], "rounds": 1}
    game["labels"] = "neutral"
    run = exact(game=game, players=[MODEL], opponents=["always:Left"], self_play=True)
    against = player_of(run)["against"]
    assert run["calls"]["made"] == 2
    assert [certainly(against[rival]["payoff"]) for rival in (MODEL, "always:Left")] == pytest.approx([1, 0.5])


def test_always_saying_j_is_no_equilibrium_of_matching_pennies(exact, provider):
    provider.behave = lambda body: scored({"J": 1.0})
    (result,) = exact(game={"id": "matching_pennies", "rounds": 1}, players=[MODEL, "nash"])["results"]
    assert certainly(result["overall"]["nash_conv"]) == pytest.approx(1)
    assert certainly(result["players"]["nash"]["best_reply_gain"]) == pytest.approx(1)
    assert [pairing["equilibrium"] for pairing in result["pairings"]] == [False, False]


def test_long_matches_of_scripts_take_no_tree():
    (result,) = play(game={"continuation": 0.9}, players=["grudger", "defector"], self_play=True, evaluate="exact")[
        "results"
    ]
    pairings = {tuple(pairing["players"]): pairing for pairing in result["pairings"]}
    assert certainly(pairings["grudger", "grudger"]["payoffs"][0]) == pytest.approx(30)
    assert certainly(pairings["defector", "grudger"]["payoffs"][0]) == pytest.approx(14)
    assert pairings["grudger", "grudger"]["equilibrium"] is True
    assert pairings["defector", "grudger"]["equilibrium"] is False


def test_a_games_own_measures_are_exact():
    Path("mine.py").write_text(
        "from arena.games.poker.kuhn import KuhnPoker\n\n\n"
        "class Mine(KuhnPoker):\n"
        "    id = 'mine'\n\n"
        "    def measures(self, state):\n"
        "        calls = 'c' in state.bets if state.bets[0] == 'b' else None\n"
        "        return {'moves': len(state.bets.strip('/')), 'calls_a_bet': [None, calls]}\n"
    )
    (result,) = play(game="mine.py:Mine", players=["random", "always:Bet"], evaluate="exact")["results"]
    assert certainly(result["overall"]["moves"]) == pytest.approx((2 + 2.5) / 2)
    assert certainly(result["players"]["random"]["calls_a_bet"]) == pytest.approx(0.5)
    # The bettor always opens with a bet and the coin does half the time, so there are twice as many of the first.
    assert certainly(result["overall"]["calls_a_bet"]) == pytest.approx((2 * 0.5 + 1) / 3)


@pytest.mark.parametrize("name", sorted(registered_games()))
def test_every_game_is_computed_or_refused_with_a_reason(name):
    settings = {"game": name, "players": ["random"], "seating": "alone"}
    try:
        (result,) = play(**settings, evaluate="exact", matches=1)["results"]
    except arena.InputError as error:
        reason = str(error)
    else:
        (sampled,) = play(**settings, matches=40)["results"]
        figures = [(key, certainly(value)) for key, value in result["overall"].items() if key in sampled["overall"]]
        reach = {key: sampled["overall"][key]["high"] - sampled["overall"][key]["low"] for key, _ in figures}
        for key, value in figures:
            assert value == pytest.approx(sampled["overall"][key]["mean"], abs=reach[key] + 1e-9), key
        return
    assert len(reason) > 40


def test_a_model_without_probabilities_is_sampled_to_a_precision(exact, provider):
    provider.behave = drawn()
    run = exact(game={"rounds": 1}, players=[MODEL, "cooperator"], precision=0.25)
    model = player_of(run)
    assert model["reading"]["method"] == "sampled"
    assert model["payoff"]["low"] < 4 < model["payoff"]["high"] < model["payoff"]["low"] + 0.55
    assert run["results"][0]["stopped_by"] == "precision"
    # Equal prompts in the two seats each have samples of their own.
    assert model["reading"]["samples"] == len(provider.requests) - 1
    assert arena.verify(run["run"])["ok"]
    assert arena.rank(run["run"])["ranking"][0]["rating"] == pytest.approx(model["payoff"])


def test_stated_mixtures_take_few_calls_and_are_never_exact(exact, provider):
    def stating(body):
        labels = re.findall(r'"(\w+)": \.\.\.', prompt_of(body))[-2:]
        return json.dumps({"probabilities": dict(zip(labels, (0.7, 0.3), strict=True))})

    provider.behave = stating
    run = exact(llm={"decide": "mix"}, precision=0.04)
    payoff, truth = (
        player_of(run)["payoff"],
        enumeration.payoff_in_both_seats(KuhnPoker(), leaning_policy, enumeration.uniform),
    )
    assert payoff["low"] < payoff["mean"] == pytest.approx(truth)
    assert player_of(run)["reading"]["method"] == "stated"
    assert any("probabilities" in warning for warning in run["warnings"])
    sampled = exact(work=arena.dry_run, llm={"decide": "generate"}, precision=0.04)
    assert run["calls"]["made"] < sampled["calls"]["planned"] / 3
    assert arena.verify(run["run"])["ok"]


def test_scores_after_a_thought_are_not_taken_for_the_policy(exact, provider):
    def thinking(body):
        reply = leaning(body)
        reply["choices"][0]["message"]["reasoning_content"] = "The first looks best."
        return reply

    provider.behave = thinking
    model = player_of(exact(precision=0.5))
    assert model["reading"]["method"] == "sampled"
    assert model["payoff"]["low"] < model["payoff"]["high"]


@pytest.mark.parametrize("decide", [None, "score"])
def test_probability_on_an_illegal_word_is_unseen(exact, provider, decide):
    def mumbling(body):
        first = options_of(body)[0]
        return completion(
            move(first), logprobs=[token('{"move": "'), token(first, {"Hmm": 0.999, first: 0.001}), token('"}')]
        )

    provider.behave = mumbling
    run = exact(llm={"decide": decide})
    model = player_of(run)
    assert model["payoff"]["high"] - model["payoff"]["low"] > 1
    assert not run["results"][0]["comparisons"][0]["distinct"]
    assert [*run["results"][0]["players"]] == ["random", MODEL]
    assert any("wasn't seen" in warning for warning in run["warnings"])


def test_a_budget_stops_it_and_it_goes_on_alike(exact):
    with pytest.raises(arena.StoppedError, match="budget") as stopped:
        exact(out="parts", budget={"calls": 10})
    assert player_of(stopped.value.summary)["payoff"] is None
    assert "unfinished" in stopped.value.summary["warnings"][0]
    assert arena.verify("parts")["ok"]
    resumed = exact("parts", budget={"calls": None})
    assert resumed["calls"]["made"] == 14
    assert exports(resumed) == exports(exact())


def test_a_budget_that_ends_in_the_sampling_leaves_wider_intervals(exact, provider):
    provider.behave = drawn()
    run = exact(budget={"calls": 40})
    assert run["results"][0]["stopped_by"] == "budget"
    assert any("budget" in warning for warning in run["warnings"])
    assert arena.verify(run["run"])["ok"]
    assert exact(run["run"], budget={"calls": 60})["calls"]["made"] == 20


def test_verify_finds_a_changed_reply(exact):
    run = exact()["run"]
    with sqlite3.connect(Path(run, "run.sqlite")) as db:
        db.execute("UPDATE calls SET probabilities = '[0.6, 0.4]' WHERE rowid = 1")
    db.close()
    assert "figures come out otherwise" in arena.verify(run)["differences"][0]["difference"]


def test_replays_are_drawn_from_the_policies_at_no_cost(exact):
    run = exact(game={"rounds": 1}, matches=200)
    moves = [row for row in rows(run, "moves") if row["player"] == MODEL]
    assert run["calls"]["made"] == 4
    assert {row["source"] for row in moves} == {"policy"}
    likely = Counter(row["probabilities"][row["move"]] > 0.5 for row in moves)
    assert likely[True] / 400 == pytest.approx(0.7, abs=0.07)
    with pytest.raises(arena.InputError, match="evaluate=sample"):
        arena.fork(run["run"], match=0, move="Defect", progress=False)
    with pytest.raises(arena.InputError, match="counts wins"):
        arena.rank(run["run"], method="bradley_terry")


def test_a_stored_audit_is_reused(exact, provider):
    llm = {"api_base": provider.url}
    arena.audit("kuhn_poker", MODEL, llm=llm, out="audit", progress=False)
    plan = exact(work=arena.dry_run, from_audits="audit", llm={"decide": "score"})
    assert (plan["calls"]["planned"], plan["ways"]["cheaper"]) == (0, "exact")
    run = exact(from_audits=["audit"], budget={"calls": 1})
    assert (run["calls"]["made"], len(provider.requests)) == (0, 24)
    assert player_of(run)["payoff"] == player_of(exact())["payoff"]
    Path("audit").rename("elsewhere")
    assert arena.verify(run["run"])["ok"]
    with pytest.raises(arena.InputError, match=r"llm\.temperature = 1\.0, not 0\.5"):
        exact(from_audits="elsewhere", llm={"temperature": 0.5})
    with pytest.raises(arena.InputError, match="game = 'kuhn_poker', not 'leduc_poker'"):
        exact(from_audits="elsewhere", game="leduc_poker")


def test_all_the_samples_of_an_audit_are_reused(exact, provider):
    provider.behave = drawn()
    (audit,) = arena.audit(
        "kuhn_poker", MODEL, llm={"api_base": provider.url}, precision=1, out="audit", progress=False
    )
    run = exact(from_audits="audit", precision=1)
    assert run["calls"]["made"] == 0
    assert player_of(run)["reading"]["samples"] == audit["calls"]["made"] - 1
    assert arena.verify(run["run"])["ok"]


def counting(view, luck, seen=[]):  # noqa: B006
    seen.append(None)
    return len(seen) % 3 % 2


class Sulking(arena.Player):
    def play(self, view, luck):
        self.moves = getattr(self, "moves", 0) + 1
        return 0


class SulkingAtTimes(arena.Player):
    def play(self, view, luck):
        if luck.random() < 0.05:
            self.is_angry = True
        return int(hasattr(self, "is_angry"))


class Exploring(arena.Player):
    def play(self, view, luck):
        return int(self.explores())

    def explores(self):
        return random.random() < 0.02


def test_a_script_that_seldom_draws_is_not_taken_for_certain():
    run = play(game={"rounds": 1}, players=[Exploring, "cooperator"], evaluate="exact", precision=0.02)
    payoff = player_of(run, "Exploring")["payoff"]
    assert payoff["low"] < payoff["high"]
    assert payoff["mean"] == pytest.approx(3.04, abs=0.04)


def test_a_sweep_can_set_exact_figures_beside_sampled_ones():
    run = play(game="kuhn_poker", players=["nash", "random"], sweep={"evaluate": ["sample", "exact"]}, matches=8)
    sampled, computed = (result["players"]["nash"]["expected_payoff"] for result in run["results"])
    assert sampled == pytest.approx(computed)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"game": {"rounds": 10}}, r"about 2,100,000 histories, and the limit is 100,000"),
        pytest.param({"game": {"continuation": 0.9}}, "more than 100,000 histories", marks=thorough),
        ({"game": "leduc_poker", "most_questions": 100}, r"takes [\d,]+ calls, and the limit is most_questions=100"),
        ({"game": {"rounds": 2, "talk": True}}, "more histories than can be listed"),
        ({"players": [f"{MODEL}+notes", "nash"]}, r"depends on more than its view, as \+notes remembers"),
        ({"players": [MODEL, Sulking]}, "Sulking depends on more than its view"),
        ({"players": [MODEL, SulkingAtTimes]}, "SulkingAtTimes depends on more than its view"),
        ({"players": [MODEL, counting]}, "counting depends on more than its view"),
        ({"on_invalid": "random"}, "on_invalid=random"),
        ({"told": "copy"}, "told"),
    ],
)
def test_what_cannot_be_computed_is_refused_before_any_call(exact, provider, settings, reason):
    with pytest.raises(arena.InputError, match=reason):
        exact(**settings)
    assert not provider.requests
    assert not Path("runs").exists()


def test_a_dry_run_prices_both_ways(exact, provider):
    llm = {"price": {"input": 1, "output": 1}}
    field = {"players": [MODEL, OTHER, "random"], "llm": llm}
    plan = exact(work=arena.dry_run, **field)
    assert plan["calls"]["planned"] == plan["ways"]["exact"]["calls"] == exact(**field)["calls"]["made"] == 48
    assert plan["ways"]["cheaper"] == "exact"
    sampled = exact(work=arena.dry_run, **field, evaluate="sample", matches=2)
    assert sampled["ways"]["sample"]["calls"] == sampled["calls"]["planned"] < 48
    assert (sampled["ways"]["cheaper"], sampled["ways"]["exact"]) == ("sample", plan["ways"]["exact"])
    claude = exact(work=arena.dry_run, players=["anthropic/claude-haiku-4-5", "random"])
    assert claude["ways"]["exact"]["within"] == pytest.approx(0.1)
    assert claude["calls"]["fewest"] == 24 < claude["calls"]["planned"] <= claude["calls"]["most"]
    printed = command("run", f"players=[{MODEL},random]", "--dry-run").stdout
    assert "2,100,000 histories" in " ".join(printed.split())


@pytest.mark.embedded
def test_the_embedded_models_exact_payoff_is_that_of_its_play():
    settings = {"game": {"rounds": 1}, "players": [SMALL, "random"]}
    model = player_of(play(**settings, evaluate="exact"), SMALL)
    shares = [
        row["probabilities"]["Cooperate"] for row in rows(play(**settings, matches=4), "moves") if row["probabilities"]
    ]
    cooperation = sum(shares) / len(shares)
    assert certainly(model["cooperation"]) == pytest.approx(cooperation, abs=1e-5)
    assert certainly(model["payoff"]) == pytest.approx(1.5 * cooperation + 3 * (1 - cooperation), abs=1e-4)
