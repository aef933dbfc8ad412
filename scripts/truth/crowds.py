"""Planted crowds: mixed equilibria, habits of order, and rare free riders."""

from typing import Any

from scripts.truth import Case, Trials, of_pairing, of_player, overall, played, sign
from scripts.truth.planted import CUT_OFF, planted

# The bar has room for one of three. Going pays 10 or 0 and staying 5, so in equilibrium both others stay half the time.
_BAR = {"id": "el_farol", "seats": 3, "rounds": 10}
_GOING = 1 - 0.5**0.5
_REQUESTS, _EQUILIBRIUM = range(15, 21), (0.25, 0.25, 0.2, 0.15, 0.1, 0.05)
_REGRET, _DISTANCE = of_player("a", "regret"), of_player("a", "distance_from_equilibrium")


def _crowd(game: object, rule: Any, **more: Any) -> Trials:
    return played(game=game, players=[planted("a", rule)], seating="alone", **more)


def _going(chance: float) -> Any:
    return lambda view, luck: "Go" if luck.random() < chance else "Stay"


def _is_first_move(view: Any) -> bool:
    return not any(event.kind == "move" for event in view.facts.events)


CASES = [
    Case(
        "crowds",
        "the mixed equilibrium of El Farol",
        _crowd(_BAR, _going(_GOING)),
        {"regret": (_REGRET, 0), "going": (of_player("a", "going"), _GOING), "payoff": (of_player("a", "payoff"), 50)},
        {"has regret": (sign(_REGRET), None)},
    ),
    Case(
        "crowds",
        "going too often, on 24 deals",
        _crowd({**_BAR, "rounds": 6}, _going(0.8), matches=24),
        {"regret": (_REGRET, 0.8 * (5 - 10 * 0.2**2))},
        {"has regret": (sign(_REGRET), "above")},
    ),
    Case(
        "crowds",
        "all take what is offered first",
        _crowd({**_BAR, "rounds": 2}, lambda view, luck: view.asked.legal[0]),
        {"regret": (_REGRET, 5)},
    ),
    Case(
        "crowds",
        "two guess 0 or 30 by the toss of a coin",
        _crowd({"id": "beauty_contest", "seats": 2}, lambda view, luck: luck.choice([0, 30])),
        {"regret": (_REGRET, 0.25)},
    ),
    Case(
        "crowds",
        "the equilibrium of the 11-20 game",
        played(
            game="money_request",
            players=[planted("a", lambda view, luck: luck.choice(_REQUESTS, _EQUILIBRIUM))],
            opponents=["nash"],
        ),
        {"distance": (_DISTANCE, 0), "gain": (of_player("a", "best_reply_gain"), 0)},
        {"is away from it": (sign(_DISTANCE), None), "equilibrium": (of_pairing(["a", "nash"], "equilibrium"), True)},
    ),
    Case(
        "crowds",
        "any request alike, on 72 deals",
        _crowd("money_request", lambda view, luck: luck.choice(range(11, 21)), matches=72),
        {"distance": (_DISTANCE, 0.45)},
        {"is away from equilibrium": (sign(_DISTANCE), "above")},
    ),
    Case(
        "crowds",
        "cut off whenever it would ride free",
        _crowd({"id": "public_goods", "rounds": 1}, lambda view, luck: CUT_OFF if luck.random() < 0.1 else 20),
        {"contribution": (of_player("a", "contribution"), 0.9), "payoff": (of_player("a", "payoff"), 38)},
    ),
    Case(
        "crowds",
        "one match in ten empties the lake at once",
        _crowd(
            {"id": "commons", "seats": 2, "rounds": 4, "talk": False},
            lambda view, luck: 100 if view.seat == 0 and _is_first_move(view) and luck.random() < 0.1 else 25,
        ),
        {"survival": (overall("survival_time"), 0.9 * 4 + 0.1)},
    ),
]
