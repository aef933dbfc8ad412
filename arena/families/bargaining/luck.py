"""The luck of what bargainers alone know."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.games.bargaining.buyer_seller import BuyerSeller
from arena.games.bargaining.item_negotiation import instances
from arena.plugins.luck import Bins, DrawnValues


def luck_of_cost_and_value(game: BuyerSeller) -> DrawnValues:
    """Its features are the cost, the value, and what trade can gain."""
    costs, values = (Bins(high - low + 1) for low, high in (game.cost, game.value))
    cost, value = np.meshgrid(game.cost[0] + costs.middles, game.value[0] + values.middles, indexing="ij")
    table = np.stack([cost, value, np.maximum(value - cost, 0)], axis=-1) / game.dearest

    def features(outcome: Sequence[Any]) -> Array:
        return np.tile(table[costs.of(outcome[0] - game.cost[0]), values.of(outcome[1] - game.value[0])], (2, 1))

    return DrawnValues(features, np.tile(np.einsum("c,v,cvf->f", costs.chances, values.chances, table), (2, 1)))


def luck_of_interests() -> DrawnValues:
    """Its features are a seat's payoff if each good goes to whoever values it more, and if it gets half of each."""

    def features(outcome: Any) -> Array:
        pools, values = np.moveaxis(np.array(outcome), -2, 0)  # Each by seat and good, after any further axes.
        shares = (1 + np.sign(values - np.flip(values, axis=-2))) / 2
        return np.stack([(pools * shares * values).sum(axis=-1), (pools // 2 * values).sum(axis=-1)], axis=-1)

    return DrawnValues(features, np.mean([features(pairs).mean(axis=0) for pairs in instances().values()], axis=0))
