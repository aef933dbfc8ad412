"""Play every stored match again from its stored replies, offline, and compare."""

import math
from collections.abc import Callable
from typing import Any

from arena.agents.llm.messages import Reply, Request
from arena.calls.live import Place, ReplayError, replaying
from arena.engine.matchup import Matchup
from arena.families.matrix.compiled import CompiledMatches
from arena.record.design import Condition
from arena.record.history import StoredMatch, history_of, payoffs_of
from arena.record.store import Record
from arena.runner.plan import Plan
from arena.runner.play import lessons_for, play_match

_DEALS = 500
_LISTED = 100  # Differences beyond these are only counted.


async def verify(plan: Plan, record: Record) -> dict[str, Any]:
    checked = different = 0
    differences: list[dict[str, str]] = []
    for condition in record.conditions():
        for lineup in condition.lineups:
            matchup = plan.matchups[lineup.key]
            compiled = CompiledMatches.of(matchup)
            for start in range(0, condition.matches, _DEALS):
                stored = list(record.results(lineup, range(start, min(start + _DEALS, condition.matches))))
                packed = [result.deal for result in stored if result.packed]
                again = set(compiled.play(packed)) if compiled and packed else set()
                for result in stored:
                    difference = None if result in again else await _difference(matchup, condition, result, record)
                    checked, different = checked + 1, different + bool(difference)
                    if difference and len(differences) < _LISTED:
                        differences.append({"match": lineup.match(result.deal), "difference": difference})
    return {"ok": not different, "matches": {"checked": checked, "different": different}, "differences": differences}


async def _difference(matchup: Matchup, condition: Condition, stored: StoredMatch, record: Record) -> str | None:
    async def missing(place: Place, request: Request, status: Callable[[Reply], str]) -> Reply:
        raise ReplayError(f"no reply is stored for seat {place[2]} at step {place[1]}")

    calls = record.calls(matchup.lineup, range(stored.deal, stored.deal + 1))
    try:
        again = await play_match(
            matchup, stored.deal, replaying(calls, missing), lessons_for(record, matchup, stored.deal)
        )
    except ReplayError as error:
        return str(error)
    was, now = history_of(stored, condition), history_of(again, condition)
    for old, new in zip(was["moves"], now["moves"], strict=False):
        if not _same(old, new):
            key = next(key for key in ("move", *old, *new) if not _same(old.get(key), new.get(key)))
            where = f"seat {old['seat']} at step {old['step']}"
            return f"{where}: {key} is stored as {old.get(key)!r}, but is {new.get(key)!r}"
    if not _same(was, now) or (stored.status, stored.faults, stored.rounds) != (
        again.status,
        again.faults,
        again.rounds,
    ):
        return "it ends differently"
    if not _same(payoffs_of(stored), payoffs_of(again)):
        return f"the payoffs are stored as {payoffs_of(stored)}, but are {payoffs_of(again)}"
    return None


def _same(old: Any, new: Any) -> bool:
    return bool(old == new) or (close(old, new) and close(new, old))


def close(old: Any, new: Any) -> bool:
    """Whether findings that were stored agree with those worked out again, perhaps on another kind of processor."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(close(value, new.get(key)) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(close, old, new))
    return (
        math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-7)
        if isinstance(old, float) and isinstance(new, float)
        else bool(old == new)
    )
