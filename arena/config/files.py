"""Find the files and the Python code that a configuration names."""

import hashlib
import importlib
import importlib.util
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import cloudpickle

from arena.common.errors import InputError, brief, in_file, unknown
from arena.config.trust import Trust
from arena.formats.tables.file import TableFile, table_text
from arena.formats.tables.options import TableOptions
from arena.formats.text import MAX_BYTES, read_text

T = TypeVar("T")

USER_MODULES = "_arena_user_"  # The prefix of the names under which users' files are imported.


class Sources:
    """Finds what a configuration names, and keeps the text of the files so that a run can stand alone."""

    def __init__(
        self,
        folders: Sequence[str] = (),
        texts: dict[str, str] | None = None,
        table_options: TableOptions | None = None,
        trust: Trust | None = None,
    ) -> None:
        self.folders = list(dict.fromkeys([*folders, str(Path.cwd())]))
        self.texts = dict(texts or {})
        self.table_options, self.trust = table_options or TableOptions(), trust or Trust()
        self.used_folders = False  # Whether the run depends on something of which it has no copy.
        self._copies = set(self.texts)  # The files that came from a run, and not from the disk.
        self._sheets: dict[str, str | None] = {}
        self._accounts: dict[str, str] = {}

    @property
    def accounts(self) -> list[str]:
        """For each table that came from the disk, a line on what was read."""
        return [*self._accounts.values()]

    def find(self, name: str) -> Path:
        """The path in the first of the folders that has it, or else the name as it is."""
        if "\0" in name:
            raise InputError(f"{brief(name)} can't be the name of a file; remove its null character")
        try:
            candidates = [Path(folder, Path(name).expanduser()) for folder in self.folders]
            return next((path for path in candidates if path.exists()), Path(name))
        except RuntimeError:  # Nobody has that home folder, so the tilde is part of the name, as in ~$book.csv.
            return self.find(str(Path.cwd() / name))
        except OSError as error:
            raise InputError(f"can't read {brief(name)}: {error.strerror}") from None

    def locate(self, name: str) -> Path:
        """Find something that the run can't keep a copy of."""
        self.used_folders = True
        return self.find(name).resolve()

    def text(self, name: str, limit: int = MAX_BYTES) -> str:
        """A file's text, from the run's copy if it has one."""
        if name not in self.texts:
            self.trust.check_file(name)
            self.texts[name], self._sheets[name] = table_text(self.find(name), self.table_options, limit)
        return self.texts[name]

    def table(self, name: str, reader: Callable[[TableFile], T], limit: int = MAX_BYTES) -> T:
        """What a reader makes of a file of rows and columns. Its errors name the file."""
        file = TableFile(self.text(name, limit), self.table_options, accepted=name in self._copies)
        try:
            result = reader(file)
        except InputError as error:
            raise in_file(name, error) from None
        if name not in self._copies and file.account:
            place = f"{name}, sheet {sheet}" if (sheet := self._sheets.get(name)) else name
            self._accounts[name] = f"Read {place}: {file.account}."
        return result

    def python(self, reference: str) -> Any:
        """The object that `file.py:name` or `package.module:name` refers to."""
        where, _, name = reference.rpartition(":")
        path = self.locate(where) if where.endswith(".py") else None
        self.trust.check_code(where, name, path)
        try:
            target = self._module(path) if path else importlib.import_module(where)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"can't import {where}: {type(error).__name__}: {error}") from error
        for part in name.split("."):
            if not hasattr(target, part):
                raise unknown(f"name in {where}:", part, [member for member in dir(target) if member[0] != "_"])
            target = getattr(target, part)
        return target

    def _module(self, path: Path) -> ModuleType:
        if re.search(r"(?m)^(\w+ = )?arena\.(run|audit|train|verify)\(", text := read_text(path)):
            raise InputError(f'importing {path} would start its run again; put that under if __name__ == "__main__":')
        name = USER_MODULES + hashlib.blake2b(f"{path}{text}".encode(), digest_size=6).hexdigest()
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, path)
            assert spec is not None
            assert spec.loader is not None
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            sys.path.append(str(path.parent))  # So that the file can import its neighbours.
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[name]
                raise
            cloudpickle.register_pickle_by_value(module)  # No other process could import it by this name.
        return sys.modules[name]
