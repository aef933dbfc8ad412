"""How far each swept key moves a player, paired by deal."""

import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.record.measures import EXPECTED
from arena.reporting.cells import Cell, estimated
from arena.reporting.drawing import intervals, means_and_ends
from arena.reporting.report import Finding
from arena.reporting.tables import Table
from arena.reporting.text import figure, interval, label, percent
from arena.stats.estimates import ALPHA, Estimate, excludes
from arena.stats.samples import Sample

_MAX_LEVELS = 30
_UNITS = {"payoff": "Points a match", "cooperation": "Share of moves that cooperate"}


@dataclass(frozen=True)
class Course:
    """What is kept of a condition: each player's payoff and most telling measure."""

    condition: Condition
    telling: str
    samples: Mapping[str, Mapping[str, Sample]]  # By measure and player.

    @classmethod
    def of(cls, tallies: SeatTallies, telling: str, is_balanced: bool) -> Self:
        """A condition whose lineups have no deal in common has nothing to compare."""
        names, counted = tallies.condition.players, bool if is_balanced else lambda lineup: False
        samples = {
            measure: {name: tallies.of_player(EXPECTED.get(measure, measure), name, counted) for name in names}
            for measure in ("payoff", telling)
        }
        return cls(tallies.condition, telling, samples)

    def has(self, measure: str, name: str) -> bool:
        return measure in self.samples and bool(self.samples[measure][name].seen.weights.any())


class Factor(TypedDict):
    size: Estimate | None  # The gap between the key's highest and its lowest level.
    levels: dict[str, Estimate | None]  # Each averaged over the other keys.


class Contrast(TypedDict):
    factors: list[str]  # Two keys, that with the larger effect first.
    difference: Estimate
    distinct: bool


class Effect(TypedDict):
    player: str
    measure: str
    factors: dict[str, Factor]
    contrasts: list[Contrast]


def effects(courses: Sequence[Course]) -> list[Effect]:
    """For each player, how far each key moves the games' most telling measure, or else its payoff."""
    first, conditions = courses[0], [course.condition for course in courses]
    levels = {key: _levels(courses, key) for key in first.condition.label}
    is_crossed = math.prod(map(len, levels.values())) == len(courses) and all(
        condition.label.keys() == levels.keys() for condition in conditions
    )
    levels = {key: by_level for key, by_level in levels.items() if 1 < len(by_level) <= _MAX_LEVELS and key != "seed"}
    if not is_crossed or not levels or len({condition.size for condition in conditions}) > 1:
        return []
    results = []
    for name in first.condition.players:
        if not all(name in condition.players for condition in conditions):
            continue
        measure = first.telling if all(course.has(first.telling, name) for course in courses) else "payoff"
        if measure == "payoff" and len({condition.game["title"] for condition in conditions}) > 1 and "name" in levels:
            continue  # An experiment's games pay in unlike units.
        factors = {key: _factor(by_level, measure, name) for key, by_level in levels.items()}
        sized = [(key, size) for key, factor in factors.items() if (size := factor["size"])]
        contrasts = [_contrast(*pair) for pair in itertools.combinations(sized, 2)]
        results.append(Effect(player=name, measure=measure, factors=factors, contrasts=contrasts))
    return results


def _levels(courses: Sequence[Course], key: str) -> dict[str, list[Course]]:
    levels = defaultdict(list)
    for course in courses:
        value = course.condition.label.get(key)
        levels[value if isinstance(value, str) else json.dumps(value)].append(course)
    return levels


def _factor(levels: Mapping[str, Sequence[Course]], measure: str, name: str) -> Factor:
    means = {level: Sample.mean_of([course.samples[measure][name] for course in levels[level]]) for level in levels}
    alpha = ALPHA / math.comb(len(levels), 2)
    pairs = itertools.permutations(means.values(), 2)
    gaps = [gap for first, second in pairs if (gap := (first - second).estimate(alpha))]
    size = None
    if gaps:  # The intervals of all the gaps hold at once, so the widest gap lies between their highest limits.
        mean, low, high = means_and_ends(gaps).max(axis=1).clip(0).tolist()
        size = Estimate(mean=mean, low=low, high=high)
    return Factor(size=size, levels={level: sample.estimate() for level, sample in means.items()})


def _contrast(first: tuple[str, Estimate], second: tuple[str, Estimate]) -> Contrast:
    (stronger, larger), (weaker, smaller) = sorted([first, second], key=lambda factor: -factor[1]["mean"])
    gap = Estimate(
        mean=larger["mean"] - smaller["mean"], low=larger["low"] - smaller["high"], high=larger["high"] - smaller["low"]
    )
    return Contrast(factors=[stronger, weaker], difference=gap, distinct=excludes(gap))


def is_shown(effect: Effect) -> bool:
    """Whether some key moves the player by more than chance would."""
    return any(factor["size"] and factor["size"]["low"] > 0 for factor in effect["factors"].values())


def effect_findings(effect: Effect, who: str) -> Iterator[Finding]:
    """Whether each key moves a player, the key with the largest effect first."""
    is_share = effect["measure"] == "cooperation"
    measure = effect["measure"].replace("_", " ")
    unit = {"payoff": " points a match", "cooperation": " percentage points"}.get(measure, "")
    sizes = {key: size for key, factor in effect["factors"].items() if (size := factor["size"])}
    for key, size in sorted(sizes.items(), key=lambda item: -item[1]["low"]):
        levels = {level: value for level, value in effect["factors"][key]["levels"].items() if value}
        cause = {"name": "The condition", "game": "The game"}.get(key, f"The setting {key}")
        if size["low"] > 0:
            gap = interval(size, is_share).replace("%", "")
            ordered = sorted(levels, key=lambda level: levels[level]["mean"])
            least, most = (
                f"{interval(levels[level], is_share)} under {label({key: level})}"
                for level in (ordered[0], ordered[-1])
            )
            yield f"{cause} moves the {measure} of {who} by {gap}{unit}: from {least} to {most}."
        elif size["high"] == 0:
            yield f"{cause} makes no difference to the {measure} of {who}."
        else:
            most = percent(size["high"]).removesuffix("%") if is_share else figure(size["high"])
            yield f"{cause} is not shown to move the {measure} of {who}; the gap may be up to {most}{unit}."


def effect_table(effect: Effect) -> Table:
    measure, is_share = effect["measure"].replace("_", " "), effect["measure"] == "cooperation"
    factors = effect["factors"]
    rows: list[list[Cell]] = []
    for key, factor in factors.items():
        rows.append([key, "gap from lowest to highest", estimated(factor["size"], is_share)])
        rows += [["", level, estimated(estimate, is_share)] for level, estimate in factor["levels"].items()]
    verdicts = []
    for contrast in effect["contrasts"]:
        stronger, weaker = contrast["factors"]
        if contrast["distinct"]:
            verdicts.append(f"{stronger} moves it more than {weaker} does.")
        else:
            verdicts.append(f"The effects of {stronger} and {weaker} can't be told apart.")
    sizes = [(key, factor["size"]) for key, factor in factors.items()]
    levels = [
        (f"{key} = {level}", value) for key, factor in factors.items() for level, value in factor["levels"].items()
    ]
    unit = _UNITS.get(effect["measure"], f"Mean {measure}")
    player = effect["player"]
    gap = f"{unit}: the gap from its lowest level to its highest"
    charts = [
        lambda: intervals(
            sizes, f"How far each setting moves {measure}", gap, {"No effect (0)": 0}, about=player, is_share=is_share
        )[0],
        lambda: intervals(
            levels, f"{measure.capitalize()} at each level of each setting", unit, about=player, is_share=is_share
        )[0],
    ]
    title = f"What moves the {measure} of {effect['player']}"
    return Table(title, ["Key", "Level", measure.capitalize()], rows, " ".join(verdicts), charts)
