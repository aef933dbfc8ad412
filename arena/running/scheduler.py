"""Play whatever part of a plan its record lacks."""

import asyncio
import contextlib
import functools
import itertools
import os
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.games.matrix.repeated import RepeatedGame
from arena.games.rules import Game
from arena.record.history import Result
from arena.record.store import Record
from arena.running.calls import Calls
from arena.running.compiled import CompiledMatches
from arena.running.fixture import Fixture
from arena.running.lanes import in_lanes
from arena.running.match import Match
from arena.running.play import lessons_for, play_match, play_scripted
from arena.running.workers import InProcess
from arena.studies import study_of

WORTH_COMPILING = 20_000  # Rounds. Fewer are played before Numba has loaded.
_DEALS = 2000  # Looked up and compiled at a time.
_COMPILED_ROUNDS = 2_000_000
_PLAIN_ROUNDS = 2000
_TRIAL_ROUNDS = 200

Block = tuple[Fixture, list[int]]  # Some deals of a fixture.


class Scheduler:
    def __init__(self, record: Record, workers: InProcess, calls: Calls) -> None:
        self._record, self._workers, self._calls = record, workers, calls
        self.played = 0

    async def play(self, fixtures: Sequence[Fixture]) -> None:
        scripted = [fixture for fixture in fixtures if not fixture.has_models]
        compiled = {each.lineup.key: tables for each in scripted if (tables := CompiledMatches.of(each))}
        if (
            sum(each.matches * usual_rounds(each.game) for each in scripted if each.lineup.key in compiled)
            < WORTH_COMPILING
        ):
            compiled = {}

        async def play_compiled(fixture: Fixture, deals: list[int]) -> list[Result]:
            return await asyncio.to_thread(compiled[fixture.lineup.key].play, deals)

        async def play_on_a_thread(fixture: Fixture, deals: list[int]) -> list[Result]:
            """Training is compiled, and leaves Python free meanwhile."""
            return await asyncio.get_running_loop().run_in_executor(_threads(), play_scripted, fixture, deals)

        in_order: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # Locks are fair, and deals start in order.

        async def play_with_models(fixture: Fixture, deals: list[int]) -> list[Result]:
            (deal,) = deals
            async with in_order[fixture.lineup.key] if fixture.reflects else contextlib.nullcontext():
                caller, lessons = self._calls.caller(fixture.lineup, deal), lessons_for(self._record, fixture, deal)
                return [await play_match(fixture, deal, caller, lessons)]

        fast = [each for each in scripted if each.lineup.key in compiled]
        learning = [each for each in scripted if each.trainer and type(self._workers) is InProcess]
        plain = [each for each in scripted if each.lineup.key not in compiled and not (each.trainer and learning)]
        await self._each(self._blocks(learning, _TRIAL_ROUNDS), play_on_a_thread, _cores())
        await self._each(self._blocks(fast, _COMPILED_ROUNDS), play_compiled, 2)
        await self._each(self._blocks(plain, _PLAIN_ROUNDS), self._workers.play, 2 * self._workers.size)
        async with self._calls.under_way():
            for fixture in fixtures:
                if fixture.has_models and (study := study_of(fixture.game)):
                    await study.try_out(Match(fixture, 0, self._calls.caller(fixture.lineup, 0)))
            matches = self._blocks([fixture for fixture in fixtures if fixture.has_models and not fixture.has_human], 0)
            await self._each(self._blocks([each for each in fixtures if each.has_human], 0), play_with_models, 1)
            await self._each(matches, play_with_models, self._calls.lanes, flush=True)

    async def _each(
        self, blocks: Iterator[Block], play: Callable[..., Awaitable[Any]], lanes: int, flush: bool = False
    ) -> None:
        async def work(block: Block) -> None:
            self._record.add_results(block[0].lineup, await play(*block))
            self.played += len(block[1])

        await in_lanes(blocks, work, lanes, flush)

    def expected_calls(self, fixtures: Sequence[Fixture]) -> int | None:
        """About how many calls are to come, where the games tell."""
        total = 0.0
        for fixture in (each for each in fixtures if each.has_models):
            if not isinstance(fixture.game, RepeatedGame) or any(
                getattr(each, "modules", 0) for each in fixture.players
            ):
                return None
            seats = sum(isinstance(player, ModelPlayer) for player in fixture.players)
            left = fixture.matches - self._record.count_played(fixture.lineup, range(fixture.matches))
            total += left * seats * usual_rounds(fixture.game) * (1 + fixture.game.talk)
        return round(total)

    def _blocks(self, fixtures: Sequence[Fixture], rounds: int) -> Iterator[Block]:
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

    def _missing(self, fixture: Fixture, deals: range, rounds: int) -> Iterator[Block]:
        size = max(1, int(rounds / usual_rounds(fixture.game)))
        for start in range(0, len(deals), size):
            block = deals[start : start + size]
            played = self._record.played(fixture.lineup, block)
            yield fixture, [deal for deal in block if deal not in played]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores())


def usual_rounds(game: Game[Any, Any]) -> float:
    """About how many rounds a match has."""
    if not isinstance(game, RepeatedGame):
        return getattr(game, "rounds", 20)
    return game.longest if game.continuation is None else 1 / (1 - game.continuation)
