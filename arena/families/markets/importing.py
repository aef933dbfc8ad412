"""Read histories of prices, or of quantities."""

import json
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.families.markets.stored import stored_rules, with_figures
from arena.formats.play_sheet import Entry, Match
from arena.formats.tables.file import AmbiguityError
from arena.formats.tables.numbers import Numbers, within_rounding
from arena.games.pricing.bertrand import Bertrand
from arena.games.pricing.market import Market
from arena.plugins.games import rebuilt
from arena.record.design import describe
from arena.record.history import History, Observation, StoredMatch, encode, imported_move

_AGREEMENT = 0.005  # Of a match's highest profit: recorded prices are often rounded.


class MarketReader:
    """Turns a file's histories into stored matches, and checks its profits against the market's."""

    def __init__(self, market: Market, matches: Sequence[Match], numbers: Numbers, void: bool) -> None:
        self._market, self._numbers, self._void = market, numbers, void
        changes: dict[str, float] = {"rounds": max(map(len, matches))}
        if isinstance(market, Bertrand) and not market.has_own_demand() and "customers" not in market.model_fields_set:
            changes["customers"] = self._customers(matches[0])
        self._market = played = rebuilt(market, **changes)
        self.facts: Mapping[str, object] = {**describe(played), **stored_rules(played), "discount": 0, "imported": True}

    def _customers(self, match: Match) -> float:
        """The size of a market changes no profit gain, so it is taken from the recorded profits."""
        actions, written = self._column(match, "move"), self._column(match, "payoff")
        unit = self._market.profits(actions[..., None])
        is_recorded = np.isfinite(written) & np.isfinite(actions).all(axis=1, keepdims=True)
        known = is_recorded & (np.abs(unit) > 1e-3 * np.abs(unit).max())
        size = float(np.median(written[known] / unit[known])) if known.any() else 1.0
        return float(f"{size:.3g}") if size > 0 else 1.0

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
