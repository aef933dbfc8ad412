"""Where the work is done: in this process, or on Dask workers.

Workers hold no state. The run's own process keeps the matches, the record, the budget and the rates, and hands
out single calls and blocks of scripted matches, so no disk is shared and a lost worker loses only what it held.
"""

import asyncio
import concurrent.futures
import contextlib
import logging
import pickle
import sys
import time
import types
from collections.abc import AsyncIterator, Awaitable, Sequence
from importlib.metadata import version
from typing import Any

import cloudpickle

from arena.agents.llm.backends import backend_for
from arena.agents.llm.embedded import checked_source
from arena.agents.llm.messages import ProviderError, Readiness, Reply, Request
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.calls.stopping import StoppedError
from arena.common.errors import InputError, require_extra
from arena.config.settings import Execution
from arena.engine.matchup import Matchup
from arena.plugins.registry import users_studies
from arena.record.history import StoredMatch
from arena.runner.play import play_scripted

_PATIENCE = 60.0  # Seconds to wait for a worker when there is none.


class InProcess:
    """Does all work in this process."""

    size, is_local = 1, True

    async def prepare(self, model: str, settings: ModelSettings) -> Readiness:
        return await _prepare(model, settings)

    async def send(self, request: Request, affinity: int) -> Reply:
        return await _send(request)

    async def play(self, matchup: Matchup, deals: Sequence[int]) -> list[StoredMatch]:
        await asyncio.sleep(0)  # Lets replies in, and an interruption.
        return play_scripted(matchup, deals)


class Cluster(InProcess):
    """Does the work on Dask's workers."""

    is_local = False

    def __init__(self, client: Any, shares_packages: bool) -> None:
        """`shares_packages` is whether the workers were started from this process's environment."""
        self._client, self._shares_packages = client, shares_packages
        self._workers: list[str] = []
        self._listed = 0.0

    async def check(self) -> None:
        self.size = len(await self._alive())
        ours = version("nash-arena")
        try:
            versions = await self._client.run(version, "nash-arena")
        except ImportError:
            versions = {"a worker": "no version"}
        for worker, theirs in versions.items():
            if theirs != ours:
                raise InputError(f"{worker} has {theirs} of nash-arena; install {ours} on every worker")

    async def prepare(self, model: str, settings: ModelSettings) -> Readiness:
        if self._shares_packages and model.startswith(EMBEDDED):  # A worker can't install the extra.
            await asyncio.to_thread(checked_source, model)
        try:
            answers = await self._client.run(_guarded, _prepare, model, settings, workers=await self._alive())
        except OSError as error:
            raise StoppedError(f"lost a worker while loading {model}: {error}") from None
        first, *_ = map(_raised, answers.values())
        return first  # type: ignore[no-any-return]

    async def send(self, request: Request, affinity: int) -> Reply:
        # Not a Dask task: Dask would run it again after a worker's death, and that call would pass the budget.
        workers = await self._alive()
        worker = workers[affinity % len(workers)]
        try:
            answers = await self._client.run(_guarded, _send, request, workers=[worker])
        except (OSError, KeyError):
            answers = {}
        if worker not in answers:
            self._workers = [other for other in self._workers if other != worker]
            raise ProviderError(f"lost the worker {worker}", "lost")
        return _raised(answers[worker])  # type: ignore[no-any-return]

    async def play(self, matchup: Matchup, deals: Sequence[int]) -> list[StoredMatch]:
        from distributed import KilledWorker

        try:
            # Dask would pickle a user's class by its name, which means nothing on a worker.
            pickled = cloudpickle.dumps((matchup, users_studies(type(matchup.game))))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"can't send {' v '.join(matchup.lineup.players)} to a worker: {error}") from None
        try:
            task = asyncio.ensure_future(self._client.submit(_play, pickled, deals, pure=False))
            while not (await asyncio.wait([task], timeout=5))[0]:
                await self._alive()
            return list(task.result())
        except (OSError, KilledWorker, concurrent.futures.CancelledError) as error:
            raise StoppedError(f"the cluster failed: {error}") from None

    async def _alive(self) -> list[str]:
        deadline = time.monotonic() + _PATIENCE
        while not self._workers or time.monotonic() > self._listed + 1:
            self._listed = time.monotonic()
            try:
                self._workers = sorted(await self._client.nthreads())
            except (OSError, AttributeError) as error:
                raise StoppedError(f"lost the scheduler: {error}") from None
            if not self._workers:
                if time.monotonic() > deadline:
                    raise StoppedError(f"the scheduler has had no worker for {_PATIENCE:.0f} s")
                await asyncio.sleep(0.25)
        return self._workers


@contextlib.asynccontextmanager
async def workers_for(execution: Execution) -> AsyncIterator[InProcess]:
    if not execution.workers and not execution.scheduler:
        yield InProcess()
        return
    require_extra("cluster", "scheduler" if execution.scheduler else "workers", "distributed")
    from distributed import Client, LocalCluster

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    async with contextlib.AsyncExitStack() as stack:
        address = execution.scheduler or await _without_main(
            stack.enter_async_context(
                LocalCluster(
                    n_workers=execution.workers,
                    threads_per_worker=1,
                    memory_limit=0,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                    worker_dashboard_address="127.0.0.1:0",
                    silence_logs=logging.CRITICAL,
                    asynchronous=True,
                )
            )
        )
        try:
            client = Client(address, asynchronous=True, timeout=10, set_as_default=False)
            await stack.enter_async_context(client)
        except (OSError, ValueError) as error:
            raise InputError(f"can't reach the scheduler {execution.scheduler}: {error}") from None
        cluster = Cluster(client, shares_packages=not execution.scheduler)
        await cluster.check()
        yield cluster


async def _without_main(starting: Awaitable[Any]) -> Any:
    """Start processes with `__main__` hidden, since they would run the user's script again, and with it this run."""
    main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    try:
        return await starting
    finally:
        sys.modules["__main__"] = main


async def _prepare(model: str, settings: ModelSettings) -> Readiness:
    return await asyncio.to_thread(lambda: backend_for(model).prepare(model, settings, offline=False))


async def _send(request: Request) -> Reply:
    return await backend_for(request.model).send(request)


def _play(pickled: bytes, deals: Sequence[int]) -> list[StoredMatch]:
    try:
        matchup, _studies = pickle.loads(pickled)  # A study is found while its class is held.
    except (ImportError, AttributeError) as error:
        raise InputError(f"a worker lacks code that the run needs ({error}); install it on every worker") from None
    return play_scripted(matchup, deals)


async def _guarded(function: Any, *arguments: Any) -> Any:
    """Return the errors that we expect, so that they are told from the cluster's own and stay out of its logs."""
    try:
        return await function(*arguments)
    except (ProviderError, InputError) as error:
        return error.with_traceback(None)


def _raised(answer: Any) -> Any:
    if isinstance(answer, Exception):
        raise answer
    return answer
