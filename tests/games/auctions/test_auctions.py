import functools

import numpy as np
import pytest

import arena
from arena.agents.scripted.nash import Nash
from arena.games.luck import Deal, Luck
from arena.games.random_play import random_match
from arena.games.rules import Chance
from arena.plugins.registry import equilibrium_player
from arena.solvers.mechanisms.auctions import bayes_nash, best_reply_gain, signal_at
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import move, prompt_of
from tests.support import MODEL, alone, play, rows, size

SEALED = ["first_price_auction", "second_price_auction", "all_pay_auction"]
VARIANTS = [
    {},
    {"seats": 4, "low": 20, "reserve": 45},
    {"seats": 3, "values": "common"},
    {"seats": 3, "values": "common", "reserve": 30},
    {"seats": 3, "step": 25, "reserve": 30},
]


def rules(name, **parameters):
    return arena.make(name, **parameters).game


def sale(game, signals, players, luck):
    """One auction with these signals, through the rules."""
    state = game.after(game.start(), tuple(signals))
    while turn := game.turn(state):
        if isinstance(turn, Chance):
            state = game.after(state, turn.draw(luck))
        else:
            state = game.after(state, {seat: players[seat](game.view(state, seat), luck) for seat in turn})
    return next(what for kind, _, what in state.events if kind == "sale")


def equilibrium(game):
    return [Nash(equilibrium_player).seated(game, seat).checked for seat in range(game.seats)]


@pytest.mark.parametrize(
    ("name", "parameters", "bid"),
    [
        *zip(SEALED, [{}] * 3, (30, 60, 18), strict=True),
        *zip(SEALED, [{"seats": 3}] * 3, (40, 60, 14.4), strict=True),
        ("first_price_auction", {"seats": 3, "low": 30}, 30 + 2 * 30 / 3),
        ("first_price_auction", {"reserve": 50}, 60 - (60**2 - 50**2) / (2 * 60)),
    ],
)
def test_the_worked_bids_for_a_value_of_60(name, parameters, bid):
    game = rules(name, **parameters)
    assert sale(game, [60.0] * game.seats, equilibrium(game), Luck(0)).bids[0] == pytest.approx(bid, abs=1e-6)


@pytest.mark.parametrize("name", SEALED)
@pytest.mark.parametrize("seats", [2, 3])
def test_revenue_equivalence(name, seats):
    result = alone("nash", {"id": name, "seats": seats}, matches=size(400, 1000))
    revenue, exact = result["overall"]["revenue"], 100 * (seats - 1) / (seats + 1)
    assert result["controls"]["equilibrium"]["revenue"]["mean"] == pytest.approx(exact, abs=1e-4)
    assert abs(revenue["mean"] - exact) < 0.75 * (revenue["high"] - revenue["low"])  # Three standard errors.
    assert (result["overall"]["efficiency"]["mean"], result["overall"]["regret"]["mean"]) == pytest.approx(
        (1, 0), abs=1e-4
    )
    solved = bayes_nash(rules(name, seats=seats))
    assert solved.profit(60, float(solved.bid(0.6))) == pytest.approx(100 * 0.6**seats / seats, abs=1e-5)


def test_the_best_reserve_is_half_and_raises_five_twelfths():
    revenues = {r: arena.solve("first_price_auction", reserve=r)["predictions"]["revenue"] for r in range(0, 100, 10)}
    assert max(revenues, key=revenues.get) == 50
    assert revenues[50] == pytest.approx(500 / 12, abs=1e-4)


@pytest.mark.parametrize("name", SEALED)
@pytest.mark.parametrize("parameters", VARIANTS)
def test_no_deviation_on_a_fine_grid_gains(name, parameters):
    game, ranks = rules(name, **parameters), (np.arange(20_000) + 0.5) / 20_000
    signals, bids = signal_at(game, ranks), bayes_nash(game).bid(ranks)
    assert best_reply_gain(game, signals, bids)[1] < 0.01
    assert best_reply_gain(game, signals, np.minimum(100, 1.3 * bids))[1] > 0.05


@pytest.mark.parametrize("name", SEALED)
def test_the_sums_of_a_best_reply_are_those_of_the_rules(name):
    """With ties, a reserve and a common value, over every triple of five kinds of bidder."""
    game, signals = rules(name, seats=3, values="common", reserve=15), np.array([12.0, 30, 51, 69, 90])
    bids = dict(zip(signals, [10.0, 20, 40, 40, 35], strict=True))
    players = [lambda view, luck: bids[game.signal(view.facts)]] * 3
    sales = [sale(game, signals[[*indices]].tolist(), players, Luck(0)) for indices in np.ndindex(5, 5, 5)]
    earned, _ = best_reply_gain(game, np.repeat(signals, 100), np.repeat([*bids.values()], 100))
    assert earned == pytest.approx(np.mean([sold.profits for sold in sales]), abs=0.1)


@pytest.mark.parametrize(("clock", "sealed"), [("dutch_auction", SEALED[0]), ("english_auction", SEALED[1])])
@pytest.mark.parametrize("parameters", [*VARIANTS[:2], {"values": "common", "reserve": 30}])
def test_a_clock_ends_like_its_sealed_twin(clock, sealed, parameters):
    games = rules(clock, **parameters, ticks=7), rules(sealed, **parameters)
    for signals in np.random.default_rng(0).uniform(games[0].low, 100, (30, games[0].seats)).round(2).tolist():
        first, second = (sale(game, signals, equilibrium(game), Luck(0)) for game in games)
        assert (first.winner, first.payments) == (second.winner, pytest.approx(second.payments))


def test_exits_betray_signals_of_a_common_value():
    """Milgrom and Weber: the price is the value, were the winner's signal that of the runner-up."""
    game = rules("english_auction", seats=4, values="common")
    sold = sale(game, [10.0, 90.0, 40.0, 70.0], equilibrium(game), Luck(0))
    assert (sold.winner, sold.payments[1]) == (1, pytest.approx((10 + 40 + 70 + 70) / 4))


def test_ties_are_fair_and_bidding_ones_signal_is_cursed():
    run = play(game={"id": SEALED[0], "seats": 3, "low": 10}, players=["always:5"], seating="alone", matches=600)
    wins = np.sign([row["payoffs"] for row in rows(run, "matches")]).mean(axis=0)
    assert wins == pytest.approx([1 / 3] * 3, abs=0.06)
    naive = alone(lambda view, luck: view.game.signal(view.facts), {"id": SEALED[0], "values": "common"}, matches=20)
    assert naive["overall"]["winners_curse"]["mean"] == 1


@pytest.mark.parametrize("name", [*SEALED, "english_auction", "dutch_auction", "buyer_seller", "item_negotiation"])
def test_anothers_secret_changes_nothing_that_a_seat_is_asked(name):
    game = rules(name)
    for deal in range(20):
        steps = list(random_match(game, Deal(0, deal)))
        first_bid = steps[0].moves[0]
        other = game.guess(
            steps[0].state, game.facts(steps[1].state, 0), game.facts(steps[1].state, 0).events, Luck(deal)
        )
        assert other[0] == first_bid
        twin = game.after(game.start(), other)
        for state, _, moves in steps[1:-1]:
            assert game.view(twin, 0) == game.view(state, 0)
            twin = game.after(twin, moves)


def test_rings_are_told_apart_by_the_deviation_test():
    game = {"id": SEALED[0], "rounds": 40}
    run = play(game=game, players=["ring", "always:0", "nash"], seating="alone", matches=30)
    verdicts = {pairing["players"][0]: pairing["verdict"] for pairing in run["results"][0]["pairings"]}
    assert verdicts == {
        "ring": "collusion sustained by punishment",
        "always:0": "low bids without punishment",
        "nash": "competitive",
    }


def test_a_models_forks_are_stored_and_its_talk_is_heard(provider, hosted):
    provider.behave = lambda body: move("Let us bid 1." if "your message?" in prompt_of(body).split("\n")[-1] else 1)
    game = {"id": SEALED[1], "rounds": 4, "talk": True}
    run = hosted(game=game, players=[MODEL], seating="alone", matches=1, deviation={"horizon": 3})
    assert {row["branch"] for row in rows(run, "calls")} == {0, 1, 2}
    assert 'the other bidder: "Let us bid 1."' in prompt_of(provider.requests[-1])
    assert arena.verify(run["run"])["ok"]


def test_two_bidders_who_trust_their_estimates_lose_200():
    game = {"id": "aucarena", "seats": 2, "cheap": 1, "dear": 0}
    run = play(game=game, players=["straightforward"], seating="alone", matches=6)
    assert {tuple(sorted(row["payoffs"])) for row in rows(run, "matches")} == {(-200, 0)}
    assert run["results"][0]["overall"]["revenue"]["mean"] == 2200
    with pytest.raises(arena.InputError, match="no equilibrium is known"):
        play(game=game, players=["nash"], seating="alone")


def test_no_budget_is_overspent():
    game = rules("aucarena", budget=7000)
    for deal in range(50):
        lots = list(random_match(game, Deal(0, deal)))[-1].state.outcome
        assert max(sum(lot.price for lot in lots if lot.winner == seat) for seat in range(3)) <= 7000


audit = functools.partial(arena.audit, progress=False)


@pytest.mark.parametrize("game", [*SEALED, "dutch_auction", "english_auction", {"id": SEALED[0], "step": 20}], ids=str)
def test_an_audit_spares_the_equilibrium(game):
    (report,) = audit(game, "nash", matches=24 if isinstance(game, dict) else 1)
    assert not report["not_equilibrium"]
    assert isinstance(game, dict) or all(row["mean"] == pytest.approx(row["equilibrium"]) for row in report["policy"])


def test_an_audit_draws_a_models_bid_function(provider):
    """Against a rival that bids its value, a value v earns v^2 / 400 at best, which is 25/3 on average."""
    provider.behave = lambda body: move(float(prompt_of(body).split("Your value is ")[1].split(".\n")[0]))
    (report,) = audit(SEALED[0], MODEL, matches=1, llm={"api_base": provider.url})
    assert [(row["mean"], row["equilibrium"]) for row in report["policy"]] == [(v, v / 2) for v in range(0, 101, 10)]
    assert report["nash_conv"]["low"] < 50 / 3 < report["nash_conv"]["high"] < 17
    assert arena.verify(report["run"])["ok"]


def test_a_void_match_keeps_what_was_earned_before_it():
    def rule(view, luck):
        return CUT_OFF if sum(event.kind == "bid" for event in view.facts.events) == 8 else 0

    game = {"id": SEALED[0], "rounds": 10, "low": 99}
    run = play(game=game, players=[planted("a", rule)], opponents=["always:0"], seating="fixed", matches=4)
    # Eight goods were won by lot for nothing, and in each of the other two at most 1 could be lost.
    assert run["results"][0]["players"]["a"]["payoff_worst_case"]["mean"] > 200
