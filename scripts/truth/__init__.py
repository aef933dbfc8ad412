"""Cases whose right answers are known. Each module that has a list `CASES` adds those of some families."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.config.loading import load
from arena.config.trust import Trust
from arena.plugins.task import task_named
from arena.runner.job import Job
from arena.stats.estimates import Estimate, negated

SEEDS = 500
MODELS_MATCHES = 8  # What a model plays by default. A planted script that stands for one would get more.

Trials = Callable[[Sequence[int], Path], Iterable[Any]]  # From seeds and an empty folder, to a result for each seed.


@dataclass(frozen=True)
class Case:
    """A planted experiment, and what is true of it."""

    family: str
    name: str
    trials: Trials
    # By name: what reads an estimate from a result, and its true value. A missing estimate counts as a miss.
    figures: Mapping[str, tuple[Callable[[Any], Estimate | None], float]] = field(default_factory=dict)
    # By name: what reads a verdict from a result, with None for "can't tell", and the right one.
    # Where the right one is None there is nothing to find, and any claim is false.
    verdicts: Mapping[str, tuple[Callable[[Any], object], object]] = field(default_factory=dict)
    unbiased: Sequence[str] = ()  # The figures whose mean over the seeds must be the truth.
    most_seeds: int | None = None  # For a case that is slow.


def all_cases() -> list[Case]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return [case for module in modules for case in getattr(module, "CASES", ())]


def finished_job(out: Path, source: str | None = None, **settings: Any) -> Job:
    """Plays a run, and doesn't read it."""
    config, sources = load(source, {**settings, "out": out}, Trust(lasting=False))
    job = Job(task_named(str(config["task"]))(config, sources))
    job.run()
    return job


def summary(out: Path, source: str | None = None, **settings: Any) -> Mapping[str, Any]:
    """What `arena.run` returns, without the time that its page takes."""
    job = finished_job(out, source, **settings)
    assert job.folder is not None
    with job.folder.reading() as record:
        return job.task.result(record, job.folder).fields()


def played(**settings: Any) -> Trials:
    """Trials that each give the one entry of `results` of a tournament, of a model's usual size unless it says."""

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        results: list[Any] = summary(folder, **{"matches": MODELS_MATCHES, **settings}, sweep={"seed": [*seeds]})[
            "results"
        ]
        return results

    return trials


def of_player(name: str, measure: str) -> Callable[[Any], Estimate | None]:
    return lambda result: result["players"][name].get(measure)


def overall(measure: str) -> Callable[[Any], Estimate | None]:
    return lambda result: result["overall"].get(measure)


def of_pairing(players: Sequence[str], key: str) -> Callable[[Any], Any]:
    return lambda result: next(entry for entry in result["pairings"] if entry["players"] == [*players]).get(key)


def sign(read: Callable[[Any], Estimate | None], neutral: float = 0.0) -> Callable[[Any], str | None]:
    """The verdict that a figure is "above" or "below" a neutral value."""

    def verdict(result: Any) -> str | None:
        estimate = read(result)
        if estimate is None or estimate["low"] <= neutral <= estimate["high"]:
            return None
        return "above" if estimate["low"] > neutral else "below"

    return verdict


def lead(result: Any) -> Estimate:
    """By how much the player "a" is ahead of "b"."""
    comparison = result["comparisons"][0]
    gap: Estimate = comparison["difference"]
    return gap if comparison["players"] == ["a", "b"] else negated(gap)


def leader(result: Any) -> str | None:
    """Who is said to earn more in the first comparison, if anyone is."""
    comparison = result["comparisons"][0]
    return comparison["players"][comparison["difference"]["high"] < 0] if comparison["distinct"] else None
