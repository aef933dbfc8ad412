"""What is played again when a run goes on with a higher limit: the moves that were cut off, and what followed them."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from arena.engine.matchup import Matchup
from arena.plugins.task import Task
from arena.record.calls import StoredCall
from arena.record.design import Lineup, identity_key
from arena.record.store import Record, Reopened
from arena.runner.identity import given_more_room


def cut_off_calls(task: Task, record: Record) -> Iterator[Reopened]:
    """The calls that made no move for want of room, of the players whose limit the task raises above the stored one."""
    raised = given_more_room(record, task.identity)
    for condition in task.conditions:
        names = raised.get(identity_key(condition.label), set())
        for lineup, _ in condition.called:
            if seats := {seat for seat, name in enumerate(lineup.players) if name in names}:
                for deal in record.deals_cut_off(lineup):
                    if cut_off := [*_cut_off(_calls_of(record, lineup, deal), seats)]:
                        yield Reopened(lineup, deal, cut_off)


def with_what_followed(
    cut_off: Iterable[Reopened], record: Record, matchups: Mapping[str, Matchup]
) -> Iterator[Reopened]:
    """Cut-off calls with all that may depend on them: the rest of their match, and the later deals of its chain."""
    for lineup, matches in itertools.groupby(cut_off, lambda match: match.lineup):
        if lineup.key not in matchups:  # The questions of a reading don't depend on each other.
            yield from matches
            continue
        following = range(0)
        for _, deal, failed in matches:
            if deal in following:
                continue
            calls = _calls_of(record, lineup, deal)
            stale = [call for call in calls if call in failed or any(_follows(call, cause) for cause in failed)]
            yield Reopened(lineup, deal, stale)
            following = range(deal + 1, matchups[lineup.key].chain_of(deal).stop)
            for later in sorted({call.deal for call in record.calls(lineup, following)}):
                yield Reopened(lineup, later, _calls_of(record, lineup, later))


def _calls_of(record: Record, lineup: Lineup, deal: int) -> list[StoredCall]:
    return [*record.calls(lineup, range(deal, deal + 1))]


def _cut_off(calls: Sequence[StoredCall], seats: set[int]) -> Iterator[StoredCall]:
    """The calls, from the first that was cut off, of each decision that ended without a move for want of room."""
    for (_, _, seat), group in itertools.groupby(calls, lambda call: call.decision):
        failed = [*itertools.takewhile(_has_no_move, reversed([*group]))][::-1]
        if seat in seats:
            yield from itertools.dropwhile(lambda call: call.finish != "cut_off", failed)


def _has_no_move(call: StoredCall) -> bool:
    return call.status in ("invalid", "cut_off", "missing") or (call.status == "shortened" and not call.reply)


def _follows(call: StoredCall, cut_off: StoredCall) -> bool:
    """Whether a call's prompt may depend on what came of the one that was cut off."""
    return call.step > cut_off.step and cut_off.branch in (0, call.branch)
