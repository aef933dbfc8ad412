"""Records with named fields, from JSON Lines, a JSON list or a CSV file."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.formats import sheets
from arena.games.errors import InputError, brief

MAX_RECORDS = 100_000
MAX_CHARACTERS = 20_000  # Of a field.


class Record(NamedTuple):
    line: int
    fields: Mapping[str, Any]  # By `column_key`, or by our name for it. A field that is empty is left out.
    separator: str = ""  # Between the cells, in a CSV file.

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")

    def text(self, name: str, value: Any = None) -> str:
        """A field that must be there, or a `value` from within it, as text."""
        value = self.fields.get(name) if value is None else value
        if value is None or isinstance(value, list | dict):
            raise self.error(f"it has no {name}" if value is None else f"its {name} should be text, not {brief(value)}")
        if len(text := value if isinstance(value, str) else json.dumps(value)) > MAX_CHARACTERS:
            raise self.error(f"its {name} is longer than {MAX_CHARACTERS:,} characters; is a quote left open?")
        return text.encode(errors="replace").decode().strip()


def read(text: str, names: Mapping[str, Sequence[str]]) -> list[Record]:
    """`names` has the other names of each field. The first field is one that a header must have."""
    ours = {other: name for name, others in names.items() for other in (name, *others)}
    found, text = [], sheets.unfenced(text)
    for line, pairs, separator in (_from_json if re.match(r"\s*[{[]", text) else _from_sheet)(text, ours):
        fields: dict[str, Any] = {}
        # Our own name for a field comes before another.
        for key, value in sorted(
            ((sheets.column_key(key), value) for key, value in pairs), key=lambda each: each[0] not in names
        ):
            if value not in (None, "", []):
                fields.setdefault(ours.get(key, key), value)
        found.append(Record(line, fields, separator))
        if len(found) > MAX_RECORDS:
            raise InputError(f"the limit is {MAX_RECORDS:,} rows")
    if not found:
        raise InputError("the file has no rows")
    return found


def _from_json(text: str, ours: Mapping[str, str]) -> Iterator[tuple[int, Any, str]]:
    """Objects one after another, however they are spread over lines, and with or without a list around them."""
    at, line, decoder, between = 0, 1, json.JSONDecoder(strict=False), re.compile(r"[\s,\ufeff\]]*")
    text = re.sub(r"\A(\s*)\[", r"\1 ", text)
    while (start := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"line {line}: this is not JSON ({getattr(error, 'msg', 'it is too deep or too long')})"
            ) from None
        if not isinstance(value, dict):
            raise InputError(f"line {line}: it should be an object with the key {next(iter(ours))}, not {brief(value)}")
        yield line, value.items(), ""
        line += text.count("\n", start, at)


def _from_sheet(text: str, ours: Mapping[str, str]) -> Iterator[tuple[int, Any, str]]:
    def known(cells: Sequence[str]) -> set[str]:
        return {ours[key] for key in map(sheets.column_key, cells) if key in ours}

    def fit(cells: Sequence[str]) -> float:
        """Under the wrong separator, `prompt,` would pass for a single column."""
        return len(known(cells)) - cells[-1].endswith(tuple(sheets.SEPARATORS)) / 2

    header, rows, separator = sheets.under_header(text, fit)
    if (first := next(iter(ours))) not in known(header.cells):
        raise InputError(
            f"no row names the columns; the first should have {', '.join(dict.fromkeys(ours.values()))}, or at least "
            f"{first}"
        )
    for line, cells in rows:
        if len(header.cells) == 1:
            cells = [f"{separator} ".join(cells)]
        if any(cells[len(header.cells) :]):
            raise InputError(
                f"line {line} has more cells than the header; put quotes around a cell that holds {separator!r}"
            )
        yield line, zip(header.cells, cells, strict=False), separator
