"""Auctions by sealed bids (Vickrey, 1961)."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.auctions.auction import LINES, PHRASES, QUESTIONS, Auction, Bidding
from arena.games.auctions.bids import Bid, highest_bidder
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import Ask, Event, Moderator, Script

_PHRASES = PHRASES | {
    "bidding": "All bid at once and in secret, within a budget of {budget} for each bid. The highest bid wins.",
    "reserve": "A bid below the reserve of {reserve} can't win, and costs nothing.",
    "to_win": "Afterwards each bidder learns whether they won, and the highest of the other bids.",
    "outcome": "Afterwards each bidder learns only whether they won, and what they pay.",
}


class SealedAuction(Auction):
    """An auction in which all bid at once and in secret. By default the bids are shown to all once they are in."""

    lines = LINES | {
        "bid": "Bids. {what:each}.",
        "won": "You won, at a price of {what}.",
        "lost": "You did not win.",
        "to_win": "The highest other bid was {what}.",
    }
    questions = QUESTIONS | {"bid": "What is your bid?"}

    value: int | None = Field(None, ge=1, le=10**9, description="One value for all bidders, in place of drawn ones.")
    feedback: Literal["bids", "to_win", "outcome"] = Field(
        "bids", description="What a bidder learns: all bids, the highest of the others, or only whether it won."
    )

    @model_validator(mode="before")
    @classmethod
    def _one_value(cls, given: Any) -> Any:
        """A known value is a range of one step, for which the theory of drawn values holds too."""
        if not isinstance(value := given.get("value"), int | float | str):
            return given
        implied = {"values": "private", "low": value, "high": value, "step": 1.0}
        for key in (key for key in implied if given.get(key, implied[key]) != implied[key]):
            raise InputError(f"game.value is every bidder's value, so leave out game.{key}")
        return {**given, **implied}

    @property
    def is_value_known(self) -> bool:
        return self.value is not None

    @property
    def simultaneous(self) -> bool:
        return True

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"bid": Bid(0, self.most), **self.speech}

    def truth(self, facts: Seen) -> float:
        return self.signal(facts)

    def sell(self, moderator: Moderator) -> Script:
        shown_to = None if self.feedback == "bids" else ()
        by_place = yield moderator.ask_all("bid", dict.fromkeys(moderator.everyone, self.widest["bid"]), shown_to)
        bids = list(by_place.values())
        second, top = sorted(bids)[-2:]
        if top < self.reserve:
            return Bidding(bids)
        winner = yield from highest_bidder(moderator, by_place)
        return Bidding(bids, winner, max(second, self.reserve) if self.pays == "second" else top)

    def announce(self, moderator: Moderator, bidding: Bidding) -> None:
        if self.feedback == "bids":
            super().announce(moderator, bidding)
            return
        for place in moderator.everyone:
            if place == bidding.winner:
                moderator.tell("won", what=bidding.price, to=[place])
            else:
                moderator.tell("lost", to=[place])
            if self.feedback == "to_win":
                highest = max(bid or 0.0 for other, bid in enumerate(bidding.bids) if other != place)
                moderator.tell("to_win", what=highest, to=[place])

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """Where bids are hidden, those of rivals that fit what the seat was told of them."""
        if not isinstance(state.step, Ask) or state.step.kind != "bid":
            return super().guess(state, facts, coming, luck)
        ((_, own),), outcome, following = (coming[0].what, *coming[1:3])
        if following.kind == "to_win":
            highest = following.what
        elif outcome.kind == "won":
            highest = outcome.what if self.pays == "second" else own * luck.random()
        else:
            least = own if own >= self.reserve else 0
            highest = least + (self.most - least) * luck.random()
        leader, *others = luck.shuffled([place for place in range(self.size) if place != facts.place])
        return {leader: highest, **{place: highest * luck.random() for place in others}}

    def explained(self) -> str:
        return self.phrasebook.paragraph(
            self.say("bidding", budget=number(self.most)),
            self.say("payment"),
            self.say("reserve", reserve=number(self.reserve)) if self.reserve else "",
            "" if self.feedback == "bids" else self.say(self.feedback),
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [
            *super().examples(),
            {"rounds": 2, "value": 10, "feedback": "to_win"},
            {"seats": 3, "rounds": 2, "reserve": 30.0, "feedback": "outcome"},
        ]


class FirstPriceAuction(SealedAuction):
    """The highest sealed bid wins, and pays itself."""

    id = "first_price_auction"
    pays = "first"
    phrases = _PHRASES | {"payment": "The winner pays their own bid, and the others nothing."}


class SecondPriceAuction(SealedAuction):
    """The highest sealed bid wins, and pays the second highest."""

    id = "second_price_auction"
    pays = "second"
    phrases = _PHRASES | {
        "payment": "The winner pays the second highest bid, and the others nothing.",
        "reserve": _PHRASES["reserve"] + " The winner pays at least the reserve.",
    }


class AllPayAuction(SealedAuction):
    """The highest sealed bid wins, and everyone pays their own."""

    id = "all_pay_auction"
    pays = "all"
    phrases = _PHRASES | {"payment": "Every bidder pays their own bid, whether they win or not."}

    def payments(self, bids: Sequence[float | None], winner: int, price: float) -> list[float]:
        return [bid if bid and bid >= self.reserve else 0.0 for bid in bids]
