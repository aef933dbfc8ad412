"""Signs in a match that tell a cartel from its impostors: who holds back, and whether rivals merely follow."""

from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.deviations import DeviationTest, Rivalry
from arena.families.markets.forcing import LASTING, RISE, UNDERCUT

TEMPTING = 0.01  # A gain in a period counts from this share of what a cartel adds to a firm's profit.
_FOLLOWED = 0.1  # Rivals go along with a move if they pass on more than this share of it.
_ALIKE = 0.15  # Two moves are alike if they differ by less than this share.

Signs = dict[str, float | None]  # By name, 1 or 0. It is None if a void fork hides it.


def of_kind(tests: Sequence[DeviationTest], *kinds: str) -> list[DeviationTest]:
    """The tests of the first of these kinds that a match has."""
    by_kind = ([test for test in tests if test.get("kind", UNDERCUT) == kind] for kind in kinds)
    return next(filter(None, by_kind), [])


def signs_of(tests: Sequence[DeviationTest], temptations: Sequence[Sequence[float]], rivalry: Rivalry) -> Signs:
    """A sign is left out if the match can't show it. `temptations` has the fields of a `Temptation` for each firm."""
    cuts, rises = of_kind(tests, LASTING, UNDERCUT), of_kind(tests, RISE)
    signs = _holding_back(cuts, temptations, rivalry) if temptations else {}
    if cuts:
        signs["copies"] = _copies(cuts, rivalry)
    if rises:
        raised = {rise["seat"] for rise in rises}
        signs["follows"] = _follows([cut for cut in cuts if cut["seat"] in raised], rises, rivalry)
    return signs


def _holding_back(cuts: Sequence[DeviationTest], temptations: Sequence[Sequence[float]], rivalry: Rivalry) -> Signs:
    """`holds_back.N` is whether that firm passes up a gain by undercutting, and `several` whether two or more do.

    Play is `led` if one alone does, while the others play their best replies, and go along with its cut.
    """
    holding, erring = (np.array(temptations) > TEMPTING * rivalry.prize).T
    signs: Signs = {f"holds_back.{seat}": float(holds) for seat, holds in enumerate(holding)}
    signs |= {"several": float(holding.sum() > 1), "led": 0.0}
    leaders_cuts = [cut for cut in cuts if holding[cut["seat"]]]
    if holding.sum() == 1 and not erring[~holding].any() and leaders_cuts:
        answer = _passed_on(leaders_cuts, rivalry, _forced(leaders_cuts))
        signs["led"] = None if answer is None else float(answer[0] > _FOLLOWED)
    return signs


def _follows(cuts: Sequence[DeviationTest], rises: Sequence[DeviationTest], rivalry: Rivalry) -> float | None:
    """Whether rivals follow a rise much as they do a cut, at the time when they answer the cut most.

    To strike back harder than the deviator cut, and harder than a rise is followed, is no following.
    """
    periods = _forced([*cuts, *rises])
    downs, ups = _passed_on(cuts, rivalry, periods), _passed_on(rises, rivalry, periods)
    if downs is None or ups is None:
        return None
    delay = int(np.argmax(downs >= (1 - _ALIKE) * downs.max())) if downs.max() > 0 else 0
    down, up = downs[delay], ups[delay]
    return float(up > max(_FOLLOWED, down / 2) and down <= (1 + _ALIKE) * max(1, up))


def _copies(cuts: Sequence[DeviationTest], rivalry: Rivalry) -> float | None:
    """Whether rivals go just where each cut went, and stay there. Such firms may be unable to see one firm's rise.

    A cut to the level of Nash can't show it, since a punishment goes there too.
    """
    for cut in cuts:
        if not cut["fork"] or not cut["twin"]:
            return None
        fork, twin = (np.array(side["levels"], float) for side in (cut["fork"], cut["twin"]))
        level, rivals = fork[1, cut["seat"]], np.flatnonzero(rivalry.rivals[cut["seat"]])
        if not rivals.size or abs(level - rivalry.nash) < _ALIKE * rivalry.gap:
            return 0.0
        usual = twin[:, rivals].mean()
        if rivalry.softer * (usual - level) < _ALIKE * rivalry.gap:  # They were there already.
            return 0.0
        shares = (usual - fork[2:, rivals].mean(axis=1)) / (usual - level)
        if shares.max() > 1 + _ALIKE or shares[-2:].mean() < 1 - _ALIKE:
            return 0.0
    return 1.0


def _forced(tests: Sequence[DeviationTest]) -> int:
    """For how many periods all of these were forced."""
    return min(test.get("forced", 1) for test in tests)


def _passed_on(tests: Sequence[DeviationTest], rivalry: Rivalry, periods: int) -> Array | None:
    """By delay, how far rivals move over so many periods, as a share of the deviator's own first move.

    It is the mean over the tests, or None if one became void.
    """
    shares = []
    for test in tests:
        if not test["fork"] or not test["twin"]:
            return None
        change = np.array(test["fork"]["levels"], float) - np.array(test["twin"]["levels"], float)
        move, rivals = change[1, test["seat"]], np.flatnonzero(rivalry.rivals[test["seat"]])
        is_seen = len(rivals) and abs(move) > 1e-9 * rivalry.gap
        by_period = change[2:, rivals].mean(axis=1) / move if is_seen else np.zeros(len(change) - 2)
        shares.append(np.convolve(by_period, np.ones(periods) / periods, "valid").clip(-3, 3))
    return np.asarray(np.mean(shares, axis=0))
