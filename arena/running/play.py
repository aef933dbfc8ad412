"""Play one match of a fixture, with whatever its game studies beside it."""

from collections.abc import Sequence

from arena.games.pricing.market import Market
from arena.record.history import Result
from arena.running.markets import play_market
from arena.running.match import Caller, Match, no_calls
from arena.running.plan import Fixture


async def play_match(fixture: Fixture, deal: int, caller: Caller) -> Result:
    if isinstance(fixture.game, Market):
        return await play_market(fixture, fixture.game, deal, caller)
    match = Match(fixture, deal, caller)
    await match.play()
    return match.result()


def play_scripted(fixture: Fixture, deals: Sequence[int]) -> list[Result]:
    """Matches without a model never wait, so they need no event loop."""
    results = []
    for deal in deals:
        try:
            play_match(fixture, deal, no_calls).send(None)
        except StopIteration as end:
            results.append(end.value)
    return results
