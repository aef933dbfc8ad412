"""Several items, sold in turn by open ascending bids to bidders with budgets (Chen et al., 2023)."""

import functools
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.games.auctions.bids import Raise, highest_bidder
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import PHRASES as NARRATED_PHRASES
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.laboratory import DISPENSABLE, PHRASES, LaboratoryGame
from arena.games.narration.moderator import NOBODY, Ask, Event, Moderator, Script
from arena.games.parts import Bundle
from arena.games.rewording import Rewordable

CHEAP, DEAR = 1000, 5000  # Opening prices. An item is worth twice its own, and the least raise is a tenth of it.
TOP_PRIORITY = 2


class Lot(NamedTuple):
    """The sale of one item."""

    value: int
    winner: int
    price: int
    bids: Sequence[Sequence[int]]  # By seat.
    priorities: Sequence[int | None]  # By seat, in the last plan before the sale.


class AucArena(Rewordable, LaboratoryGame):
    """Ten items are sold in turn, to bidders who must plan their budgets and who overestimate every item."""

    id = "aucarena"
    noun = "auction"
    withheld = ("overestimate",)
    remembered = 256
    dispensable, also_asks = DISPENSABLE, Raise.phrased_as
    phrases = NARRATED_PHRASES | {
        "player": "Bidder {number}",
        "rules": (
            "You are {name}, one of {seats} bidders with a budget of {budget} each. {items} items are sold, one after "
            "another. In each round of a sale, all but the leader raise or withdraw from that item, at once. A raise "
            "is at least a tenth of the opening price, and equal bids are settled by lot. When nobody raises, the "
            "leader buys at their bid, and gets the item's true worth less the price. You know only an estimate of "
            "that worth, which may be wrong. Budget that is left counts for nothing."
        ),
        "goal": PHRASES["goal"],
        "item": "item {number}",
        "opening": "{item} opens at {opening}, and you estimate it at {estimate}",
    }
    lines = {
        "order": "The items, in the order of sale. {what:by describe_items}.",
        "plan": "Your priorities for the items that are left: {what:by describe_plan}.",
        "item": "Item {what} is up.",
        "bid": "Bids, with 0 for withdrawing. {what:each}.",
        "leads": "{who} took the lead, at {what}.",
        "sold": "{who} won item {what[0]} for {what[1]}. It was worth {what[2]}. Budgets left. {what[3]:each}.",
        "unsold": "Item {what} was not sold.",
    }
    questions = {
        "plan": (
            "Plan ahead, in private. Give each item that is left a priority: 0 to let it go, 1 to bid if it is cheap, "
            "2 to try hard for it."
        ),
        "bid": "You estimate item {what[0]} at {what[1]}. The least bid is {what[2]}. What is your bid?",
    }

    size: int = Field(3, alias="seats", ge=2, le=20)
    cheap: int = Field(8, ge=0, le=50, description=f"How many items open at {CHEAP}.")
    dear: int = Field(2, ge=0, le=50, description=f"How many open at {DEAR}.")
    budget: int = Field(20_000, ge=CHEAP, le=10**6)
    overestimate: float = Field(0.1, gt=-1, le=10, description="How far estimates exceed the true worth, as a share.")
    order: Literal["shuffled", "ascending", "descending"] = "shuffled"
    plans: bool = Field(True, description="Whether bidders plan before each item.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.openings or self.budget < self.openings[0]:
            raise InputError("no item can be sold: set game.cheap or game.dear, and a game.budget that buys one")
        return self

    @property
    def seats(self) -> int:
        return self.size

    @property
    def openings(self) -> tuple[int, ...]:
        return (CHEAP,) * self.cheap + (DEAR,) * self.dear

    @property
    def bounds(self) -> tuple[float, float]:
        return -self.budget, min(self.budget, sum(self.openings))

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"bid": Number(0, self.budget, whole=True), "plan": self._plans(1)}

    def _plans(self, first_item: int) -> Bundle:
        remaining = range(first_item, len(self.openings) + 1)
        shown = [self.say("item", number=item) for item in remaining]
        return Bundle([f"item {item}" for item in remaining], [TOP_PRIORITY] * len(remaining), shown)

    def estimate(self, opening: int) -> int:
        """What bidders are told that an item with this opening price is worth."""
        return round(2 * opening * (1 + self.overestimate))

    def name(self, place: int) -> str:
        return self.say("player", number=place + 1)

    def describe_items(self, openings: Sequence[int]) -> str:
        items = [
            self.say("opening", item=self.say("item", number=item), opening=opening, estimate=self.estimate(opening))
            for item, opening in enumerate(openings, 1)
        ]
        return self.phrasebook.paragraph("; ".join(items))

    def describe_plan(self, plans: Sequence[tuple[int, Sequence[int]]]) -> str:
        return ", ".join(map(str, plans[0][1]))

    def _order(self, luck: Luck) -> tuple[int, ...]:
        if self.order == "shuffled":
            return tuple(luck.shuffled(self.openings))
        return self.openings if self.order == "ascending" else self.openings[::-1]

    def script(self, moderator: Moderator) -> Script:
        """Sell the items in turn, and return a `Lot` for each."""
        budgets = [self.budget] * self.size
        lots = []
        order = yield moderator.draw("order", self._order, moderator.everyone)
        for item, opening in enumerate(order, 1):
            moderator.round = item
            solvent = [place for place, budget in enumerate(budgets) if budget >= opening]
            plans = {}
            if self.plans and solvent:
                plans = yield moderator.ask_all("plan", dict.fromkeys(solvent, self._plans(item)), to=())
            moderator.tell("item", what=item)
            winner, price, bids = yield from self._sell(moderator, opening, budgets)
            if winner == NOBODY:
                moderator.tell("unsold", what=item)
            else:
                budgets[winner] -= price
                moderator.payoffs[winner] += 2 * opening - price
                moderator.tell("sold", winner, (item, price, 2 * opening, tuple(enumerate(budgets))))
            priorities = [plans[place][0] if place in plans else None for place in moderator.everyone]
            lots.append(Lot(2 * opening, winner, price, bids, priorities))
        return lots

    def _sell(self, moderator: Moderator, opening: int, budgets: Sequence[int]) -> Script:
        """Take bids on one item until nobody raises. Returns the winner, the price and each seat's bids."""
        leader, price, least_bid = NOBODY, 0, opening
        bidders = list(moderator.everyone)
        history: list[list[int]] = [[] for _ in budgets]
        while challengers := [place for place in bidders if place != leader and budgets[place] >= least_bid]:
            wanted = {place: Raise(least_bid, budgets[place], whole=True) for place in challengers}
            bids = yield moderator.ask_all("bid", wanted, about=(moderator.round, self.estimate(opening), least_bid))
            bidders = [place for place in bidders if bids.get(place) != 0]
            for place in filter(bids.get, bids):
                history[place].append(bids[place])
            if not any(bids.values()):
                break
            leader = yield from highest_bidder(moderator, bids)
            price = bids[leader]
            least_bid = price + opening // 10
            moderator.tell("leads", leader, price)
        return leader, price, history

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> int | None:
        """A tie went to whoever is then said to lead."""
        return None if isinstance(state.step, Ask) else coming[0].who

    def rules(self, place: int, briefing: None) -> str:
        facts = {"name": self.name(place), "seats": self.size, "budget": self.budget, "items": len(self.openings)}
        return self.say("rules", **facts) + self.goal

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"cheap": 2, "dear": 1, "budget": 6000}]
