"""A game's scale: its first anchor scores 0, its second 1, and no score passes the limits."""

from dataclasses import dataclass

import numpy as np

from arena.families.leaderboard.ground import SharedGame
from arena.record.design import AnchorPayoffs
from arena.stats.estimates import Estimate, certain, is_certain

DEFAULT_ANCHORS = ("random", "nash")
LIMITS = (-1.0, 2.0)  # As far below the first anchor as above the second, so that no one game can swamp the others.


@dataclass(frozen=True)
class AnchoredScale:
    """What two anchors earn. They are certain, unless they had to be measured in the run's own matches."""

    names: tuple[str, str]
    zero: Estimate
    one: Estimate

    def score(self, payoff: float) -> float:
        """A payoff's score. Measured anchors that came out in the wrong order give every payoff the same."""
        span = self.one["mean"] - self.zero["mean"]
        return float(np.clip((payoff - self.zero["mean"]) / span, *LIMITS)) if span > 0 else sum(LIMITS) / 2

    def furthest(self, payoff: float, side: int) -> float:
        """The least (side -1) or the most (side 1) that a payoff may score, before it is held to the limits."""
        if self.one["low"] <= self.zero["high"]:
            return side * np.inf
        zeros, ones = ((anchor["low"], anchor["high"]) for anchor in (self.zero, self.one))
        return side * max(side * (payoff - zero) / (one - zero) for zero in zeros for one in ones)


def anchors_of(game: SharedGame) -> tuple[str, str]:
    low, high = game.facts.get("anchors") or DEFAULT_ANCHORS
    names = game.names[game.entries[0]]
    return names.get(low, low), names.get(high, high)


def scale_of(game: SharedGame) -> AnchoredScale | str:
    """A game's scale, or why it has none. Which it is never depends on the luck of the run."""
    low, high = names = anchors_of(game)
    stored: AnchorPayoffs | None = game.facts.get("anchor_payoffs")
    if stored:
        zero, one, are_apart = certain(stored["low"]), certain(stored["high"]), stored["are_apart"]
    elif low in game.grounds and high in game.grounds and {low, high} <= game.payoffs.keys():
        zero, one = game.payoffs[low].estimate(), game.payoffs[high].estimate()
        are_apart = one["mean"] > zero["mean"] or not (is_certain(zero) and is_certain(one))
    else:
        return f"{low} and {high} are not both among its players"
    return AnchoredScale(names, zero, one) if are_apart else f"{high} doesn't clearly earn more than {low}"
