"""YAML and JSON documents as plain data, within stated limits."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from arena.common.errors import InputError
from arena.formats.text import MAX_BYTES, unfenced

MAX_DEPTH = 120
MAX_VALUES = 2_000_000  # With YAML's aliases expanded.

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INTEGER = re.compile(r"[-+]?(0|[1-9]\d{0,99})")
_DECIMAL = re.compile(r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")


def parse(text: str, name: object, literal: bool = False) -> Any:
    """YAML or JSON as plain data, in which `No` and `010` are text.

    With `literal`, so is every other scalar, and lists and mappings know their `line`. A mapping also has `lines`.
    """
    # What is pasted from a page or a chat has spaces that don't break.
    text = re.sub("(?m)^[ \xa0]+|(?<=[:,-])\xa0", lambda spaces: " " * len(spaces[0]), unfenced(text))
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
        has_tab = "\t" in "".join(text.split("\n")[line - 1 : line])
        advice = "; indent with spaces, not tabs" if has_tab else ""
        raise InputError(f"{name}, line {line}: {error.problem}{advice}") from None
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{name}, line {builder.line}: {str(error).splitlines()[0]}") from None


class _LocatedList(list[Any]):
    line: int


class _LocatedDict(dict[str, Any]):
    line: int
    lines: dict[str, int]  # By key.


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
            raise InputError("the file holds more than one document; keep one, without a second ---")
        return documents[0] if documents else None

    def _value(self, event: Any, depth: int) -> Any:
        self.line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(f"*{event.anchor} refers to nothing; put text that begins with * in quotes")
            value, size, characters, height = self._anchors[event.anchor]
            self._grow(size, characters, depth + height)
            return value
        lines: dict[str, int] = {}
        before, written, deepest = self._count, self._characters, self._deepest
        self._deepest = 0
        self._grow(1, len(getattr(event, "value", "")), depth)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else self._scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = list(self._items(depth))
        else:
            value = self._mapping(self._items(depth), lines)
        if self._literal and isinstance(value, list | dict):
            value = (_LocatedList if isinstance(value, list) else _LocatedDict)(value)
            vars(value).update(line=event.start_mark.line + 1, lines=lines)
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

    def _mapping(self, items: Iterator[Any], lines: dict[str, int]) -> dict[str, Any]:
        """It also fills in the line of each key."""
        mapping: dict[str, Any] = {}
        for key in items:
            if str(key) in mapping:
                raise InputError(f"the key {key!r} is given twice; keep one")
            lines[str(key)] = self.line
            mapping[str(key)] = next(items)
        return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping

    def _scalar(self, text: str) -> Any:
        if text in ("", "~", "null"):
            return None
        if self._literal:
            return text
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        if _INTEGER.fullmatch(text):
            return int(text)
        return float(text) if _DECIMAL.fullmatch(text) else text
