"""The stored moves of a market, as numbers."""

from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.games.pricing.market import Market
from arena.record.history import Move


def actions_of(market: Market, moves: Sequence[Move]) -> Array:
    """By period, firm and good, with NaN for a firm that has yet to enter."""
    made = [move for move in moves if not isinstance(move["move"], str)]
    actions = np.full((made[-1]["round"] if made else 0, market.firms, market.goods), np.nan)
    amounts = [move["action"] if market.goods > 1 else (move["move"],) for move in made]
    actions[[move["round"] - 1 for move in made], [move["seat"] for move in made]] = np.reshape(
        amounts, (-1, market.goods)
    )
    return actions
