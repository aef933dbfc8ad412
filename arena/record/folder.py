"""A run is a folder: its configuration, its record and its report."""

import contextlib
import itertools
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

import filelock
import yaml

from arena.common.errors import InputError
from arena.record.outputs import partial_name, replacing, writing_to
from arena.record.store import Record

_LOCK = ".lock"


class FolderLostError(Exception):
    """A run's folder is no longer where the work began, and its new place isn't known."""


class RunFolder:
    """The paths of a run's files, and access to its record. Making one touches nothing on the disk."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.record = self.path / "run.sqlite"
        self.report = self.path / "report.html"
        self._locked_stat: os.stat_result | None = None  # Identifies the folder that was locked, under any name.

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> Self:
        folder = cls(path)
        if not folder.record.is_file():
            raise InputError(f"{path} is not a run: there is no {folder.record}; name the folder of a run")
        return folder

    @classmethod
    def new(cls) -> Self:
        """A fresh folder under `runs/`."""
        stamp = time.strftime("%Y%m%d-%H%M%S")
        for number in itertools.count(1):
            path = Path("runs", stamp if number == 1 else f"{stamp}-{number}")
            with writing_to(path):
                path.parent.mkdir(exist_ok=True)
                with contextlib.suppress(FileExistsError):
                    path.mkdir()
                    break
        return cls(path)

    def check_usable(self) -> None:
        """Refuse a place that holds anything but a run."""
        if self.record.is_file() or not self.path.exists():
            return
        leftovers = {_LOCK, partial_name(self.record.name)}
        if not self.path.is_dir() or any(entry.name not in leftovers for entry in self.path.iterdir()):
            raise InputError(f"out={self.path} holds something that is not a run; name a new or empty folder")

    def reading(self) -> contextlib.AbstractContextManager[Record]:
        return Record.reading(self.record)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The system lifts the lock when its holder dies."""
        lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        with writing_to(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except filelock.Timeout:
                message = f"another process is running in {self.path}; wait for it, or use another out"
                raise InputError(message) from None
            self._locked_stat = self.path.stat()
        try:
            yield
        finally:
            lock.release()

    def where_now(self) -> "RunFolder":
        """This folder, under its new name if it has been renamed since it was locked.

        Raises FolderLostError if it was moved further away, or deleted.
        """
        if self._locked_stat is None or _is_same(self.path, self._locked_stat):
            return self
        for pattern, start in itertools.product(("*", "*/*"), (self.path.parent, self.path.parent.parent)):
            for path in start.glob(pattern):
                if _is_same(path, self._locked_stat) and RunFolder(path).record.is_file():
                    return RunFolder(path)
        raise FolderLostError(f"{self.path} was moved or deleted while it was in use")

    def write_config(self, config: Mapping[str, object]) -> None:
        with replacing(self.config) as partial:
            partial.write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), encoding="utf-8")

    def writing(self) -> contextlib.AbstractContextManager[Record]:
        if not self.record.exists():
            with replacing(self.record) as partial:
                Record.create(partial)
        return Record.writing(self.record)


def _is_same(path: Path, folder: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), folder)
    except OSError:
        return False
