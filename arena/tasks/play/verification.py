"""Play every stored match again from its stored replies, offline, and compare."""

from collections.abc import Callable, Iterable, Mapping

from arena.agents.llm.messages import Reply, Request
from arena.calls.live import Place, ReplayError, replaying
from arena.common.comparing import close, same
from arena.engine.matchup import Matchup
from arena.plugins.registry import study_of
from arena.plugins.task import Completeness, Difference, Verification
from arena.record.design import Condition
from arena.record.history import StoredMatch, payoffs_of
from arena.record.store import Record
from arena.record.stored_formats import history_of
from arena.runner.play import lessons_for, play_match
from arena.runner.sequential import sequential_test_of

_DEALS = 500
_LISTED = 100  # Differences beyond these are only counted.


async def verify(matchups: Mapping[str, Matchup], record: Record) -> Verification:
    """Check the stored matches of these matchups, which are by key."""
    checked = different = 0
    differences: list[Difference] = []
    for condition in record.conditions():
        for lineup in (lineup for lineup in condition.lineups if lineup.key in matchups):
            matchup = matchups[lineup.key]
            compiled = study_of(matchup.game).compiled(matchup)
            for start in range(0, condition.matches, _DEALS):
                stored = list(record.results(lineup, range(start, min(start + _DEALS, condition.matches))))
                packed = [result.deal for result in stored if result.packed]
                again = set(compiled.play(packed)) if compiled and packed else set()
                for result in stored:
                    difference = None if result in again else await _difference(matchup, condition, result, record)
                    checked, different = checked + 1, different + bool(difference)
                    if difference and len(differences) < _LISTED:
                        differences.append({"match": lineup.match(result.deal), "difference": difference})
    return Verification("matches", checked, different, differences)


def completeness(conditions: Iterable[Condition], record: Record, checked: int) -> Completeness:
    """Count the matches that these conditions plan, those that the record lacks, and those that weren't checked."""
    counts = Completeness(planned=0, missing=0, gaps=0, spared=0, left_out=record.count_all_played() - checked)
    reported = {lineup.key: condition.matches for condition in record.conditions() for lineup in condition.lineups}
    for condition in conditions:
        test = sequential_test_of(record, condition)
        for lineup in condition.lineups:
            # Until its test has ended, a run under `precision` may need every deal.
            planned = test.planned(lineup) if test and test.finished else condition.matches
            played = record.played(lineup, range(min(planned, reported.get(lineup.key, 0))))
            counts["planned"] += planned
            counts["missing"] += planned - len(played)
            counts["gaps"] += max(played, default=-1) + 1 - len(played)
            counts["spared"] += condition.matches - planned
    return counts


async def _difference(matchup: Matchup, condition: Condition, stored: StoredMatch, record: Record) -> str | None:
    async def missing(place: Place, request: Request, status: Callable[[Reply], str]) -> Reply:
        raise ReplayError(f"no reply is stored for seat {place[2]} at step {place[1]}")

    calls = record.calls(matchup.lineup, range(stored.deal, stored.deal + 1))
    caller = replaying(calls, missing, checks_models=True)
    try:
        again = await play_match(matchup, stored.deal, caller, lessons_for(record, matchup, stored.deal))
    except ReplayError as error:
        return str(error)
    was, now = history_of(stored, condition), history_of(again, condition)
    for old, new in zip(was["moves"], now["moves"], strict=False):
        if not same(old, new):
            key = next(key for key in ("move", *old, *new) if not same(old.get(key), new.get(key)))
            where = f"seat {old['seat']} at step {old['step']}"
            return f"{where}: {key} is stored as {old.get(key)!r}, but is {new.get(key)!r}"
    # A later release may observe more beside a match.
    observed_alike = close(study_of(matchup.game).still_observed(was.pop("study", {})), now.pop("study", {}))
    # These follow from the moves, and not every stored match has them.
    was["luck"] = now["luck"] = []
    for old_figures, figures in [
        (was.pop("outlook", None), now.pop("outlook", None)),
        (was.pop("luck_terms", None), now.pop("luck_terms", None)),
        (was.pop("losses", None), now.pop("losses", None)),
    ]:
        observed_alike &= old_figures is None or close(old_figures, figures)
    ends = [(match.status, match.faults, match.rounds) for match in (stored, again)]
    if not observed_alike or not same(was, now) or ends[0] != ends[1]:
        return "it ends differently"
    if not same(payoffs_of(stored), payoffs_of(again)):
        return f"the payoffs are stored as {payoffs_of(stored)}, but are {payoffs_of(again)}"
    return None
