"""`arena.evolve`: reads each condition of a run, and works out what selection makes of its players."""

import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self, cast

from pydantic import Field, model_validator

from arena.common.errors import InputError, unknown, validated
from arena.config.settings import SelectionSettings, Text
from arena.families.selection.meetings import Meetings, UnplayedError
from arena.families.selection.population import FieldGame
from arena.families.selection.selection import select
from arena.plugins.analysis import sole_analysis_of
from arena.plugins.task import task_named
from arena.record.design import Condition
from arena.record.folder import RunFolder
from arena.record.outputs import replacing
from arena.record.store import Record
from arena.reporting import page, paper
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.notebook import data_frame, framed
from arena.reporting.text import count, label
from arena.runner.methods import methods
from arena.runner.stored_design import conditions_of
from arena.tasks.evolve.equilibria import field_equilibria
from arena.tasks.evolve.invasion import fixation_chances, invasions
from arena.tasks.evolve.report import evolution_report
from arena.tasks.evolve.results import EvolvedCondition, EvolvedRun, MeanPayoff, SkippedCondition
from arena.tasks.play.condition import ConditionReader

_USUAL_POPULATION = 10


class EvolutionSettings(SelectionSettings):
    """The keys of `arena evolve`, which docs/how-to/evolve-a-population.md explains."""

    population: int | None = Field(None, ge=2, le=10_000)
    players: list[Text] | None = None
    start: list[Annotated[float, Field(gt=0)]] | None = None

    @model_validator(mode="after")
    def _check_lists(self) -> Self:
        if self.players and len(set(self.players)) < len(self.players):
            raise ValueError("players names a player twice; give it a larger share with start=[...]")
        if self.start is not None and len(self.start) != len(self.players or ()):
            raise ValueError("start takes a number for each of players, as in players=[a,b] start=[1,9]")
        return self


class Evolution(dict[str, Any]):
    """The fields of `evolve --json`. In a notebook it shows its report."""

    def frame(self) -> Any:
        """A pandas data frame of the shares in the end, with a row for each condition and player."""
        return data_frame(
            {**result["condition"], "player": name, **share}
            for result in self["results"]
            for name, share in result["shares"].items()
        )

    def _repr_html_(self) -> str:
        return framed(page.render(evolution_report(cast(EvolvedRun, self))))


def evolve(
    run: str | os.PathLike[str], /, *, to: str | os.PathLike[str] | None = None, force: bool = False, **settings: Any
) -> Evolution:
    """Selection among a tournament's players: their `shares` in the end, invasions, fixation chances and equilibria.

    It calls no model, and writes `evolution.html` in the run's folder. `results` has an entry for each condition; the
    fields of a single one are also at the top. docs/how-to/evolve-a-population.md has the `settings`. `to` is a
    folder for the figures and tables, and `force` lets these replace files that arena didn't write.
    """
    validated(EvolutionSettings, settings)
    folder = RunFolder.existing(run)
    path = folder.path / "evolution.html"
    with folder.reading() as record:
        if (task := record.note("config", {}).get("task", "play")) not in ("play", "import"):
            raise InputError(f"{run} is {task_named(task).noun}, and evolve takes tournaments; see its own report")
        evolved = EvolvedRun(
            run=str(folder.path), report=str(path), results=[], skipped=[], warnings=[], methods_of_play=methods(record)
        )
        conditions = conditions_of(record)
        for condition in conditions:
            try:
                _add(evolved, record, condition, settings)
            except InputError as error:
                evolved["skipped"].append(_skipped(condition, error, folder))
    reasons = [
        f"{label(skipped['condition'])}: {skipped['reason']}" if len(conditions) > 1 else skipped["reason"]
        for skipped in evolved["skipped"]
    ]
    if not evolved["results"]:
        raise InputError(reasons[0])
    evolved["warnings"] += [f"Left out is {reason}" for reason in reasons]
    report = evolution_report(evolved)
    if to is not None:
        paper.save(report, Path(to).expanduser(), force)
    with replacing(path) as partial:
        partial.write_text(page.render(report), encoding="utf-8", errors="replace", newline="\n")
    return Evolution({**evolved, **(evolved["results"][0] if len(conditions) == 1 else {})})


def _add(evolved: EvolvedRun, record: Record, condition: Condition, given: dict[str, Any]) -> None:
    """What a run's key `evolve` says holds, unless it is given otherwise."""
    facts = dict(condition.game)
    stored = facts.pop("evolve", {})
    if given.keys() & {"form", "rate"}:
        stored = {key: value for key, value in stored.items() if key not in ("form", "rate")}
    settings = validated(EvolutionSettings, stored | given)
    if sole_analysis_of(condition) or "unjudged" in facts:
        raise InputError(f"{facts['title']} has no payoffs of players against each other to select on")
    for name in settings.players or ():
        if name not in condition.names:
            raise unknown("player of this run,", name, condition.names)
    reader = ConditionReader(record, replace(condition, game=facts))
    general, _ = reader.read()
    population = FieldGame(Meetings(reader.tallies, settings.players or condition.names), settings)
    evolved["results"].append(_evolved(population, settings))
    evolved["warnings"] += _warnings(general)


def _evolved(population: FieldGame, settings: EvolutionSettings) -> EvolvedCondition:
    names, meetings, condition = population.names, population.meetings, population.meetings.tallies.condition
    individuals = settings.population or max(_USUAL_POPULATION, meetings.seats)
    if individuals < meetings.seats:
        raise InputError(f"population={individuals} can't fill the game's {meetings.seats} seats; raise it")
    fixation, selection = (
        fixation_chances(population, individuals),
        select(population, settings.generations, settings.start),
    )
    invasion, (equilibria, complete) = invasions(population), field_equilibria(population)
    estimates = [sample.estimate() for sample in population.samples[population.fitness]]
    return EvolvedCondition(
        condition=condition.label,
        game=condition.game["title"],
        **selection,
        payoffs=[
            MeanPayoff(player=names[player], against=[names[other] for other in company], payoff=estimate)
            for (player, company), estimate in zip(meetings.cells, estimates, strict=True)
            if estimate
        ],
        invasion=invasion,
        stable=[
            name for name in names if all(invasion[other][name]["verdict"] == "repelled" for other in invasion[name])
        ],
        population=individuals,
        fixation=fixation,
        equilibria=equilibria,
        complete=complete,
    )


def _warnings(general: ConditionResult) -> list[str]:
    where, matches, warnings = general.label or general.game, general.matches, []
    if matches["void"]:
        warnings.append(
            f"In {where}, {count(matches['void'], 'match is', 'matches are')} void. Means are of the others; intervals "
            "and verdicts allow for how these might have ended."
        )
    if not general.condition.is_exact and matches["finished"] + matches["void"] < matches["planned"]:
        warnings.append(f"In {where}, the run is unfinished; arena run resumes it.")
    return warnings


def _skipped(condition: Condition, error: InputError, folder: RunFolder) -> SkippedCondition:
    skipped = SkippedCondition(condition=condition.label, reason=str(error), missing=[], command=None)
    if isinstance(error, UnplayedError):
        skipped["missing"] = [[*lineup] for lineup in error.lineups]
        if error.remedy is not None:
            # A bare name could be taken for that of an experiment.
            place = str(folder.path) if folder.path.parent.name or folder.path.is_absolute() else f"./{folder.path}"
            skipped["command"] = f"arena run {shlex.quote(place)} {error.remedy}".strip()
            skipped["reason"] += f". Play them with: {skipped['command']}"
    return skipped
