"""Bids as kinds of move, and how the highest of them is found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from arena.common.errors import IllegalMoveError
from arena.common.numbers import number
from arena.games.luck import Luck
from arena.games.moves import MoveSchema, Number
from arena.games.narration.moderator import Moderator, Script, evenly
from arena.games.phrasebook import Phrasebook, ReplyError

_ANY_NUMBER = Number(-1e300, 1e300)


@dataclass(frozen=True)
class Bid(Number):
    """An amount that is bid. `high` is the bidder's budget."""

    phrased_as: ClassVar[tuple[str, ...]] = ("number", "bid")

    def check(self, move: Any) -> float:
        try:
            return super().check(move)
        except IllegalMoveError:
            if (amount := _ANY_NUMBER.check(move)) > self.high:
                raise ReplyError("above_budget", value=number(amount), budget=number(self.high)) from None
            raise


@dataclass(frozen=True)
class Raise(Bid):
    """A bid of at least `low`, or 0 to withdraw."""

    phrased_as: ClassVar[tuple[str, ...]] = ("number", "bid", "raise")

    @property
    def options(self) -> Sequence[int] | None:
        listed = super().options
        return [0, *listed] if listed else listed

    def check(self, move: Any) -> float:
        if (amount := _ANY_NUMBER.check(move)) == 0:
            return 0
        if amount < self.low:
            raise ReplyError("below_least_bid", value=number(amount), least=number(self.low))
        return super().check(move)

    def schema(self) -> MoveSchema:
        return super().schema() | {"minimum": 0}

    def describe(self, phrasebook: Phrasebook) -> str:
        return phrasebook.paragraph(super().describe(phrasebook), phrasebook.say("replies.withdraw"))

    def random(self, luck: Luck) -> float:
        """A random bid, or half of the time a withdrawal."""
        bid = super().random(luck)
        return bid if luck.random() < 0.5 else 0


def break_tie(moderator: Moderator, tied: Sequence[int]) -> Script:
    """Return one of these places, drawn by lot if there are several."""
    return (yield moderator.draw("tie", evenly(tied))) if len(tied) > 1 else tied[0]


def highest_bidder(moderator: Moderator, bids: Mapping[int, float]) -> Script:
    """Return the place that made the highest bid. Ties are settled by lot."""
    highest = max(bids.values())
    return break_tie(moderator, [place for place, bid in bids.items() if bid == highest])
