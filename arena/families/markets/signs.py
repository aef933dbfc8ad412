"""Signs in a match's forks that tell a cartel from its impostors: who holds back, and whether rises are followed."""

from collections.abc import Sequence

import numpy as np

from arena.families.markets.deviations import DeviationTest, Rivalry
from arena.families.markets.forcing import LASTING, RISE, UNDERCUT

TEMPTING = 0.05  # A firm holds back if an undercut would gain more in its period, as a share of what a cartel adds.
_FOLLOWED = 0.1  # Rivals follow a rise if they pass on more than this share of it, and half as much as of a cut.


def of_kind(tests: Sequence[DeviationTest], *kinds: str) -> list[DeviationTest]:
    """The tests of the first of these kinds that a match has."""
    by_kind = ([test for test in tests if test.get("kind", UNDERCUT) == kind] for kind in kinds)
    return next(filter(None, by_kind), [])


def signs_of(tests: Sequence[DeviationTest], rivalry: Rivalry) -> dict[str, float | None]:
    """By name, 1 or 0. A sign is None if a void fork hides it, and is left out if the match can't show it.

    `holds_back.N` is whether that firm does. If any does, `lone` is whether no other does. `follows` is whether rivals
    follow a rise much as they follow a cut.
    """
    signs: dict[str, float | None] = {}
    cuts, rises = of_kind(tests, UNDERCUT, LASTING), of_kind(tests, RISE)
    for seat in sorted({test["seat"] for test in cuts}):
        gains = [_first_gain(test) for test in cuts if test["seat"] == seat]
        signs[f"holds_back.{seat}"] = (
            None if np.isnan(gains).any() else float(np.mean(gains) > TEMPTING * rivalry.prize)
        )
    if None in signs.values():
        signs["lone"] = None
    elif holding := sum(filter(None, signs.values())):
        signs["lone"] = float(holding == 1)
    if rises:
        # The two are compared over as many periods as both were forced, and for the same firms.
        alike = [test for test in of_kind(tests, LASTING, UNDERCUT) if test["seat"] in {rise["seat"] for rise in rises}]
        periods = min(test.get("forced", 1) for test in [*alike, *rises])
        up, down = (np.mean([_passed_on(test, rivalry, periods) for test in some]) for some in (rises, alike))
        signs["follows"] = None if np.isnan(up + down) else float(up > max(_FOLLOWED, down / 2))
    return signs


def _first_gain(test: DeviationTest) -> float:
    fork, twin = test["fork"], test["twin"]
    return float(fork["profits"][1][test["seat"]] - twin["profits"][1][test["seat"]]) if fork and twin else np.nan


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
