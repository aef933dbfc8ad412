"""Play one match of a matchup, with whatever its game studies beside it."""

from collections.abc import Sequence

from arena.calls.live import Caller
from arena.engine.match import Lessons, no_calls
from arena.engine.matchup import Matchup
from arena.plugins.registry import study_of
from arena.record.history import StoredMatch, decode
from arena.record.store import Record


async def play_match(matchup: Matchup, deal: int, caller: Caller, lessons: Lessons = ()) -> StoredMatch:
    return await study_of(matchup.game).stored_match(matchup, deal, caller, lessons)


def play_scripted(matchup: Matchup, deals: Sequence[int]) -> list[StoredMatch]:
    """Matches without a model never wait, so they need no event loop."""
    results = []
    for deal in deals:
        try:
            play_match(matchup, deal, no_calls).send(None)
        except StopIteration as end:
            results.append(end.value)
    return results


def lessons_for(record: Record, matchup: Matchup, deal: int) -> Lessons:
    """What each seat took from the deal before, if that is in the same chain."""
    before = record.results(matchup.lineup, range(deal - 1, deal)) if deal > matchup.chain_of(deal).start else ()
    return next((decode(result.history)["study"]["lessons"] for result in before), ())
