"""How many matches and calls there were, and how they ended."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NotRequired, TypedDict

from arena.record.calls import CallCount
from arena.record.design import Condition
from arena.record.store import Record

REPLY_ADVICE = {
    "invalid": "held no legal move",
    "cut_off": "were cut off at the token limit; raise llm.max_tokens",
    "refused": "were refusals",
    "too_long": "said that the prompt was too long, so the oldest history was left out (llm.on_overflow)",
    "shortened": "were answers that were cut off at the token limit, and were used as they stood; raise llm.max_tokens",
    "missing": "were steps on the way to a move, or polls, that could not be read; play went on without them",
}


class MatchCounts(TypedDict):
    """A number of matches, by how they ended. One that was forfeited has payoffs, so it counts as finished too."""

    planned: int
    finished: int
    void: int
    forfeit: NotRequired[int]


class CallTotals(TypedDict):
    """Sums over calls: how many were made, how many had each unusable reply, and what they took."""

    made: int
    invalid: int
    cut_off: int
    refused: int
    too_long: int
    missing: int
    shortened: int
    input_tokens: int
    output_tokens: int
    thinking_tokens: int
    cached_tokens: int
    set_aside: int
    usd: float | None  # None if the price of any call is unknown.


class RunCalls(CallTotals):
    """The calls of a run. After a command that made calls, `made` counts its own, and `reused` the earlier ones."""

    reused: int


def calls_by_player(record: Record, condition: Condition) -> dict[str, list[CallCount]]:
    calls = defaultdict(list)
    for lineup, deals in condition.called:
        for count in record.count_calls(lineup, deals):
            calls[lineup.name(count.seat)].append(count)
    return dict(calls)


def match_counts(planned: int, statuses: Iterable[Counter[str]]) -> MatchCounts:
    total = sum(statuses, Counter())
    counts = MatchCounts(planned=planned, finished=total["finished"] + total["forfeit"], void=total["void"])
    if total["forfeit"]:
        counts["forfeit"] = total["forfeit"]
    return counts


def total_matches(counts: Sequence[MatchCounts]) -> MatchCounts:
    forfeit = sum(count.get("forfeit", 0) for count in counts)
    finished, void = sum(count["finished"] for count in counts), sum(count["void"] for count in counts)
    statuses = Counter(finished=finished - forfeit, forfeit=forfeit, void=void)
    return match_counts(sum(count["planned"] for count in counts), [statuses])


def call_counts(counts: Sequence[CallCount]) -> CallTotals:
    def with_status(status: str) -> int:
        return sum(count.calls for count in counts if count.status == status)

    is_priced = not any(count.unpriced for count in counts)
    return CallTotals(
        made=sum(count.calls for count in counts),
        invalid=with_status("invalid"),
        cut_off=with_status("cut_off"),
        refused=with_status("refused"),
        too_long=with_status("too_long"),
        missing=with_status("missing"),
        shortened=with_status("shortened"),
        input_tokens=int(sum(count.input_tokens for count in counts)),
        output_tokens=int(sum(count.output_tokens for count in counts)),
        thinking_tokens=int(sum(count.thinking_tokens for count in counts)),
        cached_tokens=int(sum(count.cached_tokens for count in counts)),
        set_aside=int(sum(count.set_aside for count in counts)),
        usd=round(sum(count.usd for count in counts) + 0.0, 10) if is_priced else None,
    )


def model_versions(counts: Iterable[CallCount]) -> list[str]:
    """The versions of a model that answered, as providers named them."""
    return sorted({count.version for count in counts if count.version})


def run_calls(counts: Sequence[CallCount]) -> RunCalls:
    return {**call_counts(counts), "reused": 0}


def reply_warnings(
    record: Record, name: str, counts: Sequence[CallCount], by_status: Mapping[str, str] = REPLY_ADVICE
) -> Iterator[str]:
    """Warnings about a model's replies, such as how many could not be used."""
    totals = call_counts(counts)
    for status, advice in by_status.items():
        if number := int(sum(count.calls - count.set_aside for count in counts if count.status == status)):
            yield f"{name}: {number:,} of {totals['made']:,} replies {advice}."
    if totals["set_aside"]:
        yield (
            f"{name}: {totals['set_aside']:,} of {totals['made']:,} replies were set aside and asked for again, as "
            "after a cut-off or a provider's fault. They count for the cost, and for nothing else."
        )
    if number := int(sum(count.scored_after_thought for count in counts)):
        yield f"{name} thought before {number:,} scored replies. Their probabilities hold only given that one thought."
    if any(count.status == "no_tools" for count in counts):
        yield f"{name} turned down function calling, so it was offered its tools as text."
    if len(versions := model_versions(counts)) > 1:
        yield f"{name} was answered by more than one version of its model: {', '.join(versions)}."
    if settings := record.note("unapplied", {}).get(name):
        yield f"{name} doesn't take llm.{', llm.'.join(settings)}, which was not applied."
