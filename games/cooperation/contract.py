"""Contracts of payments that depend on moves (Jackson and Wilkie, 2005)."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from pydantic import Field

from arena.games.cooperation.voting import NO, Proposal, Voted
from arena.games.matrix.table import PayoffTable
from arena.games.moves import MoveKind, Number
from arena.games.narration.moderator import Event, Moderator, Script


class Contract(Voted):
    """A symmetric matrix game in which seats vote on payments for its moves, which bind if all sign.

    A proposal has the payment for each move.
    """

    id = "contract"
    setting = "with a contract"
    lines = {
        **Voted.lines,
        "clause": "Proposals follow for the payment to whoever chooses {what:by label}.",
        "propose": "You proposed {what[0][1]:by points}.",
        "sign": "Answers on signing. {what:each by answer}.",
        "binding": "All have signed, so the contract binds.",
        "rejected": "Not all have signed, so there are no payments.",
    }
    questions = {**Voted.questions, "propose": "What should that payment be?", "sign": "Do you sign this contract?"}
    phrases = {
        **Voted.phrases,
        "contracted": "The game has one round, and before it the players may agree on a contract. That sets a payment "
        "for each choice, from -{limit} to {limit} points. A player who makes the choice gets the payment on top of "
        "their points, and the others share its cost equally. If it is negative, the player pays it to the others in "
        "equal parts. {vote} It binds only if everyone then signs it.",
        "receives": "whoever chooses {move} gets {amount} from the others",
        "pays": "whoever chooses {move} pays {amount} to the others",
        "unpaid": "there is no payment for {move}",
    }

    max_payment: int | None = Field(
        None, ge=1, le=10**15, description="The largest payment. By default, enough to make any move dominant."
    )

    @functools.cached_property
    def limit(self) -> int:
        """The largest payment, either way."""
        return self.max_payment or math.floor(self.table.exact.max() - self.table.exact.min()) + 1

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = super().bounds
        return low - 2 * self.limit, high + 2 * self.limit

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        payment = Number(-self.limit, self.limit, whole=True)
        return {"propose": payment, "approve": self.yes_or_no, "sign": self.yes_or_no, "move": self.choice}

    @property
    def clauses(self) -> Sequence[int]:
        return self.choice.legal

    def script(self, moderator: Moderator) -> Script:
        payments = yield from self.vote(moderator)
        signatures = yield moderator.ask_all("sign", dict.fromkeys(moderator.everyone, self.yes_or_no))
        binds = NO not in signatures.values()
        moderator.tell("binding" if binds else "rejected")
        moves = yield self.ask_in_secret(moderator, "move")
        return self.settle(
            moderator, tuple(moves.values()), with_payments(self.table, payments) if binds else self.table
        )

    def in_force(self, events: Sequence[Event]) -> Proposal | None:
        """The contract that binds, if these events tell of one."""
        return self.chosen(events) if any(event.kind == "binding" for event in events) else None

    def explained(self) -> str:
        return self.say("contracted", limit=self.limit, vote=self.say("vote"))

    def clause(self, index: int, answer: int) -> str:
        key = "receives" if answer > 0 else "pays" if answer < 0 else "unpaid"
        return self.say(key, move=self.label(index), amount=self.points(abs(answer)))


@functools.lru_cache(maxsize=256)
def with_payments(table: PayoffTable, payments: tuple[int | Fraction, ...]) -> PayoffTable:
    """The table in which each seat gets the payment for its move, whose cost the others share equally."""
    cells = []
    for moves, payoffs in zip(itertools.product(*map(range, table.shape)), table.cells, strict=True):
        total = sum(payments[move] for move in moves)
        transfers = (payments[move] - Fraction(total - payments[move], table.seats - 1) for move in moves)
        cells.append(tuple(payoff + transfer for payoff, transfer in zip(payoffs, transfers, strict=True)))
    return PayoffTable(table.actions, tuple(cells))
