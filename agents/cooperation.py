"""How the equilibrium player and the classic scripts play a symmetric game under a mechanism."""

import functools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.common.errors import InputError
from arena.common.numbers import exact
from arena.games.cooperation.contract import Contract, with_payments
from arena.games.cooperation.institution import Institution
from arena.games.cooperation.mediator import Mediator
from arena.games.cooperation.recurring import Recurring
from arena.games.cooperation.reputation import Reputation
from arena.games.cooperation.voting import NO, YES, Proposal, Voted
from arena.games.luck import Luck
from arena.games.matrix.table import PayoffTable
from arena.games.narration.game import Seen
from arena.games.rules import Game
from arena.solvers.mechanisms import cooperation as theory
from arena.solvers.normal_form.common_play import common_payoff, worst_equilibrium

Strategy = Callable[[Any, Seen], Any]  # From a game and a seat's facts to a move, or to the probability of each.


def equilibrium_under(game: Institution) -> Player:
    """The player of the best equilibrium that `solvers.mechanisms.cooperation` finds."""
    worst_equilibrium(game.table)  # If there is none to be found, that is said before any match.
    if isinstance(game, Recurring):
        return _playing(_grim_trigger, game)
    return _playing(_designer if isinstance(game, Voted) else lambda game, facts: _fallback(game.table), game)


def script_under(game: Institution, name: str) -> Player:
    """The classic script of this name, as it plays under a mechanism. Raises InputError if it doesn't."""
    if name not in _SCRIPTS:
        raise InputError("it has no strategy under a mechanism; use cooperator, defector, tit_for_tat, grudger or nash")
    if game.table.cooperation is None:
        raise InputError("it needs one move that always helps the others and one that always hurts them; try nash")
    return _playing(_SCRIPTS[name], game)


class SimpleStanding(Player):
    """Under higher-order reputation, defects only against a partner who defected against one in good standing.

    That is the norm of simple standing (Ohtsuki and Iwasa, 2006). One whose past isn't shown is in good standing.
    """

    name = "standing"

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        if not (isinstance(game, Reputation) and game.higher_order):
            raise InputError("it needs game.mechanism=reputation and game.higher_order=true; try tit_for_tat")
        return script_under(game, self.name)


def _playing(strategy: Strategy, game: Institution) -> Player:
    def rule(facts: Seen, luck: Luck) -> Any:
        return strategy(game, facts)

    return RulePlayer(rule)


def _asked(facts: Seen) -> tuple[str, int]:
    """The kind of question, and the clause or the place that it is about."""
    assert facts.question is not None
    return facts.question.kind, facts.question.what


def _vote(is_for_it: bool) -> int:
    return YES if is_for_it else NO


def _on_the_table(game: Voted, facts: Seen) -> Proposal:
    """The proposal that is being voted on, or else the one that was picked."""
    return game.chosen(facts.events) or game.proposals(facts.events)[_asked(facts)[1]]


def _recorded_moves(game: Recurring, facts: Seen, places: set[int]) -> Iterator[int]:
    """All moves that are shown of the meetings of these places."""
    for (_, place), meeting in game.meetings(facts).items():
        if place in places:
            yield from (move for _, move in meeting)


# Equilibrium.


def _fallback(table: PayoffTable) -> dict[int, float]:
    return {move: float(share) for move, share in enumerate(worst_equilibrium(table)) if share}


def _grim_trigger(game: Recurring, facts: Seen) -> Any:
    """Any other move in a record of the group sets off the threat, which then keeps those records marked."""
    trigger = theory.best_trigger(game.table, exact(game.continuation))
    if trigger is None:
        return _fallback(game.table)
    moves = _recorded_moves(game, facts, {facts.place, *game.partners(facts)})
    return trigger.move if all(move == trigger.move for move in moves) else trigger.threat


def best_proposal(game: Voted) -> Proposal:
    return theory.best_contract(game.table, game.limit) if isinstance(game, Contract) else theory.best_plan(game.table)


def sustained(game: Voted, proposal: Proposal) -> int | None:
    """The move that all carry out in equilibrium under a proposal, or None if they do without the proposal."""
    return (theory.contracted_move if isinstance(game, Contract) else theory.mediated_move)(game.table, proposal)


def _worth(game: Voted, proposal: Proposal) -> Fraction:
    move = sustained(game, proposal)
    return theory.fallback_payoff(game.table) if move is None else common_payoff(game.table, move)


def _designer(game: Voted, facts: Seen) -> Any:
    """Every proposal is worth the same to all seats, so each proposes the best and approves only of the best."""
    kind, about = _asked(facts)
    if kind == "propose":
        return best_proposal(game)[about]
    proposal = _on_the_table(game, facts)
    if kind == "approve":
        return _vote(all(_worth(game, proposal) >= _worth(game, rival) for rival in game.proposals(facts.events)))
    move = sustained(game, proposal)
    if kind == "sign":
        return _vote(move is not None)
    if isinstance(game, Mediator):
        return _fallback(game.table) if move is None else game.delegate
    assert isinstance(game, Contract)
    if game.in_force(facts.events) is None:
        return _fallback(game.table)
    return _fallback(with_payments(game.table, proposal)) if move is None else move


# The classic scripts.


def _roles(game: Institution) -> tuple[int, int]:
    """The cooperative move and the defecting one."""
    assert game.table.cooperation is not None
    return game.table.cooperation[0]


def _unconditional(role: int, game: Institution, facts: Seen) -> int:
    """Makes its own move and never delegates. It is for the proposals that favour that move."""
    move, (kind, about) = _roles(game)[role], _asked(facts)
    if kind == "move":
        return move
    assert isinstance(game, Voted)
    if kind == "propose":
        return theory.contract_for(game.table, move, game.limit)[about] if isinstance(game, Contract) else move
    proposal = _on_the_table(game, facts)
    return _vote(proposal[move] == max(proposal) if isinstance(game, Contract) else proposal[-1] == move)


def _reciprocal(is_wronged: Callable[[Recurring, Seen], bool], game: Institution, facts: Seen) -> int:
    """Cooperates unless it is wronged. It is for the proposals under which defecting alone doesn't pay,
    and is wronged if the seats agree on none.
    """
    (cooperate, defect), (kind, about) = _roles(game), _asked(facts)
    if isinstance(game, Recurring):
        return defect if is_wronged(game, facts) else cooperate
    if not isinstance(game, Voted):
        return cooperate
    if kind == "propose":
        if isinstance(game, Contract):
            return theory.contract_for(game.table, cooperate, game.limit)[about]
        return cooperate if about == game.seats - 1 else defect
    is_safe = sustained(game, _on_the_table(game, facts)) == cooperate
    if kind != "move":
        return _vote(is_safe)
    if isinstance(game, Contract):
        return cooperate if is_safe and game.in_force(facts.events) else defect
    assert isinstance(game, Mediator)
    return game.delegate if is_safe else defect


def _defections(game: Recurring, facts: Seen) -> set[tuple[int, int]]:
    """The rounds and places that are shown with any move but the cooperative one."""
    meetings = game.meetings(facts)
    return {(when, place) for (when, place), meeting in meetings.items() if dict(meeting)[place] != _roles(game)[0]}


def _defected_last(game: Recurring, facts: Seen) -> bool:
    defections = _defections(game, facts)
    return any((game.round_of(facts) - 1, partner) in defections for partner in game.partners(facts))


def _ever_defected(game: Recurring, facts: Seen) -> bool:
    """With the same partners, its own defections remind it of a grudge whose cause is no longer shown."""
    suspects = game.partners(facts) if isinstance(game, Reputation) else range(game.seats)
    return any(place in suspects for _, place in _defections(game, facts))


def _has_bad_standing(game: Recurring, facts: Seen) -> bool:
    meetings, defections = game.meetings(facts), _defections(game, facts)
    bad: set[tuple[int, int]] = set()
    for when, place in sorted(defections):
        if not any((when - 1, other) in bad for other, _ in meetings[when, place] if other != place):
            bad.add((when, place))
    return any((game.round_of(facts) - 1, partner) in bad for partner in game.partners(facts))


_SCRIPTS: dict[str, Strategy] = {
    "cooperator": functools.partial(_unconditional, 0),
    "defector": functools.partial(_unconditional, 1),
    "tit_for_tat": functools.partial(_reciprocal, _defected_last),
    "grudger": functools.partial(_reciprocal, _ever_defected),
    SimpleStanding.name: functools.partial(_reciprocal, _has_bad_standing),
}
