"""Do many pieces of work, a few at a time."""

import asyncio
import itertools
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def run_concurrently(
    items: Iterable[T], work: Callable[[T], Awaitable[None]], concurrency: int, flush: bool = False
) -> None:
    """Work on the items until an error cancels the rest. With `flush` the last start at once, so none is left alone."""
    coming = iter(items)
    ahead = deque(itertools.islice(coming, concurrency))

    async def worker() -> None:
        while ahead:
            item = ahead.popleft()
            following = list(itertools.islice(coming, 1))
            ahead.extend(following)
            if flush and not following:
                group.create_task(worker())
            await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(worker())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
