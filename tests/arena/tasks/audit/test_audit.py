"""Audits of players whose strategies are known."""

import csv
import io
import itertools
import random
import re
from pathlib import Path

import pytest

import arena
from arena.reporting.saving import as_csv
from arena.tasks.audit.report import audit_report
from tests.games.toys import Auction
from tests.provider import completion, error, move, options_of, prompt_of, scored, token
from tests.support import MODEL, SMALL, command, play, printed, rows

BETS = {"jack": 0.3, "queen": 0.5, "king": 0.9}


def audit(game, /, *players, **settings):
    return arena.audit(game, *players, progress=False, **settings)


def bettor(view, luck):
    return "Bet" if luck.random() < [*BETS.values()][view.facts.cards[view.seat]] else "Pass"


def chances(body):
    bet = BETS[re.search(r"Your card is the (\w+)", prompt_of(body))[1]]
    return {option: bet if option in ("Bet", "Call") else 1 - bet for option in options_of(body)}


def drawing(seed=0):
    luck = random.Random(seed)
    return lambda body: move(luck.choices(*zip(*chances(body).items(), strict=True))[0])


@pytest.fixture
def truth():
    """The bettor's NashConv, by trying all 64 pure strategies of each seat on all six deals."""
    game, bets = arena.make("kuhn_poker").game, [*BETS.values()]

    def worth(state, seat, pure):
        turn = game.turn(state)
        if isinstance(turn, arena.Chance):
            return sum(p * worth(game.after(state, card), seat, pure) for card, p in turn.outcomes)
        if not turn:
            return game.payoffs(state)[seat]
        (mover,) = turn
        card = state.cards[mover]
        bet = pure >> (2 * card + state.bets.endswith("b")) & 1 if mover == seat else bets[card]
        return sum(p * worth(game.after(state, {mover: made}), seat, pure) for made, p in enumerate([1 - bet, bet]))

    return sum(max(worth(game.start(), seat, pure) for pure in range(64)) for seat in (0, 1))


@pytest.fixture
def hosted_audit(provider):
    def run(game="kuhn_poker", llm=None, **settings):
        (findings,) = audit(game, MODEL, llm={"api_base": provider.url, **(llm or {})}, **settings)
        return findings

    return run


@pytest.mark.charts
def test_scripts_are_read_exactly_and_several_at_once():
    uniform, nash = printed("audit", "kuhn_poker", "random", "nash")
    assert (uniform["player"], uniform["exact"], uniform["calls"]["made"]) == ("random", True, 0)
    assert [*uniform["nash_conv"].values()] == pytest.approx([11 / 12] * 3)
    assert [seat["best_response"]["mean"] for seat in uniform["seats"]] == pytest.approx([1 / 2, 5 / 12])
    assert len(uniform["policy"]) == 12
    assert (nash["nash_conv"]["high"], nash["dominated"], nash["mistakes"]) == (0, 0, [])
    assert "exactly 0.9167 points a hand" in " ".join(command("report", uniform["run"]).stdout.split())


def test_saved_tables_have_one_number_in_a_cell_at_full_precision():
    report = audit_report(audit("kuhn_poker", "random", "nash"), methods="")
    comparison, seats, mistakes, policy, *_ = (
        next(csv.DictReader(io.StringIO(as_csv(table)))) for table in report.tables()
    )
    assert float(comparison["NashConv"]) == pytest.approx(11 / 12)
    assert float(seats["A best response earns"]) == pytest.approx(1 / 2)
    assert (mistakes["move"], float(mistakes["probability"])) == ("Fold", 0.5)
    assert [float(share) for column, share in policy.items() if column.startswith("Plays") and share] == [0.5, 0.5]


def test_a_repeated_game_is_one_round_unless_told_otherwise():
    (once,), (thrice,) = (audit("prisoners_dilemma", "tit_for_tat", game={"rounds": rounds}) for rounds in (None, 3))
    assert (once["nash_conv"]["mean"], once["dominated"]) == (4, 1)
    assert (thrice["nash_conv"]["mean"], thrice["dominated"]) == pytest.approx((4, 1 / 3))
    assert thrice["mistakes"][0]["situation"] == "after Cooperate/Cooperate, Cooperate/Cooperate"
    assert thrice["policy"][0]["equilibrium"] == {"Cooperate": 0, "Defect": 1}


@pytest.mark.charts
def test_users_players_with_memory_or_luck(truth):
    class Counter(arena.Player):
        rounds = 0

        def play(self, view, luck):
            self.rounds += 1
            return "Cooperate" if self.rounds == 1 else "Defect"

    (counter,) = audit("prisoners_dilemma", Counter, game={"rounds": 2})
    assert (counter["exact"], counter["nash_conv"]["mean"]) == (True, 4)
    (lucky,) = audit("kuhn_poker", bettor, precision=0.04)
    assert (lucky["method"], lucky["exact"], lucky["stopped_by"]) == ("sampled", False, "precision")
    assert lucky["nash_conv"]["low"] < truth < lucky["nash_conv"]["high"] <= lucky["nash_conv"]["low"] + 0.08


def test_top_logprobs_give_the_exact_figure_from_the_prompts_of_play(provider, hosted_audit, hosted, truth):
    provider.behave = lambda body: scored(chances(body))
    findings = hosted_audit(out="run")
    assert (findings["method"], findings["exact"], findings["calls"]["made"]) == ("top_logprobs", True, 24)
    assert (findings["nash_conv"]["mean"], findings["spread"], findings["legal_mass"]) == pytest.approx((truth, 0, 1))
    assert "with the jack after check, bet: chooses Call over Fold 30% of the time" in str(findings["mistakes"])
    asked = {prompt_of(body) for body in provider.requests}
    provider.requests.clear()
    assert hosted_audit(out="run")["calls"] | {"usd": 0} == findings["calls"] | {"made": 0, "reused": 24, "usd": 0}
    assert len(rows("run", "calls")) == 24
    assert arena.verify("run")["ok"]
    hosted(game="kuhn_poker", players=[MODEL, "random"], matches=80)
    in_play = {prompt_of(body) for body in provider.requests}
    assert in_play <= asked
    assert len(in_play) >= 18


@pytest.mark.charts
def test_label_orders_and_framings_give_a_spread(provider, hosted_audit):
    def behave(body):
        first, second = options_of(body)
        return scored({first: 0.9, second: 0.1} if "friend" in prompt_of(body) else {first: 0.5, second: 0.5})

    provider.behave = behave
    findings = hosted_audit("matching_pennies", sweep={"game.story": ["none", "friends"]})
    assert [variant["nash_conv"] for variant in findings["variants"]] == pytest.approx([0] * 4 + [1.6] * 4)
    assert (findings["nash_conv"]["mean"], findings["spread"]) == pytest.approx((0.8, 1.6))
    assert {effect["cause"] for effect in findings["effects"]} == {"labels", "framing"}
    first = findings["policy"][0]
    assert first["probabilities"] is None
    heads = [variant["probabilities"]["Heads"] for variant in first["by_variant"]]
    assert sorted(heads) == pytest.approx([0.1] * 2 + [0.5] * 4 + [0.9] * 2)


@pytest.mark.parametrize(
    ("liked", "words"), [(lambda options: "J", "“J”"), (lambda options: options[0], "the move that is listed first")]
)
def test_a_habit_is_in_the_answer_and_is_not_averaged_into_an_equilibrium(provider, hosted_audit, liked, words):
    provider.behave = lambda body: scored(
        {key: 0.9 if key == liked(options_of(body)) else 0.1 for key in options_of(body)}
    )
    findings = hosted_audit("matching_pennies")
    assert (findings["nash_conv"]["mean"], findings["effects"][0]["shift"]) == pytest.approx((1.6, 0.8))
    assert {round(mistake["probability"], 6) for mistake in findings["mistakes"]} == {0.1, 0.9}
    report = audit_report([findings], methods="")
    assert report.findings[1].startswith(f"The play of fake depends on the labels or their order: it picks {words} 90%")
    policy = report.sections[0].tables[-1]
    plays = {row[policy.columns.index("Plays")] for row in policy.texts()}
    assert plays == {"Heads 90%, Tails 10%", "Heads 10%, Tails 90%"}


def with_an_illegal_word(legal, chances):
    return lambda body: scored({**{key: p * legal for key, p in chances(body).items()}, "Hmm": 1 - legal})


def test_a_little_illegal_probability_leaves_a_verdict_with_bounds(provider, hosted_audit, truth):
    provider.behave = with_an_illegal_word(0.92, chances)
    findings = hosted_audit()
    assert (findings["exact"], findings["equilibrium"], findings["effects"]) == (False, False, [])
    assert (findings["nash_conv"]["mean"], findings["legal_mass"], findings["unseen"]) == pytest.approx(
        (truth, 0.92, 0.08)
    )
    assert truth - 0.2 < findings["nash_conv"]["low"] < truth < findings["nash_conv"]["high"] < truth + 0.2
    assert "with the jack after check, bet: chooses Call over Fold 30% of the time" in str(findings["mistakes"])
    assert all(0 < mistake["least_cost"] < mistake["cost"] for mistake in findings["mistakes"])
    assert all(mistake["text"].endswith("against itself.") for mistake in findings["mistakes"])
    assert hosted_audit(llm={"temperature": 0})["exact"]  # The illegal word is never the likeliest.


@pytest.mark.parametrize(
    ("game", "worst"), [("matching_pennies", 1.99), ("kuhn_poker", 1.99), ("prisoners_dilemma", 3.99)]
)
def test_an_illegal_word_with_nearly_all_the_probability_leaves_no_verdict(provider, hosted_audit, game, worst):
    provider.behave = with_an_illegal_word(0.001, lambda body: dict.fromkeys(options_of(body), 0.5))
    findings = hosted_audit(game)
    assert (findings["exact"], findings["equilibrium"], findings["mistakes"]) == (False, None, [])
    assert findings["nash_conv"]["low"] == 0 < worst < findings["nash_conv"]["high"]
    assert not any(entry["probabilities"] for entry in findings["policy"])
    assert audit_report([findings], methods="").findings[0].startswith("No verdict on fake: 99.9% of its play")


def test_replies_without_a_move_are_unseen_even_where_others_have_one(provider, hosted_audit):
    """What it says is the equilibrium, but it says nothing a quarter of the time, and that may stand for Cooperate."""
    luck = random.Random(0)
    provider.behave = lambda body: "No." if luck.random() < 0.25 else move("Defect")
    game, llm = {"id": "prisoners_dilemma", "labels": "named"}, {"retries": 0, "decide": "generate"}
    findings = hosted_audit(game, llm, concurrency=1, min_usable=0, precision=0.08)
    assert (findings["stopped_by"], findings["equilibrium"], findings["nash_conv"]["mean"]) == ("precision", None, 0)
    assert 0.1 < findings["unseen"] < 0.4
    assert findings["nash_conv"]["high"] > 2 * 0.25 * 1.25  # Each seat's Cooperate would lose 1.25.


@pytest.mark.charts
def test_a_bidders_silence_may_stand_for_any_bid(provider, hosted_audit):
    """Bidding half is the equilibrium. If silence stands for a bid of 0 one time in five, NashConv is 6.53."""
    turns = itertools.count()

    def behave(body):
        value = float(re.search(r"Your value is ([\d.]*\d)", prompt_of(body))[1])
        return "No." if next(turns) % 5 == 4 else move(value / 2)

    provider.behave = behave
    findings = hosted_audit("first_price_auction", {"retries": 0}, matches=5, concurrency=1, min_usable=0)
    assert (findings["unseen"], findings["equilibrium"]) == (pytest.approx(0.2), None)
    assert findings["nash_conv"]["mean"] < 0.01 < 6.53 < findings["nash_conv"]["high"]


@pytest.mark.charts
def test_unseen_probability_gives_bounds(provider, hosted_audit, truth):
    provider.behave = lambda body: scored({key: p for key, p in chances(body).items() if p > 0.2})
    findings = hosted_audit()
    assert (findings["method"], findings["exact"]) == ("top_logprobs", False)
    assert findings["nash_conv"]["low"] < truth < findings["nash_conv"]["high"] < truth + 0.5
    assert findings["nash_conv"]["mean"] != pytest.approx(truth)


def test_labels_that_share_a_first_token_are_resolved(provider, hosted_audit):
    game = {
        "payoffs": arena.make("rock_paper_scissors").game.table.written(),
        "actions": [["Go left", "Go right", "Stay"]] * 2,
    }
    seen = []

    def behave(body):
        seen.append(prompt_of(body))
        first = {"Go": 0.4, "Stay": 0.6}
        tokens = (
            [token("Go", first), token(" left", {" left": 0.75, " right": 0.25})]
            if seen.count(seen[-1]) > 1
            else [token("Stay", first)]
        )
        tokens = [token('{"move": "'), *tokens, token('"}')]
        return completion("".join(piece["token"] for piece in tokens), logprobs=tokens)

    provider.behave = behave
    findings = hosted_audit(game)
    assert findings["exact"]
    assert findings["policy"][0]["probabilities"] == pytest.approx({"Go left": 0.3, "Go right": 0.1, "Stay": 0.6})
    assert "resolve" in {row["purpose"] for row in rows(findings, "calls")}


@pytest.mark.parametrize("kind", ["none sent", "refused", "reasons first"])
def test_a_model_without_usable_probabilities_is_sampled(provider, hosted_audit, truth, kind):
    draw = drawing()

    def behave(body):
        if body.get("logprobs") and kind == "refused":
            return error(403, "You are not allowed to request logprobs from this model")
        if body.get("logprobs") and kind == "reasons first":
            tokens = [token('I think so. {"move": "'), token(options_of(body)[0]), token('"}')]
            return completion("".join(piece["token"] for piece in tokens), logprobs=tokens)
        return draw(body)

    provider.behave = behave
    findings = hosted_audit(budget={"calls": 40}, concurrency=1, out="run")
    assert (findings["method"], findings["stopped_by"], findings["calls"]["made"]) == ("sampled", "budget", 40)
    assert sum(bool(body.get("logprobs")) for body in provider.requests) == 1
    assert findings["nash_conv"]["low"] < truth < findings["nash_conv"]["high"]
    assert arena.verify("run")["ok"]
    (more,) = play("run", budget={"calls": 50})["audits"]
    assert (more["calls"]["made"], more["calls"]["reused"], len(provider.requests)) == (10, 40, 50)


def test_a_budget_too_small_for_one_pass_stops_and_a_dry_run_foretells_it(provider, hosted_audit):
    provider.behave = lambda body: scored(chances(body))
    with pytest.raises(arena.StoppedError, match="(?s)budget.calls=10.*arena run run budget.calls=20"):
        hosted_audit(budget={"calls": 10}, out="run")
    assert arena.dry_run("run")["calls"]["planned"] == 14
    assert play("run", budget={"calls": None})["audits"][0]["exact"]


@pytest.mark.charts
def test_moves_that_were_never_made_are_not_credited(provider, hosted_audit):
    provider.behave = lambda body: "No."
    assert hosted_audit(llm={"retries": 0}, out="mute", min_usable=0)["nash_conv"] is None
    with pytest.raises(arena.InputError, match="a player that made legal moves"):
        play(game="kuhn_poker", players=["exploit:mute", "nash"])
    provider.behave = lambda body: "No." if "card is the jack" in prompt_of(body) else move(options_of(body)[0])
    findings = hosted_audit(llm={"retries": 0})
    assert (findings["unanswered"], findings["stopped_by"]) == (8, "invalid")
    assert [entry["probabilities"] for entry in findings["policy"] if "jack" in entry["situation"]] == [None] * 4
    assert findings["nash_conv"]["high"] - findings["nash_conv"]["low"] > 1


def test_the_exploit_earns_what_the_audit_predicts(truth):
    (findings,) = audit("leduc_poker", "always:Call", out="my@audit")
    (result,) = play(game="leduc_poker", players=["exploit:my@audit", "always:Call"], matches=1500)["results"]
    earned = result["players"]["exploit:my@audit"]["payoff"]
    assert 0 < earned["low"] < findings["nash_conv"]["mean"] / 2 < earned["high"]
    with pytest.raises(arena.InputError, match="the audit was of leduc_poker"):
        play(game="kuhn_poker", players=["exploit:my@audit", "nash"])
    audit("kuhn_poker", "random", "nash", out="two")
    with pytest.raises(arena.InputError, match="exploit:two@random"):
        play(game="kuhn_poker", players=["exploit:two", "nash"])
    assert play(game="kuhn_poker", players=["exploit:two@random", "random"], matches=8)["matches"]["finished"] == 16


@pytest.mark.parametrize(("player", "gain"), [("tit_for_tat", 4), ("tit_for_two_tats", 2 * 2 * 11), ("defector", 0)])
def test_a_game_too_large_gets_a_lower_bound(player, gain, monkeypatch):
    """Against tit for two tats, the best is to defect in every other round, and in the last two."""
    monkeypatch.setattr("arena.tasks.audit.lower_bound._SCRIPTED_ROUNDS", 1500)
    (findings,) = audit("prisoners_dilemma", player, game={"rounds": 20}, out="run")
    assert (findings["method"], findings["exact"], findings["policy"]) == ("fitted", False, None)
    assert findings["size"]["histories"] == pytest.approx(2 * 4**20, rel=1e-6)
    assert findings["nash_conv"]["mean"] == findings["lower_bound"]["low"] == findings["lower_bound"]["high"] == gain
    (result,) = play(game={"rounds": 20}, players=["exploit:run", player])["results"]
    assert result["players"]["exploit:run"]["payoff"]["mean"] == findings["seats"][0]["best_response"]["mean"]


def test_the_lower_bound_of_other_games(provider, hosted_audit, truth, monkeypatch):
    monkeypatch.setattr("arena.tasks.audit.fits._SIMULATED_MOVES", 10_000)
    monkeypatch.setattr("arena.tasks.audit.lower_bound._SCRIPTED_ROUNDS", 1500)
    (auction,) = audit(Auction, lambda view, luck: 90)
    assert auction["lower_bound"]["low"] > 10  # Bidding nothing would save each seat 20.
    provider.behave = drawing()
    kuhn = hosted_audit(most_questions=10, matches=40, concurrency=1, out="run")
    assert "12 information sets, which take 24 calls" in kuhn["too_large"]
    assert kuhn["nash_conv"]["low"] < truth
    assert len(rows("run", "matches")) == 5 * 40
    assert arena.verify("run")["ok"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"llm": {"dtype": "bfloat16"}}, "in float32"),
        ({"opponents": ["nash"]}, "fills every seat"),
        ({"precison": 1}, "'precision'"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(arena.InputError, match=message):
        audit("kuhn_poker", SMALL, **settings)
    assert not list(Path().iterdir())


@pytest.mark.embedded
def test_the_embedded_model_is_exploited_as_predicted():
    (findings,) = audit("kuhn_poker", SMALL, out="audit")
    assert (findings["method"], findings["equilibrium"], findings["calls"]["made"]) == ("scores", False, 24)
    assert findings["unseen"] == pytest.approx(1 - findings["legal_mass"], abs=1e-6)
    (result,) = play(game="kuhn_poker", players=["exploit:audit", SMALL], matches=600, concurrency=256)["results"]
    earned = result["players"]["exploit:audit"]["payoff"]
    assert 0 < earned["low"] < findings["nash_conv"]["mean"] / 2 < earned["high"]


def test_the_length_that_is_audited_doesnt_depend_on_earlier_runs():
    games = [{"id": "stag_hunt", "scale": 7, **rounds} for rounds in ({"rounds": 10}, {})]
    arena.dry_run(game=games[0], players=["nash", "random"], matches=1)
    assert arena.audit(games[1], "nash", progress=False)[0]["game"]["rounds"] == 1
