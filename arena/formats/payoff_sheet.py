"""A table of payoffs in a CSV file, as the parameters of a matrix game.

A *grid* has the second player's moves along the top, the first player's down the side, and both payoffs in each cell.
A *list* has a row for each profile: every player's move, and then every player's payoff.
"""

import contextlib
import itertools
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from arena.formats.sheets import SEPARATORS, Row, cell_number, column_key, rows
from arena.games.errors import InputError, brief, unknown
from arena.games.matrix.table import check_size
from arena.games.moves import label_key

_SINGLES = ("zero_sum", "symmetric")
_PAYOFF_COLUMN = re.compile(r"payoff|points|utility|reward|score|^u\d+$")
_NUMERIC = re.compile(r"[(\[]?\s*[-+−]?[$€£¥]?[\d.][-+−\d\s.,;|/eE$€£¥]*[)\]]?")


def read(text: str, single: str | None) -> dict[str, Any]:
    """`single` says how to read a grid with one number in each cell."""
    if single not in (None, *_SINGLES):
        raise unknown("game.single", single, _SINGLES)
    separator = max(SEPARATORS, key=lambda each: _fit(text[:100_000], each))
    found = _trimmed(list(rows(text, separator)))
    header = next((at for at, row in enumerate(found) if sum(map(bool, row.cells)) > 1), None)
    if header is None:
        raise InputError("it holds no table; put the moves along the top and down the side, and 3,2 in each cell")
    table = _trimmed(found[header:])
    names = [column_key(cell) for cell in table[0].cells]
    seats = len(names) // 2
    if len(names) == 2 * seats and all(map(_PAYOFF_COLUMN.search, names[seats:])):
        return _list(table[1:], seats, separator != ",")
    return _grid(table, separator != ",", single)


def _fit(text: str, separator: str) -> tuple[int, bool]:
    """How many rows have the width of the last one. A separator that leaves quotes in cells is the wrong one."""
    found = [row.cells for row in rows(text, separator)]
    width = max(map(len, found[-2:]), default=0)
    split = sum(len(cells) > 1 and abs(len(cells) - width) <= (at == 0) for at, cells in enumerate(found))
    return split, separator != ","


def _trimmed(table: list[Row]) -> list[Row]:
    """Without the columns that are blank all the way down."""
    used = sorted({at for row in table for at, cell in enumerate(row.cells) if cell})
    return [Row(row.line, [row.cells[at] for at in used if at < len(row.cells)]) for row in table]


def _grid(table: list[Row], decimal_comma: bool, single: str | None) -> dict[str, Any]:
    labelled = not all(map(_NUMERIC.fullmatch, table[0].cells))
    header, body = (table[0].cells, table[1:]) if labelled else ([], table)
    if not body:
        raise InputError(f"line {table[0].line}: there are no payoffs under this header")
    width = len(body[0].cells) - labelled
    columns = header[-width:] if len(header) - width in (0, 1) else []
    # A pair that was typed without quotes falls into two cells; so does one under a merged heading.
    named = [cell for cell in header[1:] if cell]
    split = labelled and 2 * len(named) == width
    columns = named if split else columns
    check_size([len(body), len(columns) or width])
    cells = []
    for row in body:
        own = row.cells[labelled:]
        if len(own) != width or (labelled and not columns):
            wanted = width if columns or not labelled else len(named)
            raise InputError(f"line {row.line}: the row has {len(own)} cells of payoffs, but should have {wanted}")
        pairs = zip(own[::2], own[1::2], strict=True) if split else (_parts(cell, single) for cell in own)
        where = f"line {row.line}: a payoff"
        cells.append([[cell_number(part.strip("()[] "), where, decimal_comma) for part in pair] for pair in pairs])
        if {len(cell) for cell in cells[-1]} != {1 if single else 2}:
            raise InputError(
                f"line {row.line}: each cell needs both players' payoffs, as in 3,2; if it holds only the first "
                f"player's, say how to get the other's: game.single={' or '.join(_SINGLES)}"
            )
    payoffs = np.array(cells, object)
    if single == "symmetric" and len(body) != payoffs.shape[1]:
        raise InputError("game.single=symmetric needs as many rows as columns")
    if single:
        payoffs = np.concatenate([payoffs, -payoffs if single == "zero_sum" else payoffs.swapaxes(0, 1)], axis=2)
    return {"actions": [[row.cells[0] for row in body], columns] if labelled else None, "payoffs": payoffs.tolist()}


def _parts(cell: str, single: str | None) -> list[str]:
    bare = cell.strip("()[] ")
    for between in ("[;|]", r",\s", ",", r"(?<=\d)\s+(?=[-+−\d])") if not single else ():
        if len(parts := re.split(between, bare)) == 2:
            return parts
    return [bare]


def _list(body: Sequence[Row], seats: int, decimal_comma: bool) -> dict[str, Any]:
    labels: list[dict[str, str]] = [{} for _ in range(seats)]
    cells: dict[tuple[str, ...], list[Fraction]] = {}
    for line, row in body:
        if len(row) != 2 * seats or not all(row):
            raise InputError(f"line {line}: the row needs {seats} moves and then {seats} payoffs")
        profile = tuple(own.setdefault(label_key(move), move) for own, move in zip(labels, row, strict=False))
        payoffs = [cell_number(cell, f"line {line}: a payoff", decimal_comma) for cell in row[seats:]]
        if cells.setdefault(profile, payoffs) != payoffs:
            raise InputError(f"line {line}: {brief(', '.join(profile))} already has other payoffs")
    actions = [list(own.values()) for own in labels]
    check_size(shape := [*map(len, actions)])
    with contextlib.suppress(KeyError):
        table = np.array([cells[profile] for profile in itertools.product(*actions)], object)
        return {"actions": actions, "payoffs": table.reshape(*shape, seats).tolist()}
    missing = next(profile for profile in itertools.product(*actions) if profile not in cells)
    raise InputError(f"no row gives the payoffs of {brief(', '.join(missing))}")
