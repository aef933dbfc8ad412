"""Several items, sold in turn by open ascending bids to bidders with budgets (Chen et al., 2023)."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from arena.common.errors import InputError
from arena.games.auctions.bids import Raise
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.laboratory import LaboratoryGame
from arena.games.narration.moderator import NOBODY, Ask, Event, Moderator, Script, evenly
from arena.games.parts import Bundle

CHEAP, DEAR = 1000, 5000  # Opening prices. An item is worth twice its own, and the least raise is a tenth of it.
TOP_PRIORITY = 2


class Lot(NamedTuple):
    value: int
    winner: int
    price: int
    bids: Sequence[Sequence[int]]  # By seat.
    priorities: Sequence[int | None]  # By seat, in the last plan before the sale.


class AucArena(LaboratoryGame):
    """Ten items are sold in turn, to bidders who must plan their budgets and who overestimate every item."""

    id = "aucarena"
    noun = "auction"
    withheld = ("overestimate",)
    remembered = 256
    lines = {
        "order": "The items, in the order of sale. {what:by catalogue}.",
        "plan": "Your priorities for the items that are left: {what:by priorities}.",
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

    def _plans(self, first: int) -> Bundle:
        left = range(first, len(self.openings) + 1)
        return Bundle([f"item {item}" for item in left], [TOP_PRIORITY] * len(left))

    def estimate(self, opening: int) -> int:
        return round(2 * opening * (1 + self.overestimate))

    def name(self, place: int) -> str:
        return f"Bidder {place + 1}"

    def catalogue(self, openings: Sequence[int]) -> str:
        return "; ".join(
            f"item {item} opens at {own}, and you estimate it at {self.estimate(own)}"
            for item, own in enumerate(openings, 1)
        ).capitalize()

    def priorities(self, made: Sequence[tuple[int, Sequence[int]]]) -> str:
        return ", ".join(map(str, made[0][1]))

    def _order(self, luck: Luck) -> tuple[int, ...]:
        if self.order == "shuffled":
            return tuple(luck.shuffled(self.openings))
        return self.openings[:: 1 if self.order == "ascending" else -1]

    def script(self, moderator: Moderator) -> Script:
        """Returns the lots."""
        budgets, lots = [self.budget] * self.size, []
        order = yield moderator.draw("order", self._order, moderator.everyone)
        for moderator.round, opening in enumerate(order, 1):
            item, able = moderator.round, [place for place, left in enumerate(budgets) if left >= opening]
            plans = (
                (yield moderator.ask_all("plan", dict.fromkeys(able, self._plans(item)), ()))
                if self.plans and able
                else {}
            )
            moderator.tell("item", what=item)
            winner, price, bids = yield from self._sell(moderator, opening, budgets)
            if winner == NOBODY:
                moderator.tell("unsold", what=item)
            else:
                budgets[winner] -= price
                moderator.payoffs[winner] += 2 * opening - price
                moderator.tell("sold", winner, (item, price, 2 * opening, (*enumerate(budgets),)))
            lots.append(
                Lot(2 * opening, winner, price, bids, [plans.get(place, [None])[0] for place in moderator.everyone])
            )
        return lots

    def _sell(self, moderator: Moderator, opening: int, budgets: Sequence[int]) -> Script:
        leader, price, least = NOBODY, 0, opening
        bidders, made = [*moderator.everyone], [list[int]() for _ in budgets]
        while wanted := {
            place: Raise(least, budgets[place], whole=True)
            for place in bidders
            if place != leader and budgets[place] >= least
        }:
            bids = yield moderator.ask_all("bid", wanted, about=(moderator.round, self.estimate(opening), least))
            bidders = [place for place in bidders if bids.get(place, 1)]
            for place in filter(bids.get, bids):
                made[place].append(bids[place])
            if not any(bids.values()):
                break
            price = max(bids.values())
            top = [place for place, bid in bids.items() if bid == price]
            leader, least = (yield moderator.draw("tie", evenly(top))) if top[1:] else top[0], price + opening // 10
            moderator.tell("leads", leader, price)
        return leader, price, made

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        return None if isinstance(state.step, Ask) else coming[0].who

    def rules(self, place: int, briefing: None) -> str:
        return (
            f"You are {self.name(place)}, one of {self.size} bidders with a budget of {self.budget} each. "
            f"{len(self.openings)} items are sold, one after another. In each round of a sale, all but the leader "
            "raise or withdraw from that item, at once. A raise is at least a tenth of the opening price, and equal "
            "bids are settled by lot. When nobody raises, the leader buys at their bid, and gets the item's true "
            "worth less the price. You know only an estimate of that worth, which may be wrong. Budget that is left "
            f"counts for nothing.{self.goal}"
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        return [{"cheap": 2, "dear": 1, "budget": 6000}]
