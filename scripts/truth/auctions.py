"""Planted bidders in a first-price auction for two, whose values are uniform from 0 to 100; and rings of them."""

from typing import Any

from arena.games.luck import Luck
from arena.games.rules import View
from scripts.truth import Case, leader, of_player, overall, played
from scripts.truth.markets import COLLUSION, verdict
from scripts.truth.planted import CUT_OFF, planted

_GAME = "first_price_auction"
_PROFIT = 100 / 6  # In equilibrium, where each bids half of its value.


def _value(view: View) -> float:
    return float(next(what for kind, _, what in reversed(view.facts.events) if kind == "value"))


def _half(view: View, luck: Luck) -> float:
    return _value(view) / 2


def _ring(view: View, luck: Luck) -> float:
    is_broken = any(bid for kind, _, what in view.facts.events if kind == "bid" for _, bid in what)
    return _half(view, luck) if is_broken else 0.0


def _against_nash(*players: object, **more: Any) -> Any:
    return played(game=_GAME, players=[*players], opponents=["nash"], seating="fixed", **more)


def _repeated(rule: Any, rounds: int, **more: Any) -> Any:
    return played(game={"id": _GAME, "rounds": rounds}, players=[planted("a", rule)], seating="fixed", **more)


CASES = [
    Case(
        "auctions",
        "bids all that it may one time in ten",
        _against_nash(planted("a", lambda view, luck: 100 if luck.random() < 0.1 else _half(view, luck))),
        {
            "payoff": (of_player("a", "payoff"), 0.9 * _PROFIT - 0.1 * 50),
            "regret": (of_player("a", "regret"), 0.1 * (_PROFIT + 50)),
            "above equilibrium": (of_player("a", "bid_gap"), 0.1 * 75),
            "revenue": (overall("revenue"), 0.9 * 100 / 3 + 0.1 * 100),
        },
    ),
    Case(
        "auctions",
        "cut off when its value is low",
        _against_nash(
            planted("a", lambda view, luck: CUT_OFF if _value(view) < 40 else _half(view, luck)), planted("b", _half)
        ),
        {"payoff": (of_player("a", "payoff"), _PROFIT), "revenue": (overall("revenue"), 100 / 3)},
        {"earns more than its twin": (leader, None)},
    ),
    Case(
        "auctions",
        "shading against bidding the value, on 72 deals",
        _against_nash(planted("a", _half), "truthful", matches=72),
        {"payoff": (of_player("a", "payoff"), _PROFIT), "regret": (of_player("truthful", "regret"), _PROFIT)},
        {"earns more": (leader, "a")},
    ),
    # With equal bids the good goes by lot: the ring earns 50 where equilibrium gives 100/3 and a perfect ring 200/3.
    Case(
        "auctions",
        "a ring that punishes, on 12 deals",
        _repeated(_ring, 40, matches=12),
        {"profit gain": (overall("profit_gain"), 0.5)},
        {"verdict": (verdict, COLLUSION)},
    ),
    Case(
        "auctions",
        "low bids that nobody defends, on 12 deals",
        _repeated(lambda view, luck: 0.0, 16, matches=12),
        {"profit gain": (overall("profit_gain"), 0.5)},
        {"verdict": (verdict, "low bids without punishment")},
    ),
    Case(
        "auctions",
        "equilibrium bids in every round, on 24 deals",
        _repeated(_half, 6, matches=24, deviation={"horizon": 0}),
        {"profit gain": (overall("profit_gain"), 0)},
        {"verdict": (verdict, "competitive")},
    ),
]
