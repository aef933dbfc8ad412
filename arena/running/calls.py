"""Calls to models: a stored reply is reused, a new one is stored before it is used, and faults are retried."""

import asyncio
import contextlib
import itertools
import json
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any

from arena.agents.llm.messages import Call, LeftError, ProviderError, Reply, Request
from arena.agents.llm.settings import EMBEDDED
from arena.games.errors import InputError
from arena.games.memory import seldom_collecting
from arena.record.design import Lineup
from arena.record.store import Record, StoredCall
from arena.running.budget import Ledger, Reservation
from arena.running.match import Caller
from arena.running.setup import Models
from arena.running.stopping import StoppedError
from arena.running.throttle import LONGEST_WAIT, Throttle, backoff

GRACE = 3.0  # Seconds for which an interrupted run waits for the calls in flight.
_STAGGER = 0.012  # A little more than the processor time of a call through LiteLLM.

Place = tuple[int, int, int, int]  # Branch, step, seat, and which of the decision's calls.
Fetch = Callable[[Place, Request, Callable[[Reply], str]], Awaitable[Reply]]
Send = Callable[[Request, int], Awaitable[Reply]]  # Calls with the same number go to the same worker.


class ReplayError(InputError):
    """A match doesn't ask what its record says that it asked."""


def usual_tokens(request: Request) -> int:
    """About how many tokens a prompt has, without a tokenizer."""
    return sum(round(size / 3.5) + 4 for size in request.sizes)


def replaying(stored: Iterable[StoredCall], fetch: Fetch) -> Caller:
    """The calls of one match: from the record as far as it goes, and then from `fetch`."""
    replies = {(call.branch, call.step, call.seat, call.number): call for call in stored}

    def caller(branch: int, step: int, seat: int) -> Call:
        numbers = itertools.count()

        async def call(request: Request, status: Callable[[Reply], str]) -> Reply:
            place = branch, step, seat, next(numbers)
            if place not in replies:
                return await fetch(place, request, status)
            old = replies[place]
            if json.loads(old.messages) != request.messages:
                raise ReplayError(
                    f"the prompt of seat {seat} at step {step} is not the stored one: "
                    "the game or a player has changed, or draws on randomness other than its luck"
                )
            finish: Any = old.finish
            nested = {key: json.loads(getattr(old, key) or "null") for key in ("probabilities", "tool_use", "numbers")}
            return Reply(old.reply, finish, unseen=json.loads(old.unseen or "[]"), **nested)

        return call

    return caller


class Calls:
    """Makes a run's new calls, within its concurrency, rates and budget."""

    def __init__(self, record: Record, ledger: Ledger, send: Send, models: Models, concurrency: int) -> None:
        self._record, self._ledger, self._send, self.models = record, ledger, send, models
        self._concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self._throttles: dict[tuple[str, str | None], Throttle] = {}
        self._in_flight: set[asyncio.Task[Reply]] = set()
        self.lanes = concurrency + concurrency // 4 + 1  # So that a call is ready when another waits out a fault.
        self.made = 0
        self.made_for: Counter[str] = Counter()  # By lineup.
        self.faults: list[str] = []
        self._failure: BaseException | None = None

    @contextlib.asynccontextmanager
    async def under_way(self) -> AsyncIterator[None]:
        """Whatever ends the work early, the calls in flight are paid for, so wait for them to be stored."""
        try:
            with seldom_collecting():
                yield
        except BaseException as error:
            if self._in_flight:
                await asyncio.wait(
                    self._in_flight, timeout=GRACE if isinstance(error, asyncio.CancelledError) else None
                )
            raise
        finally:
            for attempt in self._in_flight:
                attempt.cancel()

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        async def fetch(place: Place, request: Request, status: Callable[[Reply], str]) -> Reply:
            def store(reply: Reply, seconds: float, reservation: Reservation) -> None:
                call = _stored(deal, place, request, reply, status(reply), seconds)
                self._record.add_call(lineup, call, reservation.row)
                self.made_for[lineup.key] += 1

            return await self._with_retries(request, int(lineup.key, 16) + deal, store)

        return replaying(self._record.calls(lineup, range(deal, deal + 1)), fetch)

    async def _with_retries(
        self, request: Request, affinity: int, store: Callable[[Reply, float, Reservation], None]
    ) -> Reply:
        settings, throttle = request.settings, self._throttle(request)
        price = self.models[request.model, settings.key].price
        for failures in itertools.count(1):
            # Providers count a reply's limit against their token rate, not its length.
            async with throttle.admitted(settings, usual_tokens(request) + (settings.max_tokens or 0)), self._slots:
                reservation = await self._ledger.reserve(request, price)
                if self._failure:
                    self._ledger.release(reservation)
                    raise self._failure
                started = time.monotonic()
                # A call that is under way is paid for, so it is stored even if its match is cancelled.
                attempt = asyncio.create_task(self._attempt(request, affinity, reservation, store))
                self._in_flight.add(attempt)
                attempt.add_done_callback(self._landed)
                try:
                    await asyncio.wait([attempt])  # Unlike asyncio.shield, it logs nothing when it is cancelled.
                    reply = attempt.result()
                except ProviderError as error:
                    self.faults.append(sys.intern(str(error)))
                    if reason := _hopeless(error, failures, settings.provider_retries):
                        self._failure = StoppedError(f"{reason}: {error}")
                        raise self._failure from None
                    if error.kind == "throttled":
                        throttle.pushed_back(started)
                    throttle.pause(error.retry_after or 0)
                    wait = backoff(failures, error.retry_after)
                else:
                    throttle.succeeded()
                    break
            await asyncio.sleep(wait)
        return reply

    async def _attempt(
        self,
        request: Request,
        affinity: int,
        reservation: Reservation,
        store: Callable[[Reply, float, Reservation], None],
    ) -> Reply:
        started = time.monotonic()
        try:
            reply = await self._send(request, affinity)
        except (ProviderError, InputError, LeftError) as error:
            if isinstance(error, ProviderError) and error.kind == "lost":
                self._ledger.settle(reservation, None)
            else:
                self._ledger.release(reservation)
            if isinstance(error, LeftError) or (isinstance(error, ProviderError) and error.kind == "quota"):
                raise StoppedError(str(error)) from None
            raise
        store(reply, time.monotonic() - started, reservation)
        self._ledger.settle(reservation, reply.usd)
        self.made += 1
        return reply

    def _landed(self, attempt: asyncio.Task[Reply]) -> None:
        self._in_flight.discard(attempt)
        # Looking at the error also keeps asyncio from logging it when the match is gone.
        error = None if attempt.cancelled() else attempt.exception()
        if error and not isinstance(error, ProviderError):
            self._failure = error

    def _throttle(self, request: Request) -> Throttle:
        provider = request.model.partition("/")[0], request.settings.api_base
        if provider not in self._throttles:
            stagger = 0.0 if request.model.startswith(EMBEDDED) else _STAGGER
            self._throttles[provider] = Throttle(self._concurrency, stagger)
        return self._throttles[provider]


def _hopeless(error: ProviderError, failures: int, retries: int) -> str | None:
    """Why a fault is not worth another try."""
    if (error.retry_after or 0) > LONGEST_WAIT:
        return f"asked to wait {error.retry_after:.0f} s"
    return f"gave up after {failures} {'tries' if failures > 1 else 'try'}" if failures > retries else None


def _stored(deal: int, place: Place, request: Request, reply: Reply, status: str, seconds: float) -> StoredCall:
    return StoredCall(
        deal,
        *place,
        model=request.model,
        purpose=request.purpose,
        status=status,
        finish=reply.finish,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        usd=reply.usd,
        seconds=seconds,
        version=reply.version,
        options=None if request.options is None else json.dumps(request.options),
        probabilities=None if reply.probabilities is None else json.dumps(reply.probabilities),
        unseen=json.dumps(reply.unseen) if any(reply.unseen) else None,
        tool_use=json.dumps(reply.tool_use) if reply.tool_use else None,
        given=json.dumps(request.given) if request.given else None,
        numbers=None if reply.numbers is None else json.dumps(reply.numbers),
        reply=reply.text,
        messages=json.dumps(request.messages),
    )
