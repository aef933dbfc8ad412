"""Auctions by sealed bids (Vickrey, 1961)."""

import functools
from collections.abc import Mapping, Sequence
from typing import ClassVar

from arena.common.numbers import number
from arena.games.auctions.auction import LINES, QUESTIONS, Auction, Bidding
from arena.games.auctions.bids import Bid, highest_bidder
from arena.games.moves import MoveKind
from arena.games.narration.game import Seen
from arena.games.narration.moderator import Moderator, Script


class SealedAuction(Auction):
    """An auction in which all bid at once and in secret. The bids are shown to all once they are in."""

    lines = LINES | {"bid": "Bids. {what:each}."}
    questions = QUESTIONS | {"bid": "What is your bid?"}
    payment: ClassVar[str]  # Who pays what, in words.

    @property
    def simultaneous(self) -> bool:
        return True

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"bid": Bid(0, self.most), **self.speech}

    def truth(self, facts: Seen) -> float:
        return self.signal(facts)

    def sell(self, moderator: Moderator) -> Script:
        by_place = yield moderator.ask_all("bid", dict.fromkeys(moderator.everyone, self.widest["bid"]))
        bids = list(by_place.values())
        second, top = sorted(bids)[-2:]
        if top < self.reserve:
            return Bidding(bids)
        winner = yield from highest_bidder(moderator, by_place)
        return Bidding(bids, winner, max(second, self.reserve) if self.pays == "second" else top)

    def explained(self) -> str:
        reserve = f" A bid below the reserve of {number(self.reserve)} can't win, and costs nothing."
        if self.pays == "second":
            reserve += " The winner pays at least the reserve."
        return (
            f"All bid at once and in secret, within a budget of {number(self.most)} for each bid. The highest bid "
            f"wins. {self.payment}{reserve if self.reserve else ''}"
        )


class FirstPriceAuction(SealedAuction):
    """The highest sealed bid wins, and pays itself."""

    id = "first_price_auction"
    pays = "first"
    payment = "The winner pays their own bid, and the others nothing."


class SecondPriceAuction(SealedAuction):
    """The highest sealed bid wins, and pays the second highest."""

    id = "second_price_auction"
    pays = "second"
    payment = "The winner pays the second highest bid, and the others nothing."


class AllPayAuction(SealedAuction):
    """The highest sealed bid wins, and everyone pays their own."""

    id = "all_pay_auction"
    pays = "all"
    payment = "Every bidder pays their own bid, whether they win or not."

    def payments(self, bids: Sequence[float | None], winner: int, price: float) -> list[float]:
        return [bid if bid and bid >= self.reserve else 0.0 for bid in bids]
