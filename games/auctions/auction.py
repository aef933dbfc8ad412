"""What every auction of one good shares: values, a reserve, fair ties, repetition and talk."""

import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import exact, number
from arena.games.luck import Luck
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.laboratory import DISPENSABLE, TALK_LINES, TALK_PHRASES, TALK_QUESTIONS, TalkingGame, cents
from arena.games.narration.moderator import NOBODY, Draw, Event, Moderator, Script
from arena.games.rewording import Rewordable

PHRASES = {key: text for key, text in TALK_PHRASES.items() if key != "length"} | {
    "other": "the other bidder",
    "player": "Bidder {number}",
    "pair": "You are bidding with one other bidder in {auctions}.",
    "group": "You are bidding with {others} others, as {name}, in {auctions}.",
    "one_auction": "an auction of one good",
    "auctions": "{rounds} auctions, each of one good",
    "drawn": "drawn evenly from {low} to {high}{steps}{afresh}",
    "steps": " in steps of {step}",
    "afresh": ", afresh for each auction",
    "private": "Each bidder has a value of their own for the good, {drawn}, and knows only that one.",
    "common": (
        "Each bidder gets a signal of their own, {drawn}, and knows only that one. The good is worth the same to all: "
        "the mean of all the signals."
    ),
    "known": "The good is worth {value} to every bidder, and all know that.",
    "payoff": "Ties are settled by lot. You get the good's worth to you if you win, less whatever you pay.",
}
LINES = TALK_LINES | {
    "round": "Auction {what}.",
    "value": "Your value is {what}.",
    "signal": "Your signal is {what}.",
    "sold": "{who} won, at a price of {what}.",
    "unsold": "The good was not sold.",
    "worth": "It was worth {what}.",
    "paid": "You got {what} points.",
}
QUESTIONS = TALK_QUESTIONS | {"chat": "What is your message?"}


class Bidding(NamedTuple):
    """How the bidding for a good ended."""

    bids: Sequence[float | None]  # A clock doesn't show them all.
    winner: int = NOBODY
    price: float = 0.0


class Sale(NamedTuple):
    """The record of one auction. Each sequence is by seat."""

    signals: Sequence[float]
    values: Sequence[float]
    bids: Sequence[float | None]
    winner: int
    payments: Sequence[float]

    @property
    def profits(self) -> list[float]:
        return [(self.values[seat] if seat == self.winner else 0.0) - paid for seat, paid in enumerate(self.payments)]


class Auction(Rewordable, TalkingGame):
    """An auction of one good. Each bidder draws a signal, which is its value; a common value is the signals' mean."""

    noun = "auction"
    dispensable = DISPENSABLE
    pays: ClassVar[Literal["first", "second", "all"]]  # The sealed auction that has the same equilibrium.
    passive: ClassVar[int] = 0  # The move by which a rival leaves it to another how far the bidding goes.

    size: int = Field(2, alias="seats", ge=2, le=100)
    rounds: int = Field(1, ge=1, le=1000)
    values: Literal["private", "common"] = "private"
    low: int = Field(0, ge=0, le=10**9)
    high: int = Field(100, ge=1, le=10**9)
    step: float = Field(0.0, ge=0, description="Between the possible values. At 0 they are drawn to the cent.")
    reserve: float = Field(0.0, ge=0)
    budget: float | None = Field(None, gt=0, le=10**12, description="The highest bid. By default, the highest value.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.low >= self.high and not self.is_value_known:
            raise InputError(f"game.low is {self.low}, and must be below game.high, which is {self.high}")
        if self.reserve >= min(self.high, self.most):
            limit = f"the highest value is {self.high}" if self.reserve >= self.high else f"the budget is {self.most:g}"
            raise InputError(f"game.reserve is {self.reserve:g} and {limit}, so nothing would be sold; lower it")
        if self.step and (self.values == "common" or (self.high - self.low) % exact(self.step) or self.steps > 10_000):
            raise InputError("game.step is for private values, and must divide their range into at most 10,000 steps")
        if self.step != cents(self.step):
            raise InputError(f"game.step is {self.step:g}, and must be a whole number of cents")
        return self

    @abstractmethod
    def sell(self, moderator: Moderator) -> Script:
        """Take the bids for one good, and return the `Bidding`."""

    @abstractmethod
    def explained(self) -> str:
        """The rules of the bidding, in words."""

    @property
    def seats(self) -> int:
        return self.size

    @property
    def is_value_known(self) -> bool:
        """Whether the good has one value, which all know beforehand."""
        return False

    @property
    def most(self) -> float:
        """The highest bid that is allowed."""
        return self.budget or self.high

    @functools.cached_property
    def steps(self) -> int:
        """How many steps lie between the lowest value and the highest."""
        return round((self.high - self.low) / (self.step or 0.01))

    @property
    def bounds(self) -> tuple[float, float]:
        return -self.most * self.rounds, self.high * self.rounds

    def script(self, moderator: Moderator) -> Script:
        common = self.values == "common"
        for moderator.round in range(1, self.rounds + 1):
            if self.rounds > 1:
                moderator.tell("round", what=moderator.round)
            signals = yield moderator.draw("signals", self._signals)
            for place, signal in enumerate(signals):
                moderator.tell("signal" if common else "value", what=signal, to=[place])
            yield from self.chat(moderator)
            bids, winner, price = yield from self.sell(moderator)
            self.announce(moderator, Bidding(bids, winner, price))
            values = [cents(sum(signals) / self.size)] * self.size if common else signals
            if common:
                moderator.tell("worth", what=values[0])
            sale = Sale(signals, values, bids, winner, self.payments(bids, winner, price))
            moderator.tell("sale", what=sale, to=())  # For the study, which also reads matches that are cut short.
            for place, profit in enumerate(sale.profits):
                moderator.payoffs[place] += profit
                moderator.tell("paid", what=cents(profit), to=[place])

    def announce(self, moderator: Moderator, bidding: Bidding) -> None:
        """Tell the bidders how the bidding ended."""
        if bidding.winner == NOBODY:
            moderator.tell("unsold")
        else:
            moderator.tell("sold", bidding.winner, bidding.price)

    def payments(self, bids: Sequence[float | None], winner: int, price: float) -> list[float]:
        return [price if place == winner else 0.0 for place in range(self.size)]

    def _signals(self, luck: Luck) -> tuple[float, ...]:
        step = self.step or 0.01
        return tuple(round(self.low + step * (luck.bits() % (self.steps + 1)), 2) for _ in range(self.size))

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        """Signals that include the seat's own, and whose mean is the common value if that has been told."""
        if not isinstance(state.step, Draw) or state.step.kind != "signals":
            return None
        signals = list(self._signals(luck))
        signals[facts.place] = coming[0].what
        if (worth := next((what for kind, _, what in coming if kind == "worth"), None)) is not None:
            for place in luck.shuffled([place for place in range(self.size) if place != facts.place]):
                signals[place] = cents(min(self.high, max(self.low, signals[place] + worth * self.size - sum(signals))))
        return tuple(signals)

    def signal(self, facts: Seen) -> float:
        """The seat's value or signal in the current auction."""
        return float(next(what for kind, _, what in reversed(facts.events) if kind in ("value", "signal")))

    def rules(self, place: int, briefing: None) -> str:
        auctions = self.say("one_auction" if self.rounds == 1 else "auctions", rounds=self.rounds)
        company = self.say(
            "pair" if self.size == 2 else "group", others=self.size - 1, name=self.name(place), auctions=auctions
        )
        steps = self.say("steps", step=number(self.step)) if self.step else ""
        afresh = self.say("afresh") if self.rounds > 1 else ""
        drawn = self.say("drawn", low=self.low, high=self.high, steps=steps, afresh=afresh)
        values = self.say("known", value=self.high) if self.is_value_known else self.say(self.values, drawn=drawn)
        rules = self.phrasebook.paragraph(company, values, self.explained(), self.say("payoff"))
        return rules + self.talk_rule + self.goal

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"step": 25.0}, {"seats": 3, "rounds": 2, "values": "common", "reserve": 30.0, "talk": True}]
