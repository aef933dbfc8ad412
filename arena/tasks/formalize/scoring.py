"""Descriptions with reference games, and how often a model's games are the same as those."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.formats.documents import parse
from arena.formats.text import read_text
from arena.solvers.extensive.isomorphism import isomorphic
from arena.stats.estimates import Clusters, Estimate, Tally
from arena.tasks.formalize.drafts import Draft, read_draft
from arena.tasks.formalize.findings import Attempt, CaseResult, KindScore, ShareName


class ReferenceCase(NamedTuple):
    """A description, with the values of the game file that it describes."""

    name: str
    kind: str
    text: str
    game: dict[str, Any]


@functools.cache
def cases() -> list[ReferenceCase]:
    """The cases of cases.yaml, in its order."""
    path = Path(__file__).with_name("cases.yaml")
    return [
        ReferenceCase(name, entry.pop("kind"), entry.pop("text"), {"name": name, **entry})
        for name, entry in parse(read_text(path), path, literal=True).items()
    ]


def mark(case: ReferenceCase, draft: Draft | None, attempts: Sequence[Attempt]) -> CaseResult:
    """Compare a model's game, if it gave a valid one, with the reference."""
    steps = attempts[-1].get("steps")
    result = CaseResult(
        case=case.name,
        kind=case.kind,
        valid_at_once=draft is not None and len(attempts) == 1 and not steps,
        valid=draft is not None,
        correct=draft is not None and isomorphic(draft.tree, read_draft(case.game).tree),
        attempts=len(attempts),
        status=attempts[-1]["status"],
        error=attempts[-1]["error"],
    )
    if steps:
        result["questions"] = len(steps)
    return result


def scores(results: Sequence[CaseResult]) -> dict[str, KindScore]:
    """The score on all cases, and then on those of each kind."""
    groups = {"all": [*results]}
    for result in results:
        groups.setdefault(result["kind"], []).append(result)
    return {
        kind: KindScore(
            cases=len(group),
            valid_at_once=_share(group, "valid_at_once"),
            valid=_share(group, "valid"),
            correct=_share(group, "correct"),
        )
        for kind, group in groups.items()
    }


def _share(results: Sequence[CaseResult], name: ShareName) -> Estimate | None:
    successes = np.array([result[name] for result in results], float)
    return Tally(Clusters(len(results))).add(np.arange(len(results)), successes).estimate((0, 1))
