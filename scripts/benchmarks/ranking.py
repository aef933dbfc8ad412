"""Point ratings from a million votes beside Evalica's; and `precision` beside a fixed design."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import evalica
import numpy as np
import pandas as pd

import arena
from arena.plugins.tallies import SeatTallies
from scripts.benchmarks import Figure, timed
from scripts.truth import summary

VOTES, PLAYERS, RUNS, DEALS = 1_000_000, 60, 10, 4000
SIZING_SEEDS = range(100, 120)
# Not a matrix game, in which the gaps between scripts are worked out exactly, and no design has anything to save.
FIELD = {
    "game": "first_price_auction",
    "players": [f"misreport:{share}" for share in (0.1, 0.25, 0.5, 0.8, 0.95)],
    "opponents": ["nash"],
}


def measure(folder: Path) -> Iterator[Figure]:
    yield _votes(folder / "votes.csv")
    # These scripts stand for players whose strategies aren't known, so their exact payoffs are not used.
    with mock.patch.object(SeatTallies, "_plays_as_stated", return_value=False):
        yield from _precision(folder)


def _votes(path: Path) -> Figure:
    dice = np.random.default_rng(0)
    left, strengths = dice.integers(PLAYERS, size=VOTES), dice.normal(size=PLAYERS)
    right = (left + dice.integers(1, PLAYERS, size=VOTES)) % PLAYERS
    lead, names = (
        strengths[left] - strengths[right] + dice.logistic(size=VOTES),
        np.array([f"model-{at}" for at in range(PLAYERS)]),
    )
    winners = np.select([lead > 0.3, lead < -0.3], ["left", "right"], "tie")
    pd.DataFrame({"left": names[left], "right": names[right], "winner": winners}).to_csv(path, index=False)

    def evalicas() -> object:
        votes = pd.read_csv(path)
        won = votes["winner"].map({"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw})
        return evalica.bradley_terry(votes["left"], votes["right"], won)

    works = (lambda: arena.rank(path, resamples=0, seat_effect=False), evalicas)
    ours, theirs = np.median([[timed(work)[0] for work in works] for _ in range(3)], axis=0)
    return Figure("From the file to ratings", f"{ours:.2f} s", f"Evalica with pandas {theirs:.2f} s", theirs / ours, 1)


def _fixed_size(pair: list[str], folder: Path) -> int:
    """The fewest deals, to within 5%, on which a fixed design tells a pair apart in nine runs of ten.

    It is found by trial, since an interval's allowance for unseen outcomes shrinks faster than a standard error.
    """

    def is_missed(seed: int, deals: int) -> bool:
        (result,) = summary(folder / f"sizing{seed}", **FIELD, seed=seed, matches=deals)["results"]
        return not any(gap["distinct"] and {*gap["players"]} == {*pair} for gap in result["comparisons"])

    deals, allowed = 100, len(SIZING_SEEDS) // 10
    while True:
        misses = (seed for seed in SIZING_SEEDS if is_missed(seed, deals))
        if len([*itertools.islice(misses, allowed + 1)]) <= allowed:
            return deals
        deals = math.ceil(1.05 * deals)


def _precision(folder: Path) -> Iterator[Figure]:
    """The fixed design is told which pair is the closest, and gives it nine chances in ten."""
    pilot = summary(folder / "pilot", **FIELD, matches=DEALS, seed=-1)["results"][0]["comparisons"]
    if not all(comparison["distinct"] for comparison in pilot):
        raise RuntimeError("the pilot doesn't separate every pair, so no fixed design can be sized")
    closest = min(pilot, key=lambda comparison: abs(comparison["difference"]["mean"]))
    deals = _fixed_size(closest["players"], folder)
    ours = theirs = wrong = missed = 0
    for seed in range(RUNS):
        runs = (
            summary(folder / f"a{seed}", **FIELD, seed=seed, precision=0.01, matches=DEALS),
            summary(folder / f"b{seed}", **FIELD, seed=seed, matches=deals),
        )
        ours, theirs = ours + runs[0]["matches"]["finished"], theirs + runs[1]["matches"]["finished"]
        for own, fixed, true in zip(
            *(_verdicts(each) for each in [*(run["results"][0]["comparisons"] for run in runs), pilot]), strict=True
        ):
            wrong, missed = wrong + int(own != true), missed + int(fixed != true)
    yield Figure(
        "Matches under precision",
        f"{ours:,} in {RUNS} runs",
        f"{deals:,} deals each, {theirs:,}",
        ours / theirs,
        0.5,
        at_most=True,
    )
    yield Figure(
        "Verdicts that are not the true ones", str(wrong), f"the fixed design {missed}", wrong, missed, "", at_most=True
    )


def _verdicts(comparisons: list[dict]) -> list[float]:
    return [
        np.sign(each["difference"]["mean"]) * each["distinct"]
        for each in sorted(comparisons, key=lambda each: each["players"])
    ]
