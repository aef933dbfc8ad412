"""Descriptions with reference games, and how often a model's games are the same as those."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.formats.documents import parse
from arena.formats.text import read_text
from arena.solvers.extensive.isomorphism import isomorphic
from arena.stats.estimates import Clusters, Tally
from arena.tasks.formalize.drafts import Draft, drafted
from arena.tasks.formalize.form import Json

SHARES = ("valid_at_once", "valid", "correct")


class ReferenceCase(NamedTuple):
    name: str
    kind: str
    text: str
    game: Json  # As in a game file.


@functools.cache
def cases() -> list[ReferenceCase]:
    path = Path(__file__).with_name("cases.yaml")
    return [
        ReferenceCase(name, own.pop("kind"), own.pop("text"), {"name": name, **own})
        for name, own in parse(read_text(path), path, literal=True).items()
    ]


def marked(case: ReferenceCase, draft: Draft | None, attempts: Sequence[Json]) -> Json:
    """A case's row of results. It has `questions` only if the model was asked in steps."""
    steps = attempts[-1].get("steps")
    return {
        "case": case.name,
        "kind": case.kind,
        "valid_at_once": bool(draft) and len(attempts) == 1 and not steps,
        "valid": bool(draft),
        "correct": draft is not None and isomorphic(draft.tree, drafted(case.game).tree),
        "attempts": len(attempts),
        "status": attempts[-1]["status"],
        "error": attempts[-1]["error"],
        **({"questions": len(steps)} if steps else {}),
    }


def scores(rows: Sequence[Json]) -> dict[str, Json]:
    """For all cases, and for each kind."""
    kinds = {row["kind"]: [each for each in rows if each["kind"] == row["kind"]] for row in rows}
    return {kind: {"cases": len(own), **_shares(own)} for kind, own in {"all": rows, **kinds}.items()}


def _shares(rows: Sequence[Json]) -> Json:
    deals = np.arange(len(rows))
    return {
        key: Tally(Clusters(len(rows))).add(deals, np.array([row[key] for row in rows], float)).estimate((0, 1))
        for key in SHARES
    }
