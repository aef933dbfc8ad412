"""Planted players in the games of elimination, of hidden roles, of mechanisms, and of OpenSpiel."""

import importlib.util
import math
from typing import Any

from arena.games.luck import Luck
from arena.games.rules import View
from scripts.truth import Case, leader, of_pairing, of_player, overall, played
from scripts.truth.planted import CUT_OFF, planted

_GAIN = of_player("a", "best_reply_gain")
# Of five, four are left after the first night. One vote, in which each is as likely to go, then decides the game.
_VILLAGE = {"id": "werewolf", "seats": 5, "seer": False, "doctor": False, "abstain": False, "speaking": "none"}
_ADS = ((3, 0.36), (3, 0.87), (2, 0.31), (2, 0.26))  # Values and relevances.
_ALIKE = 0.9**2 + 0.1**2  # How often two signals agree.


def _uniform(view: View, luck: Luck) -> Any:
    assert view.asked is not None
    return view.asked.random(luck)


def _cut_off_as_the_village(view: View, luck: Luck) -> Any:
    return CUT_OFF if view.facts.briefing.role != "wolf" and luck.random() < 0.1 else _uniform(view, luck)


def _truth(view: Any, luck: Luck) -> Any:
    return view.game.truth(view.facts)


def _specialist(view: View, luck: Luck) -> Any:
    """Accepts nine times in ten, and adds nothing."""
    return ("Accept" if luck.random() < 0.9 else "Reject") if view.facts.question.kind == "answer" else 0


CASES = [
    # The plan is 9, 0, 1. If the third pirate rejects it, the first goes overboard and the second keeps all.
    Case(
        "elimination",
        "a pirate who spurns one offer in ten",
        played(
            game={"id": "pirate_game", "seats": 3, "coins": 10},
            players=[
                "nash",
                "nash",
                planted("a", lambda view, luck: "Yes" if luck.random() < 0.9 else "No"),
            ],
            seating="fixed",
        ),
        {"payoff": (of_player("a", "payoff"), 0.9), "overboard": (overall("overboard"), 0.1)},
    ),
    Case(
        "elimination",
        "the classic truel, on 24 deals",
        played(
            game={"id": "battle_royale", "seats": 3, "hit_rates": [1 / 3, 2 / 3, 1], "rounds": 40},
            players=[{"name": "a", "player": "nash"}, "nash", "nash"],
            seating="fixed",
            matches=24,
        ),
        {"payoff": (of_player("a", "payoff"), 25 / 63), "regret": (of_player("a", "regret"), 0)},
    ),
    Case(
        "hidden roles",
        "both sides vote at random",
        played(game=_VILLAGE, players=[planted("a", _uniform), planted("b", _uniform)]),
        {"village wins": (overall("village_wins"), 1 / 4), "vote accuracy": (of_player("a", "vote_accuracy"), 1 / 3)},
        {"wins more": (leader, None)},
    ),
    Case(
        "hidden roles",
        "often cut off on the weaker side",
        played(game=_VILLAGE, players=[planted("a", _cut_off_as_the_village), planted("b", _uniform)]),
        {"payoff": (of_player("a", "payoff"), (3 / 4 + 4 * 1 / 4) / 5)},
        {"wins more": (leader, None)},
    ),
    Case(
        "mechanisms",
        "true bids for ads",
        played(game="ad_auction", players=[planted("a", _truth)], seating="alone"),
        {
            "welfare": (
                overall("welfare"),
                sum((value * chance) ** 2 for value, chance in _ADS) / sum(map(math.prod, _ADS)) / (3 * 0.87),
            )
        },
    ),
    Case(
        "mechanisms",
        "a peer who lies one time in ten",
        played(
            game={"id": "peer_prediction", "accuracy": 0.9},
            players=[planted("a", lambda view, luck: _truth(view, luck) ^ (luck.random() < 0.1))],
            opponents=["nash"],
            seating="fixed",
        ),
        {"gain": (_GAIN, 0.1 * (2 * _ALIKE - 1) * math.log(_ALIKE / (1 - _ALIKE)))},
        {"equilibrium": (of_pairing(["a", "nash"], "equilibrium"), False)},
    ),
    Case(
        "mechanisms",
        "a specialist who rejects one offer in ten",
        played(
            game={"id": "fine_tuning", "rounds": 1, "talk": False},
            players=["nash", planted("a", _specialist)],
            seating="fixed",
        ),
        {"agreement": (overall("agreement"), 0.9)},
    ),
    Case(
        "mechanisms",
        "creators in equilibrium",
        played(game="creator_contest", players=["nash"], seating="alone"),
        {"regret": (of_player("nash", "regret"), 0)},
    ),
]

if importlib.util.find_spec("pyspiel"):
    # From piles of 1 and 3, only one of the four first moves wins. Every later move of the winner is forced.
    CASES.append(
        Case(
            "openspiel",
            "random moves in Nim",
            played(
                game={"id": "openspiel/nim", "pile_sizes": [1, 3]},
                players=[planted("a", _uniform)],
                opponents=["nash"],
                seating="fixed",
            ),
            {"payoff": (of_player("a", "payoff"), -0.5), "gain": (_GAIN, 1.5)},
            {"equilibrium": (of_pairing(["a", "nash"], "equilibrium"), False)},
        )
    )
