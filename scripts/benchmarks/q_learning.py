"""Calvano's duopoly, and the other studies' learners beside it.

The peer of Calvano's is baselines/qlearning.c under ARENA_REFERENCE_DIR, which needs gcc.
"""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import arena
from arena.agents.pricing.training import Trainer
from arena.config.files import Sources
from arena.config.presets import defaults
from arena.families.auctions.learners import trainer_of
from arena.games.pricing.market import Market
from arena.runner.plan import Plan
from scripts.benchmarks import Figure, timed
from scripts.benchmarks._earlier import EARLIER, ROOT, earlier_code, python
from scripts.benchmarks.scaling import measured

# Those that update one value a period: an experiment, the place of a condition, and the trials in a turn of timing.
_LEARNERS = (
    ("calvano_monitoring", 0, 4),
    ("klein", 0, 20),
    ("asker", 0, 200),
    ("learning_to_bid", 0, 10),
    ("bandit_pricing", 0, 2),
    ("bandit_pricing", 2, 2),
)


# Each prints the periods a second of Calvano's training, with the trainer of its own commit.
_TIMING = """
trainer.train(0, 0)
started = time.thread_time()
print(sum(trainer.train(0, deal).periods for deal in range(50)) / (time.thread_time() - started))
"""
_NOW = "import time; from scripts.benchmarks.q_learning import _trainer; trainer = _trainer('calvano')"
_THEN = (
    "import time; from scripts.benchmarks.q_learning import Plan, defaults, layers; "
    "(fixture,) = Plan(layers.layered(defaults('calvano'), {})).fixtures.values(); trainer = fixture.trainer"
)


def _periods(out: Path, trials: int) -> float:
    learning = arena.run("calvano", matches=trials, out=out, progress=False)["results"][0]["overall"]["learning"]
    return float(learning["periods"] * trials)


def _trainer(experiment: str, condition: int = 0) -> Trainer:
    """That of one of an experiment's conditions, with its loop compiled."""
    matchup = [*Plan(defaults(experiment), Sources()).matchups.values()][condition]
    trainer = Trainer(matchup.game, matchup.players) if isinstance(matchup.game, Market) else trainer_of(matchup)
    assert trainer is not None
    trainer.train(0, 0)
    return trainer


def _speed(trainer: Trainer, turn: int, trials: int) -> float:
    """Periods a second."""
    deals = range(turn * trials, (turn + 1) * trials)
    seconds, periods = timed(lambda: sum(trainer.train(0, deal).periods for deal in deals), time.thread_time)
    return periods / seconds


def _other_learners() -> Iterator[Figure]:
    calvano = _trainer("calvano")
    for experiment, condition, trials in _LEARNERS:
        trainer = _trainer(experiment, condition)
        turns = [(_speed(trainer, turn, trials), _speed(calvano, turn, 5)) for turn in range(5)]
        ours, usual = map(statistics.median, zip(*turns, strict=True))
        what = f"Periods a second of {experiment}, {defaults(experiment)['conditions'][condition]['name']}"
        yield Figure(what, f"{ours / 1e6:.1f} million", f"calvano {usual / 1e6:.1f} million", ours / usual, 0.33)


def _beside_the_earlier_code(folder: Path) -> Iterator[Figure]:
    if earlier := earlier_code(folder):
        sides = (ROOT, _NOW), (earlier, _THEN)
        turns = [[float(python(code, "-c", start + _TIMING)) for code, start in sides] for _ in range(5)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        peer = f"at {EARLIER} {theirs / 1e6:.1f} million"
        yield Figure("Periods a second of calvano's training", f"{ours / 1e6:.1f} million", peer, ours / theirs, 1)


def measure(folder: Path) -> Iterator[Figure]:
    _periods(folder / "warm", 2)
    cores = os.sched_getaffinity(0)
    spent = time.process_time()
    seconds, _ = timed(lambda: _periods(folder / "all", 400))
    busy = (time.process_time() - spent) / seconds
    yield Figure(
        "Cores kept busy, the report included", f"{busy:.2f}", f"{len(cores)} cores", 100 * busy / len(cores), 80, "%"
    )
    small, large = (measured([["run", "calvano", f"matches={n}", f"out={folder / str(n)}"]])[1] for n in (100, 1000))
    yield Figure("Memory", f"{large:.0f} MB for 1,000 trials", f"{small:.0f} MB for 100", large / small, 1.1, "x", True)
    yield from _other_learners()
    yield from _beside_the_earlier_code(folder)

    if not os.environ.get("ARENA_REFERENCE_DIR"):
        print("  The comparison with C is skipped: ARENA_REFERENCE_DIR is not set")
        return
    source = Path(os.environ["ARENA_REFERENCE_DIR"], "baselines", "qlearning.c")
    subprocess.run(["gcc", "-O3", source, "-o", folder / "peer", "-lm"], check=True)
    for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
        os.sched_setaffinity(int(thread), {min(cores)})
    trainer, ours, peers = _trainer("calvano"), [], []
    for turn in range(5):  # A shared machine's speed drifts, so the two take turns.
        peers.append(float(subprocess.run([folder / "peer", "30"], check=True, capture_output=True).stdout))
        ours.append(_speed(trainer, turn, 50))
    seconds, periods = timed(lambda: _periods(folder / "one", 500))
    training, peer, whole = statistics.median(ours), statistics.median(peers), periods / seconds
    extras = f"{whole / 1e6:.1f} million ({whole / peer:.2f}x) with the deviation tests, the record and the report"
    what = "Periods a second of training on one core"
    yield Figure(
        what, f"{training / 1e6:.1f} million, or {extras}", f"C {peer / 1e6:.1f} million", training / peer, 1.5
    )
