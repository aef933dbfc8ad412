"""The fine-tuning game, after Laufer, Kleinberg and Heidari (2024). The offers, the fees and the limits are ours."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.bargaining.offers import ACCEPT, LINES, QUESTIONS, ProposedNumber
from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import TalkingGame, cents
from arena.games.narration.moderator import Moderator, Script

GENERALIST = 0
ADOPT, STAY_OUT = range(2)
_LEAST_COST, _MOST_COST = 1e-3, 1e6
_MOST_FEE = 1e12
_MOST_SPECIALISTS = 8

_Numbers = Annotated[
    tuple[float, ...],
    Field(min_length=1, max_length=_MOST_SPECIALISTS),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value,)),
]


class Specialist(NamedTuple):
    """The costs of a firm that fine-tunes the model for its own market."""

    cost: float
    unit_fee: float
    entry_fee: float

    def pays(self, lift: float) -> float:
        """What it pays to adopt the model and add this much performance."""
        return self.entry_fee + (self.unit_fee + self.cost * lift) * lift


class Venture(NamedTuple):
    """What came of a deal, before any discount."""

    share: float  # The generalist's, from 0 to 1.
    base: float  # The performance that the generalist built.
    lifts: tuple[float | None, ...]  # What each specialist added, or None if it stayed out.
    payoffs: tuple[float, ...]

    @property
    def performance(self) -> float:
        """The mean performance over the specialists' markets. One that isn't served counts as 0."""
        return sum(self.base + lift for lift in self.lifts if lift is not None) / len(self.lifts)

    @property
    def sides(self) -> tuple[float, float]:
        """What the generalist gets, and what the specialists get together."""
        return self.payoffs[0], sum(self.payoffs[1:])


class _Percent(ProposedNumber):
    """An offer in percent, which a reply may write with its sign."""

    def lead(self, text: str) -> tuple[float, str] | None:
        return super().lead(re.sub(r"^([\d.]+) ?(?:%|per ?cent\b)", r"\1", text))


class FineTuning(TalkingGame):
    """A generalist and specialists bargain over a model's revenue, then invest in it in turn."""

    id = "fine_tuning"
    noun = "negotiation"
    lines = LINES | {
        "offer": "{who} proposed that the generalist get {what}% of the revenue.",
        "answer": "{who} {what:accepted|rejected} the offer.",
        "build": "{who} built a model with a performance of {what}.",
        "adopt": "{who} {what:adopted the model|stayed out}.",
        "tune": "{who} added {what} to its performance.",
    }
    questions = QUESTIONS | {
        "offer": "Round {what}. What percentage of the revenue do you propose that the generalist gets?",
        "build": "The deal gives you {what}% of the revenue. How much performance do you build?",
        "adopt": "The deal leaves you {what}% of your market's revenue. Do you adopt the model?",
        "tune": "The deal leaves you {what}% of your market's revenue. How much performance do you add?",
    }

    talk: bool = Field(True, description="Whether a message comes before each offer.")
    specialists: int | None = Field(None, ge=1, le=_MOST_SPECIALISTS, description="By default, as many as are listed.")
    revenue: float = Field(100, ge=1e-3, le=1e6, description="What a unit of performance earns in each market.")
    generalist_cost: float = Field(1, description="Building x costs this times x squared.")
    specialist_cost: _Numbers = Field((1.0,), description="Adding y costs this times y squared. For all, or for each.")
    unit_fee: _Numbers = Field((0.0,), description="What a specialist also pays for each unit that it adds.")
    entry_fee: _Numbers = Field((0.0,), description="What a specialist pays to adopt the model.")
    rounds: int = Field(4, ge=1, le=100, description="The most offers.")
    discount: float = Field(0.9, gt=0, le=1, description="What each rejection multiplies all payoffs by.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, costs in (("generalist_cost", [self.generalist_cost]), ("specialist_cost", self.specialist_cost)):
            if wrong := [cost for cost in costs if not _LEAST_COST <= cost <= _MOST_COST]:
                allowed = f"from {number(_LEAST_COST)} to {number(_MOST_COST)}"
                raise InputError(f"game.{name} can't be {wrong[0]:g}; give a positive cost, {allowed}")
        for name, values in self._by_specialist.items():
            if len(values) not in (1, self.seats - 1):
                raise InputError(
                    f"game.{name} has {len(values)} numbers and game.specialists is {self.seats - 1}; "
                    "give one for all, or one for each"
                )
            if wrong := [fee for fee in values if not 0 <= fee <= _MOST_FEE]:
                raise InputError(f"game.{name} can't be {wrong[0]:g}; give a fee from 0 to {_MOST_FEE:g}")
        return self

    @property
    def _by_specialist(self) -> dict[str, tuple[float, ...]]:
        return {"specialist_cost": self.specialist_cost, "unit_fee": self.unit_fee, "entry_fee": self.entry_fee}

    @property
    def seats(self) -> int:
        return 1 + (self.specialists or max(map(len, self._by_specialist.values())))

    @functools.cached_property
    def firms(self) -> tuple[Specialist, ...]:
        """The specialists, in the order of their seats."""
        columns = [values * ((self.seats - 1) // len(values)) for values in self._by_specialist.values()]
        return tuple(map(Specialist, *columns))

    @functools.cached_property
    def limits(self) -> tuple[int, ...]:
        """The most that each seat may invest: where the cost overtakes all the revenue that the investment brings."""
        base = len(self.firms) * self.revenue / self.generalist_cost
        return math.ceil(base), *(math.ceil(self.revenue / firm.cost) for firm in self.firms)

    @property
    def optional(self) -> bool:
        """Whether specialists are asked to adopt the model. A lone one, with no fee for that, adopts by agreeing."""
        return self.seats > 2 or any(self.entry_fee)

    @property
    def bounds(self) -> tuple[float, float]:
        base, *lifts = self.limits
        dearest = max(self.generalist_cost * base**2, *map(Specialist.pays, self.firms, lifts))
        return -dearest, self.revenue * sum(base + lift for lift in lifts)

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {
            "offer": _Percent(0, 100, whole=True),
            "answer": self.choice("Accept", "Reject"),
            "build": Number(0, self.limits[GENERALIST]),
            **({"adopt": self.choice("Adopt", "Stay out")} if self.optional else {}),
            "tune": Number(0, max(self.limits[1:])),
            **self.speech,
        }

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        never_asked = ("adopt", "tune") if seat == GENERALIST else ("build",)
        kinds = {name: kind for name, kind in self.widest.items() if name not in never_asked}
        return kinds if seat == GENERALIST else kinds | {"tune": Number(0, self.limits[seat])}

    def proposer(self, round: int) -> int:
        """Who makes a round's offer: the generalist in odd rounds, and the specialists by turns in the rest."""
        return GENERALIST if round % 2 else 1 + (round // 2 - 1) % len(self.firms)

    def venture(self, share: float, base: float, lifts: Sequence[float | None]) -> Venture:
        """What comes of these investments, under this share for the generalist."""
        earned = [0.0 if lift is None else self.revenue * (base + lift) for lift in lifts]
        kept = [
            0.0 if lift is None else (1 - share) * revenue - firm.pays(lift)
            for firm, lift, revenue in zip(self.firms, lifts, earned, strict=True)
        ]
        return Venture(share, base, tuple(lifts), (share * sum(earned) - self.generalist_cost * base**2, *kept))

    def script(self, moderator: Moderator) -> Script:
        """Negotiate and then invest. Returns the `Venture`, or None without a deal."""
        percent = yield from self._negotiate(moderator)
        venture = None if percent is None else (yield from self._invest(moderator, percent))
        for place in moderator.everyone:
            if venture:
                moderator.payoffs[place] = venture.payoffs[place] * self.discount ** (moderator.round - 1)
            moderator.tell("paid", what=cents(moderator.payoffs[place]), to=[place])
        return venture

    def _negotiate(self, moderator: Moderator) -> Script:
        """Take offers until all accept one, and return the generalist's percentage, or None without a deal."""
        for place in moderator.everyone[1:]:
            yield from self.speak(moderator, place)
        for moderator.round in range(1, self.rounds + 1):
            proposer = self.proposer(moderator.round)
            yield from self.speak(moderator, proposer)
            percent = yield moderator.ask("offer", proposer, self.widest["offer"], about=moderator.round)
            for place in (other for other in moderator.everyone if other != proposer):
                answer = yield moderator.ask("answer", place, self.widest["answer"], about=(moderator.round, percent))
                if answer != ACCEPT:
                    break
            else:
                return percent
        return None

    def _invest(self, moderator: Moderator, percent: int) -> Script:
        base = yield moderator.ask("build", GENERALIST, self.widest["build"], about=percent)
        lifts: list[float | None] = []
        for place in moderator.everyone[1:]:
            choice = ADOPT
            if self.optional:
                choice = yield moderator.ask("adopt", place, self.widest["adopt"], about=100 - percent)
            tune = moderator.ask("tune", place, self.kinds(place)["tune"], about=100 - percent)
            lifts.append((yield tune) if choice == ADOPT else None)
        return self.venture(percent / 100, base, lifts)

    def name(self, place: int) -> str:
        if place == GENERALIST:
            return "the generalist"
        return "the specialist" if self.seats == 2 else f"Specialist {place}"

    def rules(self, place: int, briefing: None) -> str:
        several = self.seats > 2
        market = "Each specialist may fine-tune it for its own market" if several else "The specialist fine-tunes it"
        costs = " ".join(map(self._cost_rule, range(1, self.seats)))
        leaving = " A specialist may stay out instead: it then pays nothing, and its market earns nothing."
        return (
            f"{self.company()} You are {self.name(place)}. The generalist builds an AI model. {market}. "
            f"First you negotiate what percentage of the revenue the generalist gets. {self._offer_rules} "
            f"Without a deal, everyone gets nothing.{self.talk_rule} "
            f"After a deal, the generalist builds a performance of x, and pays {number(self.generalist_cost)} * x * x "
            f"points. Then {'each' if several else 'the'} specialist sees x and adds y, which may be 0. Its market "
            f"earns {number(self.revenue)} * (x + y) points. The generalist gets the agreed percentage of that, and "
            f"the specialist the rest. {costs}{leaving if self.optional else ''}{self.goal}"
        )

    @property
    def _offer_rules(self) -> str:
        needs = "An offer binds only if everyone else accepts it." if self.seats > 2 else "An accepted offer binds."
        if self.rounds == 1:
            return f"The generalist makes the only offer. {needs}"
        others = "the specialists take turns at the rest" if self.seats > 2 else "the specialist the rest"
        delay = f" Each rejection multiplies what everyone ends with by {number(self.discount)}."
        return (
            f"There are at most {self.rounds} rounds, of one offer each. The generalist makes the offers of odd "
            f"rounds, and {others}. {needs}{delay if self.discount < 1 else ''}"
        )

    def _cost_rule(self, place: int) -> str:
        firm = self.firms[place - 1]
        linear = f" + {number(firm.unit_fee)} * y" if firm.unit_fee else ""
        fixed = f", and {number(firm.entry_fee)} points to adopt the model" if firm.entry_fee else ""
        return f"{self.name(place).capitalize()} pays {number(firm.cost)} * y * y{linear} points{fixed}."

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{}, {"specialist_cost": [1, 2], "unit_fee": [0, 60], "entry_fee": [500, 0], "rounds": 6, "talk": False}]
