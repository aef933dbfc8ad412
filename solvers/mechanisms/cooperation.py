"""What a mechanism can sustain in a symmetric game, and with which trigger, plan or contract."""

import functools
import math
from fractions import Fraction
from typing import NamedTuple

from arena.games.cooperation.contract import with_payments
from arena.games.cooperation.voting import Proposal
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form.best_response import own_first
from arena.solvers.normal_form.common_play import (
    against_all,
    common_payoff,
    is_stable,
    mixed_payoff,
    stable_moves,
    worst_equilibrium,
)


@functools.lru_cache(maxsize=256)
def fallback_payoff(table: PayoffTable) -> Fraction:
    """What each seat gets in the equilibrium that is played where a mechanism sustains nothing better."""
    return mixed_payoff(table, worst_equilibrium(table))


def by_payoff(table: PayoffTable) -> list[int]:
    """The moves, beginning with the one that pays most if all make it."""
    return sorted(range(table.shape[0]), key=lambda move: -common_payoff(table, move))


class Trigger(NamedTuple):
    """A grim trigger (Friedman, 1971): all make `move` until anyone doesn't, and then `threat` for ever."""

    move: int
    threat: int
    patience: Fraction  # The least chance of another round at which that is an equilibrium.


@functools.lru_cache(maxsize=256)
def triggers(table: PayoffTable) -> list[Trigger]:
    """Those that are an equilibrium at some chance of another round, the best first.

    A seat forgets old rounds, so a punishment lasts only if it shows in every record. So it is a pure equilibrium.
    """
    if not stable_moves(table):
        return []
    threat = worst_equilibrium(table).index(Fraction(1))
    punished, found = common_payoff(table, threat), []
    for move in by_payoff(table):
        reward, temptation = common_payoff(table, move), max(against_all(table, move))
        if reward > punished:
            found.append(Trigger(move, threat, (temptation - reward) / (temptation - punished)))
    return found


def best_trigger(table: PayoffTable, continuation: Fraction) -> Trigger | None:
    return next((trigger for trigger in triggers(table) if trigger.patience <= continuation), None)


def all_delegate(table: PayoffTable, plan: Proposal) -> bool:
    """Whether it is an equilibrium that all delegate to the mediator with this plan."""
    return common_payoff(table, plan[-1]) >= max(against_all(table, plan[-2]))


def mediated_move(table: PayoffTable, plan: Proposal) -> int | None:
    """The move that a plan sustains, if that pays no less than the fallback.

    Under any plan it is also an equilibrium that nobody delegates, since a lone delegate only gets a move made.
    """
    is_worth_it = common_payoff(table, plan[-1]) >= fallback_payoff(table)
    return plan[-1] if is_worth_it and all_delegate(table, plan) else None


@functools.lru_cache(maxsize=256)
def best_plan(table: PayoffTable) -> Proposal:
    """The best common move if all delegate, and else the one that leaves least to a seat that doesn't.

    If this plan sustains no move, then none does.
    """
    threat = min(range(table.shape[0]), key=lambda move: max(against_all(table, move)))
    return (*[threat] * (table.seats - 1), by_payoff(table)[0])


@functools.lru_cache(maxsize=1024)
def contracted_move(table: PayoffTable, payments: Proposal) -> int | None:
    """The best move that a contract sustains, if that pays no less than the fallback. Payments cancel if all make it.

    Under any contract it is also an equilibrium that nobody signs, since one signature changes nothing.
    """
    changed = with_payments(table, payments)
    worthwhile = (move for move in by_payoff(table) if common_payoff(table, move) >= fallback_payoff(table))
    return next((move for move in worthwhile if is_stable(changed, move)), None)


@functools.lru_cache(maxsize=256)
def contract_for(table: PayoffTable, move: int, limit: int) -> Proposal:
    """The least whole payment that makes a move strictly dominant. What is past the limit is a fine on the others."""
    payoffs = own_first(table.exact, 0)
    gains = [max(payoffs[other] - payoffs[move]) for other in range(len(payoffs)) if other != move]
    needed = max(0, math.floor(max(gains, default=-1)) + 1)
    payment = min(needed, limit)
    return tuple(payment if other == move else max(payment - needed, -limit) for other in range(len(payoffs)))


@functools.lru_cache(maxsize=256)
def best_contract(table: PayoffTable, limit: int) -> Proposal:
    """One that sustains the best move that any can, or else one without payments."""
    for move in by_payoff(table):
        if contracted_move(table, payments := contract_for(table, move, limit)) == move:
            return payments
    return (0,) * table.shape[0]
