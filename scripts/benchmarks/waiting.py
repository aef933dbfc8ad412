"""Two commands from start to end, each in a fresh process, beside the code of an earlier commit."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from scripts.benchmarks import Figure, timed
from scripts.benchmarks._earlier import EARLIER, ROOT, earlier_code, python

VOTES, MODELS = 100_000, 200


def measure(folder: Path) -> Iterator[Figure]:
    if not (earlier := earlier_code(folder)):
        return
    runs = iter(range(100))

    def run(code: Path) -> None:
        _command(code, "run", "players=[tit_for_tat,defector]", f"out={(out := folder / str(next(runs)))}")
        if "<svg" not in (out / "report.html").read_text(encoding="utf-8"):
            raise RuntimeError("the report has no charts")

    few, many = _votes(folder / "few.csv", 10, 500), _votes(folder / "many.csv", MODELS, VOTES)
    for code in (ROOT, earlier):  # These fill the caches of compiled code.
        run(code)
        _command(code, "rank", few)
    yield _in_turns("A scripted run of 16 matches, from the command to the report", run, earlier, 11, 2)
    yield _in_turns(
        f"Ranking {VOTES:,} votes among {MODELS} models, with intervals",
        lambda code: _command(code, "rank", many),
        earlier,
        3,
        8,
    )


def _command(code: Path, *arguments: object) -> None:
    python(code, "-m", "arena", *arguments)


def _votes(path: Path, models: int, count: int) -> Path:
    dice = np.random.default_rng(0)
    left, strengths = dice.integers(models, size=count), dice.normal(size=models)
    right = (left + dice.integers(1, models, size=count)) % models
    lead = strengths[left] - strengths[right] + dice.logistic(size=count)
    winners = np.select([lead > 0.3, lead < -0.3], ["left", "right"], "tie")
    path.write_text("left,right,winner\n" + "".join(map("model-{},model-{},{}\n".format, left, right, winners)))
    return path


def _in_turns(what: str, work: Callable[[Path], None], earlier: Path, turns: int, target: float) -> Figure:
    """A shared machine's speed drifts, so the two take turns."""
    times = [[timed(lambda code=code: work(code))[0] for code in (ROOT, earlier)] for _ in range(turns)]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    peer = f"at {EARLIER} {theirs:.2f} s"
    return Figure(f"{what}, the median of {turns} turns", f"{ours:.2f} s", peer, theirs / ours, target)
