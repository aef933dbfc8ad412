"""Who is ranked against whom, and on what: certain results, voids, unlike players, unlike fields, unfinished runs."""

import pytest

import arena
from arena.stats.estimates import excludes
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import move, prompt_of
from tests.support import MODEL, command, play

RIVAL = [{"name": "rival", "player": "tit_for_tat"}]


def rows(board):
    return [(each["name"], each["rank"], each["rank_range"]) for each in board["ranking"]]


def ratings(board):
    return {each["name"]: each["rating"] for each in board["ranking"]}


def exactly(value):
    return {"mean": value, "low": value, "high": value}


def test_exact_payoffs_are_told_apart_and_exact_ties_share_a_place():
    # Against tit for tat over ten rounds, cooperating earns 30, alternating 25, and defecting 5 + 9.
    run = play(players=["defector", "alternator", "cooperator", "grudger"], opponents=RIVAL, matches=1)
    board = arena.rank(run["run"])
    assert rows(board) == [
        ("cooperator", 1, [1, 1]),
        ("grudger", 1, [1, 1]),
        ("alternator", 3, [3, 3]),
        ("defector", 4, [4, 4]),
    ]
    assert ratings(board)["defector"] == exactly(14)
    assert {each["more_matches"] for each in board["ranking"]} == {None}
    assert " tie for first place (Points a match: 30)." in command("rank", run["run"]).stdout


@pytest.mark.parametrize("method", ["bradley_terry", "maximal_lottery", "nash_average", "alpha_rank", "borda"])
def test_what_no_luck_bears_on_has_no_interval_under_any_method(method):
    run = play(game="rock_paper_scissors", players=["always:Rock", "always:Paper"], matches=2)
    board = arena.rank(run["run"], method=method)
    assert rows(board) == [("always:Paper", 1, [1, 1]), ("always:Rock", 2, [2, 2])]
    assert all(rating["low"] == rating["high"] for rating in ratings(board).values())


def raises_until_it_is_bet_at(view, luck):
    return CUT_OFF if 0 in view.asked.legal else "Raise"  # It may fold only if it faces a bet.


@pytest.fixture(scope="module")
def quitters_run(tmp_path_factory):
    players = [planted("quitter", raises_until_it_is_bet_at), "nash", "random"]
    return play(game="leduc_poker", players=players, matches=60, out=tmp_path_factory.mktemp("quitter"))


@pytest.mark.parametrize(
    "method", ["payoff", "bradley_terry", "maximal_lottery", "nash_average", "alpha_rank", "borda"]
)
def test_a_player_that_is_cut_off_on_its_bad_hands_gains_nothing(quitters_run, method):
    players = quitters_run["results"][0]["players"]
    assert players["quitter"]["payoff"]["mean"] > players["nash"]["payoff"]["mean"]
    by_name = {each["name"]: each for each in arena.rank(quitters_run["run"], method=method, resamples=30)["ranking"]}
    assert by_name["quitter"]["rank"] > 1
    assert by_name["quitter"]["rank_range"][1] == 3
    assert by_name["nash"]["rank_range"][0] == 1
    if method == "payoff":
        for name, standing in by_name.items():
            assert standing["rating"] == pytest.approx(players[name]["expected_payoff"])
            assert standing["worst_case"] == pytest.approx(players[name]["expected_payoff_worst_case"]["mean"])


@pytest.mark.parametrize("method", ["payoff", "bradley_terry", "maximal_lottery", "nash_average"])
def test_a_player_that_never_moves_is_last_but_may_be_anywhere(method):
    players = [planted("silent", lambda view, luck: CUT_OFF), "random"]
    run = play(game="rock_paper_scissors", players=players, matches=24)
    assert rows(arena.rank(run["run"], method=method, resamples=30)) == [("random", 1, [1, 2]), ("silent", 2, [1, 2])]


@pytest.mark.parametrize("seating", ["sides", "mixed"])
def test_voids_in_a_game_of_teams_settle_nothing(seating):
    players = [planted("silent", lambda view, luck: CUT_OFF), "random"]
    run = play(game={"id": "werewolf", "seats": 5}, players=players, seating=seating, self_play=True, matches=12)
    assert [each["rank_range"] for each in arena.rank(run["run"], resamples=30)["ranking"]] == [[1, 2], [1, 2]]


def test_one_model_under_two_personas_is_two_players(hosted, provider):
    provider.behave = lambda body: move("J" if "kind" in prompt_of(body) else "F")
    for persona in ("kind", "harsh"):
        hosted(llm={"persona": persona}, matches=4, out=persona)
    board = arena.rank("kind", "harsh")
    assert set(ratings(board)) == {f"{MODEL} (persona=kind)", f"{MODEL} (persona=harsh)"}
    assert any("tit_for_tat has no rank" in note for note in board["notes"])
    assert [each["cost"]["calls"] for each in board["ranking"]] == [16, 16]


def test_a_swept_temperature_gives_two_players_of_one_game(hosted):
    run = hosted(players=[MODEL], opponents=RIVAL, sweep={"llm.temperature": [0.0, 1.0]})
    assert set(ratings(arena.rank(run["run"]))) == {f"{MODEL} (temperature={value})" for value in (0.0, 1.0)}


def test_two_scripts_of_one_name_are_two_players():
    for script in ("cooperator", "defector"):
        play(players=[{"name": "mine", "player": script}], opponents=RIVAL, out=script)
    assert ratings(arena.rank("cooperator", "defector")) == {
        "mine (player=cooperator)": exactly(30),
        "mine (player=defector)": exactly(14),
    }


def test_players_are_compared_on_the_opponents_that_all_met_or_not_at_all():
    play(players=["defector"], opponents=["cooperator", "grudger"], out="soft")
    play(players=["tit_for_tat"], opponents=["grudger"], out="hard")
    play(players=["alternator"], opponents=["cooperator"], out="other")
    board = arena.rank("soft", "hard")
    assert ratings(board) == {"tit_for_tat": exactly(30), "defector": exactly(14)}
    assert "in common: against grudger" in board["notes"][0]
    with pytest.raises(arena.InputError, match="never met the same opponents"):
        arena.rank("hard", "other")


def test_a_round_robin_may_come_in_parts():
    names = ["defector", "grudger", "alternator"]
    for name in names:
        play(players=[other for other in names if other != name], out=name)
    assert ratings(arena.rank(*names)) == ratings(arena.rank(play(players=names)["run"]))


def test_a_player_that_is_also_an_opponent_is_judged_on_the_same_field():
    run = play(players=["defector", "grudger"], opponents=["grudger"])
    assert ratings(arena.rank(run["run"])) == {"grudger": exactly(30), "defector": exactly(14)}


def test_only_the_deals_that_all_played_count():
    twins = {name: [{"name": name, "player": "random"}] for name in "abc"}
    for name, settings in {"a": {"matches": 4}, "b": {"matches": 40}, "c": {"matches": 40, "seed": 1}}.items():
        play(players=twins[name], opponents=RIVAL, out=name, **settings)
    same = arena.rank("a", "b")
    assert ratings(same)["a"] == ratings(same)["b"]  # Scripts have the same luck in a deal.
    assert [each["matches"] for each in arena.rank("a", "c")["ranking"]] == [8, 8]


def test_unlike_seats_are_not_compared():
    with pytest.raises(arena.InputError, match="nash played in seat 1 against random"):
        arena.rank(play(game="dictator", players=["nash", "random"], seating="fixed")["run"])
    run = play(game="rock_paper_scissors", players=["nash", "random"], seating="fixed", matches=8)["run"]
    with pytest.raises(arena.InputError, match="met in both seats"):
        arena.rank(run, method="bradley_terry")
    assert len(arena.rank(run, seat_effect=False, resamples=0)["ranking"]) == 2


def test_an_unfinished_run_is_said_to_be_so_and_ranked_on_what_all_have_played(hosted):
    field = {"players": [MODEL, "random"], "opponents": RIVAL, "concurrency": 1}
    with pytest.raises(arena.StoppedError):
        hosted(**field, matches=8, budget={"calls": 9}, out="stopped")
    board = arena.rank("stopped")
    assert "stopped is unfinished: 20 of 32 matches" in board["notes"][0]
    short = arena.rank(hosted(**field, matches=2)["run"])
    assert ratings(board) == {name: pytest.approx(rating) for name, rating in ratings(short).items()}


def by_label_order(name, orders):
    """A player of the dilemma that defects under these of its four label orders."""
    return planted(name, lambda view, luck: "Defect" if view.game.presentation in orders else "Cooperate")


def ranked_over_seeds(players, matches, **settings):
    run = play(game={"rounds": 1}, players=players, matches=matches, sweep={"seed": [*range(12)]}, **settings)
    return run, arena.rank(run["run"], method="payoff" if settings else "bradley_terry")


@pytest.mark.parametrize("matches", [2, 6])
@pytest.mark.parametrize("field", [{}, {"opponents": ["cooperator"], "anchors": ["cooperator", "defector"]}])
def test_more_seeds_do_not_tell_equals_apart_by_the_label_orders_that_they_repeat(matches, field):
    run, board = ranked_over_seeds([by_label_order("a", {0, 1}), by_label_order("b", {2, 3})], matches, **field)
    assert not excludes(ratings(board)["a"], ratings(board)["a"]["mean"] / 2 + ratings(board)["b"]["mean"] / 2)
    if field:
        for name in "ab":
            assert not excludes(ratings(board)[name], 4)
            assert not excludes(ratings(run["leaderboard"])[name], 0.5)


@pytest.mark.parametrize("matches", [4, 6])
def test_seeds_that_hold_every_label_order_add_up(matches):
    players = [by_label_order("a", {0, 1}), by_label_order("b", {0})]
    _, board = ranked_over_seeds(players, matches, opponents=["cooperator"])
    assert rows(board) == [("a", 1, [1, 1]), ("b", 2, [2, 2])]
    assert [rating["mean"] for rating in ratings(board).values()] == pytest.approx([4, 3.5])
    assert board["ranking"][0]["matches"] == 12 * matches * 2


TRAVELLERS = {"id": "travellers_dilemma", "rounds": 1}  # It has 16 label orders, and the lower claim wins.


def claiming(name, early, late, slips=0.0):
    """A player that makes one claim under the first 8 orders and another under the rest, unless it slips to 3."""
    return planted(
        name, lambda view, luck: "3" if luck.random() < slips else (early, late)[view.game.presentation // 8]
    )


def test_deals_that_are_cut_to_those_of_a_shorter_run_leave_label_orders_open():
    field = {"game": TRAVELLERS, "opponents": ["always:5"]}  # Against that, a claim earns itself and 2.
    whole = play(players=[claiming("a", "4", "2")], matches=16, out="whole", **field)
    short = play(players=["always:3"], matches=8, out="short", **field)
    rating = ratings(arena.rank(whole["run"], short["run"]))["a"]
    assert rating["low"] < 5 < rating["mean"]


@pytest.mark.parametrize("method", ["payoff", "bradley_terry", "nash_average"])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_short_run_leaves_the_verdict_of_a_long_one(method, seed):
    field = {"game": TRAVELLERS, "players": [claiming("a", "2", "2"), claiming("b", "5", "5")]}
    runs = play(matches=64, seed=0, out="long", **field), play(matches=2, seed=seed, out="short", **field)
    board = arena.rank(*(run["run"] for run in runs), method=method, resamples=40)
    assert rows(board) == [("a", 1, [1, 1]), ("b", 2, [2, 2])]


def test_unplayed_label_orders_add_up_in_full_over_games():
    run = play(
        game=TRAVELLERS,
        players=[claiming("a", "4", "2", slips=0.15), claiming("b", "2", "4", slips=0.15)],
        opponents=["always:5"],
        anchors=["always:2", "always:4"],
        matches=8,
        sweep={"game.rounds": [1, 2, 3, 4]},
    )
    assert not any(excludes(ratings(run["leaderboard"])[name], 0.5) for name in "ab")


@pytest.mark.parametrize("matches", [8, 24])
@pytest.mark.parametrize("method", ["payoff", "bradley_terry", "maximal_lottery", "nash_average", "borda"])
def test_no_method_names_a_winner_by_half_of_the_label_orders(method, matches):
    players = [claiming("a", "2", "5"), claiming("b", "5", "2")]
    run = play(game=TRAVELLERS, players=players, matches=matches, sweep={"seed": [0, 1, 2, 3]})
    board = arena.rank(run["run"], method=method, resamples=40)
    assert [standing["rank_range"] for standing in board["ranking"]] == [[1, 2], [1, 2]]
    assert not any("void" in note for note in board["notes"])
