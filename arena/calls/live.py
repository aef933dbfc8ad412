"""Calls to models: a stored reply is reused, a new one is stored before it is used, and faults are retried."""

import asyncio
import contextlib
import dataclasses
import itertools
import json
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any, NamedTuple

from arena.agents.llm.messages import Call, LeftError, ProviderError, Readiness, Reply, Request
from arena.agents.llm.settings import EMBEDDED
from arena.calls.budget import Budget, Ledger, Reservation
from arena.calls.limits import AppliedLimits, Limits
from arena.calls.stopping import BudgetError, StoppedError
from arena.calls.throttle import LONGEST_WAIT, Throttle, backoff
from arena.calls.usability import Usability
from arena.common.errors import InputError, brief
from arena.common.memory import seldom_collecting
from arena.games.replies import Format1Reply
from arena.record.calls import StoredCall
from arena.record.design import Lineup
from arena.record.store import Record

BYTES_PER_TOKEN = 3.5
GRACE = 3.0  # Seconds for which an interrupted run waits for the calls in flight.
_STAGGER = 0.012  # A little more than the processor time of a call through LiteLLM.
_MODEL_FOLDER = re.compile(rf"{EMBEDDED}([./~]|\w:)")

ReadyModels = dict[tuple[str, str], Readiness]  # By a model and the key of its settings.
Caller = Callable[[int, int, int], Call]  # Gives the way to call models for a decision, by branch, step and seat.
Place = tuple[int, int, int, int]  # Branch, step, seat, and which of the decision's calls.
Fetch = Callable[[Place, Request, Callable[[Reply], str]], Awaitable[Reply]]
Send = Callable[[Request, int], Awaitable[Reply]]  # Calls with the same number go to the same worker.


class PilotOverError(BudgetError):
    """A pilot has made its calls."""


class ReplayError(InputError):
    """A match doesn't ask what its record says that it asked."""


def estimated_tokens(sizes: Iterable[int]) -> int:
    """About how many tokens a prompt has, from the bytes in each of its messages."""
    return sum(round(size / BYTES_PER_TOKEN) + 4 for size in sizes)


def replaying(stored: Iterable[StoredCall], fetch: Fetch, checks_models: bool = False) -> Caller:
    """The calls of one match: from the record as far as it goes, and then from `fetch`."""
    replies = {(call.branch, call.step, call.seat, call.number): call for call in stored}

    def caller(branch: int, step: int, seat: int) -> Call:
        numbers = itertools.count()

        async def call(request: Request, status: Callable[[Reply], str]) -> Reply:
            place = branch, step, seat, next(numbers)
            if place not in replies:
                return await fetch(place, request, status)
            saved = replies[place]
            if checks_models and not _is_same_model(saved.model, request.model):
                raise ReplayError(
                    f"the reply of seat {seat} at step {step} is stored as from {brief(saved.model)}, "
                    f"but the model to ask is {brief(request.model)}"
                )
            if json.loads(saved.messages) != request.messages:
                raise ReplayError(
                    f"the prompt of seat {seat} at step {step} is not the stored one: the record was altered, "
                    "or the game or a player has changed or draws on randomness other than its luck"
                )
            finish: Any = saved.finish
            json_fields = ("probabilities", "tool_use", "numbers")
            nested = {key: json.loads(getattr(saved, key) or "null") for key in json_fields}
            nested |= {"thinking": saved.thinking or "", "thinking_tokens": saved.thinking_tokens or 0}
            text = Format1Reply(saved.reply) if saved.is_format_1 else saved.reply
            return Reply(text, finish, unseen=json.loads(saved.unseen or "[]"), **nested)

        return call

    return caller


def _is_same_model(stored: str, asked: str) -> bool:
    """Whether two names may be of one model. The path of a model's folder differs from machine to machine."""
    return stored == asked or bool(_MODEL_FOLDER.match(stored) and _MODEL_FOLDER.match(asked))


class _PendingCall(NamedTuple):
    """A call that a match is waiting for."""

    lineup: Lineup
    deal: int
    place: Place
    status: Callable[[Reply], str]


class Calls:
    """Makes a run's new calls, within its concurrency, rates and budget."""

    def __init__(
        self,
        record: Record,
        send: Send,
        models: ReadyModels,
        budget: Budget,
        concurrency: int,
        min_usable: float,
        pilot: int | None,
    ) -> None:
        """A `pilot` makes only so many calls, a few at a time, so that they reach past the first round."""
        if pilot is not None:
            concurrency = min(concurrency, max(1, pilot // 5))
        self._record, self._send, self.models = record, send, models
        self._ledger = Ledger(record, budget, concurrency)
        self._concurrency, self._pilot = concurrency, pilot
        self._usability = defaultdict[tuple[str, str], Usability](lambda: Usability(min_usable))
        self._stored_limits: dict[str, AppliedLimits] = record.note("models", {})
        for model in record.usage():  # Format 1 stored none, and left a server to its own sampling.
            self._stored_limits.setdefault(model, {"sampling": {}})
        self._limits: dict[str, Limits] = {}
        self._slots = asyncio.Semaphore(concurrency)
        self._throttles: dict[tuple[str, str | None], Throttle] = {}
        self._in_flight: set[asyncio.Task[Reply | None]] = set()
        self.concurrency = concurrency + concurrency // 4 + 1  # So that a call is ready when another waits out a fault.
        self.made, self._has_budget = 0, budget.usd is not None
        self.usd: float | None = 0.0  # Of the calls made. None if any cost is unknown.
        self.made_for: Counter[str] = Counter()  # By lineup.
        self.faults: list[str] = []
        self._failure: BaseException | None = None

    @contextlib.asynccontextmanager
    async def under_way(self) -> AsyncIterator[None]:
        """The context of the work. If that ends early, it waits for the calls in flight, which are paid for."""
        try:
            with seldom_collecting():
                yield
        except BaseException as error:
            timeout = GRACE if isinstance(error, asyncio.CancelledError) else None
            if self._in_flight:
                await asyncio.wait(self._in_flight, timeout=timeout)
            raise
        finally:
            for attempt in self._in_flight:
                attempt.cancel()

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        """The calls of one match: from the record as far as it goes, and then from the models."""

        async def fetch(place: Place, request: Request, status: Callable[[Reply], str]) -> Reply:
            pending = _PendingCall(lineup, deal, place, status)
            if request.is_last_try is None:
                return await self._with_retries(pending, request)
            usability = self._usability[request.model, request.settings.key]
            async with usability.admitted(request):
                reply = await self._with_retries(pending, request)
            try:
                usability.note(request, reply, status(reply))
            except StoppedError as error:
                self._failure = error
                raise
            return reply

        return replaying(self._record.calls(lineup, range(deal, deal + 1)), fetch)

    async def _with_retries(self, pending: _PendingCall, asked: Request) -> Reply:
        settings, throttle = asked.settings, self._throttle(asked)
        readiness, limits = self.models[asked.model, settings.key], self._limits_of(asked)
        failures, refused = 0, None  # The second is a limit that the server has just turned down.
        while True:
            wait, tokens = 0.0, estimated_tokens(asked.sizes) + limits.applied(asked, readiness, refused).limit
            # Providers count a reply's limit against their token rate, not its length.
            async with throttle.admitted(settings, tokens), self._slots:
                request = limits.applied(asked, readiness, refused)  # Others may have moved the limit meanwhile.
                reservation = await self._ledger.reserve(request, readiness)
                if failure := self._failure or self._end_of_pilot():
                    self._ledger.release(reservation)
                    raise failure
                started = time.monotonic()
                # A call that is under way is paid for, so it is stored even if its match is cancelled.
                attempt = asyncio.create_task(self._attempt(pending, request, reservation, refused))
                self._in_flight.add(attempt)
                attempt.add_done_callback(self._attempt_ended)
                try:
                    await asyncio.wait([attempt])  # Unlike asyncio.shield, it logs nothing when it is cancelled.
                    reply, refused = attempt.result(), None
                except ProviderError as error:
                    if error.kind == "limit":
                        refused = request.limit
                    elif error.kind == "sampling":
                        limits.refuse_sampling()
                    else:
                        wait = self._after_fault(error, failures := failures + 1, request, started)
                else:
                    throttle.succeeded()
                    if reply:
                        return reply
            await asyncio.sleep(wait)

    def conclude(self) -> None:
        """Once the work is done: raise StoppedError if a model's thinking never left room for a move."""
        for usability in self._usability.values():
            usability.conclude()

    def _end_of_pilot(self) -> PilotOverError | None:
        if self._pilot is None or self.made + sum(not task.done() for task in self._in_flight) < self._pilot:
            return None
        return PilotOverError("the pilot is over")

    def _after_fault(self, error: ProviderError, failures: int, request: Request, started: float) -> float:
        """Seconds until the next try. Raises StoppedError if there is to be none."""
        self.faults.append(sys.intern(str(error)))
        if reason := _why_give_up(error, failures, request.settings.provider_retries):
            self._failure = StoppedError(f"{reason}: {error}")
            raise self._failure from None
        throttle = self._throttle(request)
        if error.kind == "throttled":
            throttle.pushed_back(started)
        throttle.pause(error.retry_after or 0)
        return backoff(failures, error.retry_after)

    async def _attempt(
        self, pending: _PendingCall, request: Request, reservation: Reservation, refused: int | None
    ) -> Reply | None:
        """Send a request and store the reply. It is None if it was set aside, to be asked for with more room."""
        started, limits, wanted = time.monotonic(), self._limits_of(request), request.limit
        request = dataclasses.replace(request, max_tokens=reservation.max_tokens)
        try:
            reply = await self._send(request, int(pending.lineup.key, 16) + pending.deal)
        except (ProviderError, InputError, LeftError) as error:
            if isinstance(error, ProviderError) and error.kind == "lost":
                self._ledger.settle(reservation, None)
            else:
                self._ledger.release(reservation)
            if isinstance(error, LeftError) or (isinstance(error, ProviderError) and error.kind == "quota"):
                raise StoppedError(str(error)) from None
            raise
        if refused and reply.finish != "too_long":
            limits.shrink_to(wanted, refused)
        status = "broken" if reply.finish == "broken" else pending.status(reply)
        is_set_aside = status == "broken" or limits.makes_room(request, reply, status)
        call = _stored(pending, request, reply, status, time.monotonic() - started)
        self._note_limits(request.model)
        self._record.add_call(pending.lineup, call._replace(number=-1) if is_set_aside else call, reservation.row)
        self._ledger.settle(reservation, reply)
        self.made += 1
        self.made_for[pending.lineup.key] += 1
        self.usd = None if self.usd is None or reply.usd is None else self.usd + reply.usd
        if self._has_budget and reply.usd is None and not self.models[request.model, request.settings.key].price:
            # It is set here, since the calls that waited for this one wake before `_attempt_ended` runs.
            self._failure = InputError(
                f"budget.usd can't hold, since {request.model} reported no cost; give dollars for a million tokens, as "
                "in llm.price.input=0.15 llm.price.output=0.6"
            )
            raise self._failure
        if status == "broken":
            raise ProviderError(f"{request.model} failed in the middle of a reply")
        return None if is_set_aside else reply

    def _limits_of(self, request: Request) -> Limits:
        if request.model not in self._limits:
            readiness = self.models[request.model, request.settings.key]
            self._limits[request.model] = Limits(readiness, self._stored_limits.get(request.model, {}))
        return self._limits[request.model]

    def _note_limits(self, model: str) -> None:
        if (note := self._limits[model].as_note()) != self._stored_limits.get(model):
            self._stored_limits[model] = note
            self._record.set_notes(models=self._stored_limits)

    def _attempt_ended(self, attempt: asyncio.Task[Reply | None]) -> None:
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


def _why_give_up(error: ProviderError, failures: int, retries: int) -> str | None:
    """Why a fault is not worth another try, or None if it is."""
    if (error.retry_after or 0) > LONGEST_WAIT:
        return f"asked to wait {error.retry_after:.0f} s"
    return f"gave up after {failures} {'tries' if failures > 1 else 'try'}" if failures > retries else None


def _stored(pending: _PendingCall, request: Request, reply: Reply, status: str, seconds: float) -> StoredCall:
    return StoredCall(
        pending.deal,
        *pending.place,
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
        thinking=reply.thinking or None,
        thinking_tokens=reply.thinking_tokens or None,
        cached_tokens=reply.cached_tokens or None,
        max_tokens=request.limit or None,
    )
