"""Lemke's algorithm on the sequence form, against best responses that are worked out here, in fractions."""

import itertools
import json
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.solvers.extensive import lemke
from arena.solvers.extensive.tree import tree_of
from arena.tasks.solve.trees import _TOO_LONG
from tests.support import alone, command, size


def decision(player, situation, **moves):
    return {"player": player, "situation": situation, "moves": moves}


def payoff(node, seat, strategies):
    """What a seat expects from a node of a game file. A strategy has a mix for each situation."""
    if isinstance(node, list):
        return Fraction(node[seat])
    mix = node.get("chance") or strategies[node["player"] - 1][node["situation"]]
    return sum(Fraction(share) * payoff(node["moves"][move], seat, strategies) for move, share in mix.items() if share)


def assert_is_equilibrium(root, strategies):
    """No pure strategy earns a seat more."""
    for seat, strategy in enumerate(strategies):
        assert all(sum(mix.values()) == 1 and min(mix.values()) >= 0 for mix in strategy.values())
        earned = payoff(root, seat, strategies)
        for moves in itertools.product(*strategy.values()):
            deviation = {situation: {move: 1} for situation, move in zip(strategy, moves, strict=True)}
            assert payoff(root, seat, {**dict(enumerate(strategies)), seat: deviation}) <= earned


def solved(root, method="exact"):
    """The solution, and the strategies of its only equilibrium, whose payoffs are checked."""
    solution = arena.solve("tree", method, tree=root)
    (equilibrium,) = solution["equilibria"]
    strategies = [
        {
            json.loads(caption.removeprefix("in ")): {move: Fraction(share) for move, share in mix.items()}
            for caption, mix in strategy.items()
        }
        for strategy in equilibrium["strategies"]
    ]
    assert equilibrium["payoffs"] == [str(payoff(root, seat, strategies)) for seat in (0, 1)]
    return solution, strategies


@st.composite
def trees(draw):
    """Uneven trees with perfect recall. Few payoffs make many ties; chance has outcomes that never happen."""
    values = draw(st.sampled_from([[0], [0, 1], [-1, 0, 2], [*range(-20, 20), "1/3", "-2/7"]]))
    situations = {1: {}, 2: {}}

    def node(depth, recalled):
        mover = draw(st.sampled_from([1, 2, 1, 2, 1, 2, "chance", "end"])) if depth else 1
        if mover == "end" or depth == 4:
            return [draw(st.sampled_from(values)) for _ in range(2)]
        if mover == "chance":
            odds = draw(st.sampled_from([("1/2", "1/2"), ("1/7", "6/7"), (0, 1)]))
            moves = {outcome: node(depth + 1, recalled) for outcome in "xy"}
            return {"chance": dict(zip("xy", odds, strict=True)), "moves": moves}
        situation = recalled[mover] + draw(st.sampled_from("ppq"))
        if situation not in situations[mover] and len(situations[mover]) == 5:  # Brute force has to stay quick.
            return node(4, recalled)
        labels = situations[mover].setdefault(situation, draw(st.sampled_from(["ab", "ab", "abc", "a"])))
        moves = {move: node(depth + 1, recalled | {mover: situation + move}) for move in labels}
        return decision(mover, situation, **moves)

    return node(0, {1: "", 2: ""})


@st.composite
def bayesian_games(draw):
    """Each seat learns its type, and both move at once. Their interests are opposed enough to make them mix."""
    spread = draw(st.sampled_from([1, 2, 50]))

    def end():
        stake = draw(st.integers(-spread, spread))
        return [stake, draw(st.integers(0, 1)) - stake]

    def play(first, second):
        return decision(1, first, **{move: decision(2, second, a=end(), b=end(), c=end()) for move in "abc"})

    odds = {"su": "1/10", "sv": "2/10", "tu": "3/10", "tv": "4/10"}
    return {"chance": odds, "moves": {types: play(*types) for types in odds}}


@settings(max_examples=size(80, 250))
@given(trees() | bayesian_games())
def test_no_seat_gains_by_deviating(root):
    tree = tree_of(arena.make("tree", tree=root).game)
    policy, strategies = lemke.lemke(tree), [{}, {}]
    for situation in tree.situations:
        mix = dict(zip(situation.labels, policy[situation.sequences], strict=True))
        strategies[situation.seat][situation.facts.situation] = mix
    assert_is_equilibrium(root, strategies)


def inspection(signals):
    """A worker shirks or works. An inspector learns only what a check would cost: 1, 2, ... or `signals`.

    Catching a shirker is worth 2 * signals, and a worker shirks if the chance of a check is under 7/18.
    """

    def day(cost):
        shirk = decision(2, f"cost {cost}", Check=[-11, 2 * signals - cost], Trust=[7, 0])
        work = decision(2, f"cost {cost}", Check=[0, -cost], Trust=[0, 0])
        return decision(1, "morning", Shirk=shirk, Work=work)

    days = {f"day {cost}": day(cost) for cost in range(1, signals + 1)}
    return {"chance": dict.fromkeys(days, f"1/{signals}"), "moves": days}


def test_a_small_tree_with_many_strategies_is_solved():
    # To check 7/18 of 9 days is to check on the three cheapest and half the time on the fourth, which takes 4/18.
    solution, (worker, inspector) = solved(inspection(9))
    assert (solution["method"], solution["complete"]) == ("sequence_form", False)
    assert worker["morning"]["Shirk"] == Fraction(4, 18)
    assert [mix["Check"] for mix in inspector.values()] == [1, 1, 1, Fraction(1, 2), 0, 0, 0, 0, 0]
    with pytest.raises(arena.InputError, match="over 255 strategies.*method=sequence_form finds one"):
        arena.solve("tree", "normal_form", tree=inspection(9))


def test_a_small_normal_form_still_gives_every_equilibrium():
    solution, strategies = solved(inspection(3))
    assert (solution["method"], solution["complete"]) == ("normal_form", True)
    assert solved(inspection(3), "sequence_form")[1] == strategies


def pennies(heads, tails):
    """The second seat wants to differ. It is indifferent if Heads has the probability tails / (heads + tails)."""
    return decision(
        1,
        "first",
        Heads=decision(2, "second", Heads=[1, 0], Tails=[0, heads]),
        Tails=decision(2, "second", Heads=[0, tails], Tails=[1, 0]),
    )


@pytest.mark.parametrize("heads", ["1000002", "1/123456789012", "0.12345678901234567890123"])
def test_nothing_is_rounded(heads):
    _, (first, _) = solved(pennies(heads, 1), "sequence_form")
    assert first["first"]["Heads"] == 1 / (Fraction(heads) + 1)


def test_the_terminal_shows_fractions_and_says_that_it_is_one_equilibrium():
    Path("short.json").write_text(json.dumps({"tree": pennies(1000002, 1)}))
    Path("long.json").write_text(json.dumps({"tree": pennies("0.12345678901234567890123", 1)}))
    short, long = (
        " ".join(command("solve", name, "method=sequence_form").stdout.split()) for name in ("short.json", "long.json")
    )
    assert "Heads 1/1000003, Tails 1000002/1000003" in short
    assert "one equilibrium, not all" in short
    assert "rounded" not in short
    assert "Long fractions are rounded here" in long


def test_a_fraction_too_long_for_python_is_a_decimal(monkeypatch):
    assert len(str(_TOO_LONG)) <= sys.int_info.default_max_str_digits
    monkeypatch.setattr("arena.tasks.solve.trees._TOO_LONG", 10**400)  # To reach the real limit takes ten seconds.
    stakes = [10**14 + step for step in range(40)]
    games = {f"game {stake}": json.dumps(pennies(stake, 1)) for stake in stakes}
    games = {name: json.loads(text.replace("first", name).replace("second", name)) for name, text in games.items()}
    (equilibrium,) = arena.solve("tree", tree={"chance": dict.fromkeys(games, "1/40"), "moves": games})["equilibria"]
    assert equilibrium["payoffs"] == ["1/2", "1.000000000"]


def test_moves_made_at_once_are_solved_too():
    # In every equilibrium of a repeated dilemma of known length, both defect throughout.
    game = arena.make("prisoners_dilemma", rounds=3).game
    tree = tree_of(game)
    plan = tree.plan(lemke.lemke(tree))
    assert plan[tree.lasts].prod(axis=1) @ tree.payoffs == pytest.approx([3, 3])


def test_nash_and_audits_use_it():
    game = {"tree": inspection(9)}
    nash, random = arena.audit(game, "nash", "random")
    assert nash["exact"]
    assert not nash["not_equilibrium"]
    assert random["policy"][0]["equilibrium"] == pytest.approx({"Shirk": 2 / 9, "Work": 7 / 9})
    inspector = alone("nash", game, matches=400)["pairings"][0]["payoffs"][1]
    assert inspector["low"] < (3 + 2 + 1) / 9 < inspector["high"]


def test_past_a_limit_there_is_a_way_out(monkeypatch):
    with pytest.raises(arena.InputError, match="5,002 moves.*5,000; method=cfr_plus"):
        arena.solve("tree", tree=inspection(2500))
    monkeypatch.setattr(lemke, "MAX_WORK", 10)
    with pytest.raises(arena.InputError, match="too long.*method=cfr_plus"):
        arena.solve("tree", tree=inspection(10))


def test_it_is_for_two_players():
    with pytest.raises(arena.InputError, match="for two players, and this game has 1"):
        arena.solve("tree", "sequence_form", tree=decision(1, "alone", a=[1], b=[2]), players=["Solo"])
