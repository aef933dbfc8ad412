"""Keep a run within its budget. A call counts from before it is sent, at the most that it can cost.

Where nothing is known to bound that, it counts at twice the model's dearest call so far.
"""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from arena.agents.llm.messages import Readiness, Reply, Request
from arena.calls.stopping import BudgetError
from arena.record.calls import Usage
from arena.record.store import Record

_MESSAGE_TOKENS = 16  # More than any chat template adds to a message.
_PROMPT_TOKENS = 64  # The same for a whole prompt, with a default system message.
_TOOL_TOKENS = 600  # The same for a provider's own instructions on calling tools.
_SPARE, _SPARE_TOKENS = 3, 1024  # A limit that a budget lowers is so many times the longest reply, and so many more.


class Budget(BaseModel):
    """The most that a run may spend, over all the commands that work on it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    usd: float | None = Field(ge=0)
    calls: int | None = Field(ge=0)

    def is_out_of_calls(self, calls_made: int) -> bool:
        return self.calls is not None and calls_made >= self.calls

    def raised(self, calls_made: int, usd_needed: float) -> str:
        """The settings that make room for one more call, by doubling each limit that has none as often as it takes.

        `usd_needed` is what was spent, with the most that the call can cost.
        """
        settings = []
        if self.is_out_of_calls(calls_made):
            settings.append(f"budget.calls={_doubled(self.calls or 0, calls_made + 1):.0f}")
        if self.usd is not None and usd_needed > self.usd:
            settings.append(f"budget.usd={_doubled(self.usd, usd_needed):.10g}")
        return " ".join(settings)


def _doubled(limit: float, needed: float) -> float:
    limit = limit or 1
    while limit < needed:
        limit *= 2
    return limit


@dataclass(frozen=True, slots=True)
class Reservation:
    """The part of a budget that is held for a call in flight."""

    row: int | None  # In the record, if there is a budget.
    model: str
    usd: float
    max_tokens: int | None  # Lower than the request's, if the budget is tight.


def _most_prompt_tokens(request: Request) -> int:
    """A bound on a prompt's tokens: none is shorter than a byte."""
    schema = len(str(request.schema).encode()) + 200 if request.settings.json_schema else 0
    tools = _TOOL_TOKENS if request.tools else 0
    return _PROMPT_TOKENS + schema + tools + sum(size + _MESSAGE_TOKENS for size in request.sizes)


class Ledger:
    """What a run has spent and reserved. Every reservation must be settled or released."""

    def __init__(self, record: Record, budget: Budget, concurrency: int) -> None:
        self._record, self._budget, self._concurrency = record, budget, concurrency
        self.calls, self.usd = record.spent()
        self._usage = defaultdict(Usage, record.usage())
        self._in_flight, self._reserved = Counter[str](), 0.0  # Calls by model, and their part of `usd`.
        self._unbounded: set[str] = set()  # Models that have cost more than their bound.
        self._settled = asyncio.Event()
        self._usd_needed: float | None = None  # Spent and asked for, when the budget first refused a call.

    async def reserve(self, request: Request, readiness: Readiness) -> Reservation:
        """Wait for room for a call. Those in flight may cost less, so BudgetError comes only when none is left."""
        model = request.model
        while True:
            limit = self._affordable_limit(request, readiness)
            overrun = self._overrun(usd := self._most_cost(request, readiness, limit))
            if not overrun and not self._is_too_soon(model, readiness):
                break
            if overrun and not self._in_flight.total():
                raise BudgetError(f"{overrun}; raise it to go on", self._remedy(usd))
            self._settled.clear()
            await self._settled.wait()
        # Without a budget, a call that dies with the process is not worth a write of its own.
        limited = self._budget.calls is not None or self._budget.usd is not None
        row = self._record.reserve(usd) if limited else None
        self.calls, self.usd, self._reserved = self.calls + 1, self.usd + usd, self._reserved + usd
        self._in_flight[model] += 1
        return Reservation(row, model, usd, limit if request.max_tokens else None)

    def _affordable_limit(self, request: Request, readiness: Readiness) -> int:
        """The limit of a reply. One that the user left open is lowered if the budget couldn't hold all calls at it.

        It stays well above the longest reply so far, and a reply that it cuts off is asked for again with more room.
        """
        price, usage = readiness.price, self._usage[request.model]
        if self._budget.usd is None or not (request.max_tokens and price and price.output):
            return request.limit
        if not usage.calls and self._in_flight.total():
            return request.limit
        share = (self._budget.usd - self.usd + self._reserved) / (self._concurrency if usage.calls else 1)
        tokens = int((share - self._prompt_cost(request, readiness)) / price.of(0, 1)) - 1
        return min(request.limit, max(tokens, _SPARE * usage.longest + _SPARE_TOKENS, readiness.least_tokens))

    def _prompt_cost(self, request: Request, readiness: Readiness) -> float:
        tokens = _most_prompt_tokens(request)
        return readiness.price.of(tokens, 0, written=tokens if readiness.caches_from else 0) if readiness.price else 0.0

    def _most_cost(self, request: Request, readiness: Readiness, limit: int) -> float:
        bound = self._prompt_cost(request, readiness) + (readiness.price.of(0, limit) if readiness.price else 0.0)
        guess = 0.0 if self._is_bounded(request.model, readiness) else 2 * self._usage[request.model].dearest
        return max(bound, guess)

    def _is_bounded(self, model: str, readiness: Readiness) -> bool:
        return readiness.is_bounded and model not in self._unbounded

    def _is_too_soon(self, model: str, readiness: Readiness) -> bool:
        """Whether a call must wait. Without a bound the first goes alone, and more go as more show what they cost."""
        is_guessing = self._budget.usd is not None and not self._is_bounded(model, readiness)
        return is_guessing and self._in_flight[model] > 3 * self._usage[model].calls

    def settle(self, reservation: Reservation, reply: Reply | None) -> None:
        """Count a call that was made. Where its cost is unknown, the reservation stands."""
        if reply:
            cut_off_at = (reservation.max_tokens or 0) if reply.finish == "cut_off" else 0
            calls, longest, dearest = self._usage[reservation.model]
            self._usage[reservation.model] = Usage(
                calls + 1, max(longest, reply.output_tokens or cut_off_at), max(dearest, reply.usd or 0)
            )
        if reply and reply.usd is not None:
            self.usd += reply.usd - reservation.usd
            if reply.usd > reservation.usd:
                self._unbounded.add(reservation.model)
        self._reserved -= reservation.usd
        self._in_flight[reservation.model] -= 1
        self._settled.set()

    def release(self, reservation: Reservation) -> None:
        """Take back a call that wasn't sent, or that the provider turned away without a charge."""
        self.calls, self.usd = self.calls - 1, self.usd - reservation.usd
        self.settle(reservation, None)
        if reservation.row:
            self._record.release(reservation.row)

    def _overrun(self, usd: float) -> str | None:
        """Why there is no room for a call that may cost so much, if there is none."""
        budget = self._budget
        if budget.is_out_of_calls(self.calls):
            return f"budget.calls={budget.calls} is used up"
        if budget.usd is not None and usd and self.usd + usd > budget.usd:
            return f"the next call could cost ${usd:.4f}, and ${self.usd:.4f} of budget.usd={budget.usd:g} is spent"
        return None

    def _remedy(self, usd: float) -> str:
        """The budget that a refused call needs. The record notes that too, so that a report advises the same."""
        if self._usd_needed is None:
            self._usd_needed = self.usd + usd if usd else 0.0
            self._record.set_notes(usd_needed=self._usd_needed)
        return self._budget.raised(self.calls, self._usd_needed)
