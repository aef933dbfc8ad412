"""What a file of prices needs for a profit gain, and advice on what it lacks."""

from collections.abc import Sequence

import numpy as np

from arena.common.errors import InputError, TooLargeError, brief
from arena.families.markets.importing import states_costs
from arena.formats.play_sheet import MAX_PAIRINGS
from arena.formats.price_panel import PriceHistory
from arena.games.pricing.market import Market

MAX_JUDGED = 400_000  # The most prices that get a profit gain, since each is then stored as a move.
SAME_COST = 0.005  # Costs that differ by less than this share count as one.
NO_COSTS = "the firms' costs aren't known. For those, state them in game.costs, or add a column of costs."
_MAX_FIRMS = 10
_ONE_COST = "state one cost for each firm in game.costs, and add columns.cost=null"


class UnknownCostsError(Exception):
    """Neither the user nor the file gives a cost for each firm. The message says what is lacking, and what to do."""


class _UnusableCostsError(UnknownCostsError):
    """The file has costs, but not a constant one for each firm."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"{fault}. For those, {_ONE_COST}.")
        self.fault = fault


def check_fits_a_demand(histories: Sequence[PriceHistory]) -> None:
    """Raise an InputError unless one demand could give all these markets a profit gain."""
    sizes = sorted({len(history.firms) for history in histories})
    if sizes[-1] > _MAX_FIRMS:
        raise InputError(
            f"it has a market of {sizes[-1]:,} firms, but a demand is for {_MAX_FIRMS} at most; state none"
        )
    if sizes[1:]:
        raise InputError(
            f"its markets have {sizes[0]} and {sizes[1]} firms, but a demand is for one number; split the file"
        )
    pairings = {tuple(history.firms) for history in histories}
    if sum(history.prices.size for history in histories) > MAX_JUDGED or len(pairings) > MAX_PAIRINGS:
        raise TooLargeError(
            f"a profit gain takes at most {MAX_JUDGED:,} prices and {MAX_PAIRINGS:,} sets of firms; split "
            "the file, or state no demand"
        )


def costs_in(histories: Sequence[PriceHistory]) -> list[float]:
    """The file's cost for each seat, which must be the same in all periods and markets. Empty if it has no costs."""
    if all(history.costs is None for history in histories):
        return []
    for history in histories:
        has_cost = np.isfinite(history.costs).any(axis=0) if history.costs is not None else np.array([False])
        if not has_cost.all():
            raise _UnusableCostsError(f"the file has no cost for {brief(history.firms[int(has_cost.argmin())])}")
    costs = np.vstack([history.costs for history in histories if history.costs is not None])
    lows, highs = np.nanmin(costs, axis=0), np.nanmax(costs, axis=0)
    for low, high in zip(lows, highs, strict=True):
        if high - low > SAME_COST * abs(low):
            raise _UnusableCostsError(
                f"the file's costs vary, from {low:g} to {high:g}, and the benchmarks need constant ones"
            )
    return [*map(float, np.nanmedian(costs, axis=0))]


def advice(histories: Sequence[PriceHistory], market: Market) -> str:
    """How these prices could get a profit gain. It has no example numbers, since only the user knows the market's."""
    try:
        check_fits_a_demand(histories)
    except InputError as error:
        return f"Nor would a stated demand give them for this file: {str(error).partition(';')[0]}."
    demand = "For those, state your own estimate of the demand in game.demand and its parameters"
    try:
        costs = costs_in(histories)
    except _UnusableCostsError as error:
        return f"{demand}. Also {_ONE_COST}, as {error.fault}."
    if costs:
        return f"{demand}. The file gives the costs, so leave out game.costs."
    return f"{demand}." if states_costs(market) else f"{demand}, and of the costs in game.costs."
