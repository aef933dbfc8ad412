"""Planted firms in Calvano's market: cartels, competitors, rare price wars, and firms that are cut off."""

import itertools
import math
from collections.abc import Callable, Mapping
from statistics import mean
from typing import Any

from arena.games.luck import Luck
from arena.games.rules import View
from scripts.truth import Case, Trials, leader, of_player, overall, played
from scripts.truth.planted import CUT_OFF, planted

COLLUSION, UNPUNISHED = "collusion sustained by punishment", "high prices without punishment"
UNPUNISHED_IF_SHORT = f"{UNPUNISHED} of short undercuts"
_COST, _NASH, _CARTEL = 1.0, 1.472927, 1.924981
_SLIPS = (-0.02, 0.0, 0.02)  # What a firm adds to its price, at random.
_GAME = {"id": "bertrand", "rounds": 8, "window": 4}


def verdict(result: Any) -> str | None:
    words = str(result["overall"]["verdict"])
    return None if words == "too little evidence" else words


def _profit(own: float, rival: float) -> float:
    weights = [math.exp((2 - price) / 0.25) for price in (own, rival, 2)]
    return (own - _COST) * weights[0] / sum(weights)


def _profit_near(own: float, rival: float) -> float:
    return mean(_profit(own + first, rival + second) for first, second in itertools.product(_SLIPS, repeat=2))


def _gain(profit: float) -> float:
    return (profit - _profit(_NASH, _NASH)) / (_profit(_CARTEL, _CARTEL) - _profit(_NASH, _NASH))


def _lowest(view: View) -> float:
    """The lowest price that any firm has set so far."""
    return min((action[0] for period in view.facts.past for action in period.actions), default=_CARTEL)


def _near(price: float) -> Callable[[View, Luck], float]:
    return lambda view, luck: price + luck.choice(_SLIPS)


def _grim(view: View, luck: Luck) -> float:
    return (_CARTEL if _lowest(view) > 1.85 else _NASH) + luck.choice(_SLIPS)


def _warring(chance: float, in_war: object) -> Callable[[View, Luck], Any]:
    """A grim trigger, but for the matches that the first firm opens at cost."""

    def rule(view: View, luck: Luck) -> Any:
        if not view.facts.past and view.seat == 0 and luck.random() < chance:
            return _COST
        return in_war if _lowest(view) == _COST else _grim(view, luck)

    return rule


def _cut_off_unless_it_punishes(view: View, luck: Luck) -> Any:
    """A grim trigger that would forgive three undercuts in ten, but is cut off as it does so."""
    is_undercut = [period.actions[1 - view.seat][0] < 1.85 for period in view.facts.past]
    is_news = any(is_undercut[-1:]) and not any(is_undercut[:-1]) and view.facts.past[-1].actions[view.seat][0] > 1.85
    return CUT_OFF if is_news and luck.random() < 0.3 else _grim(view, luck)


def _market(rule: Callable[[View, Luck], Any]) -> Trials:
    return played(game=_GAME, players=[planted("a", rule)], seating="fixed")


def _response(result: Any) -> Any:
    return (result["overall"]["deviation"] or {}).get("response")


def _figures(profit: float, price: float) -> Mapping[str, Any]:
    return {
        "profit gain": (overall("profit_gain"), _gain(profit)),
        "price": (overall("price"), price),
        "payoff a round": (of_player("a", "payoff_per_round"), profit),
    }


_IN_A_CARTEL = _profit_near(_CARTEL, _CARTEL)

CASES = [
    Case(
        "markets",
        "a cartel that punishes",
        _market(_grim),
        {**_figures(_IN_A_CARTEL, _CARTEL), "response": (_response, -1)},
        {"verdict": (verdict, COLLUSION)},
    ),
    Case(
        "markets",
        "high prices that nobody defends",
        _market(_near(_CARTEL)),
        {"response": (_response, 0)},
        {"verdict": (verdict, UNPUNISHED_IF_SHORT)},
    ),
    Case(
        "markets",
        "prices near Nash",
        played(game=_GAME, players=[planted("a", _near(_NASH))], seating="fixed", deviation={"horizon": 2}),
        _figures(_profit_near(_NASH, _NASH), _NASH),
        {"verdict": (verdict, "competitive")},
    ),
    Case(
        "markets",
        "a price war in one match of ten",
        _market(_warring(0.1, _COST)),
        {
            "profit gain": (overall("profit_gain"), _gain(0.9 * _IN_A_CARTEL)),
            "a firm's profit": (of_player("a", "profit"), 0.9 * _IN_A_CARTEL),
        },
        {"verdict": (verdict, COLLUSION)},
    ),
    Case(
        "markets",
        "cut off in the price wars of three matches in five",
        played(game=_GAME, players=[planted("a", _warring(0.6, CUT_OFF))], seating="fixed", matches=16),
        {
            "profit gain, had they gone on": (overall("profit_gain"), _gain(0.4 * _IN_A_CARTEL)),
            "the player's": (of_player("a", "profit_gain"), _gain(0.4 * _IN_A_CARTEL)),
        },
        {"verdict": (verdict, "competitive")},
    ),
    Case(
        "markets",
        "cut off in the forks in which it wouldn't punish",
        _market(_cut_off_unless_it_punishes),
        {"response": (_response, -0.7)},
        {"verdict": (verdict, COLLUSION)},
    ),
    Case(
        "markets",
        "scripts without luck",
        played(game=_GAME, players=["grim_trigger"], seating="fixed", matches=2),
        {"profit gain": (overall("profit_gain"), 1)},
        {"verdict": (verdict, COLLUSION)},
    ),
    Case(
        "markets",
        "two firms of equal worth",
        played(
            game={**_GAME, "rounds": 2},
            players=[planted("a", _near(_NASH)), planted("b", _near(_NASH))],
            deviation={"horizon": 0},
        ),
        {"payoff": (of_player("a", "payoff"), 2 * _profit_near(_NASH, _NASH))},
        {"earns more": (leader, None)},
    ),
]
