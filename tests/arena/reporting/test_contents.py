"""Findings, replays, and the files and frames that a report gives."""

import json
import re
from pathlib import Path

import pytest

import arena
from arena.record.folder import RunFolder
from arena.runner.replays import Replays
from arena.runner.views import stored_game
from arena.tasks.play.summary import TournamentResult
from tests.provider import move, options_of
from tests.support import command, play, rows

DILEMMA = {"game": {"rounds": 4}, "players": ["defector", "tit_for_tat"]}


def replays(run, *wanted):
    with RunFolder.existing(run["run"]).reading() as record:
        return Replays(record, wanted).data()["matches"]


def contents(run):
    with RunFolder.existing(run["run"]).reading() as record:
        return TournamentResult(record).report()


def findings(run):
    return contents(run).findings


def cautions(run):
    return contents(run).warnings[len(run["warnings"]) :]


@pytest.fixture
def _no_charts(monkeypatch):
    monkeypatch.setattr("arena.reporting.charts.draw", lambda *_: [])


@pytest.mark.usefixtures("_no_charts")
def test_findings_give_intervals_and_sizes():
    run = play(**DILEMMA, matches=40)
    gain, _, gap, earned, verdict = findings(run)
    assert gain == "defector would have gained exactly 6 a match by the best reply to tit_for_tat."
    assert gap == "At the top, defector is ahead of tit_for_tat by 5 a match (40 paired deals)."
    assert earned == "defector earns 8 a match (40 deals) and tit_for_tat earns 3 a match (40 deals)."
    assert verdict == "In both pairings, play is not an equilibrium of the whole match."
    assert "earn exactly the same" in findings(play(players=["tit_for_tat", "grudger"]))[2]
    sampled = findings(play(players=["tit_for_tat", lambda view, luck: luck.choice([0, 1])], matches=4))[2]
    assert re.search(r"can't be told apart: the gap is [\d.]+ \[.*\] \(4 paired deals\)", sampled)
    assert cautions(run) == []
    points = run["results"][0]["players"]["tit_for_tat"]["by_round"]
    assert [(each["rounds"], each["cooperation"]["mean"]) for each in points] == [([n, n], n == 1) for n in range(1, 5)]


@pytest.mark.usefixtures("_no_charts")
def test_effects_of_seats_and_labels_are_warned_of(hosted, provider):
    assert "Seats matter" in cautions(play(game="ultimatum", players=["nash"], self_play=True, matches=40))[0]
    provider.behave = lambda body: move(options_of(body)[0])
    assert "picks the move that is offered first 100%" in " ".join(cautions(hosted(matches=12)))


@pytest.mark.usefixtures("_no_charts")
def test_a_run_that_is_all_void_says_so(hosted, provider):
    provider.behave = lambda _: "Hm."
    run = hosted()
    assert "Every match that was played is void" in Path(run["report"]).read_text(encoding="utf-8")
    assert all(each["invalid"] and "invalid" in each["faults"] for each in replays(run))


@pytest.mark.usefixtures("_no_charts")
def test_a_large_run_holds_a_sample_and_any_match_that_is_asked_for():
    run = play(**DILEMMA, matches=100)
    last = rows(run, "matches")[-1]["match"]
    assert "holds 24 of 200 matches" in Path(run["report"]).read_text(encoding="utf-8")
    assert last not in [each["id"] for each in replays(run)]
    assert last in [each["id"] for each in replays(run, last)]
    assert "has no match" in command("report", run["run"], "--replay", last + "0", status=2).stderr


@pytest.mark.parametrize("name", [each["id"] for each in arena.catalogue("games")])
def test_every_game_can_be_had_again_from_its_record(name):
    game = arena.make(name).game
    settings = {"game": game.id or game.title, "the game's version": game.version, "the game's code": None}
    settings |= json.loads(json.dumps({f"game.{key}": value for key, value in game.parameters().items()}))
    assert stored_game(settings) == (None if "conversations" in type(game).__module__ else game)
    assert stored_game(settings | {"the game's version": game.version + 1}) is None


@pytest.mark.usefixtures("_no_charts")
def test_data_frames():
    run = play(players=["defector", "cooperator"], sweep={"game.rounds": [1, 2]}, matches=2)
    paid = run.frame().query("player == 'defector' and measure == 'payoff'").set_index("game.rounds")["mean"]
    assert paid[2] == 2 * paid[1] == run["results"][1]["players"]["defector"]["payoff"]["mean"]
    assert len(run.frame("moves")) == 2 * 2 * 2 * (1 + 2)
    with pytest.raises(arena.InputError, match="did you mean 'matches'"):
        run.frame("match")
