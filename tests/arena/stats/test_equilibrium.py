"""Best-reply gains and verdicts on equilibrium, against values that were worked out by hand or by brute force."""

import itertools
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.agents.player import Automaton, NoMove
from arena.solvers.normal_form.repeated import DecisionProcess
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import move
from tests.support import MODEL, command, play, thorough

GAIN = "best_reply_gain"


def certain(value):
    return pytest.approx({"mean": value, "low": value, "high": value})


def result(**keys):
    return play(**keys)["results"][0]


def pair(first, second, **game):
    names = [{"name": "a", "player": first}, {"name": "b", "player": second}]
    return result(game=game or {"rounds": 10}, players=names, seating="fixed", matches=8)["pairings"][0]


@pytest.mark.parametrize(
    ("player", "opponent", "gain"),
    [
        ("defector", "tit_for_tat", 18),
        ("cooperator", "tit_for_tat", 2),
        ("tit_for_tat", "tit_for_tat", 2),
        ("tit_for_tat", "defector", 1),
        ("defector", "defector", 0),
        ("nash", "cooperator", 0),
        ("cooperator", "random", 15),
        ("cooperator", "fictitious_play", 10.5),  # It cooperates in half of the first rounds, and never again.
    ],
)
def test_a_scripts_gain_is_exact(player, opponent, gain):
    assert result(players=[player], opponents=[opponent], matches=2)["players"][player][GAIN] == certain(gain)


def test_a_perfect_player_is_not_blamed_for_its_opponent():
    run = play(players=["nash"], opponents=["cooperator"])
    assert [pairing["equilibrium"] for pairing in run["results"][0]["pairings"]] == [False, False]
    assert run["results"][0]["players"]["cooperator"][GAIN] == certain(10)
    assert "nash plays the best reply to cooperator" in Path(run["report"]).read_text()


@pytest.mark.parametrize(
    ("players", "game", "gains"),
    [
        (["grudger"] * 2, {"continuation": 0.9}, [0, 0]),
        (["defector", "grudger"], {"continuation": 0.9}, [30 - 14, 1]),
        (["grudger"] * 2, {"continuation": 0.4}, [17 / 3 - 5] * 2),
        (["alternator"] * 2, {"id": "battle_of_sexes"}, [0, 0]),
        (["alternator"] * 2, {"id": "matching_pennies"}, [0, 20]),
        (["tit_for_tat"] * 2, {"rounds": 100_000}, [2, 2]),
    ],
)
def test_equilibrium_is_of_the_whole_match(players, game, gains):
    pairing = pair(*players, **game)
    assert pairing["best_reply_gains"] == [certain(gain) for gain in gains]
    assert pairing["equilibrium"] is (not any(gains))


@given(st.data())
@settings(max_examples=25)
def test_the_best_reply_is_the_best_of_all_sequences_of_moves(data):
    """Against a deterministic rival, a sequence of moves is a whole strategy."""
    payoffs = data.draw(st.lists(st.integers(-5, 5), min_size=6, max_size=6))
    moves = data.draw(st.lists(st.integers(0, 1), min_size=3, max_size=3))
    successors = data.draw(st.lists(st.lists(st.integers(0, 2), min_size=6, max_size=6), min_size=3, max_size=3))
    table = [[[payoffs[2 * row + column], 0] for column in (0, 1)] for row in range(3)]
    game = arena.make("matrix", payoffs=table, rounds=5).game

    def total(sequence):
        state = earned = 0
        for mine in sequence:
            cell = 2 * mine + moves[state]
            earned, state = earned + payoffs[cell], successors[state][cell]
        return earned

    totals = [*map(total, itertools.product(range(3), repeat=5))]
    process = DecisionProcess(game, [None, Automaton([[1 - move, move] for move in moves], successors)])
    assert (process.best_values(0)[-1, 0], process.best_values(0, -1)[-1, 0]) == (max(totals), min(totals))


@thorough
def test_exact_values_under_noise_and_continuation_are_the_mean_of_play():
    keys = {"game": {"continuation": 0.8, "noise": 0.1}, "opponents": ["win_stay_lose_shift"], "matches": 20_000}
    players = result(players=["tit_for_tat", "grudger", "random"], **keys)["players"]
    best = [
        players[name]["payoff"]["mean"] + players[name][GAIN]["mean"] for name in ("tit_for_tat", "grudger", "random")
    ]
    assert best == pytest.approx([best[0]] * 3, rel=0.02)


def test_an_unknown_players_losses_add_up_to_the_exact_gain():
    """The same strategy, once as a script and once in disguise."""
    disguised = planted("disguised", lambda view, luck: luck.choice([0, 1]))
    keys = {"game": {"rounds": 4, "noise": 0.2}, "opponents": ["grudger"], "matches": 300}
    players = result(players=["random", disguised], **keys)["players"]
    gain = players["disguised"][GAIN]
    assert gain["low"] < players["random"][GAIN]["mean"] < gain["high"] < 1.3 * gain["low"]


def test_three_seats():
    """Each gains 1 by the first move, and 2 for each other seat that makes the second."""
    cells = [
        [[[2 * (sum(p) - p[s]) + 1 - p[s] for s in range(3)] for c in (0, 1) if (p := (a, b, c))] for b in (0, 1)]
        for a in (0, 1)
    ]
    keys = {"game": {"payoffs": cells, "rounds": 3}, "seating": "fixed", "matches": 2}
    (pairing,) = result(players=["always:A", "always:B", "random"], **keys)["pairings"]
    assert pairing["best_reply_gains"] == [certain(0), certain(3), certain(1.5)]


def test_a_habit_of_labels_is_measured_within_each_presentation(provider, hosted):
    provider.behave = lambda body: move("J")
    (found,) = hosted(game={"id": "matching_pennies"}, players=[MODEL, "nash"], matches=8)["results"]
    assert [pairing["nash_conv"]["mean"] for pairing in found["pairings"]] == [1, 1]
    assert [pairing["equilibrium"] for pairing in found["pairings"]] == [False, False]
    assert found["players"][MODEL][GAIN] == certain(0)
    assert 0 < found["players"]["nash"][GAIN]["low"] < 10 < found["players"]["nash"][GAIN]["high"]


def test_nash_has_no_regret():
    assert result(game="rock_paper_scissors", players=["nash"], self_play=True)["players"]["nash"]["regret"] == certain(
        0
    )


def test_what_play_cannot_tell_is_not_called_equilibrium():
    """Two grim triggers are an equilibrium and two cooperators are not, yet they play alike."""
    grim = planted("a", lambda view, luck: int(any(profile[1 - view.seat] for profile in view.facts.played)))
    run = play(game={"continuation": 0.9}, players=[grim], seating="alone", matches=100)
    (found,) = run["results"]
    assert found["pairings"][0]["equilibrium"] is None
    assert found["players"]["a"][GAIN]["low"] == 0
    assert found["players"]["a"][GAIN]["high"] >= 20
    assert "t tell whether play is a Nash equilibrium" in Path(run["report"]).read_text()


def test_a_pattern_refutes_equilibrium_though_its_frequencies_are_right():
    alternating = planted("a", lambda view, luck: len(view.facts.played) % 2)
    found = result(game="matching_pennies", players=[alternating, "nash"], matches=8)
    assert [(each["equilibrium"], each["not_equilibrium"]) for each in found["pairings"]] == [(False, False)] * 2
    assert found["players"]["nash"][GAIN]["mean"] == pytest.approx(10, abs=2.5)


def test_poker_against_known_strategies():
    """The best replies to uniform play in Kuhn poker earn 1/2 and 5/12, and uniform play 1/8 and -1/8."""
    (uniform,) = result(game="kuhn_poker", players=["random"], self_play=True, matches=2)["pairings"]
    assert uniform["best_reply_gains"] == [certain(1 / 2 - 1 / 8), certain(5 / 12 + 1 / 8)]
    assert result(game="kuhn_poker", players=["nash"], self_play=True, matches=2)["pairings"][0]["equilibrium"] is True
    gain = result(game="leduc_poker", players=["always:Raise"], opponents=["nash"], matches=2)["players"][
        "always:Raise"
    ][GAIN]
    assert gain["low"] == gain["high"] == pytest.approx(0.273, abs=0.0005)


def test_the_gain_is_null_where_it_cannot_be_known():
    guessing = planted("a", lambda view, luck: view.asked.random(luck))
    players = result(game="kuhn_poker", players=[guessing, "nash"], matches=8)["players"]
    assert players["nash"][GAIN] is None
    assert players["a"][GAIN]["low"] > 0
    assert result(game="werewolf", players=["random"], seating="alone", matches=1)["players"]["random"][GAIN] is None


def test_a_move_that_was_made_for_a_player_refutes_nothing():
    silent = planted("a", lambda view, luck: 1 if view.facts.played else CUT_OFF)
    found = result(players=[silent, "defector"], on_invalid="random", matches=8)
    assert [pairing["equilibrium"] for pairing in found["pairings"]] == [None, None]


def test_the_terminal_shows_certain_figures_plain():
    printed = command("run", "players=[cooperator,tit_for_tat]", "opponents=[defector,grudger]").stdout
    assert "[" not in printed.partition("Payoffs")[2].partition("What explains")[0]
    assert "100%" in printed


def test_voids_that_select_moves_refute_nothing():
    """A fair coin that is cut off on heads shows only tails, and may be an equilibrium all the same."""
    shy = planted("a", lambda view, luck: CUT_OFF if luck.random() < 0.5 else 1)
    for on_invalid in ("void", "random"):
        found = result(
            game={"id": "matching_pennies", "rounds": 1}, players=[shy, "nash"], matches=100, on_invalid=on_invalid
        )
        assert [(each["equilibrium"], each["not_equilibrium"]) for each in found["pairings"]] == [(None, False)] * 2


def test_what_is_forfeited_is_left_on_the_table():
    mute = planted("a", lambda view, luck: NoMove("invalid"))
    found = result(game="matching_pennies", players=[mute, "nash"], on_invalid="forfeit", matches=24)
    assert found["players"]["a"][GAIN]["mean"] == 10
    assert found["players"]["a"][GAIN]["low"] > 0


def test_a_costly_blunder_that_is_seldom_reached_is_allowed_for():
    """Folding the king to a bet costs 3 where it happens, which is in a third of hands."""

    def rule(view, luck):
        return 0 if view.facts.cards[view.seat] == 2 else int(view.facts.cards[view.seat] == 1)

    keys = {"game": "kuhn_poker", "opponents": ["always:Bet"], "seating": "fixed", "matches": 2}
    results = play(players=[planted("a", rule)], **keys, sweep={"seed": [*range(20)]})["results"]
    assert all(each["players"]["a"][GAIN]["low"] <= 1 <= each["players"]["a"][GAIN]["high"] for each in results)


def test_the_policy_of_a_player_that_takes_notes_is_not_trusted():
    class Tiring(arena.Player):
        moves = 0

        def play(self, view, luck):
            self.moves += 1
            return max(view.asked.legal) if self.moves == 1 else min(view.asked.legal)

        def policy(self, view):
            return {max(view.asked.legal) if self.moves == 0 else min(view.asked.legal): 1.0}

    class Steady(Tiring):
        def play(self, view, luck):
            return max(view.asked.legal)

    against = result(game="kuhn_poker", players=["nash"], opponents=[Tiring, Steady], matches=2)["players"]["nash"][
        "against"
    ]
    assert against["Tiring"][GAIN] is None
    assert against["Steady"][GAIN]["low"] == against["Steady"][GAIN]["high"] > 0
