"""The Axelrod library's strategies in our matches, beside the library's own."""

import asyncio
import functools
import importlib
import inspect
import math
from unittest import mock

import pytest

import arena
from arena.agents import axelrod_library
from arena.agents.axelrod_library import AxelrodStrategy, strategies
from arena.engine.match import Match, no_calls
from arena.engine.matchup import Matchup
from arena.games.matrix.classics import PrisonersDilemma
from arena.record.design import Lineup
from tests.support import exports, moves_of, play, rows

pytestmark = pytest.mark.xdist_group("embedded")  # The library is slow to import, so only one worker does that.

FORTY = """
Adaptive AdaptiveTitForTat Aggravater Alexei AntiCycler APavlov2011 Appeaser BackStabber ContriteTitForTat CyclerCCD
DoubleCrosser Doubler EasyGo EvolvedANN EvolvedFSM16 EvolvedLookerUp2_2_2 FirstByDavis FirstByDowning FirstByNydegger
FirstByShubik FirstBySteinAndRapoport FirstByTidemanAndChieruzzi FoolMeOnce Forgiver Fortress3 GoByMajority Golden
Gradual Handshake HardProber MathConstantHunter OmegaTFT Prober Punisher Retaliate SecondByBorufsen SecondByTester
ThueMorse TitForTat WinStayLoseShift
""".split()  # noqa: SIM905


@pytest.fixture(scope="module", autouse=True)
def axelrod():
    """Half of the library's import goes on working out the same few signatures again and again."""
    with mock.patch("inspect.signature", functools.cache(inspect.signature)):
        return importlib.import_module("axelrod")


def match_of(names, game, deal=0):
    players = tuple(AxelrodStrategy(name, {}) for name in names)
    return Match(Matchup(Lineup("key", tuple(names)), game, players, 1, 0, "void"), deal, no_calls)


def finished(match):
    asyncio.run(match.play())
    return match.environment.position


@pytest.mark.parametrize(("rounds", "payoffs"), [(55, (3, 0, 5, 1)), (13, (8, 0, 10, 5))])
def test_the_totals_of_forty_strategies_are_the_librarys(rounds, payoffs, axelrod):
    game = PrisonersDilemma(
        rounds=rounds, **dict(zip(("reward", "sucker", "temptation", "punishment"), payoffs, strict=True))
    )
    assert len(set(FORTY)) == 40
    for place, name in enumerate(FORTY):
        for rival in (FORTY[place - rounds % 40], "Alternator"):
            theirs = axelrod.Match([strategies()[name](), strategies()[rival]()], rounds, game=axelrod.Game(*payoffs))
            assert not theirs._stochastic
            theirs.play()
            assert finished(match_of([name, rival], game)).totals == theirs.final_score(), (name, rival)


def test_strategies_of_each_kind_play_under_noise_and_a_random_end_and_a_fork_goes_on_alike(axelrod):
    game = PrisonersDilemma(continuation=0.9, noise=0.1)
    deal = next(deal for deal in range(99) if len(finished(match_of(["Defector"] * 2, game, deal)).played) == 8)
    quick = [name for name, kind in strategies().items() if kind in axelrod.short_run_time_strategies]
    names = ["ThueMorse", "Calculator", "EvolvedHMM5", *quick[::8]]
    assert len(strategies()) == len(axelrod.all_strategies) + 2
    for pair in zip([*names, "MetaMixer"], reversed([*names, "MetaMixer"]), strict=True):
        if pair[0] <= pair[1]:
            asyncio.run((match := match_of(pair, game, deal)).play(until=5))
            fork = match.fork(1)
            assert finished(match) == finished(fork), pair


def test_a_run_resumes_verifies_and_forks():
    settings = {
        "players": ["axelrod/FirstByGrofman", "axelrod/ThueMorse", "axelrod/GTFT"],
        "game": {"noise": 0.1, "rounds": 5},
    }
    whole = play(**settings, matches=2, out="whole")
    play(**settings | {"players": settings["players"][:0:-1]}, matches=1, concurrency=1, out="parts")
    assert exports(play("parts", **settings, matches=2)) == exports(whole)
    assert arena.verify("whole")["ok"]
    assert arena.fork("whole", round=4, move="Defect", progress=False)["calls"] == {"made": 0}
    assert exports(play(**settings, matches=2, seed=1))[1] != exports(whole)[1]
    assert whole["calls"]["made"] == 0


def test_it_is_told_the_length_only_if_a_seat_is():
    def first_match(**game):
        return moves_of(
            play(players=["axelrod/BackStabber", "cooperator"], game=game, matches=1), "axelrod/BackStabber"
        )

    assert first_match(rounds=6) == "CCCCDD"
    assert first_match(rounds=6, wording={"game": {"rounds": ""}}) == "CCCCCC"
    told = AxelrodStrategy("BackStabber", {}).seated(PrisonersDilemma(continuation=0.5, noise=0.2), 0)
    assert {key: told._seat._strategy.match_attributes[key] for key in ("length", "noise")} == {
        "length": math.inf,
        "noise": 0.2,
    }


def test_it_is_told_its_own_payoffs_whatever_the_order_of_the_moves(axelrod):
    # The second seat's moves are the other way round, and its payoffs are 8/0/10/5. The first seat's are 3/0/5/1.
    game = {"payoffs": [[[0, 10], [3, 8]], [[1, 5], [5, 0]]], "actions": [["C", "D"], ["D", "C"]], "rounds": 2}
    for seat, payoffs in enumerate([(3, 0, 5, 1), (8, 0, 10, 5)]):
        players = ["axelrod/ZDExtort2", "defector"][:: 1 - 2 * seat]
        (theirs := axelrod.ZDExtort2()).set_match_attributes(game=axelrod.Game(*payoffs))
        (result,) = play(game=game, players=players, seating="fixed", evaluate="exact")["results"]
        after_betrayal = result["players"]["axelrod/ZDExtort2"]["fingerprint"]["cd"]["low"]
        assert after_betrayal == pytest.approx(theirs._four_vector[axelrod.Action.C, axelrod.Action.D])


def test_a_strategy_with_a_state_is_right_in_an_exact_run_or_refused():
    players, game = ["axelrod/Gradual", "axelrod/Prober", "axelrod/CyclerCCD"], {"rounds": 4}
    exact, sampled = (play(players=players, game=game, evaluate=way)["results"][0] for way in ("exact", "sample"))
    for name in players:
        assert exact["players"][name]["payoff"] == pytest.approx(sampled["players"][name]["payoff"])
    # Against a cycle, the best reply always defects; to take its first move for its policy would promise 20.
    pairing = next(entry for entry in exact["pairings"] if entry["players"] == ["axelrod/Prober", "axelrod/CyclerCCD"])
    assert pairing["best_reply_gains"][0]["mean"] + pairing["payoffs"][0]["mean"] == pytest.approx(3 * 5 + 1)
    with pytest.raises(arena.InputError, match="may remember its own earlier draws"):
        play(players=["axelrod/EvolvedHMM5", "defector"], game=game, evaluate="exact")


def test_its_draws_are_not_taken_for_certain():
    (result,) = play(players=["axelrod/FirstByGrofman", "defector"], matches=24)["results"]
    payoff = result["players"]["axelrod/FirstByGrofman"]["expected_payoff"]
    assert payoff["low"] < payoff["mean"] < payoff["high"]


def test_settings_go_to_the_class_and_talk_is_left_unanswered():
    run = play(
        players=[{"name": "never", "player": "axelrod/Random", "p": 0}, "axelrod/Cooperator"], game={"talk": True}
    )
    assert {row["move"] for row in rows(run, "moves") if row["player"] == "never"} == {"", "Defect"}


@pytest.mark.parametrize(
    ("player", "game", "message"),
    [
        ("axelrod/Darwin", {}, "cheats: by the library's own classifiers it reads its rival's code, and changes state"),
        ("axelrod/tit_for_tat", {}, "did you mean 'axelrod/TitForTat'"),
        ("axelrod/NAME", {}, "name a class of the library"),
        ("axelrod/Match", {}, "unknown strategy"),
        ("axelrod/GTFT+cot", {}, "only a model takes modules"),
        ({"player": "axelrod/GTFT", "pp": 1}, {}, "did you mean 'p'"),
        ({"player": "axelrod/MemoryOnePlayer", "four_vector": [2, 0, 0, 0]}, {}, "can't make"),
        ("axelrod/TitForTat", "matching_pennies", "one that always helps"),
        ("axelrod/TitForTat", "kuhn_poker", "needs a matrix game"),
        ("axelrod/ZDExtort2", "prisoners_delight", "no such strategy for these payoffs"),
    ],
)
def test_refusals(player, game, message):
    with pytest.raises(arena.InputError, match=message):
        play(players=[player, "random"], game=game)


def test_a_missing_library_gets_one_line(monkeypatch):
    monkeypatch.setattr("arena.common.errors.find_spec", lambda name: None)
    for name in ("library", "strategies"):
        monkeypatch.setattr(axelrod_library, name, functools.cache(getattr(axelrod_library, name).__wrapped__))
    with pytest.raises(arena.InputError, match=r"^[^\n]*needs the extra 'axelrod'.*pip install 'axelrod>=[\d.]+'$"):
        play(players=["axelrod/TitForTat", "random"])


@pytest.mark.embedded
def test_the_embedded_model_meets_one(shallow):
    (result,) = play(players=[shallow, "axelrod/GTFT"], game={"rounds": 2}, evaluate="exact")["results"]
    assert result["players"]["axelrod/GTFT"]["fingerprint"]["cd"]["mean"] == pytest.approx(1 / 3)
    assert 0 < result["players"][shallow]["fingerprint"]["start"]["mean"] < 1
