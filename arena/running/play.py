"""Play one match of a fixture, with whatever its game studies beside it."""

from collections.abc import Sequence

from arena.games.pricing.market import Market
from arena.record.history import Result, decode
from arena.record.store import Record
from arena.running.fixture import Fixture
from arena.running.markets import play_market
from arena.running.match import Caller, Lessons, Match, no_calls
from arena.studies import study_of


async def play_match(fixture: Fixture, deal: int, caller: Caller, lessons: Lessons = ()) -> Result:
    if isinstance(fixture.game, Market):
        return await play_market(fixture, fixture.game, deal, caller, lessons)
    match = Match(fixture, deal, caller, lessons)
    if study := study_of(fixture.game):
        return await match.result(dict(await study.found(match) or {}))
    await match.play()
    return await match.result({})


def play_scripted(fixture: Fixture, deals: Sequence[int]) -> list[Result]:
    """Matches without a model never wait, so they need no event loop."""
    results = []
    for deal in deals:
        try:
            play_match(fixture, deal, no_calls).send(None)
        except StopIteration as end:
            results.append(end.value)
    return results


def lessons_for(record: Record, fixture: Fixture, deal: int) -> Lessons:
    """What each seat took from the deal before."""
    before = record.results(fixture.lineup, range(deal - 1, deal)) if fixture.reflects else ()
    return next((decode(result.history)["study"]["lessons"] for result in before), ())
