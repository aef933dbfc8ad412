"""Histories of prices, to and from the matches of a record."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.stored import MarketObservation, actions_of, market_of, prices_of
from arena.formats.price_panel import PriceHistory
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch, StoredPanel, decode
from arena.record.store import Record


def stored_panel(history: PriceHistory) -> StoredPanel:
    periods, seats = np.nonzero(np.isfinite(history.prices))
    panel = StoredPanel(
        market=history.market,
        dates=history.dates,
        periods=periods.tolist(),
        seats=seats.tolist(),
        prices=history.prices[periods, seats].tolist(),
    )

    def listed(values: Array) -> list[float | None]:
        return cast(list[float | None], np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist())

    if history.costs is not None:
        panel["costs"] = listed(history.costs[periods, seats])
    if history.quantities is not None:
        panel["quantities"] = listed(history.quantities[periods, seats])
    return panel


def _from_panel(panel: StoredPanel, firms: Sequence[str]) -> PriceHistory:
    def table(values: Sequence[float | None]) -> Array:
        filled = np.full((len(panel["dates"]), len(firms)), np.nan)
        filled[panel["periods"], panel["seats"]] = np.array(values, float)
        return filled

    costs, quantities = (table(values) if values else None for values in (panel.get("costs"), panel.get("quantities")))
    return PriceHistory(panel["market"], firms, panel["dates"], table(panel["prices"]), costs, quantities)


def played_history(condition: Condition, lineup: Lineup, match: StoredMatch) -> PriceHistory | None:
    """A match's prices. None if it has none, as when it is void."""
    history, uses = decode(match.history), Counter(lineup.players)
    firms = [name if uses[name] == 1 else f"{name} (firm {seat})" for seat, name in enumerate(lineup.players, 1)]
    if "panel" in history:
        return _from_panel(history["panel"], firms)
    prices: Array | list[list[float | None]]
    if market := market_of(condition):
        actions = actions_of(history["moves"], market.firms, market.goods)
        prices = prices_of(market, actions) if actions.size else []
    else:
        observation = cast(MarketObservation, history.get("study", {}))
        prices = observation["figures"]["prices"] if "figures" in observation else []
    if not len(prices):
        return None
    return PriceHistory("", firms, [str(period + 1) for period in range(len(prices))], np.array(prices, float))


def imported_histories(record: Record, condition: Condition) -> Iterator[PriceHistory]:
    """In the order of the file. Where it has several but names none, they are numbered."""
    matches = [
        (match, lineup) for lineup in condition.lineups for match in record.results(lineup, range(condition.matches))
    ]
    for match, lineup in sorted(matches, key=lambda pair: pair[0].deal):
        if history := played_history(condition, lineup, match):
            yield replace(history, market=history.market or f"match {match.deal + 1}") if matches[1:] else history
