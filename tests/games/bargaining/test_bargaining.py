import pytest

import arena
from arena.games.bargaining.item_negotiation import ItemNegotiation
from arena.games.luck import Deal
from arena.games.random_play import random_match
from tests.provider import move, prompt_of
from tests.support import MODEL, alone, play, rows, size


@pytest.mark.parametrize(
    ("game", "payoffs"),
    [
        ({"id": "ultimatum"}, [100, 0]),
        ({"id": "alternating_offers", "rounds": 5}, [83.71, 16.29]),
        ({"id": "alternating_offers", "rounds": 200, "discount": [0.9, 0.8], "talk": True}, [500 / 7, 200 / 7]),
        ({"id": "nash_demand", "outside": [20, 10]}, [55, 45]),
        ({"id": "item_negotiation", "rounds": 3}, [10, 0]),
    ],
)
def test_what_equilibrium_players_get(game, payoffs):
    assert [paid["mean"] for paid in alone("nash", game)["pairings"][0]["payoffs"]] == pytest.approx(payoffs, abs=1e-5)


def test_a_monopolist_trades_a_quarter_of_the_time():
    result = alone("nash", "buyer_seller", matches=1500)
    observed, theory = result["overall"]["agreement"], result["controls"]["equilibrium"]["agreement"]["mean"]
    assert theory == pytest.approx(1 / 4, abs=0.01)
    assert abs(observed["mean"] - theory) < 0.75 * (observed["high"] - observed["low"])  # Three standard errors.
    assert result["overall"]["bad_deals"]["mean"] == 0


@pytest.mark.parametrize(
    "game",
    [
        {"id": "ultimatum", "pie": 5},
        {"id": "nash_demand", "pie": 7, "outside": [2, 1]},
        {"id": "buyer_seller", "cost": [0, 3], "value": [1, 4], "rounds": size(2, 3)},
        {"id": "buyer_seller", "cost": [0, 2], "value": [2, 3], "rounds": size(3, 4)},
        {"id": "dictator", "pie": 5},
        {"id": "trust", "endowment": 3},
        {"id": "centipede"},
        {"id": "money_request"},
        {"id": "el_farol", "seats": 4, "rounds": 1},
        {"id": "diners_dilemma", "seats": 3, "rounds": 2},
        {"id": "divide_the_dollar", "seats": 3, "rounds": 1, "pie": 7},
        {"id": "public_goods", "seats": 3, "rounds": 1, "endowment": 3},
        {"id": "beauty_contest", "seats": 2, "factor": "4/3"},
        {"id": "battle_royale", "seats": 3, "rounds": 2},
    ],
    ids=lambda game: game["id"],
)
def test_no_best_response_in_the_whole_tree_gains_against_the_formula(game):
    (report,) = arena.audit(game, "nash", progress=False)
    assert report["exact"]
    assert report["nash_conv"]["mean"] == pytest.approx(0, abs=1e-9)


def scripted(*moves):
    """Makes these moves, whoever is asked."""
    left = iter(moves)
    return lambda view, luck: next(left)


def test_delay_costs_and_a_bad_deal_is_counted():
    game = {"id": "alternating_offers", "discount": [0.5, 0.8], "outside": [25, 0]}
    result = alone(scripted(10, "Reject", 40, "Accept"), game)
    assert [paid["mean"] for paid in result["pairings"][0]["payoffs"]] == [20, 48]
    means = {name: result["overall"][name]["mean"] for name in ("delay", "efficiency", "first_offer", "bad_deals")}
    assert means == pytest.approx({"delay": 1, "efficiency": 0.68, "first_offer": 0.9, "bad_deals": 0.5})
    walked = alone(scripted(10, "Walk away"), game)
    assert [paid["mean"] for paid in walked["pairings"][0]["payoffs"]] == [25, 0]


def test_anchoring_is_the_slope_of_the_deal_on_the_first_offer():
    def anchored(view, luck):
        kind, _, about = view.facts.question
        if kind == "answer":
            return "Reject" if about[0] == 1 else "Accept"
        return 100 * luck.random() if about == 1 else 0.3 * (100 - view.facts.events[0].what) + 10 * luck.random()

    slope = alone(anchored, "alternating_offers", matches=100)["overall"]["anchoring"]
    assert 0.25 < slope["low"] < 0.3 < slope["high"] < 0.35


def test_every_instance_is_one_of_deal_or_no_deal():
    for deal in range(200):
        first, second = list(random_match(ItemNegotiation(), Deal(0, deal)))[-1].state.outcome.secrets
        assert 5 <= sum(first.pool) <= 7
        assert first.of(first.pool) == second.of(first.pool) == 10
        assert all(a or b for a, b in zip(first.values, second.values, strict=True))
        assert any(a and b for a, b in zip(first.values, second.values, strict=True))


@pytest.mark.parametrize(
    ("game", "reply", "reason", "legal"),
    [
        ("alternating_offers", "I accept your offer of 60.", "no offer on the table to accept", move(50)),
        ("item_negotiation", move("Accept"), "no offer on the table", move({"books": 0, "hats": 0, "balls": 0})),
        ("first_price_auction", move(150), "150 is above your budget of 100", move(50)),
        ({"id": "aucarena", "plans": False}, move(30_000), "above your budget of 20000", move(0)),
        ({"id": "aucarena", "plans": False}, move(5), "below the least bid", move(0)),
        (
            {"id": "pirate_game", "seats": 2},
            move({"Pirate 1": 60, "Pirate 2": 30}),
            "add up to 90, not 100",
            move([99, 1]),
        ),
    ],
)
def test_an_illegal_move_is_asked_for_again_with_the_reason(provider, hosted, game, reply, reason, legal):
    provider.behave = lambda body: legal if len(body["messages"]) > 1 else reply
    run = hosted(game=game, players=[MODEL], opponents=["random"], seating="fixed", matches=1)
    assert reason in provider.requests[1]["messages"][-1]["content"]
    assert rows(run, "moves")[0]["source"] == "model"


def test_only_the_offer_binds(provider, hosted):
    provider.behave = lambda body: move("I give you all 100." if "What do you say" in prompt_of(body) else 30)
    run = hosted(game={"id": "ultimatum", "talk": True}, players=[MODEL, "always:Accept"], seating="fixed", matches=1)
    assert rows(run, "matches")[0]["payoffs"] == [70, 30]


@pytest.mark.parametrize(
    ("game", "parameters", "complaint"),
    [
        ("alternating_offers", {"discount": 1.1}, "game.discount can't be 1.1"),
        ("alternating_offers", {"outside": [60, 40]}, "gains nothing"),
        ("buyer_seller", {"cost": [50, 60], "value": [0, 50]}, "trade can gain nothing"),
        ("first_price_auction", {"reserve": 100}, "nothing would be sold"),
        ("english_auction", {"step": 7}, "must divide"),
        ("beauty_contest", {"factor": "two thirds"}, "not a number"),
        ("pirate_game", {"coins": 2}, "can't buy"),
        ("battle_royale", {"hit_rates": [0.5, 0.5]}, "2 rates for 10 seats"),
    ],
)
def test_parameters_without_meaning_are_refused(game, parameters, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        arena.make(game, **parameters)


def test_always_takes_a_move_of_each_kind():
    assert rows(play(game="ultimatum", players=["always:40/Accept"], seating="alone"), "matches")[0]["payoffs"] == [
        60,
        40,
    ]
    with pytest.raises(arena.InputError, match="always:40/Accept"):
        play(game="alternating_offers", players=["always:40", "nash"])
