"""A run is a folder: its configuration, its record and its report."""

import contextlib
import itertools
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import filelock
import yaml

from arena.games.errors import InputError
from arena.record.store import Record, out_of_room

_LOCK = ".lock"
_PARTIAL = ".partial"


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.record = self.path / "run.sqlite"
        self.report = self.path / "report.html"

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> Self:
        folder = cls(path)
        if not folder.record.is_file():
            raise InputError(f"{path} is not a run: there is no {folder.record}")
        return folder

    @classmethod
    def new(cls) -> Self:
        """A fresh folder under `runs/`."""
        stamp = time.strftime("%Y%m%d-%H%M%S")
        for number in itertools.count(1):
            path = Path("runs", stamp if number == 1 else f"{stamp}-{number}")
            with _writable(path):
                path.parent.mkdir(exist_ok=True)
                with contextlib.suppress(FileExistsError):
                    path.mkdir()
                    break
        return cls(path)

    def check_usable(self) -> None:
        """Refuse a place that holds anything but a run."""
        if self.record.is_file() or not self.path.exists():
            return
        ours = {_LOCK, f".{self.record.name}{_PARTIAL}"}
        if not self.path.is_dir() or any(entry.name not in ours for entry in self.path.iterdir()):
            raise InputError(f"out={self.path} holds something that is not a run; name a new or empty folder")

    def reading(self) -> contextlib.AbstractContextManager[Record]:
        return Record.reading(self.record)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The system lifts the lock when its holder dies."""
        lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        with _writable(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except filelock.Timeout:
                raise InputError(
                    f"another process is running in {self.path}; wait for it, or use another out"
                ) from None
        try:
            yield
        finally:
            lock.release()

    def write_config(self, config: Mapping[str, Any]) -> None:
        with replacing(self.config) as partial:
            partial.write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), encoding="utf-8")

    def writing(self) -> contextlib.AbstractContextManager[Record]:
        if not self.record.exists():
            with replacing(self.record) as partial:
                Record.create(partial)
        return Record.writing(self.record)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    partial = path.with_name(f".{path.name}{_PARTIAL}")
    with _writable(path):
        partial.unlink(missing_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def _writable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if out_of_room(error):
            raise
        raise InputError(f"can't write to {path}: {error.strerror or error}") from None
