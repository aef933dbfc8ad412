"""One event loop for the process, on a thread of its own.

So a run works where a loop is already running, as in a notebook; providers' connections outlive a run; and
Ctrl-C reaches the waiting thread, never the middle of a write.
"""

import asyncio
import functools
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="arena", daemon=True).start()
    return loop


def complete(work: Coroutine[Any, Any, T], tick: Callable[[], None] = lambda: None) -> T:
    """The work's result. `tick` is called meanwhile. Ctrl-C cancels the work and waits for it; a second doesn't."""
    ended = threading.Event()

    async def start() -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: ended.set())
        return task

    task = asyncio.run_coroutine_threadsafe(start(), _loop()).result()
    try:
        while not ended.wait(0.2):
            tick()
    except BaseException:
        _loop().call_soon_threadsafe(task.cancel)
        ended.wait()
        raise
    return task.result()
