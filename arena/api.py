"""Start a run, and read one back. Each command on runs is a thin layer over a function here."""

import contextlib
import dataclasses
import json
import os
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, cast

from arena.calls.budget import Budget
from arena.calls.stopping import BudgetError, StoppedError
from arena.common.errors import InputError, brief, validated
from arena.config import layers
from arena.config.edits import edited_keys, is_editable
from arena.config.layers import Config
from arena.config.loading import load
from arena.config.trust import Trust
from arena.plugins.task import Difference, Task, task_named
from arena.record import exports
from arena.record.folder import FolderLostError, RunFolder
from arena.record.outputs import replacing
from arena.record.store import Record, out_of_room
from arena.reporting import page, paper
from arena.reporting.notebook import Audits, Summary
from arena.reporting.printing import Whereabouts, print_report
from arena.reporting.progress import say
from arena.reporting.report import RAISE_BUDGET, NextStep, Report
from arena.runner.job import Job
from arena.runner.replays import Replays

if TYPE_CHECKING:  # A task is imported when it is used, so that no command waits for the others.
    from arena.tasks.fork.report import ReportedFork

Location = str | os.PathLike[str]

_AUDIT_MATCHES = 24  # For each lineup that the audit of a game too large to list plays.


class VerifiedRun(TypedDict):
    """What `verify` returns. One of the last three holds how many were `checked`, and how many are `different`.

    `matches` also has the counts of a `Completeness`.
    """

    run: str
    ok: bool
    differences: Sequence[Difference]
    edited: Sequence[str]  # The keys in which config.yaml differs from the record.
    matches: NotRequired[dict[str, int]]
    audits: NotRequired[dict[str, int]]
    findings: NotRequired[dict[str, int]]


def run(source: Location | None = None, /, *, progress: bool = True, trust: bool = False, **settings: Any) -> Summary:
    """Play a run, or what is left of one, and return its summary.

    `source` is a named experiment, a YAML file or a run's folder. `settings` are the keys of the command line,
    as in `llm={"temperature": 0}`; `sweep={"game.rounds": [1, 10]}` makes conditions. Games and players may be
    Python objects. `trust` allows the addresses, key variables and code that somebody else's run names.
    Raises InputError for bad input, and StoppedError for a run that stopped and can be resumed.
    """
    return _carried_out(Job(_task(source, settings, Trust(trust)), progress))


def _task(source: Location | None, settings: Config, trust: Trust) -> Task:
    config, sources = load(source, settings, trust)
    return task_named(str(config["task"]))(config, sources)


def _carried_out(job: Job) -> Summary:
    """Run a job and report on its run. An error that stops it says how to resume."""
    try:
        with _room_checked():
            job.run()
            assert job.folder is not None
            return _reported(job.folder, job)
    except FolderLostError as error:
        raise StoppedError(
            f"{error}\nIf it was moved, nothing stored is lost. Resume with arena run and its new place."
        ) from None
    except StoppedError as error:
        stopped = StoppedError(f"{error}\nNothing stored is lost. Resume with: {job.how_to_resume(error.remedy)}")
        with contextlib.suppress(OSError, sqlite3.Error, InputError):
            step = RAISE_BUDGET if isinstance(error, BudgetError) else None
            stopped.summary = _reported(job.folder, job, next_step=step) if job.folder else None
        raise stopped from None
    except (KeyboardInterrupt, InputError) as error:
        if job.has_begun:
            error.add_note(f"Nothing stored is lost. Resume with: {job.how_to_resume()}")
        raise


def dry_run(
    source: Location | None = None, /, *, trust: bool = False, pilot: bool = False, **settings: Any
) -> dict[str, Any]:
    """The matches, calls, tokens and dollars that `run` would still need. Nothing is called or written.

    With `pilot`, the run's first 20 calls for each model are made first, and the forecast rests on them. They are kept
    in the folder `run`, from which the function of that name goes on.
    """
    if pilot:
        job = Job(_task(source, settings, Trust(trust)), shows_progress=True, is_pilot=True)
        folder = _carried_out(job)["run"]
        assert job.calls is not None
        spent = {"made": job.calls.made, "usd": job.calls.usd}
        return dry_run(source, trust=trust, **{**settings, "out": folder}) | {"run": folder, "pilot": spent}
    task = _task(source, settings, Trust(trust, offline=True, lasting=False))
    say(task.sources.accounts)
    return dict(Job(task).dry_run())


def audit(game: Any, /, *players: Any, progress: bool = True, **settings: Any) -> Audits:
    """Read each player's whole strategy in a game, and return for each how far from equilibrium it is.

    `settings` are those of `run`, with the game's parameters as in `game={"rounds": 3}`. `precision` is the half-width
    at which sampling stops. The calls are stored in a run's folder, and `run` or the same call resumes.
    """
    return Audits(run(progress=progress, **audit_settings(game, players, settings)))


def audit_settings(game: Any, players: Sequence[Any], settings: Config) -> Config:
    """The settings that make `run` audit these players."""
    entries = [*players, settings.get("players", [])]
    everyone = [player for entry in entries for player in (entry if isinstance(entry, list) else [entry])]
    if not everyone:
        raise InputError("name a game and a player, as in: arena audit kuhn_poker openai/gpt-5.4-mini")
    flat = dict([*layers.flattened({"game": game}), *layers.flattened(settings)])
    return {"matches": _AUDIT_MATCHES, **flat, "players": everyone, "task": "audit"}


def attribute(source: Location | None = None, /, *, progress: bool = True, **settings: Any) -> Summary:
    """Share a `model`'s reply among the parts of a `prompt` or of a text file; or a move, if `source` is a run.

    `settings` are the keys under `attribute` in conf/config.yaml, and those of `run`. The parts come best first.
    """
    return run(progress=progress, **task_settings("attribute", source, settings))


def annotate(run: Location, /, *, progress: bool = True, trust: bool = False, **settings: Any) -> Summary:
    """Have `judges` answer questions about what the players of a run thought and said, and return the rates.

    `questions` names shipped sets or YAML files, and `question` is one in words. Other `settings` are the keys under
    `annotate` in conf/config.yaml, and those of `run`. The run is only read: the calls go into `out`, by default the
    folder RUN-annotation, where a later call finds them. Given that folder, it goes on with the settings there.
    """
    return _carried_out(Job(_task(*annotation_arguments(run, settings), Trust(trust)), progress))


def annotation_arguments(run: Location, settings: Config) -> tuple[Location | None, Config]:
    """The source and the settings with which `run` annotates a run, or goes on with an annotation."""
    with RunFolder.existing(run).reading() as record:
        is_annotation = record.note("config", {}).get("task") == "annotate"
    return (run, settings) if is_annotation else (None, task_settings("annotate", run, settings))


def train(model: str | None = None, /, *, progress: bool = True, **settings: Any) -> Summary:
    """Learn from `preferences`, `judges`, `demonstrations` or a `game`: exactly, or by fine-tuning an embedded model.

    `settings` are the keys under `train` in conf/config.yaml, and those of `run`.
    """
    return run(progress=progress, **task_settings("train", model, settings))


def formalize(
    source: Location | None = None,
    /,
    *,
    to: Location | None = None,
    force: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Summary:
    """Have a `model` write the situation in a text file as a game; or, with no file, score it on 30 descriptions.

    `valid` says whether a game came. If so it is in `game_file`, and also in `to`, a .yaml or .json file. `force`
    lets that replace a file that arena didn't write. `settings` are the keys under `formalize` in conf/config.yaml, and
    those of `run`.
    """
    from arena.tasks.formalize import saving

    settings = task_settings("formalize", source, settings)
    group = settings.get("formalize", {})
    described = settings.get("source") or settings.get("formalize.source") or group.get("source")
    path = None if to is None else saving.destination(to, described, force)
    summary = run(progress=progress, **settings)
    if path and summary["valid"]:
        with _room_checked():
            saving.save(summary["game"], summary["players"], path, force)
        summary["to"] = str(path)
    return summary


def task_settings(task: str, first: Any, settings: Config) -> Config:
    """The settings that make `run` do the work of another command."""
    keys = {key.removeprefix("train.").split(".")[0] for key in [*settings, *settings.get("sweep", ())]}
    if task == "train" and not keys & {"preferences", "judges", "demonstrations", "game", "train"}:
        raise InputError("say what to learn from: preferences=FILE, judges=[MODEL], demonstrations=FILE or game=GAME")
    positional = {} if first is None else {"model" if task == "train" else "source": first}
    return {**positional, **settings, "task": task}


def misreport(game: Any, /, *, progress: bool = True, **settings: Any) -> Summary:
    """Search for a profitable misreport, and return the largest `gain` found. `settings` are those of `run`."""
    return run(progress=progress, **{**dict(layers.flattened({"game": game})), **settings, "task": "misreport"})


def fork(run: Location, /, *, progress: bool = True, trust: bool = False, **settings: Any) -> "ReportedFork":
    """Play a stored match again with one change, beside the match as it was.

    `match` is an id or a deal's number. In `round`, the `seat` is forced to make the `move` or to `say` a text, or gets
    other `notes`. In a market the default is to undercut. `rounds` limits the fork. The other settings are a run's,
    and hold for the fork alone. `trust` is as for `run`.
    """
    from arena.tasks.fork.task import Fork, Intervention

    intervention = {key: value for key, value in settings.items() if key.partition(".")[0] in Intervention.model_fields}
    run_settings = {key: value for key, value in settings.items() if key not in intervention}
    if "out" in run_settings:
        raise InputError("a fork is stored in the folder of its run; leave out the key out")
    config, sources = load(RunFolder.existing(run).path.resolve(), run_settings, Trust(trust))
    task = Fork(config, sources, validated(Intervention, layers.grouped(intervention.items())))
    _carried_out(job := Job(task, progress))
    assert job.calls is not None
    return {"run": str(run), **task.outcome, "calls": {"made": job.calls.made}}


def implant(
    run: Location, /, *, progress: bool = True, trust: bool = False, dry_run: bool = False, **settings: Any
) -> dict[str, Any]:
    """Put `plans` in the notes of a run's models, in many rounds and matches, and return how far their moves shift.

    It is done in each round from `first` to `last` (2 to 13) of the first `deals` (all), with the `insights` blank
    unless they are given. With `dry_run` it only counts the calls. Other settings are as for `fork`.
    """
    from arena.tasks.fork.implant import Implant, Implantation

    own = {key: value for key, value in settings.items() if key in Implant.model_fields}
    run_settings = {key: value for key, value in settings.items() if key not in own}
    if "out" in run_settings:
        raise InputError("an implant is stored in the folder of its run; leave out the key out")
    config, sources = load(RunFolder.existing(run).path.resolve(), run_settings, Trust(trust, offline=dry_run))
    job = Job(task := Implantation(config, sources, validated(Implant, own)), progress)
    if dry_run:
        return dict(job.dry_run())
    _carried_out(job)
    assert job.calls is not None
    return {"run": str(run), "plans": own["plans"], "effects": task.effects, "calls": {"made": job.calls.made}}


def import_play(file: Location, /, **settings: Any) -> Summary:
    """Make a run from a table of play in a matrix `game` or a market, and return its summary.

    `game={"id": ..., "labels": [...]}` says what the file calls the moves, and `columns={"move": [...]}` names
    columns whose names aren't the usual ones. With `game="battery"` the file holds answers, which the `judges` grade.
    With `game="bertrand"` it holds prices, and the summary has their `screens`.
    """
    from arena.tasks.import_play import task as importing

    nested = layers.grouped(layers.flattened(settings))
    if experiment := importing.JUDGED_BY.get(str(nested.get("game", {}).get("id"))):
        return run(experiment, **{"players": [], **settings, "answers": str(file)})
    with _room_checked():
        return _reported(importing.imported(Path(file).expanduser(), nested))


def report(
    run: Location, /, *, replay: str | Sequence[str] = (), to: Location | None = None, force: bool = False
) -> Summary:
    """Write a run's `report.html` again from its record, and return its summary.

    `replay` names matches that the page must hold. `to` is a folder for a paper: the main figure and table, the
    methods, and under `all` every figure and table. `force` lets these replace files that arena didn't write.
    """
    with _room_checked():
        return _reported(RunFolder.existing(run), None, [replay] if isinstance(replay, str) else replay, to, force)


def export(
    run: Location, /, table: str, to: Location | None = None, *, force: bool = False
) -> Iterator[dict[str, Any]]:
    """The rows of `matches`, `moves`, `calls` or an annotation's `labels`.

    With `to`, they are also written as .jsonl, .csv or .parquet. `force` lets that replace a file that arena
    didn't write.
    """
    folder = RunFolder.existing(run)
    exports.check_table(table)

    def rows() -> Iterator[dict[str, Any]]:
        with folder.reading() as record:
            yield from exports.rows(record, table)

    if to is not None:
        with _room_checked():
            exports.write(table, rows(), Path(to).expanduser(), force)
    return rows()


def verify(run: Location, /, *, trust: bool = False) -> VerifiedRun:
    """Play every match again from the stored replies, offline. `ok` says whether all came out as stored.

    It is also false if config.yaml misstates how they were played; `edited` has every key that differs from the record.
    Matches that the record lacks leave `ok` true, and are counted in `matches["missing"]`.
    `trust` allows the Python code that somebody else's run names.
    """
    folder = RunFolder.existing(run)
    with folder.reading() as record:
        task = _stored_task(record).stored_in(folder, record, Trust(trust, offline=True))
        verification = Job(task).verify(record, folder)
        edited = edited_keys(folder, record.note("config", {}))
    differences = [*verification.differences]
    if misstated := [key for key in edited if not is_editable(key)]:
        keys = ", ".join(map(brief, misstated))
        differences.insert(0, Difference(match=folder.config.name, difference=f"it differs from the record in {keys}"))
    ok = not verification.different and not misstated
    verified = VerifiedRun(run=str(folder.path), ok=ok, differences=differences, edited=edited)
    counts = {"checked": verification.checked, "different": verification.different}
    verified[verification.unit] = counts | cast("dict[str, int]", verification.completeness or {})
    return verified


def _stored_task(record: Record) -> type[Task]:
    return task_named(record.note("config", {}).get("task", "play"))


def _reported(
    folder: RunFolder,
    job: Job | None = None,
    replay: Sequence[str] = (),
    to: Location | None = None,
    force: bool = False,
    next_step: NextStep | None = None,
) -> Summary:
    """Write a run's page, and return its summary. That tells the calls of the `job` from those that it reused."""
    with folder.reading() as record:
        own_replays = Replays(record, replay).data()
        result = _stored_task(record).result(record, folder)
        replays = result.replays() or own_replays
        config, versions, models = record.note("config", {}), record.note("versions", []), record.note("models", {})
        facts = page.RunFacts(config.get("summary"), versions, record.count_all_played())
        (calls_made, _), usd_needed = record.spent(), record.note("usd_needed", 0.0)
    limits = config.get("budget") or {}
    budget = Budget(usd=limits.get("usd"), calls=limits.get("calls"))

    def completed() -> Report:
        """The report, with what only the run's settings know."""
        contents = result.report()
        step = (next_step or contents.next_step).within(budget, calls_made, usd_needed)
        return dataclasses.replace(contents, title=str(config.get("title") or contents.title), next_step=step)

    contents = completed()
    with replacing(folder.report) as partial:
        partial.write_text(page.render(contents, replays, facts), encoding="utf-8", errors="replace", newline="\n")
    if to is not None:
        paper.save(contents, Path(to).expanduser(), force)
    if job:
        new_calls = job.task.new_calls(job.calls.made_for if job.calls else Counter())
        for calls, made in zip(result.calls, new_calls, strict=False):
            calls["made"], calls["reused"] = made, calls["made"] - made

    def show(as_json: bool, full: bool) -> None:
        if as_json:
            sys.stdout.writelines(json.dumps(line) + "\n" for line in result.json_lines(summary))
            return
        if "to" in summary:
            result.note_copy(summary["to"])
        where = Whereabouts([str(folder.path)], str(folder.report), None if to is None else str(to))
        print_report(completed(), where, full)  # Made again, as the job's own calls are now told from the others.

    place = {"run": str(folder.path), "report": str(folder.report)}
    summary = Summary({**place, **result.fields(), "models": models, "versions": versions}, [*result.estimates()], show)
    return summary


@contextlib.contextmanager
def _room_checked() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if not out_of_room(error):
            raise
        raise StoppedError(f"the disk is full or failing ({error}); make room") from None
