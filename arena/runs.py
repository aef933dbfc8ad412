"""Start a run, and read one back. Each command on runs is a thin layer over a function here."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from arena.config import layers
from arena.config.presets import defaults, presets
from arena.games.errors import InputError
from arena.record import exports
from arena.record.folder import RunFolder, replacing
from arena.record.store import out_of_room
from arena.reports import page
from arena.reports.progress import Progress
from arena.running import verification
from arena.running.loop import complete
from arena.running.plan import Plan
from arena.running.rehearsal import rehearse
from arena.running.run import Run
from arena.running.stopping import StoppedError
from arena.stats.summary import summarise

Location = str | os.PathLike[str]


def run(source: Location | None = None, /, *, progress: bool = True, **settings: Any) -> dict[str, Any]:
    """Play a run, or what is left of one, and return its summary.

    `source` is a named experiment, a YAML file or a run's folder. `settings` are the keys of the command line,
    as in `llm={"temperature": 0}`; `sweep={"game.rounds": [1, 10]}` makes conditions. Games and players may be
    Python objects. Raises InputError for bad input, and StoppedError for a run that stopped and can be resumed.
    """
    job = Run(Plan(_configuration(source, settings)), Progress(progress))
    try:
        with _room_checked():
            job.play()
            assert job.folder is not None
            return _reported(job.folder, job.made)
    except StoppedError as error:
        stopped = StoppedError(f"{error}\nNothing stored is lost. Resume with: {job.resume}")
        with contextlib.suppress(OSError, sqlite3.Error, InputError):
            stopped.summary = _reported(job.folder, job.made) if job.folder else None
        raise stopped from None
    except (KeyboardInterrupt, InputError) as error:
        if job.begun:
            error.add_note(f"Nothing stored is lost. Resume with: {job.resume}")
        raise


def dry_run(source: Location | None = None, /, **settings: Any) -> dict[str, Any]:
    """The matches, calls, tokens and dollars that `run` would need. Nothing is called or written."""
    return rehearse(Plan(_configuration(source, settings)))


def report(run: Location, /) -> dict[str, Any]:
    """Write a run's `report.html` again from its record, and return its summary."""
    with _room_checked():
        return _reported(RunFolder.existing(run))


def export(run: Location, /, table: str, to: Location | None = None) -> Iterator[dict[str, Any]]:
    """The rows of `matches`, `moves` or `calls`. With `to`, they are also written as .jsonl, .csv or .parquet."""
    folder = RunFolder.existing(run)
    exports.check_table(table)

    def rows() -> Iterator[dict[str, Any]]:
        with folder.reading() as record:
            yield from exports.rows(record, table)

    if to is not None:
        with _room_checked():
            exports.write(table, rows(), Path(to).expanduser())
    return rows()


def verify(run: Location, /) -> dict[str, Any]:
    """Play every match again from the stored replies, offline. `ok` says whether all came out as stored."""
    folder = RunFolder.existing(run)
    with folder.reading() as record:
        plan = Plan(layers.layered(defaults(), record.note("config")))
        plan.joined(record.note("identity"), folder.path)
        return {"run": str(folder.path), **complete(verification.verify(plan, record))}


def _configuration(source: Location | None, settings: Mapping[str, Any]) -> layers.Config:
    if source is None:
        return layers.layered(defaults(None if settings.keys() - {"out"} else "demo"), settings)
    folder = RunFolder(source)
    if source in presets("experiment") or not (folder.path.exists() or folder.path.suffix or folder.path.parent.name):
        return layers.layered(defaults(str(source)), settings)
    if folder.path.is_file() or (folder.path.suffix.lower() in (".yaml", ".yml", ".json") and not folder.path.exists()):
        return layers.layered(layers.from_file(folder.path), settings)
    with RunFolder.existing(source).reading() as record:
        stored = (
            layers.from_file(folder.config)
            if folder.config.exists()
            else layers.layered(defaults(), record.note("config", {}))
        )
    return layers.layered(stored, {"out": folder.path, **settings})


def _reported(folder: RunFolder, made: int | None = None) -> dict[str, Any]:
    with folder.reading() as record:
        summary, about = summarise(record), record.note("config", {}).get("summary")
    with replacing(folder.report) as partial:
        partial.write_text(page.render(summary, about), encoding="utf-8", errors="replace")
    if made is not None:
        summary["calls"] |= {"made": made, "reused": summary["calls"]["made"] - made}
    return {"run": str(folder.path), "report": str(folder.report), **summary}


@contextlib.contextmanager
def _room_checked() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if not out_of_room(error):
            raise
        raise StoppedError(f"the disk is full or failing ({error}); make room") from None
