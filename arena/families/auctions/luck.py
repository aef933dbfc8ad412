"""The luck of the values in an auction."""

from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.games.auctions.auction import Auction
from arena.plugins.luck import Bins, DrawnValues


def luck_of_signals(game: Auction) -> DrawnValues:
    """Its features span what a bidder earns in the equilibria of the usual formats.

    They are its signal; that times the chance that it is the highest; and where it is the highest, 1, the signal
    itself, and the next one.
    """
    bins = Bins(game.steps + 1)
    signals, at_most = bins.middles / game.steps, bins.chances.cumsum() ** (game.size - 1)
    is_highest = np.append(0, at_most[:-1])  # By bin: the chance that all rivals are below it.
    next_below = np.append(0, (signals * (at_most - is_highest)).cumsum()[:-1])
    expected = [signals, signals * is_highest, is_highest, signals * is_highest, next_below]

    def features(outcome: Any) -> Array | None:
        if not isinstance(outcome, list | tuple):  # The winner of a tie.
            return None
        drawn = bins.of(np.round((np.array(outcome) - game.low) / (game.step or 0.01)))
        own, second = signals[drawn], np.sort(drawn)[-2]
        leads = drawn > second
        return np.column_stack([own, own * is_highest[drawn], leads, leads * own, leads * signals[second]])

    return DrawnValues(features, np.tile(np.array(expected) @ bins.chances, (game.size, 1)))
