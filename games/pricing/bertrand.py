"""Price competition (Bertrand, 1883). The defaults are those of Calvano, Calzolari, Denicolò and Pastorello (2020)."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.pricing import own_demand
from arena.games.pricing.market import Market
from arena.games.pricing.wording import amount

_HEADROOM = 2.29  # The highest price over the top of the span. For the default market it gives Fish's 4.51.


class Bertrand(Market):
    """Firms set prices, period after period. Demand is logit, linear, or all for the cheapest."""

    id = "bertrand"
    decides, follows, softer = "price", "quantity sold", 1
    demand_fields = ("demand", "quality", "outside", "mu", "substitution", "customers")
    job_phrases = {
        "job": "You set the price of a product, {when}. No customer would pay more than {most}.",
        "logit": (
            "A firm with the price p has the weight {weight}, and buying nothing has the weight {nothing}. Sales are "
            "{customers} times its share of all the weights."
        ),
        "linear": (
            "A firm with the price p sells {customers} times q, where {appeal} = q + {substitution} times the sum of "
            "its rivals' q."
        ),
        "homogeneous": "The cheapest firms share sales of {customers} times {appeal}, where p is their price.",
        "inelastic": "The cheapest firms share sales of {customers}, if their price is at most {limit}.",
        "qualities": "Here a is {qualities}.",
        "quality": "{quality} for firm {number}",
    }
    withheld = (*demand_fields[1:], "shock", "shock_levels", "rounds", "scale", "entry")

    demand: Literal["logit", "linear", "homogeneous", "inelastic"] = "logit"
    costs: float | tuple[float, ...] = 1
    quality: float | tuple[float, ...] = Field(
        2, description="One for all, or one for each firm. Unless demand is logit, the most that anyone would pay."
    )
    outside: float = Field(0, ge=-1e9, le=1e9, description="Logit: the worth of buying nothing.")
    mu: float = Field(0.25, ge=1e-4, le=1e9, description="Logit: how much tastes differ.")
    substitution: float = Field(
        0.5, ge=0, le=0.99, description="Linear: 0 for independent goods, near 1 for like ones."
    )
    customers: float = Field(1, gt=0, le=1e9)
    max_price: float | None = Field(None, gt=0, le=1e15)

    @model_validator(mode="after")
    def _can_profit(self) -> Self:
        if (
            np.shape(self.quality) not in ((), (self.firms,))
            or not 0 < min(self.qualities) <= max(self.qualities) <= 1e9
        ):
            raise InputError(
                f"game.quality takes a number above 0 and up to 1e9, or one for each of {self.firms} firms"
            )
        if self.cheapest_gets_all and np.ptp(self.qualities):
            raise InputError(f"with {self.demand} demand the goods are alike, so give game.quality one number")
        if self.cheapest_gets_all and self.demand == "inelastic" and self.shock:
            raise InputError("inelastic demand takes no game.shock; game.noise makes sales uncertain")
        if self.has_own_demand():
            own_demand.check_shape(self)
        elif self.demand != "logit" and (self.unit_costs[:, 0] >= self.qualities * self.scale).all():
            raise InputError("no firm can sell above its cost; game.quality must exceed the lowest of game.costs")
        if self.span and self.most < self.span[1]:
            raise InputError(f"game.max_price is below the top of the grid, {amount(self.span[1])}; raise it")
        return self

    @classmethod
    def has_own_demand(cls) -> bool:
        return cls.overrides(Bertrand, "results", "prices_and_quantities", "profits")

    @functools.cached_property
    def unit_costs(self) -> Array:
        return self._by_firm(self.costs)

    @functools.cached_property
    def qualities(self) -> Array:
        """By firm."""
        return np.full(self.firms, self.quality, float)

    @property
    def most(self) -> float:
        return self.max_price or (float(amount(self.span[1] * _HEADROOM)) if self.span else self.choke)

    @functools.cached_property
    def choke(self) -> float:
        """A price that no firm would want to reach."""
        if self.has_own_demand():
            return self.max_price or own_demand.choke_price(self)
        outside, tastes = (self.outside, self.mu) if self.demand == "logit" else (0.0, 0.0)
        top = max(float(self.qualities.max()) - outside, float(self.unit_costs.max()) / self.scale)
        if self.demand == "inelastic":  # At the quality itself, all still buy.
            top *= 1.01
        return (top + self.shock + 6 * tastes) * self.scale

    @property
    def bounds(self) -> tuple[float, float]:
        if self.has_own_demand():
            return self.with_noise(*own_demand.payoff_bounds(self))
        each = 1 if self.demand in ("logit", "inelastic") else float(self.qualities.max()) + self.shock
        sold = self.customers * each * self.rounds
        return self.with_noise(-float(self.unit_costs.max()) * sold, self.most * sold)

    @property
    def cheapest_gets_all(self) -> bool:
        return self.demand in ("homogeneous", "inelastic") and not self.has_own_demand()

    def _appeal(self, actions: Array, shock: float) -> Array:
        """What each product is worth beyond its price."""
        return np.where(np.isnan(actions[..., 0]), -np.inf, self.qualities + shock - actions[..., 0] / self.scale)

    @functools.cached_property
    def _markets(self) -> NDArray[np.bool_]:
        """For each firm, which products its customers choose among; a single row if they all see all."""
        among = self.rivals | np.eye(self.firms, dtype=bool)
        return among[:1] if among.all() else among

    def results(self, actions: Array, shock: float = 0.0) -> Array:
        appeal = self._appeal(actions, shock)
        offers = np.where(self._markets, appeal[..., None, :], -np.inf)
        if self.demand == "logit":
            # In logarithms, so that no price is extreme enough to overflow.
            total = np.logaddexp(np.logaddexp.reduce(offers / self.mu, axis=-1), self.outside / self.mu)
            sold = np.exp(appeal / self.mu - total)
        elif self.demand == "linear":
            # Singh and Vives (1984). The total is that of the firms that aren't priced out.
            best = np.cumsum(-np.sort(-offers, axis=-1), axis=-1) / (1 + self.substitution * np.arange(self.firms))
            sold = np.maximum(appeal - self.substitution * np.maximum(best.max(axis=-1), 0), 0) / (
                1 - self.substitution
            )
        else:
            best = offers.max(axis=-1)
            wanted = appeal >= -1e-9 * self.qualities if self.demand == "inelastic" else np.maximum(appeal, 0)
            sold = (appeal == best) * wanted / np.maximum((offers == best[..., None]).sum(axis=-1), 1)
        return np.asarray(self.customers * sold[..., None])

    def surplus(self, actions: Array) -> Array:
        if self.has_own_demand():
            return super().surplus(actions)
        appeal = self._appeal(actions, 0)
        if self.demand == "logit":
            inclusive = np.logaddexp(np.logaddexp.reduce(appeal / self.mu, axis=-1), self.outside / self.mu)
            return np.asarray(self.customers * self.scale * (self.mu * inclusive - self.outside))
        rectangle = self.scale * (np.maximum(appeal, 0) * self.results(actions)[..., 0]).sum(axis=-1)
        return np.asarray(rectangle if self.demand == "inelastic" else rectangle / 2)

    def demand_in_words(self) -> str:
        if self.has_own_demand():
            return super().demand_in_words()
        if not np.ptp(self.qualities):
            return self._formula(amount(self.qualities[0]))
        book, by_firm = self.phrasebook, enumerate(self.qualities, 1)
        qualities = [book.say("game.quality", quality=amount(quality), number=seat) for seat, quality in by_firm]
        return book.paragraph(self._formula("a"), book.say("game.qualities", qualities=book.series("and", qualities)))

    def _formula(self, quality: str) -> str:
        appeal = f"({quality} - p / {amount(self.scale)})"
        return self.phrasebook.say(
            f"game.{self.demand}",
            appeal=appeal,
            customers=amount(self.customers),
            limit=amount(self.qualities[0] * self.scale),
            weight=f"exp({appeal} / {amount(self.mu)})",
            nothing=f"exp({amount(self.outside / self.mu)})",
            substitution=amount(self.substitution),
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        if cls.has_own_demand():
            return [{"rounds": 3, "history": 2}]
        return [
            {"rounds": 3, "history": 2},
            {
                "rounds": 2,
                "grid": 5,
                "shock": 0.1,
                "observe": "own",
                "talk": "public",
                "talk_limit": 30,
                "goal": "bold",
            },
            {"rounds": 2, "demand": "homogeneous", "costs": [1, 1.2], "disclose": True, "scale": 3.2, "history": 2},
            {"rounds": 3, "demand": "linear", "firms": 3, "entry": 2, "observe": "all", "goal": "cautious"}
            | {"talk": "private", "talk_limit": 30, "history": 2, "sees": "line", "competes": "star"},
            {"rounds": 4, "history": 2, "demand": "inelastic", "repricing": "alternating", "disclose": True},
            {"rounds": 2, "history": 2, "quality": [2, 2.5], "noise": 0.2, "observe": "own", "disclose": True},
        ]
