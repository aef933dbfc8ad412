"""The rows of JSON: objects or lists, one after another or within a list."""

import json
import re
from collections.abc import Iterator
from typing import Any

from arena.common.errors import InputError, brief
from arena.formats.tables.cells import Row, cell_of, column_key

MAX_KEYS = 10_000
_BETWEEN = re.compile(r"(?:[\s,\ufeff]|(?://|#)[^\n]*)*+")
_START = re.compile(r"""\{\s*["'}]|\[\s*(?:[\[\]{"]|(?:null|true|false|[-\d.eE+]+)\s*,)""")
_WRAPPER = re.compile(r'\{\s*"\w+"\s*:\s*(?=\[)')  # As in {"data": [...]}.


def is_json(text: str) -> bool:
    return bool(_START.match(text, _skipped(text, 0)))


def rows(text: str) -> Iterator[Row]:
    """The rows that hold anything. If they are objects, a row of all their keys comes first."""
    names: dict[str, str] = {}
    for _, value in _values(text):
        if not isinstance(value, dict):
            break
        names |= {column_key(key): cell_of(key) for key in value if column_key(key) not in names}
        if len(names) > MAX_KEYS:
            raise InputError(f"its objects have over {MAX_KEYS:,} different keys, which is the limit")
    if names:
        yield Row(0, [*names.values()])
    for line, value in _values(text):
        if bool(names) != isinstance(value, dict):
            raise InputError(f"line {line}: it should be {'an object' if names else 'a list'}, not {brief(value)}")
        if names:
            fields = {column_key(key): field for key, field in value.items()}
            if len(fields) < len(value):
                raise InputError(f"line {line}: two of its keys differ only in case or punctuation; rename one")
            value = [*map(fields.get, names)]
        if any(cells := [*map(cell_of, value if isinstance(value, list) else [value])]):
            yield Row(line, cells)


def _skipped(text: str, offset: int) -> int:
    """The place after any commas, white space and comments."""
    between = _BETWEEN.match(text, offset)
    return between.end() if between else offset


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each row's line and value. The rows stand within a list if that is all that the file holds."""
    decoder = json.JSONDecoder(strict=False)
    offset = _skipped(text, 0)
    wrapper = _WRAPPER.match(text, offset)
    if wrapper and re.search(r"\]\s*\}$", text[-200:].rstrip()) and _is_one_value(text, offset, keys=1):
        offset = wrapper.end()
    elif text[offset] == "{" and _is_one_value(text, offset) and (within := _rows_within(text, offset)) is not None:
        yield from enumerate(within, start=1)
        return
    holds_objects = bool(wrapper) or text.startswith("{", _skipped(text, offset + 1))
    enclosed = text[offset] == "[" and (holds_objects or _is_one_value(text, offset))
    if enclosed:
        offset += 1
    line, counted = 1, 0
    while (start := _skipped(text, offset)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        if enclosed and text[start] == "]":
            if text[_skipped(text, start + 1) :].strip() not in ("", "}"):
                raise InputError(f"line {line}: more follows the end of the list; put all the rows in one")
            return
        try:
            value, offset = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too deep or too long")
            raise InputError(f"line {line}: this is not JSON ({cause})") from None
        yield line, value
    if enclosed:
        raise InputError(f"line {line}: the list is never closed; is the file cut short?")


def _rows_within(text: str, offset: int) -> list[Any] | None:
    """The rows of one object that is a whole table, as pandas writes it or with facts beside its rows."""
    try:
        table, _ = json.JSONDecoder(strict=False).raw_decode(text, offset)
    except (ValueError, RecursionError):
        return None
    if isinstance(table.get("columns"), list) and isinstance(table.get("data"), list):
        return [table["columns"], *table["data"]]
    lists = [value for value in table.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) == 1 and "content" not in lists[0][0]:  # A list of messages is a field.
        return lists[0]
    columns = [dict(enumerate(value)) if isinstance(value, list) else value for value in table.values()]
    if not columns or not all(isinstance(column, dict) for column in columns):
        return None
    indices = dict.fromkeys(index for column in columns for index in column)
    if all(str(index).isdecimal() for index in indices):
        return [{name: column.get(index) for name, column in zip(table, columns, strict=True)} for index in indices]
    raise InputError("it is one object of objects, which could be rows or columns; save it as a list of rows")


def _is_one_value(text: str, offset: int, keys: int | None = None) -> bool:
    """Whether nothing follows the value that begins here. One that is broken counts, so that its line is found."""
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, offset)
    except (ValueError, RecursionError):
        return keys is None
    return _skipped(text, end) == len(text) and keys in (None, len(value))
