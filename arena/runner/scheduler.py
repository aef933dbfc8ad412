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
from arena.calls.concurrency import run_concurrently
from arena.calls.live import Calls
from arena.engine.match import Match
from arena.engine.matchup import Matchup
from arena.plugins.registry import study_of
from arena.plugins.task import Workers
from arena.record.history import StoredMatch
from arena.record.store import Record
from arena.runner.play import lessons_for, play_match, play_scripted

WORTH_COMPILING = 20_000  # Rounds. Fewer are played before Numba has loaded.
_DEALS = 2000  # Looked up and compiled at a time.
_COMPILED_ROUNDS = 2_000_000
_PLAIN_ROUNDS = 2000
_THREADED_ROUNDS = 200

Block = tuple[Matchup, list[int]]  # Some deals of a matchup.


class Scheduler:
    """Plays each matchup in the fastest way that fits it, and stores the matches as they end."""

    def __init__(self, record: Record, workers: Workers, calls: Calls) -> None:
        self._record, self._workers, self._calls = record, workers, calls
        self.played = 0

    async def play(self, matchups: Sequence[Matchup]) -> None:
        scripted = [matchup for matchup in matchups if not matchup.has_models]
        compiled = {matchup: tables for matchup in scripted if (tables := study_of(matchup.game).compiled(matchup))}
        if sum(matchup.matches * study_of(matchup.game).usual_rounds for matchup in compiled) < WORTH_COMPILING:
            compiled = {}

        async def play_compiled(matchup: Matchup, deals: list[int]) -> list[StoredMatch]:
            return await asyncio.to_thread(compiled[matchup].play, deals)

        async def play_on_a_thread(matchup: Matchup, deals: list[int]) -> list[StoredMatch]:
            return await asyncio.get_running_loop().run_in_executor(_threads(), play_scripted, matchup, deals)

        in_order: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)  # Locks are fair, and deals start in order.

        async def play_with_models(matchup: Matchup, deals: list[int]) -> list[StoredMatch]:
            (deal,) = deals
            chain = matchup.lineup.key, matchup.chain_of(deal)
            async with in_order[chain] if matchup.reflects else contextlib.nullcontext():
                caller, lessons = self._calls.caller(matchup.lineup, deal), lessons_for(self._record, matchup, deal)
                return [await play_match(matchup, deal, caller, lessons)]

        threaded = [
            matchup
            for matchup in scripted
            if self._workers.is_local and study_of(matchup.game).plays_in_threads(matchup)
        ]
        elsewhere = {*compiled, *threaded}
        plain = [matchup for matchup in scripted if matchup not in elsewhere]
        await self._each(self._blocks(threaded, _THREADED_ROUNDS), play_on_a_thread, _cores())
        await self._each(self._blocks([*compiled], _COMPILED_ROUNDS), play_compiled, 2)
        await self._each(self._blocks(plain, _PLAIN_ROUNDS), self._workers.play, 2 * self._workers.size)
        with_models = [matchup for matchup in matchups if matchup.has_models]
        for matchup in with_models:
            await study_of(matchup.game).try_out(Match(matchup, 0, self._calls.caller(matchup.lineup, 0)))
        with_humans = [matchup for matchup in with_models if matchup.has_human]
        unattended = [matchup for matchup in with_models if not matchup.has_human]
        await self._each(self._blocks(with_humans, 0), play_with_models, 1)
        await self._each(self._blocks(unattended, 0), play_with_models, self._calls.concurrency, flush=True)

    async def _each(
        self, blocks: Iterator[Block], play: Callable[..., Awaitable[Any]], concurrency: int, flush: bool = False
    ) -> None:
        async def work(block: Block) -> None:
            self._record.add_results(block[0].lineup, await play(*block))
            self.played += len(block[1])

        await run_concurrently(blocks, work, concurrency, flush)

    def expected_calls(self, matchups: Sequence[Matchup]) -> int | None:
        """About how many calls are to come, where the games tell."""
        total = 0.0
        for matchup in matchups:
            if not matchup.has_models:
                continue
            models = [player for player in matchup.players if isinstance(player, ModelPlayer)]
            moves = study_of(matchup.game).moves_per_seat
            if moves is None or any(player.modules for player in models):
                return None
            left = matchup.matches - self._record.count_played(matchup.lineup, range(matchup.matches))
            total += left * len(models) * moves
        return round(total)

    def _blocks(self, matchups: Sequence[Matchup], rounds: int) -> Iterator[Block]:
        """The missing matches, in blocks of about so many rounds. Early deals go first, so a part is balanced."""
        for start in range(0, max((matchup.matches for matchup in matchups), default=0), _DEALS):
            queues = deque(
                self._missing(matchup, range(start, min(start + _DEALS, matchup.matches)), rounds)
                for matchup in matchups
            )
            while queues:
                queue = queues.popleft()
                for matchup, deals in itertools.islice(queue, 1):
                    queues.append(queue)
                    if deals:
                        yield matchup, deals

    def _missing(self, matchup: Matchup, deals: range, rounds: int) -> Iterator[Block]:
        size = max(1, int(rounds / study_of(matchup.game).usual_rounds))
        for start in range(0, len(deals), size):
            block = deals[start : start + size]
            played = self._record.played(matchup.lineup, block)
            yield matchup, [deal for deal in block if deal not in played]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores())
