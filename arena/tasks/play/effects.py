"""Comparisons across the conditions of a run, paired by deal."""

import itertools
import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.record.design import Condition
from arena.stats.estimates import ALPHA, Bounds, Clusters, Estimate, Tally, difference_bounds, excludes

_MAX_LEVELS = 30
_TELLING = ("cooperation", "profit_gain")


@dataclass(frozen=True)
class Cell:
    """What is kept of a condition: by measure and player, the mean in each cluster of deals."""

    condition: Condition
    bounds: Mapping[str, Bounds]
    means: Mapping[str, Mapping[str, Array]]


def effects(cells: Sequence[Cell]) -> list[dict[str, Any]]:
    """For each player, how far each swept key moves its cooperation, its profit gain or else its payoff.

    A key's effect is the gap between its highest and its lowest level, each averaged over the other keys.
    """
    levels = {key: _levels(cells, key) for key in cells[0].condition.label}
    crossed = all(cell.condition.label.keys() == levels.keys() for cell in cells) and math.prod(
        map(len, levels.values())
    ) == len(cells)
    levels = {key: own for key, own in levels.items() if 1 < len(own) <= _MAX_LEVELS and key != "seed"}
    if not crossed or not levels or not _comparable(cells):
        return []
    found = []
    for name in _players(cells):
        measure = next((each for each in _TELLING if all(_has(cell, each, name) for cell in cells)), "payoff")
        if measure == "payoff" and len({cell.condition.game["title"] for cell in cells}) > 1 and "name" in levels:
            continue  # An experiment's games pay in unlike units.
        factors = {key: _effect(own, measure, name) for key, own in levels.items()}
        sized = [(key, factor["size"]) for key, factor in factors.items() if factor["size"]]
        contrasts = [_contrast(*pair) for pair in itertools.combinations(sized, 2)]
        found.append({"player": name, "measure": measure, "factors": factors, "contrasts": contrasts})
    return found


def families(cells: Sequence[Cell]) -> dict[str, dict[str, Any]]:
    """Each player's score in each family of ordinal games: its points as a share of the most that it could get."""
    grouped = defaultdict(list)
    for cell in cells:
        if "family" in cell.condition.game:
            grouped[cell.condition.game["family"]].append(cell)
    if len(cells) < 2 or not _comparable(cells):
        return {}
    clusters = Clusters(cells[0].condition.matches)
    return {
        family: {
            "conditions": len(own),
            "players": {
                name: Tally.pooled(clusters, (_tally(clusters, cell.means["score"][name]) for cell in own)).estimate(
                    (0, 1)
                )
                for name in _players(cells)
            },
        }
        for family, own in sorted(grouped.items())
    }


def _comparable(cells: Sequence[Cell]) -> bool:
    return len({cell.condition.matches for cell in cells}) == 1


def _players(cells: Sequence[Cell]) -> list[str]:
    return [name for name in cells[0].condition.players if all(name in cell.condition.players for cell in cells)]


def _has(cell: Cell, measure: str, name: str) -> bool:
    return not np.isnan(cell.means[measure][name]).all()


def _levels(cells: Sequence[Cell], key: str) -> dict[str, list[Cell]]:
    levels = defaultdict(list)
    for cell in cells:
        value = cell.condition.label.get(key)
        levels[value if isinstance(value, str) else json.dumps(value)].append(cell)
    return levels


def _tally(clusters: Clusters, means: Array) -> Tally:
    return Tally(clusters).add(np.arange(clusters.count) * clusters.size, means)


def _effect(levels: Mapping[str, Sequence[Cell]], measure: str, name: str) -> dict[str, Any]:
    cells = [cell for own in levels.values() for cell in own]
    clusters = Clusters(cells[0].condition.matches)
    bounds = min(cell.bounds[measure][0] for cell in cells), max(cell.bounds[measure][1] for cell in cells)
    means = {level: np.mean([cell.means[measure][name] for cell in own], axis=0) for level, own in levels.items()}
    alpha = ALPHA / math.comb(len(levels), 2)
    gaps = [
        gap
        for first, second in itertools.permutations(means.values(), 2)
        if (gap := _tally(clusters, first - second).estimate(difference_bounds(bounds), alpha))
    ]
    # The intervals of all the gaps hold at once, so the widest gap lies between their highest limits.
    size = {key: max(0.0, *(gap[key] for gap in gaps)) for key in ("mean", "low", "high")} if gaps else None
    return {
        "size": size,
        "levels": {
            level: _tally(clusters, own).estimate(bounds, open_ended=measure == "profit_gain")
            for level, own in means.items()
        },
    }


def _contrast(first: tuple[str, Estimate], second: tuple[str, Estimate]) -> dict[str, Any]:
    (a, larger), (b, smaller) = sorted([first, second], key=lambda factor: -factor[1]["mean"])
    gap = Estimate(
        mean=larger["mean"] - smaller["mean"], low=larger["low"] - smaller["high"], high=larger["high"] - smaller["low"]
    )
    return {"factors": [a, b], "difference": gap, "distinct": excludes(gap)}
