"""Auctions by a clock (Milgrom and Weber, 1982).

The price moves in ticks, and whoever acts within one names the very price at which they do. So the number of ticks
changes how often bidders are asked, but not the equilibrium.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import Field, JsonValue

from arena.common.numbers import number
from arena.games.auctions.auction import LINES, PHRASES, QUESTIONS, Auction, Bidding
from arena.games.auctions.bids import break_tie
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.moderator import NOBODY, Ask, Event, Moderator, Script

HOLD, ACT = range(2)


class ClockAuction(Auction):
    """An auction in which the price moves tick by tick, and at each tick a bidder holds or acts."""

    lines = LINES | {"tick": "You chose to {what:by describe_choice}.", "price": "You named a price of {what[0][1]}."}
    named: ClassVar[tuple[str, str]]  # The labels for holding and for acting.
    remembered = 128

    ticks: int = Field(10, ge=1, le=1000, description="From the reserve to the budget.")

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"tick": self.choice(*self.named), "price": Number(self.reserve, self.most), **self.speech}

    @functools.cached_property
    def prices(self) -> list[float]:
        """The prices between the ticks, from the reserve up to the budget."""
        span = self.most - self.reserve
        inner = [round(self.reserve + span * tick / self.ticks, 6) for tick in range(1, self.ticks)]
        return [self.reserve, *inner, float(self.most)]

    def tick(self, moderator: Moderator, places: Sequence[int], start: float, end: float) -> Script:
        """Move the price, and return who acts first and at what price. Nobody learns what the others chose."""
        answers = yield moderator.ask_all("tick", dict.fromkeys(places, self.widest["tick"]), to=(), about=(start, end))
        acting = {place: Number(min(start, end), max(start, end)) for place in places if answers[place] == ACT}
        if not acting:
            return NOBODY, end
        prices = yield moderator.ask_all("price", acting, to=(), about=(start, end), covert=True)
        first = min(prices.values(), key=lambda price: abs(price - start))
        return (yield from break_tie(moderator, [place for place in acting if prices[place] == first])), first

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """Whoever is next seen to leave or to buy acted at that price, and the others held."""
        step = state.step
        if not isinstance(step, Ask) or step.kind not in ("tick", "price"):
            return super().guess(state, facts, coming, luck)
        later = coming[1:] if step.kind == "tick" and facts.place in step.wanted else coming
        kind, who, price = next((event for event in later if event.kind != "price"), Event(""))
        acts = kind in ("left", "sold") and min(step.about) <= price <= max(step.about)
        if step.kind == "price":
            return dict.fromkeys(step.wanted, price if acts else step.about[1])
        actor = who if acts and (kind == "left" or self.pays == "first") else NOBODY
        return {place: ACT if place == actor else HOLD for place in step.wanted}

    def describe_choice(self, choices: Sequence[tuple[int, int]]) -> str:
        return self.phrasebook.label(self.named[choices[0][1]]).lower()

    def explained(self) -> str:
        return self.say("bidding", reserve=number(self.reserve), budget=number(self.most))

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{**example, "ticks": 3} for example in super().examples()]


class EnglishAuction(ClockAuction):
    """The price rises until one bidder is left."""

    id = "english_auction"
    pays = "second"
    named = ("Stay", "Leave")
    phrases = PHRASES | {
        "bidding": (
            "The price starts at {reserve} and rises, at most to your budget of {budget}. Bidders leave when they "
            "like, are seen to leave, and can't come back. The last one in wins, and pays the price at which the last "
            "of the others left. The others pay nothing."
        )
    }
    lines = ClockAuction.lines | {"enter": "At the reserve. {what:each Stay|Leave}.", "left": "{who} left at {what}."}
    questions = QUESTIONS | {
        "enter": "The price starts at {what}. Do you stay in at that price, or leave?",
        "tick": "The price will now rise from {what[0]} to {what[1]}. Do you stay in all the way, or leave on the way?",
        "price": "At what price from {what[0]} to {what[1]} do you leave?",
    }

    def sell(self, moderator: Moderator) -> Script:
        bids: list[float | None] = [None] * self.size
        active = list(moderator.everyone)
        price = self.reserve
        if self.reserve:
            answers = yield moderator.ask_all("enter", dict.fromkeys(active, self.widest["tick"]), about=price)
            active = [place for place in active if answers[place] == HOLD]
            bids = [None if answer == HOLD else 0.0 for answer in answers.values()]
        for end in self.prices[1:]:
            while len(active) > 1 and price < end:
                leaver, price = yield from self.tick(moderator, active, price, end)
                if leaver != NOBODY:
                    active.remove(leaver)
                    bids[leaver] = price
                    moderator.tell("left", leaver, price)
        if not active:
            return Bidding(bids)
        if len(active) > 1:  # The price reached the budget, so those who are left all bid that.
            bids = [price if place in active else bid for place, bid in enumerate(bids)]
        return Bidding(bids, (yield from break_tie(moderator, active)), price)


class DutchAuction(ClockAuction):
    """The price falls until a bidder takes it."""

    id = "dutch_auction"
    pays = "first"
    named = ("Wait", "Buy")
    phrases = PHRASES | {
        "bidding": (
            "The price starts at {budget} and falls, at most to {reserve}. The first bidder to buy wins, and pays the "
            "price at that moment. The others pay nothing."
        )
    }
    questions = QUESTIONS | {
        "tick": "The price will now fall from {what[0]} to {what[1]}. Do you buy on the way, or wait?",
        "price": "At what price from {what[1]} to {what[0]} do you buy?",
    }

    def sell(self, moderator: Moderator) -> Script:
        for start, end in itertools.pairwise(reversed(self.prices)):
            buyer, price = yield from self.tick(moderator, moderator.everyone, start, end)
            if buyer != NOBODY:
                return Bidding([price if place == buyer else None for place in moderator.everyone], buyer, price)
        return Bidding([None] * self.size)
