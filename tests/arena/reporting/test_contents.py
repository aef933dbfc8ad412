"""Findings, replays, and the files and frames that a report gives."""

import re
from pathlib import Path

import pytest

import arena
from arena.record.folder import RunFolder
from arena.tasks.play.summary import TournamentResult
from tests.provider import move, options_of
from tests.support import MODEL, play

DILEMMA = {"game": {"rounds": 4}, "players": ["defector", "tit_for_tat"]}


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
    winner, gain, _, verdict = findings(run)
    assert winner == "defector earns the most: 8 points a match. It is ahead of the next, tit_for_tat, by exactly 5."
    assert gain.endswith("of the best reply to tit_for_tat, which would earn it exactly 6 points a match more.")
    assert verdict == "In both pairings, play is not a Nash equilibrium of the whole match."
    assert "tie for the most, with 30 points a match each" in findings(play(players=["tit_for_tat", "grudger"]))[0]
    sampled = findings(play(players=["tit_for_tat", lambda view, luck: luck.choice([0, 1])], matches=4))[0]
    assert re.fullmatch(r"There is no clear winner\. .* Its lead over \S+ is [\d.]+ \[.*\] \(4 deals\)\.", sampled)
    assert cautions(run) == []
    points = run["results"][0]["players"]["tit_for_tat"]["by_round"]
    assert [(each["rounds"], each["cooperation"]["mean"]) for each in points] == [([n, n], n == 1) for n in range(1, 5)]


@pytest.mark.usefixtures("_no_charts")
def test_a_lead_over_the_second_alone_makes_no_winner():
    """The gambler is seen to earn nothing, but truly earns the most."""

    def gambler(view, luck):
        return "Jackpot" if luck.random() < 0.05 else "Nothing"

    moves = {"Two": 2, "One": 1, "Nothing": 0, "Jackpot": 100}
    game = {
        "actions": [[*moves], ["Left", "Right"]],
        "payoffs": [[[paid, 0]] * 2 for paid in moves.values()],
        "rounds": 1,
    }
    field = {"game": game, "opponents": ["random"], "seating": "fixed", "matches": 4}
    assert findings(play(players=["always:Two", "always:One"], **field))[0].startswith("always:Two earns the most")
    run = play(players=["always:Two", "always:One", gambler], **field)
    assert [*run["results"][0]["players"]][:2] == ["always:Two", "always:One"]
    assert re.match(r"There is no clear winner\. always:Two .* can't be told apart from gambler", findings(run)[0])


@pytest.mark.usefixtures("_no_charts")
def test_an_opponent_that_makes_all_moves_alike_earns_a_player_no_praise():
    answer = findings(play(game="matching_pennies", players=["always:Heads"], opponents=["nash"]))[0]
    assert answer.startswith("Against nash, every strategy earns the same, so these matches can't show how well")
    answer, scale, *_ = findings(play(game={"rounds": 4}, players=["cooperator"], opponents=["defector"]))
    assert answer.endswith("which would earn it exactly 4 points a match more.")
    assert scale.startswith("That is 20% of the range of payoffs, which go from 0 to 20 a match.")


@pytest.mark.usefixtures("_no_charts")
def test_rounding_makes_neither_a_winner_nor_an_effect():
    """In a zero-sum game, every player earns 0 among copies of itself."""
    run = play(game="kuhn_poker", players=["nash", "always:Bet"], seating="alone", matches=20)
    assert [player["expected_payoff"]["high"] for player in run["results"][0]["players"].values()] == [0, 0]
    assert not re.search(r"earns the most|e-\d", " ".join(findings(run)))


@pytest.mark.usefixtures("_no_charts")
def test_an_opponent_with_void_matches_weighs_as_much_as_the_others(hosted, provider):
    """A cooperator gets 3 from the model, which cooperates or is silent, and 0 from the defector."""
    provider.behave = lambda body: move("Cooperate") if options_of(body)[0] == "Cooperate" else "Hm."
    game = {"rounds": 1, "labels": "named"}
    run = hosted({"retries": 0}, game=game, players=["cooperator"], opponents=[MODEL, "defector"], matches=4)
    player = run["results"][0]["players"]["cooperator"]
    assert run["matches"]["void"] == 4
    assert (player["payoff"]["mean"], player["expected_payoff"]["mean"]) == pytest.approx((1, 1.5))


@pytest.mark.usefixtures("_no_charts")
def test_an_opponent_that_is_void_in_one_seat_weighs_as_much_as_the_others(hosted, provider):
    """As above, but the model is silent in one of its two matches, whichever that is."""
    replies = iter(["Hm.", move("Cooperate")])
    provider.behave = lambda _: next(replies)
    game = {"rounds": 1, "labels": "named"}
    run = hosted({"retries": 0}, game=game, players=["cooperator"], opponents=[MODEL, "defector"], matches=1)
    assert run["matches"]["void"] == 1
    assert run["results"][0]["players"]["cooperator"]["expected_payoff"]["mean"] == pytest.approx(1.5)


@pytest.mark.usefixtures("_no_charts")
def test_of_two_level_players_neither_comes_first(hosted, provider):
    provider.behave = lambda _: move("Cooperate")
    run = hosted(game={"rounds": 1, "labels": "named"}, players=[MODEL, "openai/other"], opponents=["defector"])
    assert re.match(r"There is no clear winner\. \S+, with .* can't be told apart .* The gap to", findings(run)[0])


@pytest.mark.usefixtures("_no_charts")
def test_a_sweep_leads_with_the_effect_that_it_shows():
    run = play(players=["defector", "tit_for_tat"], sweep={"game.rounds": [1, 2]}, matches=1)
    assert findings(run)[0].startswith("The setting game.rounds moves the cooperation of tit_for_tat by 50")


@pytest.mark.usefixtures("_no_charts")
def test_of_many_players_all_that_fall_short_are_counted():
    run = play(game={"rounds": 4}, players=["cooperator", "grudger", "alternator", "defector"], opponents=["nash"])
    assert findings(run)[1].startswith("Of 4 players, 3 fall short of the best reply to the opponents: cooperator by 4")


@pytest.mark.usefixtures("_no_charts")
def test_effects_of_seats_and_labels_are_warned_of(hosted, provider):
    assert "Seats matter" in findings(play(game="ultimatum", players=["nash"], self_play=True, matches=40))[-1]
    provider.behave = lambda body: move(options_of(body)[0])
    assert "picks the move that is offered first 100%" in " ".join(cautions(hosted(matches=12)))


@pytest.mark.usefixtures("_no_charts")
def test_a_run_that_is_all_void_says_so(hosted, provider):
    provider.behave = lambda _: "Hm."
    run = hosted()
    assert "Every match that was played is void" in Path(run["report"]).read_text(encoding="utf-8")


@pytest.mark.usefixtures("_no_charts")
def test_data_frames():
    run = play(players=["defector", "cooperator"], sweep={"game.rounds": [1, 2]}, matches=2)
    paid = run.frame().query("player == 'defector' and measure == 'payoff'").set_index("game.rounds")["mean"]
    assert paid[2] == 2 * paid[1] == run["results"][1]["players"]["defector"]["payoff"]["mean"]
    assert len(run.frame("moves")) == 2 * 2 * 2 * (1 + 2)
    assert "nash_conv" in set(arena.audit("kuhn_poker", "random", progress=False).frame()["measure"])
    with pytest.raises(arena.InputError, match="did you mean 'matches'"):
        run.frame("match")
