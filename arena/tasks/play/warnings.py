"""What a reader should know of how a tournament was played."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from arena.agents.llm.settings import HUMAN
from arena.games.conversations.consensus import Consensus
from arena.record.calls import CallCount
from arena.record.counts import MatchCounts, reply_warnings
from arena.record.design import Condition, identity_key
from arena.record.exact import results_of
from arena.record.store import Record
from arena.record.stored_formats import history_of
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.text import label, shortened
from arena.runner.planned_condition import USUAL_MATCHES


def match_warnings(record: Record, matches: MatchCounts, conditions: Sequence[Condition]) -> Iterator[str]:
    """`matches` are those of the conditions that are sampled."""
    played = matches["finished"] + matches["void"]
    if played < matches["planned"]:
        yield (
            f"The run is unfinished: {played:,} of {matches['planned']:,} matches have been played. Estimates use the "
            "deals that every pairing has played; where there is none, they compare unlike matches."
        )
    if matches["void"]:
        yield (
            f"{matches['void']:,} of {played:,} matches are void, as a player made no move. "
            "Means leave them out, and intervals allow for any way in which they could have ended."
        )
    if forfeited := matches.get("forfeit"):
        yield f"{forfeited:,} of {played:,} matches were forfeited."
    exact = [condition for condition in conditions if condition.is_exact]
    if not all(map(results_of, exact)):
        yield "The run is unfinished: not all policies have been read, and pairings are computed only once they are."
    replays = sum(record.count_played(lineup, deals) for condition in exact for lineup, deals in condition.called)
    if others := record.count_all_played() - played - replays:
        yield f"The record also keeps {others:,} matches that the present settings leave out."


def precision_warnings(results: Sequence[ConditionResult]) -> Iterator[str]:
    comparisons = [comparison for result in results for comparison in result.comparisons if "settled" in comparison]
    if comparisons:
        yield "Play stops as comparisons are settled. Their intervals allow for that, and the other intervals don't."
    if still_open := sum(not comparison["settled"] for comparison in comparisons):
        yield f"{still_open:,} of {len(comparisons):,} comparisons are not settled; raise matches to go on."


def model_warnings(
    record: Record, conditions: Sequence[Condition], calls: Mapping[str, list[CallCount]]
) -> Iterator[str]:
    for name, counts in calls.items():
        yield from reply_warnings(record, name, counts)
    yield from _mixture_notes(record, conditions)
    for condition in (condition for condition in conditions if not condition.is_exact):
        period = condition.game["presentations"]  # In the consensus game these are questions, and no labels.
        if condition.matches % period and condition.game["name"] != Consensus.id and calls.keys() & condition.names:
            warning = f"Labels and their order are fully balanced only when matches is a multiple of {period}."
            if condition.lacks_label_orders:
                warning += " The intervals are wide, as they allow for anything under the orders that weren't played."
            yield warning
            break
    chains = [math.ceil(condition.matches / condition.chain) for condition in conditions if condition.chain > 1]
    if chains and min(chains) < USUAL_MATCHES:
        yield (
            f"With +reflect the independent unit is the chain of deals, and with only {min(chains)} that player's "
            "intervals are wide; raise matches, or lower chain."
        )
    failed = any(count.status in ("invalid", "cut_off", "refused") for counts in calls.values() for count in counts)
    if failed and any(identity["settings"]["on_invalid"] == "random" for identity in record.note("identity").values()):
        yield "Where a model made no move, a random one was played. It counts for payoffs, but not as its play."


def _mixture_notes(record: Record, conditions: Sequence[Condition]) -> Iterator[str]:
    """Who stated probabilities in place of moves, and where `llm.decide=mix` found no move to ask for in that way."""
    identities = record.note("identity", {})
    stating: dict[str, list[Condition]] = defaultdict(list)
    plain: dict[str, list[Condition]] = defaultdict(list)
    for condition in conditions:
        for name, settings in identities.get(identity_key(condition.label), {}).get("players", {}).items():
            if settings.get("llm.decide") == "mix" and settings["model"] != HUMAN:
                (plain if _moved_plainly(record, condition, name) else stating)[name].append(condition)

    def where(name: str, some: Sequence[Condition]) -> str:
        if len(some) == sum(name in condition.names for condition in conditions):
            return ""
        if all(condition.label.get("llm.decide") == "mix" for condition in some):
            return " under llm.decide=mix"
        return f" under {shortened('; '.join(label(condition.label) for condition in some))}"

    for name, some in stating.items():
        yield (
            f"{name} was asked for probabilities{where(name, some)}, and the arena drew its moves from them. "
            "Asked for a move, it may play otherwise."
        )
    for name, some in plain.items():
        yield f"{name} was asked for plain moves{where(name, some)}, as none was of a kind that llm.decide=mix lists."


def _moved_plainly(record: Record, condition: Condition, name: str) -> bool:
    """Whether a model made moves in the first deals, and stated probabilities for none."""
    has_moved = False
    for lineup in (lineup for lineup in condition.lineups if name in lineup.players):
        for result in record.results(lineup, range(min(condition.matches, USUAL_MATCHES))):
            for move in history_of(result, condition)["moves"]:
                if move["source"] == "model" and lineup.name(move["seat"]) == name:
                    if "probabilities" in move:
                        return False
                    has_moved = True
    return has_moved
