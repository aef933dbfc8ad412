"""Quantity competition (Cournot, 1838). The defaults are those of Lin, Ojha, Cai and Chen (2024)."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.pricing import own_demand
from arena.games.pricing.market import Market
from arena.games.pricing.wording import amount

_LIMIT = "at most {most} units in all. All of it is sold at the market's price."


class Cournot(Market):
    """Firms choose quantities of one or several goods, within a capacity, and the price falls with the total."""

    id = "cournot"
    decides, follows, softer = "quantity", "market price", -1
    demand_fields = ("intercept", "slope")
    job_phrases = {
        "job": f"{{when}} you choose how much to make of a good, {_LIMIT}",
        "job_with_goods": f"{{when}} you choose how much to make of the goods {{goods}}, {_LIMIT}",
        "demand": "A good's price is {top} less {slope} for each unit of it that you and your rivals make.",
        "of_good": "{amount} for {good}",
        "ask_each": "Period {round}: your quantity of each good?",
    }
    withheld = ("intercept", "slope", "shock", "shock_levels", "rounds", "scale", "entry")

    kinds_of_good: int = Field(1, ge=1, le=10, alias="goods")
    costs: float | tuple[float, ...] | tuple[tuple[float, ...], ...] = 40
    intercept: float = Field(100, gt=0, le=1e9, description="The price when nothing is made.")
    slope: float = Field(0.5, ge=1e-9, le=1e9, description="How far each unit lowers the price.")
    capacity: float = Field(100, gt=0, le=1e12, description="The most that a firm can make of all goods together.")

    @model_validator(mode="after")
    def _can_profit(self) -> Self:
        if self.has_own_demand():
            own_demand.check_shape(self)
        elif self.unit_costs.min() >= self.intercept * self.scale:
            raise InputError("no firm can sell above its cost; game.intercept must exceed the lowest of game.costs")
        if self.span and self.span[1] > self.capacity:
            raise InputError("game.span goes beyond game.capacity; narrow the span or raise the capacity")
        return self

    @classmethod
    def has_own_demand(cls) -> bool:
        return cls.overrides(Cournot, "results", "prices_and_quantities", "profits")

    @functools.cached_property
    def unit_costs(self) -> Array:
        return self._by_firm(self.costs, self.kinds_of_good)

    @property
    def most(self) -> float:
        return self.capacity

    @property
    def bounds(self) -> tuple[float, float]:
        if self.has_own_demand():
            return self.with_noise(*own_demand.payoff_bounds(self))
        made = self.capacity * self.rounds
        return self.with_noise(-float(self.unit_costs.max()) * made, (self.intercept + self.shock) * self.scale * made)

    def results(self, actions: Array, shock: float = 0.0) -> Array:
        supply = (self.rivals + np.eye(self.firms)) @ np.nan_to_num(actions)
        return np.asarray(self.scale * np.maximum(self.intercept + shock - self.slope * supply, 0))

    def surplus(self, actions: Array) -> Array:
        if self.has_own_demand():
            return super().surplus(actions)
        wanted = np.minimum(np.nansum(actions, axis=-2), self.intercept / self.slope)
        return np.asarray(self.scale * self.slope * (wanted**2).sum(axis=-1) / 2)

    def demand_in_words(self) -> str:
        if self.has_own_demand():
            return super().demand_in_words()
        top, slope = amount(self.intercept * self.scale), amount(self.slope * self.scale)
        return self.phrasebook.say("game.demand", top=top, slope=slope)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        if cls.has_own_demand():
            return [{"rounds": 3, "history": 2}]
        return [
            {"rounds": 2, "history": 2, "firms": 3, "shock": 5, "disclose": True},
            {"rounds": 2, "history": 2, "goods": 2, "costs": [[40, 50], [50, 40]]},
            {"rounds": 2, "history": 2, "grid": 4},
            {"rounds": 4, "history": 2, "repricing": [1, 3], "shock": 5, "shock_levels": 2, "noise": 3},
        ]
