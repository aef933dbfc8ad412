"""What must be found by trial in a market whose demand is a user's own."""

from typing import TYPE_CHECKING, Any

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError

if TYPE_CHECKING:
    from arena.games.pricing.market import Market

_NEGLIGIBLE = 1e-3  # Of the highest profit.


def trial_actions(market: "Market", points: int) -> Array:
    """Profiles in which one firm takes any of so many levels, and all the others share one."""
    low, high = market.span if market.grid and market.span else (0.0, market.most / market.goods)
    levels = np.linspace(low, high, points)
    own, others = (level.reshape(-1, 1, 1, 1) for level in np.meshgrid(levels, levels))
    actions = np.where(np.eye(market.firms, dtype=bool)[..., None], own, others)
    return actions.reshape(-1, market.firms, 1).repeat(market.goods, axis=-1)


def payoff_bounds(market: "Market") -> tuple[float, float]:
    """The least and the most that the trials pay in a match, and a tenth of that range more on each side."""
    profits = np.array([market.profits(trial_actions(market, 41), shock) for shock in market.shocks]) * market.rounds
    margin = 0.1 * float(np.ptp(profits))
    return min(0.0, float(profits.min())) - margin, float(profits.max()) + margin


def choke_price(market: "Market") -> float:
    """A price at which next to nothing is earned, even if all firms ask it."""
    prices = market.scale * np.geomspace(1e-6, 1e9, 400)
    with np.errstate(all="ignore"):
        profits = np.nan_to_num(market.profits(np.tile(prices[:, None, None], (1, market.firms, 1)))).sum(axis=-1)
    if profits.max() <= 0:
        raise InputError(f"no firm of {type(market).__name__} can sell above its cost; check game.costs")
    last = np.flatnonzero(profits > _NEGLIGIBLE * profits.max())[-1]
    if last == len(prices) - 1:
        raise InputError(f"profits in {type(market).__name__} don't fall as all prices rise, so give game.max_price")
    return float(prices[last + 1])


def check_shape(market: "Market") -> None:
    """Refuse a demand that can't take many profiles at once, since all figures come from such calls."""
    actions = np.linspace(0.5, 2, 3 * market.firms * market.goods).reshape(3, market.firms, market.goods)
    actions *= market.unit_costs.max() or market.scale
    try:
        together, apart = market.results(actions, 0.0), np.array([market.results(one, 0.0) for one in actions])
        fits = together.shape == apart.shape == actions.shape and np.allclose(together, apart, equal_nan=True)
    except (ValueError, IndexError, TypeError, AttributeError) as error:
        fits, cause = False, f" ({error})"
    else:
        cause = ""
    if not fits:
        raise InputError(
            f"{type(market).__name__}.results must take actions and a shock, and return an array of the actions' "
            f"shape{cause}. The last two axes are the firm and the good, and others may come first: index it as "
            "actions[..., firm, good], and sum over firms with axis=-2, keepdims=True"
        )


def check_values(market: "Market") -> None:
    """Refuse a demand that gives no number for a legal move, or that would ignore a parameter which was set."""
    name, actions = type(market).__name__, trial_actions(market, 11)
    if market.entry:
        actions[::2, -1] = np.nan
    with np.errstate(all="ignore"):
        results = market.results(actions, 0.0)
        for profile in actions[~(np.isfinite(results) & (results >= 0)).all(axis=(1, 2))][:1]:
            waiting = " (nan is a firm that has yet to enter)" if market.entry else ""
            raise InputError(f"{name}.results gives no finite amount of 0 or more at {profile.tolist()}{waiting}")
        if market.shock and np.array_equal(results, market.results(actions, market.shock)):
            raise InputError(f"{name}.results ignores its shock, so game.shock would change nothing; leave it out")
        ours: Any = next(kind for kind in type(market).__mro__ if kind.__module__.startswith("arena."))
        for key in {*market.demand_fields, "competes", "scale"}:
            usual = ours.model_fields[key].default
            if getattr(market, key) != usual:
                fields = {field: getattr(market, field) for field in type(market).model_fields} | {key: usual}
                if np.array_equal(results, market.model_construct(**fields).results(actions, 0.0)):
                    raise InputError(
                        f"{name}.results ignores game.{key}, so that would have no effect on demand; leave it out"
                    )
    if market.disclose:
        market.demand_in_words()
