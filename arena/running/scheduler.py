"""Play whatever part of a plan its record lacks."""

import asyncio
import contextlib
import gc
import itertools
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from arena.games.matrix.repeated import RepeatedGame
from arena.record.history import Result
from arena.record.store import Record
from arena.running.calls import Calls
from arena.running.compiled import CompiledMatches
from arena.running.match import play_match
from arena.running.plan import Fixture
from arena.running.workers import InProcess

WORTH_COMPILING = 20_000  # Rounds. Fewer are played before Numba has loaded.
GRACE = 3.0  # Seconds for which an interrupted run waits for the calls in flight.
_DEALS = 2000  # Looked up and compiled at a time.
_COMPILED_ROUNDS = 2_000_000
_PLAIN_ROUNDS = 2000


class Scheduler:
    def __init__(self, record: Record, workers: InProcess, calls: Calls, concurrency: int) -> None:
        self._record, self._workers, self._calls, self._concurrency = record, workers, calls, concurrency
        self.played = 0

    async def play(self, fixtures: Sequence[Fixture]) -> None:
        scripted = [fixture for fixture in fixtures if not fixture.has_models]
        compiled = {each.lineup.key: tables for each in scripted if (tables := CompiledMatches.of(each))}
        if sum(each.matches * _rounds(each) for each in scripted if each.lineup.key in compiled) < WORTH_COMPILING:
            compiled = {}

        async def play_compiled(fixture: Fixture, deals: list[int]) -> list[Result]:
            return await asyncio.to_thread(compiled[fixture.lineup.key].play, deals)

        async def play_with_models(fixture: Fixture, deals: list[int]) -> list[Result]:
            return [await play_match(fixture, deal, self._calls.caller(fixture.lineup, deal)) for deal in deals]

        fast = [each for each in scripted if each.lineup.key in compiled]
        plain = [each for each in scripted if each.lineup.key not in compiled]
        await self._each(self._blocks(fast, _COMPILED_ROUNDS), play_compiled, 2)
        await self._each(self._blocks(plain, _PLAIN_ROUNDS), self._workers.play, 2 * self._workers.size)
        try:
            # More matches than calls, so that one is always ready when another waits out a fault.
            matches = self._blocks([fixture for fixture in fixtures if fixture.has_models], 0)
            with _seldom_collecting():
                await self._each(matches, play_with_models, self._concurrency + self._concurrency // 4 + 1, flush=True)
        except BaseException as error:
            await self._land(GRACE if isinstance(error, asyncio.CancelledError) else None)
            raise

    async def _each(
        self,
        blocks: Iterator[tuple[Fixture, list[int]]],
        play: Callable[[Fixture, list[int]], Awaitable[Any]],
        lanes: int,
        flush: bool = False,
    ) -> None:
        """With `flush` the last blocks all start at once, so that the run doesn't end on a few long matches."""
        ahead = deque(itertools.islice(blocks, lanes))

        async def lane() -> None:
            while ahead:
                fixture, deals = ahead.popleft()
                if following := next(blocks, None):
                    ahead.append(following)
                elif flush:
                    group.create_task(lane())
                self._record.add_results(fixture.lineup, await play(fixture, deals))
                self.played += len(deals)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(lanes):
                    group.create_task(lane())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from errors.exceptions[0].__cause__

    async def _land(self, patience: float | None) -> None:
        """Wait for the calls that are under way to be stored."""
        try:
            if self._calls.in_flight:
                await asyncio.wait(self._calls.in_flight, timeout=patience)
        finally:
            for attempt in self._calls.in_flight:
                attempt.cancel()

    def _blocks(self, fixtures: Sequence[Fixture], rounds: int) -> Iterator[tuple[Fixture, list[int]]]:
        """The missing matches, in blocks of about so many rounds. Early deals go first, so a part is balanced."""
        for start in range(0, max((fixture.matches for fixture in fixtures), default=0), _DEALS):
            queues = deque(
                self._missing(each, range(start, min(start + _DEALS, each.matches)), rounds) for each in fixtures
            )
            while queues:
                queue = queues.popleft()
                for fixture, deals in itertools.islice(queue, 1):
                    queues.append(queue)
                    if deals:
                        yield fixture, deals

    def _missing(self, fixture: Fixture, deals: range, rounds: int) -> Iterator[tuple[Fixture, list[int]]]:
        size = max(1, int(rounds / _rounds(fixture)))
        for start in range(0, len(deals), size):
            block = deals[start : start + size]
            played = self._record.played(fixture.lineup, block)
            yield fixture, [deal for deal in block if deal not in played]


@contextlib.contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A call's objects outlive Python's usual collections, and each full one walks all of LiteLLM."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], 50_000) if usual[0] else 0, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _rounds(fixture: Fixture) -> float:
    """About how many rounds a match has."""
    game = fixture.game
    if not isinstance(game, RepeatedGame):
        return 20
    return game.longest if game.continuation is None else 1 / (1 - game.continuation)
