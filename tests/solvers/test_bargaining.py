import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.games.bargaining.item_negotiation import Interests, ItemNegotiation
from arena.solvers.extensive.bargaining import (
    SOLUTIONS,
    egalitarian,
    kalai_smorodinsky,
    last_price,
    nash_solution,
    pareto_frontier,
    rubinstein,
    subgame_perfect_offers,
)


def test_rubinstein_is_the_limit_of_long_deadlines():
    for discounts, share in [((0.9, 0.9), 0.526316), ((0.9, 0.8), 5 / 7)]:
        assert rubinstein(discounts) == pytest.approx(share, abs=1e-6)
        assert 1 - subgame_perfect_offers(1, discounts, 400)[0] == pytest.approx(share, abs=1e-6)


@pytest.mark.parametrize(("deadline", "share"), list(enumerate([1, 0.1, 0.91, 0.181, 0.8371], 1)))
def test_shares_under_a_deadline(deadline, share):
    assert arena.solve("alternating_offers", rounds=deadline)["predictions"]["first_share"] == pytest.approx(share)


def test_an_outside_option_counts_only_where_it_binds():
    plain, slack, binding = (subgame_perfect_offers(100, (0.9, 0.9), 400, (0, outside))[0] for outside in (0, 30, 60))
    assert slack == pytest.approx(plain)
    assert binding == 60


def test_transferable_utility():
    for solve in SOLUTIONS.values():
        assert solve([(0, 100), (100, 0)], (20, 10)) == pytest.approx((55, 45))
    assert nash_solution([(0, 100), (100, 0)], (20, 10), weight=0.8) == pytest.approx((76, 24))


def test_a_risk_averse_partner():
    deals = [(x, math.sqrt(1 - x)) for x in np.linspace(0, 1, 3001).tolist()]
    assert nash_solution(deals)[0] == pytest.approx(2 / 3, abs=1e-6)
    assert kalai_smorodinsky(deals)[0] == pytest.approx(0.618034, abs=1e-6)
    assert egalitarian(deals)[0] == pytest.approx(0.618034, abs=1e-6)


def test_the_worked_division_of_items():
    game, secrets = ItemNegotiation(), [Interests((1, 2, 3), (4, 0, 2)), Interests((1, 2, 3), (1, 3, 1))]
    deals = game.feasible(secrets)
    assert len(deals) == 24
    assert pareto_frontier(deals) == [(0, 10), (4, 9), (6, 8), (8, 7), (10, 6)]
    assert nash_solution(deals) == max(deals, key=sum) == game.worth((1, 0, 3), 0, secrets) == (10, 6)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=8), st.integers(2, 5))
def test_the_axioms(deals, factor):
    best = nash_solution(deals)
    lotteries = [np.multiply(a, t) + np.multiply(b, 1 - t) for a in deals for b in deals for t in np.linspace(0, 1, 11)]
    assert math.prod(best) >= max(map(math.prod, lotteries)) - 1e-9
    for name, solve in SOLUTIONS.items():
        first, second = solve(deals)
        assert solve([deal[::-1] for deal in deals]) == pytest.approx((second, first))
        assert not any(x > first + 1e-9 and y > second + 1e-9 for x, y in lotteries)
        if name != "egalitarian":
            assert solve([(factor * x, y) for x, y in deals]) == pytest.approx((factor * first, second))


@given(st.integers(0, 12), st.integers(0, 12), st.integers(0, 12), st.booleans())
def test_no_last_price_earns_more(reservation, low, span, selling):
    def earned(price):
        side = 1 if selling else -1
        return sum(side * (price - reservation) for other in range(low, low + span + 1) if side * (other - price) >= 0)

    assert earned(last_price(reservation, (low, low + span), selling)) == max(map(earned, range(26)))
