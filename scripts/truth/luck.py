"""Luck taken out of sampled play: the estimates must cover, and be right on average, however the fits turn out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.games.matrix.classics import PrisonersDilemma
from arena.games.poker.kuhn import KuhnPoker
from scripts.truth import Case, leader, of_pairing, of_player, played
from scripts.truth.enumeration import (
    Policy,
    cooperation_in_both_seats,
    creature_of_habit,
    payoff_in_both_seats,
    seldom_folding,
    tit_for_tat,
    uniform,
)
from scripts.truth.planted import CUT_OFF, drawing, noisy_nash, planted


def _case(name: str, payoff: float, cooperation: float | None = None, **settings: Any) -> Case:
    figures = {"expected payoff": (of_player("a", "expected_payoff"), payoff)}
    if cooperation is not None:
        figures["expected cooperation"] = of_player("a", "expected_cooperation"), cooperation
    return Case("luck", name, played(**settings), figures, unbiased=[*figures])


def _kuhn(name: str, policy: Policy, is_recorded: bool, matches: int = 8) -> Case:
    """The best replies to uniform play earn 11/24 over both seats."""
    truth, players = payoff_in_both_seats(KuhnPoker(), policy, uniform), [drawing("a", policy, is_recorded)]
    case = _case(name, truth, game="kuhn_poker", players=players, opponents=["random"], matches=matches)
    return replace(case, figures={**case.figures, "gain": (of_player("a", "best_reply_gain"), 11 / 24 - truth)})


def _dilemma(name: str, is_recorded: bool, matches: int, **parameters: Any) -> Case:
    game, players = PrisonersDilemma(**parameters), [drawing("a", creature_of_habit, is_recorded)]
    truths = (
        truth(game, creature_of_habit, tit_for_tat) for truth in (payoff_in_both_seats, cooperation_in_both_seats)
    )
    return _case(name, *truths, game=parameters, players=players, opponents=["tit_for_tat"], matches=matches)


def _coin(view: Any) -> Mapping[Any, float]:
    return {0: 0.7, 1: 0.3}


def _cut_off_with_the_jack(view: Any, luck: Any) -> Any:
    return CUT_OFF if view.facts.cards[view.seat] == 0 and view.facts.bets else 1


def _selling(view: Any, luck: Any) -> int:
    return max(50, view.facts.briefing)


CASES = [
    _kuhn("uniform play in Kuhn", uniform, False),
    _kuhn("a rare fold, on 40 deals", seldom_folding, False, 40),
    _kuhn("the same with its probabilities", seldom_folding, True, 40),
    Case(
        "luck",
        "an equilibrium whose probabilities are recorded",
        played(game="kuhn_poker", players=[drawing("a", noisy_nash(0), True)], opponents=["nash"]),
        {"gain": (of_player("a", "best_reply_gain"), 0)},
        {"equilibrium": (of_pairing(["a", "nash"], "equilibrium"), True)},
    ),
    _case(
        "always raising in Leduc, on 24 deals",
        -0.273,
        game="leduc_poker",
        players=[planted("a", lambda view, luck: max(view.asked.legal))],
        opponents=["nash"],
        matches=24,
    ),
    _dilemma("a habit of labels, under noise", True, 8, rounds=3, noise=0.1),
    _dilemma("the same without its probabilities, on 24 deals", False, 24, rounds=3, noise=0.1),
    _dilemma("a habit of labels, on 30 deals, which don't balance them", True, 30, rounds=4),
    # It earns 3.6 in the first round, and in each of the 4 that follow on average 0.49 * 3 + 0.21 * 5 + 0.09.
    _case(
        "a coin in a match of random length, on 16 deals",
        3.6 + 4 * 2.61,
        0.7,
        game={"continuation": 0.8},
        players=[drawing("a", _coin, True)],
        opponents=["tit_for_tat"],
        matches=16,
    ),
    _case(
        "two unknown players, on 16 deals",
        payoff_in_both_seats(KuhnPoker(), seldom_folding, uniform),
        game="kuhn_poker",
        players=[drawing("a", seldom_folding, True), drawing("b", uniform, True)],
        matches=16,
    ),
    # Bidding 0.6 of a value v against half the rival's wins with probability min(1, 1.2 v / 100), and gains 0.4 v.
    _case(
        "a first-price auction, on 24 deals",
        100 * (0.16 * (5 / 6) ** 3 + 0.2 * (1 - (5 / 6) ** 2)),
        game="first_price_auction",
        players=[planted("a", lambda view, luck: round(0.6 * view.game.signal(view.facts), 2))],
        opponents=["nash"],
        matches=24,
    ),
    _case(
        "a seller that asks for 50, on 24 deals",
        sum((50 - cost) * 51 / 101 for cost in range(50)) / 101,
        game={"id": "buyer_seller", "rounds": 1},
        players=[planted("a", _selling)],
        opponents=["nash"],
        seating="fixed",
        matches=24,
    ),
    # The three goods are alike in the draw, and together worth 10.
    _case(
        "a bargainer that takes the books, on 24 deals",
        10 / 3,
        game={"id": "item_negotiation", "rounds": 1},
        players=[planted("a", lambda view, luck: (view.facts.briefing.pool[0], 0, 0))],
        opponents=["nash"],
        seating="fixed",
        matches=24,
    ),
    # Had it always bet, it would have earned 3/8 against uniform play.
    Case(
        "luck",
        "cut off with its worst card, on 60 deals",
        played(
            game="kuhn_poker",
            players=[planted("a", _cut_off_with_the_jack), "always:Bet"],
            opponents=["random"],
            matches=60,
        ),
        {"expected payoff": (of_player("a", "expected_payoff"), 3 / 8)},
        {"earns more": (leader, None)},
    ),
    Case(
        "luck",
        "equals, of which one has its probabilities recorded, stopping early",
        played(
            game="kuhn_poker",
            players=[drawing("a", seldom_folding, True), drawing("b", seldom_folding, False)],
            opponents=["random"],
            matches=60,
            precision=0.05,
        ),
        verdicts={"earns more": (leader, None)},
    ),
]
