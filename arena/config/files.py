"""Read the files that users bring: in any usual encoding, and within stated limits."""

import codecs
import hashlib
import importlib
import importlib.util
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml

from arena.games.errors import InputError, brief, in_file, unknown

T = TypeVar("T")

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 120
MAX_VALUES = 2_000_000  # With YAML's aliases expanded.
USER_MODULES = "_arena_user_"

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INTEGER = re.compile(r"[-+]?(0|[1-9]\d{0,99})")
_DECIMAL = re.compile(r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20} MB")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or an archive; save it as CSV or as plain text")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    return re.sub("\r\n?", "\n", text).rstrip("\x1a")


def parse(text: str, name: object, literal: bool = False) -> Any:
    """YAML or JSON as plain data. `No` and `010` are text; with `literal`, so is every other scalar,
    and lists and mappings know their `line`.
    """
    # What is pasted from a page or a chat: a fence around the whole, and spaces that don't break.
    text = re.sub(r"\A(\s*)```\w*(\n.*\n)```\s*\Z", r"\1\2", text, flags=re.S)
    text = re.sub("(?m)^[ \xa0]+|(?<=[:,-])\xa0", lambda found: " " * len(found[0]), text)
    if text.lstrip().startswith("{"):
        # JSON that YAML would misread: tabs, and characters escaped as two halves.
        text = re.sub(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w", lambda pair: json.loads(f'"{pair[0]}"'), text)
        text = text.replace("\t", " ")
    builder = _Builder(yaml.parse(text, _LOADER), literal)
    try:
        return builder.document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = mark.line + 1 if mark else builder.line
        tab = "\t" in "".join(text.split("\n")[line - 1 : line])
        raise InputError(f"{name}, line {line}: {error.problem}{'; indent with spaces, not tabs' * tab}") from None
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{name}, line {builder.line}: {str(error).splitlines()[0]}") from None


class _List(list[Any]):
    line: int


class _Dict(dict[str, Any]):
    line: int


class _Builder:
    """Builds values from YAML's events, counting as it goes, so that no file can expand without bound."""

    def __init__(self, events: Iterator[Any], literal: bool) -> None:
        self._events, self._literal = events, literal
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._count = self._characters = self._deepest = 0
        self.line = 1

    def document(self) -> Any:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        documents = [value for _ in starts if (value := self._value(next(self._events), 0)) is not None]
        if len(documents) > 1:
            raise InputError("the file holds more than one document")
        return documents[0] if documents else None

    def _value(self, event: Any, depth: int) -> Any:
        self.line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(f"*{event.anchor} refers to nothing; put text that begins with * in quotes")
            value, size, characters, height = self._anchors[event.anchor]
            self._grow(size, characters, depth + height)
            return value
        before, written, deepest, self._deepest = self._count, self._characters, self._deepest, 0
        self._grow(1, len(getattr(event, "value", "")), depth)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else self._scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = list(self._items(depth))
        else:
            value = self._mapping(self._items(depth))
        if self._literal and isinstance(value, list | dict):
            value = (_List if isinstance(value, list) else _Dict)(value)
            value.line = event.start_mark.line + 1
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before, self._characters - written, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _grow(self, size: int, characters: int, depth: int) -> None:
        self._characters += characters
        if self._characters > MAX_BYTES:
            raise InputError(f"with its aliases written out, it is larger than the limit of {MAX_BYTES // 2**20} MB")
        self._count, self._deepest = self._count + size, max(self._deepest, depth)
        if depth > MAX_DEPTH or self._count > MAX_VALUES:
            raise InputError(f"the limits are {MAX_VALUES:,} values, nested at most {MAX_DEPTH} deep")

    def _items(self, depth: int) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._value(event, depth + 1)

    def _mapping(self, items: Iterator[Any]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in items:
            if str(key) in mapping:
                raise InputError(f"the key {key!r} is given twice")
            mapping[str(key)] = next(items)
        return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping

    def _scalar(self, text: str) -> Any:
        if text in ("", "~", "null"):
            return None
        if self._literal:
            return text
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        return int(text) if _INTEGER.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else text


class Sources:
    """Finds what a configuration names, and keeps the text of the files so that a run can stand alone."""

    def __init__(self, folders: Sequence[str] = (), texts: dict[str, str] | None = None) -> None:
        self.folders = list(dict.fromkeys([*folders, str(Path.cwd())]))
        self.texts = dict(texts or {})
        self.used_folders = False

    def find(self, name: str) -> Path:
        if "\0" in name:
            raise InputError(f"{brief(name)} can't be the name of a file")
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

    def text(self, name: str) -> str:
        if name not in self.texts:
            self.texts[name] = read_text(self.find(name))
        return self.texts[name]

    def read(self, name: str, reader: Callable[[str], T]) -> T:
        """What a reader makes of a file's text. Its errors name the file."""
        text = self.text(name)
        try:
            return reader(text)
        except InputError as error:
            raise (error if str(error).startswith(name) else in_file(name, error)) from None

    def python(self, reference: str) -> Any:
        """The object that `file.py:name` or `package.module:name` refers to."""
        where, _, name = reference.rpartition(":")
        try:
            found = self._module(where) if where.endswith(".py") else importlib.import_module(where)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"can't import {where}: {type(error).__name__}: {error}") from error
        for part in name.split("."):
            if not hasattr(found, part):
                raise unknown(f"name in {where}:", part, [each for each in dir(found) if each[0] != "_"])
            found = getattr(found, part)
        return found

    def _module(self, file: str) -> Any:
        path = self.locate(file)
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
        return sys.modules[name]


def is_python(reference: str) -> bool:
    return bool(re.fullmatch(r"(.+\.py|[A-Za-z_][\w.]*):[A-Za-z_][\w.<>]*", reference))
