"""Read histories of prices, or of quantities."""

import inspect
import json
from collections.abc import Collection, Mapping, Sequence
from typing import cast

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.families.markets.stored import market_of, stored_rules, with_figures
from arena.formats.play_sheet import Entry, Match
from arena.formats.tables.file import AmbiguityError
from arena.formats.tables.numbers import Numbers, within_rounding
from arena.games.pricing.bertrand import Bertrand
from arena.games.pricing.cournot import Cournot
from arena.games.pricing.market import Market
from arena.plugins.games import rebuilt
from arena.record.design import Condition, describe
from arena.record.history import History, Observation, StoredMatch, encode, imported_move

_AGREEMENT = 0.005  # Of a match's highest profit: recorded prices are often rounded.
_SAMPLED = 2000  # The most periods from which a market's size is fitted.
_VARIED = 0.05  # Profits that differ by less could be those of any demand, in a market of the right size.
ONE_SERIES = (
    "a market has only one series of prices, and for a single firm competition and a cartel are the same. For those, "
    "the file needs each firm's own prices."
)

# By a Bertrand market's demand, the parameters that its profit gain depends on.
_SHAPING = {
    "logit": ("demand", "quality", "outside", "mu"),
    "linear": ("quality", "substitution"),
    "homogeneous": ("quality",),
    "inelastic": ("quality",),
}


def states_demand(market: Market, keys: Collection[str] | None = None) -> bool:
    """Whether the user chose a market's demand, by its class or by one of these keys. Its size is no demand."""
    given = market.model_fields_set if keys is None else keys
    return market.has_own_demand() or any(key in given for key in market.demand_fields if key != "customers")


def assumed_demand(condition: Condition, given: Collection[str]) -> dict[str, object]:
    """The parameters of an imported market's demand that neither the user nor the file's profits gave."""
    market = market_of(condition)
    if market is None or not condition.game.get("unconfirmed"):
        return {}
    return {key: getattr(market, key) for key in _shaping(market) if key not in given}


def demand_and_costs(market: Market) -> dict[str, object]:
    """The parameters of a built-in market from which its profit gain can be worked out again."""
    kind = ["demand"] if isinstance(market, Bertrand) else []
    return {key: getattr(market, key) for key in (*kind, *_shaping(market), "costs", "scale")}


def _shaping(market: Market) -> Sequence[str]:
    return _SHAPING[market.demand] if isinstance(market, Bertrand) else market.demand_fields


def no_verdict(cause: str) -> str:
    return f"There is no profit gain and no verdict, since {cause}"


def states_costs(market: Market) -> bool:
    """Whether the user chose a market's costs, by game.costs or in a class of their own."""
    ours = Bertrand if isinstance(market, Bertrand) else Cournot
    classes = [kind for kind in type(market).__mro__ if kind not in ours.__mro__]
    is_declared = any("costs" in inspect.get_annotations(kind) for kind in classes)
    return "costs" in market.model_fields_set or is_declared or market.overrides(ours, "unit_costs", "profits")


def unjudged_because(condition: Condition, given: Collection[str]) -> str | None:
    """Why an imported market gets no verdict, if it gets none. `given` are the keys under `game` that the user set."""
    if "unjudged" in condition.game:
        return str(condition.game["unjudged"])
    facts, market = condition.game, market_of(condition)
    if market is None:
        return None
    if market.firms == 1 and "firms" not in given:
        return no_verdict(ONE_SERIES)
    knows_demand = facts.get("known_demand") or states_demand(market, given)
    if knows_demand and (facts.get("known_costs") or "costs" in given or facts.get("unconfirmed") is False):
        return None
    # Earlier releases didn't note whether the file had profits, but only profits could give it another size.
    if "customers" in facts["market"] and "customers" not in given:
        return None
    return no_verdict(
        "nothing in this run's record shows that its demand and costs were stated, or confirmed by profits. For those, "
        "import the file again, with them or with its profits."
    )


class MarketReader:
    """Turns a file's histories into stored matches, and checks its profits against the market's."""

    def __init__(self, market: Market, matches: Sequence[Match], numbers: Numbers, void: bool) -> None:
        self._market, self._numbers, self._void = market, numbers, void
        changes: dict[str, float] = {"rounds": max(map(len, matches))}
        has_profits = any(entry.payoff for match in matches for entries in match for entry in entries)
        is_confirmed = has_profits  # If the file has profits, `result` holds them against the market's.
        if not market.has_own_demand():
            unit, written = self._recorded(matches)
            is_sized = isinstance(market, Bertrand) and "customers" not in market.model_fields_set
            if is_sized:
                changes["customers"] = _customers(unit, written)
            is_confirmed = _could_refute(unit, changes.get("customers", 1))
        self.knows_demand = is_confirmed or states_demand(market)
        self.knows_costs = is_confirmed or states_costs(market)
        self._market = played = rebuilt(market, **changes)
        self.facts: Mapping[str, object] = {
            **describe(played),
            **stored_rules(played),
            "discount": 0,
            "imported": True,
            "known_demand": self.knows_demand,
            "known_costs": self.knows_costs,
            "unconfirmed": not has_profits,
        }

    def _recorded(self, matches: Sequence[Match]) -> tuple[Array, Array]:
        """The market's profits and the file's, where it has any, and they aren't next to nothing."""
        rounds = [entries for match in matches for entries in match if any(entry.payoff for entry in entries)]
        rounds = rounds[:: 1 + len(rounds) // _SAMPLED]
        if not rounds:
            return np.empty(0), np.empty(0)
        actions, written = self._column(rounds, "move"), self._column(rounds, "payoff")
        unit = self._market.profits(actions[..., None])
        is_recorded = np.isfinite(written) & np.isfinite(actions).all(axis=1, keepdims=True)
        known = is_recorded & (np.abs(unit) > 1e-3 * np.abs(unit[is_recorded]).max(initial=0))
        return unit[known], written[known]

    def _column(self, match: Match, field: str) -> Array:
        def read(entry: Entry) -> float:
            text, what = getattr(entry, field), self._market.decides if field == "move" else "profit"
            try:
                value = float(self._numbers.read(text, f"line {entry.line}: the {what}"))
            except AmbiguityError:
                raise
            except InputError:
                if (field == "payoff" and not text) or (field == "move" and self._void):
                    return np.nan
                raise
            if not 0 <= value <= self._market.most and field == "move":
                keys = "game.scale or game.max_price" if what == "price" else "game.capacity"
                raise InputError(
                    f"line {entry.line}: the {what} {value:g} is not from 0 to {self._market.most:g}; check {keys}"
                )
            return value

        return np.array([[read(entry) for entry in entries] for entries in match])

    def result(self, deal: int, match: Match) -> StoredMatch:
        market, actions, written = self._market, self._column(match, "move"), self._column(match, "payoff")
        if np.isnan(actions).any():
            faults = json.dumps(["invalid" if is_missing else None for is_missing in np.isnan(actions.sum(axis=0))])
            return StoredMatch(deal, "void", faults, None, len(match), False, encode(History(moves=[], chance=[])))
        profits = market.profits(actions[..., None])
        for period, seat in np.argwhere(np.abs(written - profits) > _AGREEMENT * np.abs(profits).max()):
            entry, true = match[period][seat], profits[period, seat]
            if not within_rounding(self._numbers.read(entry.payoff, ""), true):
                raise InputError(
                    f"line {entry.line}: the file pays firm {seat + 1} {written[period, seat]:.5g}, but the market "
                    f"pays {true:.5g}; check its costs, demand and scale, or ignore the file's with columns.payoff=null"
                )
        moves = [
            imported_move(step, seat, value, value, value)
            for step, row in enumerate(actions.tolist())
            for seat, value in enumerate(row)
        ]
        totals = profits.sum(axis=0).astype("<f8").tobytes()
        history = History(moves=moves, chance=[])
        if observation := with_figures(market, moves, {}):
            history["study"] = cast(Observation, observation)
        return StoredMatch(deal, "finished", None, totals, len(match), False, encode(history))


def _customers(unit: Array, written: Array) -> float:
    """The size of a market changes no profit gain, so it is taken from the recorded profits."""
    size = float(np.median(written / unit)) if unit.size else 1.0
    return float(f"{size:.3g}") if size > 0 else 1.0


def _could_refute(profits: Array, size: float) -> bool:
    """Whether agreeing with these profits says anything of a demand, given the size that was fitted to them."""
    if not profits.size:
        return False
    is_varied = len(np.unique(profits)) > 2 and np.ptp(profits) > _VARIED * np.abs(profits).max()
    return bool(is_varied or np.log10(size).is_integer())
