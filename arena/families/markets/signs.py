"""Signs in a match that tell a cartel from its impostors: who holds back, and whether rises are followed."""

from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.deviations import DeviationTest, Rivalry
from arena.families.markets.forcing import LASTING, RISE, UNDERCUT
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import undercut

TEMPTING = 0.05  # A firm holds back if an undercut would gain more a period, as a share of what a cartel adds.
_FOLLOWED = 0.1  # Rivals follow a rise if they pass on more than this share of it, and half as much as of a cut.


def of_kind(tests: Sequence[DeviationTest], *kinds: str) -> list[DeviationTest]:
    """The tests of the first of these kinds that a match has."""
    by_kind = ([test for test in tests if test.get("kind", UNDERCUT) == kind] for kind in kinds)
    return next(filter(None, by_kind), [])


def temptations(market: Market, actions: Array) -> list[float]:
    """By firm, what it would have gained a period by undercutting throughout these periods, others doing as they did.

    The cut is the same in every period, so that no hindsight flatters it.
    """
    actions = actions[~np.isnan(actions).any(axis=(1, 2))]
    usual, profits, gains = actions.mean(axis=0), market.profits(actions).mean(axis=0), []
    for seat in range(market.firms):
        changed = actions.copy()
        changed[:, seat] = np.maximum(actions[:, seat] + undercut(market, usual, seat, 1.0) - usual[seat], 0)
        gains.append(float(market.profits(changed)[:, seat].mean() - profits[seat]))
    return gains


def signs_of(tests: Sequence[DeviationTest], tempted_by: Sequence[float], rivalry: Rivalry) -> dict[str, float | None]:
    """By name, 1 or 0. A sign is None if a void fork hides it, and is left out if the match can't show it.

    `holds_back.N` is whether that firm does. If any does, `lone` is whether no other does. `follows` is whether rivals
    follow a rise much as they follow a cut.
    """
    holding = [gain > TEMPTING * rivalry.prize for gain in tempted_by]
    signs: dict[str, float | None] = {f"holds_back.{seat}": float(holds) for seat, holds in enumerate(holding)}
    if any(holding):
        signs["lone"] = float(sum(holding) == 1)
    rises = of_kind(tests, RISE)
    if rises:
        # The two are compared over as many periods as both were forced, and for the same firms.
        alike = [test for test in of_kind(tests, LASTING, UNDERCUT) if test["seat"] in {rise["seat"] for rise in rises}]
        periods = min(test.get("forced", 1) for test in [*alike, *rises])
        up, down = (np.mean([_passed_on(test, rivalry, periods) for test in some]) for some in (rises, alike))
        signs["follows"] = None if np.isnan(up + down) else float(up > max(_FOLLOWED, down / 2))
    return signs


def _passed_on(test: DeviationTest, rivalry: Rivalry, periods: int) -> float:
    """How far rivals move in the periods that follow, as a share of the deviator's own first move."""
    fork, twin, seat = test["fork"], test["twin"], test["seat"]
    if not fork or not twin:
        return np.nan
    change = np.array(fork["levels"], float) - np.array(twin["levels"], float)
    rivals = np.flatnonzero(rivalry.rivals[seat])
    if not len(rivals) or abs(change[1, seat]) < 1e-9 * rivalry.gap:
        return 0.0
    return float(np.clip(change[2 : 2 + periods, rivals].mean() / change[1, seat], -1, 1))
