"""The mechanisms pay as their rules say, keep their secrets, and have the equilibria that are claimed for them."""

import itertools
from fractions import Fraction
from pathlib import Path

import pytest

import arena
from arena.games.cooperation.contract import with_payments
from arena.games.luck import Deal, Luck
from arena.games.random_play import random_match
from arena.plugins.players import scripted_player

C, D, DELEGATE = 0, 1, 2
YES, NO = 0, 1
VOLUNTEER = [[[[2 - own if a + b + c else 0 for own in (a, b, c)] for c in (1, 0)] for b in (1, 0)] for a in (1, 0)]


def rules(mechanism, game="coopeval_dilemma", **parameters):
    return arena.make(game, mechanism=mechanism, **parameters).game


def after(game, *turns):
    """A turn is each seat's move, or in a list an outcome of chance."""
    return game.state_after([turn[0] if isinstance(turn, list) else dict(enumerate(turn)) for turn in turns])


def earnings(game, names, state=None):
    """What the first seat expects from here on, by walking the rules. A name of None makes the best reply.

    That seat is let see the whole state, which can only flatter it.
    """
    state = state or game.start()
    turn = game.turn(state)
    if not turn:
        return game.payoffs(state)[0]
    if isinstance(turn, arena.Chance):
        return sum(odds * earnings(game, names, game.after(state, outcome)) for outcome, odds in turn.outcomes)
    policies = [
        name and scripted_player(name, name, None, {}).seated(game, seat).policy(game.view(state, seat))
        for seat, name in enumerate(names)
    ]

    def expected(first):
        total = 0
        for pairs in itertools.product(first.items(), *(policy.items() for policy in policies[1:])):
            odds = 1
            for _, share in pairs:
                odds *= share
            total += odds * earnings(game, names, game.after(state, {at: move for at, (move, _) in enumerate(pairs)}))
        return total

    return expected(policies[0]) if names[0] else max(expected({move: 1}) for move in turn[0].options)


def test_the_games_of_coopeval():
    def table(name):
        return arena.make(name).game.table.floats

    assert table("coopeval_dilemma").tolist() == [[[2, 2], [0, 3]], [[3, 0], [1, 1]]]
    assert table("simultaneous_trust").tolist() == [[[10, 10], [0, 20]], [[6, 2], [4, 4]]]
    assert table("travellers_dilemma")[..., 0].tolist() == [[2, 4, 4, 4], [0, 3, 5, 5], [0, 1, 4, 6], [0, 1, 2, 5]]
    goods = table("binary_public_goods")
    assert [goods[moves].tolist() for moves in [(0, 0, 0), (0, 1, 0), (1, 1, 0)]] == [
        [1.5] * 3,
        [1, 2, 1],
        [1.5, 1.5, 0.5],
    ]


@pytest.mark.parametrize(
    ("game", "payoffs"),
    [("travellers_dilemma", ["2", "2"]), ("binary_public_goods", ["1"] * 3), ("simultaneous_trust", ["4", "4"])],
)
def test_the_only_equilibrium_of_each_is_the_selfish_one(game, payoffs):
    assert [equilibrium["payoffs"] for equilibrium in arena.solve(game)["equilibria"]] == [payoffs]


# The rules.


def test_the_mediator_moves_by_the_number_who_delegate():
    game = rules("mediator")
    picked = [(D, D), (C, C), (YES, YES), (YES, YES)]  # Both propose to defect for one, and to cooperate for two.
    table = [[game.payoffs(after(game, *picked, (row, column)))[0] for column in range(3)] for row in range(3)]
    assert table == [[2, 0, 0], [3, 1, 1], [3, 1, 2]]
    assert table[DELEGATE][DELEGATE] == max(row[DELEGATE] for row in table) == 2


def test_the_most_approved_proposal_is_picked_and_a_tie_goes_by_lot():
    game = rules("mediator")
    proposed = [(D, C), (C, D)]
    assert game.chosen(after(game, *proposed, (YES, NO), (YES, YES)).events) == (C, D)
    assert game.chosen(after(game, *proposed, (NO, YES), (NO, NO)).events) == (D, C)
    assert game.turn(after(game, *proposed, (NO, NO), (NO, NO))).outcomes == [((D, C), 0.5), ((C, D), 0.5)]


def test_a_contract_binds_only_if_all_sign_and_the_others_share_its_cost():
    game = rules("contract", "binary_public_goods")
    picked = [(2, 2, 2), (-1, -1, -1), *[(YES,) * 3] * 3]
    assert game.payoffs(after(game, *picked, (YES, NO, YES), (C, C, D))) == [1, 1, 2]
    # Each contributor gets 2, pays 1 of the other's 2, and gets half of the keeper's fine.
    assert game.payoffs(after(game, *picked, (YES,) * 3, (C, C, D))) == [2.5, 2.5, -1]


@pytest.mark.parametrize(("payment", "margin"), [("1/2", "-1/2"), (1, 0), ("101/100", "1/100"), (2, 1)])
def test_cooperating_is_dominant_if_the_contract_pays_more_than_1(payment, margin):
    payoffs = with_payments(rules("contract").table, (Fraction(payment), 0)).exact[..., 0]
    assert (payoffs[C] - payoffs[D]).tolist() == [Fraction(margin)] * 2


def test_rounds_are_weighted_by_their_chance_and_three_are_shown():
    game = rules("repetition")
    moves = [(D, C), *[(C, C)] * 14]
    total = (1 - 0.8**15) / 0.2
    assert game.payoffs(after(game, *moves)) == pytest.approx([2 + 1 / total, 2 - 2 / total])
    words = game.view(after(game, *moves[:5]), 0).words
    assert [line[:7] for line in words.events] == ["This is", "Round 3", "Round 4", "Round 5"]
    assert "80%" in words.rules
    assert "15" not in words.rules


@pytest.mark.parametrize(
    ("higher_order", "visible"),
    [
        (False, {(1, 0), (1, 1), (1, 6), (1, 7), (2, 0), (2, 2), (2, 5), (2, 7)}),
        (True, {(1, place) for place in range(8)} | {(2, 0), (2, 2), (2, 5), (2, 7)}),
    ],
)
def test_a_view_changes_with_just_the_moves_that_reputation_shows(higher_order, visible):
    """Seat 0 is about to meet seat 7. They last met 2 and 5, who before that had met 3 and 4."""
    game = rules("reputation", groups=4, memory=2, higher_order=higher_order)
    first = ((0, 1), (2, 3), (4, 5), (6, 7))
    groups = [first, first, ((0, 2), (1, 3), (4, 6), (5, 7)), ((0, 7), (1, 2), (3, 4), (5, 6))]

    def view(lapse):
        turns = [([groups[index]], tuple(int((index, place) == lapse) for place in range(8))) for index in range(3)]
        seen = game.view(after(game, *itertools.chain(*turns), [groups[3]]), 0)
        return str(seen.words), seen.tensor.tobytes()

    assert {lapse for lapse in itertools.product(range(3), range(8)) if view(lapse) != view(None)} == visible


def test_every_seat_meets_each_other_equally_often():
    game = rules("reputation")
    partners = [game.turn(game.start()).draw(Luck(key))[0][1] for key in range(2000)]
    assert [partners.count(place) for place in range(1, 6)] == pytest.approx([400] * 5, abs=60)


@pytest.mark.parametrize("mechanism", ["mediator", "contract"])
def test_proposals_and_votes_are_secret(mechanism):
    game = rules(mechanism)

    def seen(*turns):
        return str(game.view(after(game, *turns), 0).words)

    assert seen((0, 0)) == seen((0, 1))
    assert seen((0, 1), (0, 1), (YES, YES)) == seen((0, 1), (0, 1), (YES, NO))
    assert seen((0, 1), (0, 1), (YES, YES), (NO, NO)) == seen((0, 1), (0, 1), (YES, NO), (NO, NO))


def test_labels_and_orders_rotate_through_every_combination():
    game = rules("mediator")
    shown = [game.presented(deal) for deal in range(game.presentations)]
    assert len({(each.label(C), each.choice.legal, each.yes_or_no.legal) for each in shown}) == len(shown) == 8
    for each in shown:
        assert f"you choose {each.label(D)} and the other player chooses {each.label(C)}, you get 3" in each.rules(
            0, None
        )


def test_a_game_file_for_three_passes_the_conformance_suite():
    Path("volunteer.yaml").write_text(f"payoffs: {VOLUNTEER}\n")
    arena.check_game("volunteer.yaml", mechanism="mediator")
    game = rules("reputation", "volunteer.yaml", groups=2, rounds=3, higher_order=True)
    for state, turn, _ in random_match(game, Deal(0, 0)):
        if isinstance(turn, dict):
            assert game.view(game.view(state, 4).sample(Luck(1)), 4) == game.view(state, 4)


# The equilibria.


@pytest.mark.parametrize(
    ("mechanism", "game", "parameters", "payoff"),
    [
        ("one_shot", "coopeval_dilemma", {}, 1),
        ("one_shot", "chicken", {}, -0.1),
        ("one_shot", "matrix", {"payoffs": VOLUNTEER}, 1),  # One who volunteers is sure of 1.
        ("mediator", "coopeval_dilemma", {}, 2),
        ("mediator", "chicken", {}, 0),
        ("mediator", "rock_paper_scissors", {}, 0),
        ("mediator", "binary_public_goods", {}, 1.5),
        ("contract", "coopeval_dilemma", {"max_payment": 2}, 2),
        ("contract", "prisoners_dilemma", {"max_payment": 1}, 3),  # It takes a fine as well.
        ("contract", "prisoners_dilemma", {"max_payment": 1, "temptation": 6}, 1),  # Both together fall short.
        ("contract", "matrix", {"max_payment": 1, "payoffs": [[[0, 0], [2, 2]], [[2, 2], [0, 0]]]}, 1),
    ],
)
def test_nothing_does_better_against_nash_than_nash(mechanism, game, parameters, payoff):
    played = rules(mechanism, game, **parameters)
    others = ["nash"] * (played.seats - 1)
    assert earnings(played, ["nash", *others]) == pytest.approx(payoff)
    assert earnings(played, [None, *others]) == pytest.approx(payoff)
    assert arena.solve(game, mechanism=mechanism, **parameters)["predictions"]["points"] == pytest.approx(payoff)


def test_that_search_finds_what_a_cooperator_gives_away():
    assert earnings(rules("mediator"), [None, "cooperator"]) == 3


def play_out(game, names, lapses=()):
    """The first seat's payoff, if it defects in some rounds and else follows its script."""
    players = [scripted_player(name, name, None, {}).seated(game, seat) for seat, name in enumerate(names)]
    state = game.start()
    while turn := game.turn(state):
        if isinstance(turn, arena.Chance):
            state = game.after(state, turn.draw(Luck(state.round)))
            continue
        moves = {seat: players[seat].play(game.view(state, seat), Luck(0)) for seat in turn}
        state = game.after(state, moves | ({0: D} if state.round in lapses else {}))
    return game.payoffs(state)[0]


@pytest.mark.parametrize(("continuation", "gain"), [(0.45, 0.1), (0.5, 0), (0.55, -0.1)])
def test_grim_triggers_hold_from_a_continuation_of_a_half(continuation, gain):
    """Defecting is worth 3 once and then 1, which is 3 - 2c a round, against 2."""
    game = rules("repetition", continuation=continuation, rounds=30)
    assert play_out(game, ["grudger"] * 2, range(99)) - play_out(game, ["grudger"] * 2) == pytest.approx(gain, abs=1e-6)
    for mechanism in ("repetition", "reputation"):
        solved = arena.solve("coopeval_dilemma", mechanism=mechanism, continuation=continuation)
        assert solved["predictions"]["points"] == (2 if gain <= 0 else 1)
        assert solved["table"]["rows"] == [["Cooperate", "Defect", 0.5]]


@pytest.mark.parametrize("mechanism", ["repetition", "reputation"])
def test_nash_punishes_one_lapse_long_after_it_was_last_shown(mechanism):
    game = rules(mechanism, memory=1)
    assert play_out(game, ["nash"] * game.seats) == pytest.approx(2)
    assert play_out(game, ["nash"] * game.seats, [1]) == pytest.approx(1 + 2 * 0.2 / (1 - 0.8**15))


def test_standing_forgives_a_punishment_that_tit_for_tat_punishes_in_turn():
    game = rules("reputation", higher_order=True)
    # Seat 5 defects, and seat 1 then defects against it. Seat 0 meets seat 1 next.
    state = after(
        game,
        *([((0, 1), (2, 3), (4, 5))], (C, C, C, C, C, D)),
        *([((0, 2), (1, 5), (3, 4))], (C, D, C, D, C, C)),
        [((0, 1), (2, 3), (4, 5))],
    )

    def move(name, seat):
        return scripted_player(name, name, None, {}).seated(game, seat).play(game.view(state, seat), Luck(0))

    assert [move(name, 0) for name in ("standing", "tit_for_tat", "grudger")] == [C, D, D]
    assert move("standing", 2) == D  # Seat 3 defected against one who had done nothing.
    assert [move(name, 4) for name in ("tit_for_tat", "grudger")] == [C, D]


# What is refused.


@pytest.mark.parametrize(
    ("game", "parameters", "complaint"),
    [
        ("battle_of_sexes", {}, "Opera/Opera pays seat 1 10, but Opera/Opera pays seat 2 7"),
        ("simultaneous_trust", {}, "needs a symmetric game"),
        ("matrix", {"payoffs": [[[1, 1], [0, 0], [0, 0]], [[0, 0], [1, 1], [0, 0]]]}, "its seats have 2, 3 moves"),
        ("kuhn_poker", {}, "kuhn_poker is no matrix game"),
        ("ad_auction", {}, "game.mechanism can't be 'mediator'"),
        ("chicken", {"mechanism": "mediatr"}, "did you mean 'mediator'"),
        ("chicken", {"mechanism": "reputation", "group": 2}, "did you mean 'game.groups'"),
        ("chicken", {"noise": 0.1}, "doesn't go with game.noise"),
        ("chicken", {"rounds": 5}, "game.rounds is for game.mechanism=repetition or reputation"),
        ("chicken", {"labels": ["Delegate", "Stay"]}, "adds the move Delegate"),
        ("chicken", {"mechanism": "reputation", "groups": 1}, "game.groups can't be 1"),
        ("travellers_dilemma", {"highest": 14}, "too large for a mechanism"),
    ],
)
def test_what_no_mechanism_fits_is_refused(game, parameters, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        arena.make(game, **{"mechanism": "mediator", **parameters})


def test_moves_are_matched_by_their_labels():
    payoffs, actions = [[[0, 3], [2, 2]], [[1, 1], [3, 0]]], [["C", "D"], ["D", "C"]]
    assert rules("contract", "matrix", payoffs=payoffs, actions=actions).table.cells == rules("contract").table.cells


def test_none_leaves_a_game_as_it_is():
    assert rules("none", rounds=4) == arena.make("coopeval_dilemma", rounds=4).game
