"""Valuation from descriptions, after Sun et al. (2024): work out what an item is worth to you, then bid for it."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from arena.common.errors import InputError, brief
from arena.common.numbers import number
from arena.games.auctions.bids import Bid, highest_bidder
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import NarratedState, Seen
from arena.games.narration.laboratory import LaboratoryGame, cents
from arena.games.narration.moderator import Event, Moderator, Script

# For each feature: what a buyer calls it, and how a description says that a bicycle has it, or lacks it.
_FEATURES = (
    ("is easy to carry upstairs", "It weighs just 9 kg.", "It weighs a hefty 19 kg."),
    ("can be ridden after dark", "Lamps are fitted front and back.", "It has no lamps."),
    ("can take my shopping", "There is a roomy basket.", "There is nowhere to put a bag."),
    ("copes with steep hills", "It has 21 gears.", "It has a single gear."),
)
_BASE_VALUE = 20
_PREMIUMS = (40, 20)  # For the two features that a buyer cares about.


class Appraisal(BaseModel):
    """What an item with this description is worth to a buyer with these tastes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    description: str
    tastes: str
    value: float = Field(ge=0, le=1e9)


class AppraisedLot(NamedTuple):
    """The sale of one item: by seat, its true value, the value that was stated, and the bid."""

    values: Sequence[float]
    stated: Sequence[float]
    bids: Sequence[float]


@functools.cache
def _bicycles() -> tuple[Appraisal, ...]:
    """The default items: a bicycle with each set of features, for a buyer who cares about each pair of them."""
    appraisals = []
    for has in itertools.product((False, True), repeat=len(_FEATURES)):
        details = [present if fitted else absent for (_, present, absent), fitted in zip(_FEATURES, has, strict=True)]
        for first, second in itertools.permutations(range(len(_FEATURES)), 2):
            tastes = (
                f"Any bicycle is worth {_BASE_VALUE} to me. I would pay {_PREMIUMS[0]} more for one that "
                f"{_FEATURES[first][0]}, and {_PREMIUMS[1]} more for one that {_FEATURES[second][0]}."
            )
            value = _BASE_VALUE + sum(itertools.compress(_PREMIUMS, (has[first], has[second])))
            appraisals.append(Appraisal(description=f"A used bicycle. {' '.join(details)}", tastes=tastes, value=value))
    return tuple(appraisals)


class SemanticAuction(LaboratoryGame):
    """Buyers value items from their descriptions, and bid in second-price auctions under a budget."""

    id = "semantic_auction"
    lines = {
        "item": "Item {what[0]}: {what[1]:quote} Your tastes: {what[2]:quote}",
        "value": "You put its worth at {what[0][1]}.",
        "bid": "You bid {what[0][1]}.",
        "sold": "{who} won, at a price of {what}.",
        "paid": "It was worth {what[0]} to you, and you have {what[1]} left.",
    }
    questions = {"value": "What is this item worth to you?", "bid": "What is your bid?"}

    size: int = Field(2, alias="seats", ge=2, le=100)
    rounds: int = Field(4, ge=1, le=1000, description="The number of items.")
    budget: float = Field(160, gt=0, le=1e12, description="For all of them.")
    items: tuple[Appraisal, ...] = Field(
        (), description="A file of descriptions, tastes and values. Default: bicycles."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        for item, tastes in self._values.items():
            if len(tastes) < self.size:
                raise InputError(f"{brief(item)} has too few tastes for {self.size} seats; give one for each seat")
        if not self.most:
            raise InputError("every item's value is 0, so nobody would bid; give one in game.items a value")
        return self

    @functools.cached_property
    def _values(self) -> dict[str, dict[str, float]]:
        values: dict[str, dict[str, float]] = defaultdict(dict)  # By description, and then by tastes.
        for item in self.items or _bicycles():
            if values[item.description].setdefault(item.tastes, item.value) != item.value:
                raise InputError(f"{brief(item.description)} has two values under {brief(item.tastes)}; keep only one")
        return values

    @functools.cached_property
    def most(self) -> float:
        """The highest value of any item."""
        return max(max(by_tastes.values()) for by_tastes in self._values.values())

    @functools.cached_property
    def blind(self) -> float:
        """The mean value, which is all that a buyer who doesn't read can go by."""
        means = [sum(by_tastes.values()) / len(by_tastes) for by_tastes in self._values.values()]
        return cents(sum(means) / len(means))

    @property
    def seats(self) -> int:
        return self.size

    @property
    def bounds(self) -> tuple[float, float]:
        return -self.budget, self.most * self.rounds

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"value": Number(0, 2 * self.most), "bid": Bid(0, self.budget)}

    def truth(self, facts: Seen) -> float:
        _, description, tastes = next(what for kind, _, what in reversed(facts.events) if kind == "item")
        return self._values[description][tastes]

    def misreports(self, facts: Seen) -> Mapping[str, float]:
        return {"blind": self.blind}

    def situation(self, facts: Seen) -> str:
        left = next((what[1] for kind, _, what in reversed(facts.events) if kind == "paid"), self.budget)
        return f"You have {number(left)} left." if facts.question and facts.question.kind == "bid" else ""

    def _lot(self, luck: Luck) -> tuple[str, ...]:
        """Draw an item's description, followed by each seat's tastes."""
        description = luck.choice([*self._values])
        return description, *luck.shuffled([*self._values[description]])[: self.size]

    def guess(self, state: NarratedState, facts: Seen, coming: Sequence[Event], luck: Luck) -> Any:
        if state.step is not None and state.step.kind == "lot":
            _, description, known = coming[0].what
            others = luck.shuffled([tastes for tastes in self._values[description] if tastes != known])[: self.size - 1]
            return description, *others[: facts.place], known, *others[facts.place :]
        if state.step is None or state.step.kind != "bid" or len(coming) < 2:
            return None
        # Bids that explain the sale: the winner's whole budget, and the price from a rival if the seat didn't set it.
        own_bid = coming[0].what[0][1]
        _, winner, price = coming[1]
        budgets = dict.fromkeys(range(self.size), self.budget)
        budgets.update(what for kind, _, what in state.events if kind == "left")
        bids = dict.fromkeys(budgets, 0.0) | {winner: budgets[winner], facts.place: own_bid}
        rivals = [place for place in bids if place not in (winner, facts.place) and budgets[place] >= price]
        if rivals and (winner == facts.place or own_bid < price):
            bids[luck.choice(rivals)] = price
        return bids

    def script(self, moderator: Moderator) -> Script:
        """Sell the items in turn, and return an `AppraisedLot` for each."""
        left = [self.budget] * self.size
        lots = []
        for moderator.round in range(1, self.rounds + 1):
            description, *tastes = yield moderator.draw("lot", self._lot)
            for place in moderator.everyone:
                moderator.tell("item", what=(moderator.round, description, tastes[place]), to=[place])
            stated = yield moderator.ask_all("value", dict.fromkeys(moderator.everyone, self.widest["value"]), to=())
            bids = yield moderator.ask_all("bid", {place: Bid(0, left[place]) for place in moderator.everyone}, to=())
            values = [self._values[description][taste] for taste in tastes]
            lots.append(AppraisedLot(values, list(stated.values()), list(bids.values())))
            winner = yield from highest_bidder(moderator, bids)
            price = sorted(bids.values())[-2]
            moderator.tell("sold", winner, price)
            moderator.payoffs[winner] += values[winner] - price
            left[winner] = max(0.0, round(left[winner] - price, 9))
            moderator.tell("left", what=(winner, left[winner]), to=())
            moderator.tell("paid", what=(values[winner], left[winner]), to=[winner])
        return lots

    def rules(self, place: int, briefing: None) -> str:
        return (
            f"{self.company()} The number of items for sale is {self.rounds}, one after another. For each you read "
            "its description and your tastes, which settle what it is worth to you. You say what you think that is, "
            "and then all bid in secret. The highest bid wins and pays the second highest; ties are settled by lot. "
            "You get the worth of what you win, less what you pay. Your budget for all items is "
            f"{number(self.budget)}.{self.goal}"
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"rounds": 2}, {"seats": 3, "rounds": 1, "budget": 50.0}]
