"""Selection among planted players: on and near a tipping point, in a mixed field, with rare lapses and with voids."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import arena
from scripts.truth import MODELS_MATCHES, Case, Trials, finished_job
from scripts.truth.planted import CUT_OFF, planted

_STAG_HUNT = [[4, 0], [3, 3]]
_DILEMMA = [[3, 0], [5, 1]]
_SNOWDRIFT = [[3, 2], [5, 0]]
_POPULATION = 10


def _table(stage: Sequence[Sequence[float]], rounds: int = 1) -> dict[str, object]:
    cells = [[[stage[row][column], stage[column][row]] for column in (0, 1)] for row in (0, 1)]
    return {"payoffs": cells, "rounds": rounds}


def _mixer(name: str, chance: float) -> Mapping[str, object]:
    """It makes the first move with some chance."""
    return planted(name, lambda view, luck: int(luck.random() >= chance))


def _evolved(**settings: Any) -> Trials:
    def trials(seeds: Sequence[int], folder: Path) -> Iterator[Any]:
        finished_job(folder, **{"matches": MODELS_MATCHES, "seating": "all", **settings}, sweep={"seed": [*seeds]})
        with patch("arena.reporting.page.render", return_value=""):
            yield from arena.evolve(folder)["results"]

    return trials


def _share(payoffs: Any) -> float:
    """The first player's, by the textbook's rule."""
    shares = np.full(len(payoffs), 1 / len(payoffs))
    for _ in range(1000):
        shares = shares * (payoffs @ shares) / (shares @ payoffs @ shares)
    return float(shares[0])


def _fixation(payoffs: Any) -> float:
    """Of the first player among the second (Nowak, Evolutionary Dynamics, 2006)."""
    (a, b), (c, d) = payoffs[:2, :2]
    i, n = np.arange(1, _POPULATION), _POPULATION
    return float(1 / (1 + np.cumprod((c * i + d * (n - i - 1)) / (a * (i - 1) + b * (n - i))).sum()))


def _case(name: str, payoffs: Any, trials: Trials, **figures: tuple[Callable[[Any], Any], float]) -> Case:
    """`payoffs` are the true ones, of the players a, b and so on."""

    def invasion(mutant: int, resident: int) -> tuple[Callable[[Any], object], object]:
        lead = payoffs[mutant, resident] - payoffs[resident, resident]
        right = None if abs(lead) < 1e-9 else "invades" if lead > 0 else "repelled"
        return lambda result: result["invasion"]["ab"[mutant]]["ab"[resident]]["verdict"], right

    return Case(
        "selection",
        name,
        trials,
        {
            "a's share in the end": (lambda result: result["shares"]["a"], _share(payoffs)),
            "a's fixation among b": (lambda result: result["fixation"]["a"]["b"], _fixation(payoffs)),
            "the field's payoff before": (lambda result: result["before"]["payoff"], float(payoffs.mean())),
            **figures,
        },
        {"a invades b": invasion(0, 1), "b invades a": invasion(1, 0)},
        most_seeds=300,
    )


def _of_mixers(name: str, stage: Any, chances: Sequence[float], rounds: int, matches: int, **figures: Any) -> Case:
    mixes = np.array([[chance, 1 - chance] for chance in chances])
    players = [_mixer(player, chance) for player, chance in zip("abc", chances, strict=False)]
    trials = _evolved(game=_table(stage, rounds), players=players, matches=matches)
    return _case(name, rounds * mixes @ np.array(stage) @ mixes.T, trials, **figures)


def _shirking(view: Any, luck: Any) -> Any:
    """It plays the first round at random, and never goes on after it was betrayed. Else it would defect."""
    if not view.facts.played:
        return int(luck.random() < 0.5)
    return CUT_OFF if view.facts.played[0][view.seat] < view.facts.played[0][1 - view.seat] else 1


CASES = [
    # From equal shares, stag hunters gain if the field hunts stag over three times in four.
    _of_mixers("just above a tipping point", _STAG_HUNT, [0.95, 0.57], 2, 24),
    _of_mixers("just below a tipping point", _STAG_HUNT, [0.95, 0.53], 2, 24),
    _of_mixers("two players that are alike", _DILEMMA, [0.5, 0.5], 3, MODELS_MATCHES),
    _of_mixers("a lapse that is seldom seen", _STAG_HUNT, [0.94, 0.5], 1, MODELS_MATCHES),
    _of_mixers(
        "a field that stays mixed",
        _SNOWDRIFT,
        [0.9, 0.2],
        3,
        32,
        **{"the field's cooperation after": (lambda result: result["after"]["cooperation"], 0.5)},
    ),
    _of_mixers("three players, of which one is in between", _SNOWDRIFT, [0.9, 0.1, 0.6], 2, 12),
    _case(
        "voids that hide betrayals",
        np.array([[2.25 + 1, 0.5 + 1], [3 + 1, 1 + 1]]),
        _evolved(
            game=_table(_DILEMMA, 2), players=[planted("a", _shirking), {"name": "b", "player": "defector"}], matches=24
        ),
    ),
]
