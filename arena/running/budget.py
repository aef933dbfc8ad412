"""Keep a run within its budget. A call counts from before it is sent, at the most that it can cost."""

import asyncio
from dataclasses import dataclass

from arena.agents.llm.messages import Request
from arena.agents.llm.settings import Price
from arena.config.settings import Budget
from arena.record.store import Record
from arena.running.stopping import BudgetError

_MESSAGE_TOKENS = 16  # More than any chat template adds to a message.
_PROMPT_TOKENS = 64  # The same for a whole prompt, with a default system message.
_TOOL_TOKENS = 600  # The same for a provider's own instructions on calling tools.


@dataclass(frozen=True, slots=True)
class Reservation:
    row: int | None
    model: str
    usd: float


def most_tokens(request: Request) -> int:
    """A bound on a prompt's tokens: none is shorter than a byte."""
    schema = len(str(request.schema).encode()) + 200 if request.settings.json_schema else 0
    return (
        _PROMPT_TOKENS
        + schema
        + sum(size + _MESSAGE_TOKENS for size in request.sizes)
        + _TOOL_TOKENS * bool(request.tools)
    )


class Ledger:
    def __init__(self, record: Record, budget: Budget) -> None:
        self._record, self._budget = record, budget
        self.calls, self.usd = record.spent()
        self._open = 0
        self._dearest: dict[str, float] = {}  # A provider may count tokens that we can't see.
        self._settled = asyncio.Event()

    async def reserve(self, request: Request, price: Price | None) -> Reservation:
        """Wait for room. Calls in flight may cost less than was reserved, so stop only when none is left."""
        bound = price.of(most_tokens(request), request.settings.max_tokens or 0) if price else 0.0
        while passed := self._passed(usd := max(bound, self._dearest.get(request.model, 0.0))):
            if not self._open:
                raise passed
            self._settled.clear()
            await self._settled.wait()
        # Without a budget, a call that dies with the process is not worth a write of its own.
        limited = self._budget.calls is not None or self._budget.usd is not None
        reservation = Reservation(self._record.reserve(usd) if limited else None, request.model, usd)
        self.calls, self.usd, self._open = self.calls + 1, self.usd + usd, self._open + 1
        return reservation

    def settle(self, reservation: Reservation, usd: float | None) -> None:
        """The call was made. Where its cost is unknown, the reservation stands."""
        if usd is not None:
            self.usd += usd - reservation.usd
            if usd > reservation.usd:
                self._dearest[reservation.model] = max(usd, self._dearest.get(reservation.model, 0.0))
        self._open -= 1
        self._settled.set()

    def release(self, reservation: Reservation) -> None:
        """The provider turned the call away, and charges nothing."""
        self.calls -= 1
        self.settle(reservation, 0.0)
        if reservation.row:
            self._record.release(reservation.row)

    def _passed(self, usd: float) -> BudgetError | None:
        budget = self._budget
        if budget.calls is not None and self.calls >= budget.calls:
            return BudgetError(f"budget.calls={budget.calls} is used up; raise it to go on", "budget.calls")
        if budget.usd is not None and usd and self.usd + usd > budget.usd:
            return BudgetError(
                f"the next call could cost ${usd:.4f}, and ${self.usd:.4f} of budget.usd={budget.usd:g} "
                "is spent; raise it to go on",
                "budget.usd",
            )
        return None
