"""The pace of calls to one provider, and how long to wait after a fault."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator

from arena.agents.llm.settings import ModelSettings

LONGEST_WAIT = 900.0  # A provider that asks for more stops the run instead.
FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 60.0


def backoff(failures: int, retry_after: float | None) -> float:
    """Seconds until the next try: doubling, with jitter, and never less than the provider asked for."""
    ceiling = min(_LONGEST_BACKOFF, FIRST_WAIT * 2 ** min(failures - 1, 30))
    return max(retry_after or 0.0, random.SystemRandom().uniform(ceiling / 2, ceiling))


class Throttle:
    """Admits calls in order. Its limit halves when the provider pushes back, and grows again with each success."""

    def __init__(self, concurrency: int, stagger: float) -> None:
        self.limit = self._most = float(concurrency)
        self._stagger = stagger
        self._in_flight = self._started = 0
        self._not_before = self._next_start = self._last_cut = 0.0
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    @contextlib.asynccontextmanager
    async def admitted(self, settings: ModelSettings, tokens: int) -> AsyncIterator[None]:
        """The context of one call, which is entered once the limit, the rates and any pause allow."""
        async with self._queue:
            while True:
                wait = max(self._not_before, self._next_start) - time.monotonic()
                if wait > 0:
                    await asyncio.sleep(wait)
                elif self._in_flight >= int(self.limit):
                    self._freed.clear()
                    await self._freed.wait()
                else:
                    break
            self._in_flight, self._started = self._in_flight + 1, self._started + 1
            self._next_start = time.monotonic() + max(
                # Calls that start together stay bunched, and then queue for this process's one core.
                # There are two waves: the few calls of a model's trial, and then all that waited for it.
                self._stagger if self._started <= 2 * self._most else 0.0,
                60 / settings.requests_per_minute if settings.requests_per_minute else 0.0,
                60 * tokens / settings.tokens_per_minute if settings.tokens_per_minute else 0.0,
            )
        try:
            yield
        finally:
            self._in_flight -= 1
            self._freed.set()

    def succeeded(self) -> None:
        self.limit = min(self._most, self.limit + max(1 / self.limit, 0.1))

    def pushed_back(self, started: float) -> None:
        """Halve the limit, unless the call `started` before the last cut, and so says nothing new."""
        if started >= self._last_cut:
            self.limit, self._last_cut = max(1.0, min(self.limit, self._in_flight) / 2), time.monotonic()

    def pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)
