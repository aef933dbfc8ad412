"""How many matches and calls there were, and how they ended."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from arena.record.calls import CallCount
from arena.record.design import Condition
from arena.record.store import Record

REPLY_STATUSES = ("invalid", "cut_off", "refused", "too_long", "missing", "shortened")


def calls_by_player(record: Record, condition: Condition) -> dict[str, list[CallCount]]:
    calls = defaultdict(list)
    for lineup in condition.lineups:
        for count in record.count_calls(lineup, range(condition.matches)):
            calls[lineup.name(count.seat)].append(count)
    return dict(calls)


def match_counts(planned: int, statuses: Iterable[Counter[str]]) -> dict[str, int]:
    """A forfeited match has payoffs, so it counts as finished too."""
    total = sum(statuses, Counter())
    counts = {"planned": planned, "finished": total["finished"] + total["forfeit"], "void": total["void"]}
    return counts | ({"forfeit": total["forfeit"]} if total["forfeit"] else {})


def call_counts(counts: Sequence[CallCount]) -> dict[str, Any]:
    return {
        "made": sum(count.calls for count in counts),
        **{status: sum(count.calls for count in counts if count.status == status) for status in REPLY_STATUSES},
        "input_tokens": int(sum(count.input_tokens for count in counts)),
        "output_tokens": int(sum(count.output_tokens for count in counts)),
        "thinking_tokens": int(sum(count.thinking_tokens for count in counts)),
        "cached_tokens": int(sum(count.cached_tokens for count in counts)),
        "set_aside": int(sum(count.set_aside for count in counts)),
        "usd": None if any(count.unpriced for count in counts) else round(sum(count.usd for count in counts) + 0.0, 10),
    }
