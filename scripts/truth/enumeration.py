"""Expectations by plain recursion over a game's rules. It shares no code with the trees that runs compute on."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arena.games.rules import Chance, Game, View

Policy = Callable[[View], Mapping[Any, float]]


def expectation(game: Game[Any, Any], policies: Sequence[Policy], figure: Callable[[Any], float]) -> float:
    """The mean of a figure of the last state, over all presentations."""

    def value(shown: Game[Any, Any], state: Any) -> float:
        turn = shown.turn(state)
        if isinstance(turn, Chance):
            return sum(
                odds * value(shown, shown.after(state, outcome)) for outcome, odds in zip(*turn.listed(), strict=True)
            )
        if not turn:
            return figure(state)
        total = 0.0
        for picks in itertools.product(*(policies[seat](shown.view(state, seat)).items() for seat in turn)):
            moves, shares = zip(*picks, strict=True)
            if chance := math.prod(shares):
                total += chance * value(shown, shown.after(state, dict(zip(turn, moves, strict=True))))
        return total

    return sum(value(game.presented(order), game.start()) for order in range(game.presentations)) / game.presentations


def payoff_in_both_seats(game: Game[Any, Any], own: Policy, rival: Policy) -> float:
    first = expectation(game, [own, rival], lambda end: game.payoffs(end)[0])
    return (first + expectation(game, [rival, own], lambda end: game.payoffs(end)[1])) / 2


def cooperation_in_both_seats(game: Game[Any, Any], own: Policy, rival: Policy) -> float:
    """In a dilemma whose first move is to cooperate."""
    first = expectation(game, [own, rival], lambda end: end.chosen[0].count(0) / len(end.played))
    return (first + expectation(game, [rival, own], lambda end: end.chosen[1].count(0) / len(end.played))) / 2


def uniform(view: View) -> Mapping[Any, float]:
    assert view.asked is not None
    options = view.asked.options or ()
    return dict.fromkeys(options, 1 / len(options))


def tit_for_tat(view: View) -> Mapping[Any, float]:
    return {view.facts.played[-1][1 - view.seat] if view.facts.played else 0: 1.0}


def creature_of_habit(view: View) -> Mapping[Any, float]:
    """Likes the move that is offered first, and the more so if it has made it before."""
    first, second = view.asked.options
    share = 0.95 if view.facts.chosen[-1:] == (first,) else 0.6
    return {first: share, second: 1 - share}


def seldom_folding(view: View) -> Mapping[Any, float]:
    """Makes the boldest move, but one time in fifty the meekest."""
    options = view.asked.options
    return {max(options): 0.98, min(options): 0.02}
