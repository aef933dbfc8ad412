"""What is played again when a run goes on with a higher limit: the moves that were cut off, and what followed them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.record.calls import StoredCall
from arena.record.design import Lineup, identity_key
from arena.record.store import Record
from arena.runner.identity import given_more_room
from arena.runner.setup import Setup


class Reopened(NamedTuple):
    lineup: Lineup
    deal: int
    calls: Sequence[StoredCall]  # Those to set aside.


def reopened(plan: Setup, record: Record) -> Iterator[Reopened]:
    """Nothing, unless the plan raises a player's limit above the stored one. Rounds of training stand as they are."""
    raised = {} if plan.task == "train" else given_more_room(record, plan.identity)
    for condition in plan.conditions:
        names = raised.get(identity_key(condition.label), ())
        for lineup in (each for each in condition.lineups if any(name in names for name in each.players)):
            seats = {seat for seat, name in enumerate(lineup.players) if name in names}
            for deal in record.deals_cut_off(lineup):
                calls = [*record.calls(lineup, range(deal, deal + 1))]
                if not (cut_off := [*_cut_off(calls, seats)]):
                    continue
                if plan.task != "play":  # Its questions don't depend on each other.
                    yield Reopened(lineup, deal, cut_off)
                    continue
                stale = [call for call in calls if call in cut_off or any(_follows(call, each) for each in cut_off)]
                yield Reopened(lineup, deal, stale)
                if plan.is_sequential(lineup):
                    later = sorted({call.deal for call in record.calls(lineup, range(deal + 1, 2**62))})
                    yield from (Reopened(lineup, own, [*record.calls(lineup, range(own, own + 1))]) for own in later)
                    break


def _cut_off(calls: Sequence[StoredCall], seats: set[int]) -> Iterator[StoredCall]:
    """Of each decision that ended without a move for want of room: its calls from the first that was cut off."""
    for (_, _, seat), group in itertools.groupby(calls, lambda call: call.decision):
        own = [*group]
        failed = [*itertools.takewhile(_has_no_move, reversed(own))][::-1]
        if seat in seats:
            yield from itertools.dropwhile(lambda call: call.finish != "cut_off", failed)


def _has_no_move(call: StoredCall) -> bool:
    return call.status in ("invalid", "cut_off", "missing") or (call.status == "shortened" and not call.reply)


def _follows(call: StoredCall, cut_off: StoredCall) -> bool:
    """Whether its prompt may depend on what came of the other. Branch 0 is the match itself."""
    return call.step > cut_off.step and cut_off.branch in (0, call.branch)
