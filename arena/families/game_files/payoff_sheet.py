"""A table of payoffs in a file, as the parameters of a matrix game.

A *grid* has the second player's moves along the top, the first player's down the side, and both payoffs in each cell.
A *list* has a row for each profile: every player's move, and then every player's payoff.
"""

import contextlib
import itertools
import re
from fractions import Fraction

import numpy as np

from arena.common.errors import InputError, brief, unknown
from arena.families.game_files.parameters import GameParameters
from arena.formats.tables.cells import SEAT_TAG, TOTALS, Row, Typed, column_key, items_of, seat_of
from arena.formats.tables.file import TableFile
from arena.formats.tables.sheet import Sheet, listed
from arena.games.labels import label_key
from arena.games.matrix.table import MAX_CELLS, check_size

_MOST_ROWS = 2 * MAX_CELLS  # A list may have a title, and may repeat a row.
_SINGLES = ("zero_sum", "symmetric")
_PAYOFF_COLUMN = re.compile(r"payoff|points|utility|reward|score|^u\d+$")
_FILLER = r"payoffs?|points|utility|reward|score|^u(?=\d)|move|action|strategy|choice|player"
_NUMERIC = re.compile(r"[(\[]?\s*[-+−]?[$€£¥]?[\d.][-+−\d\s.,;|/eE$€£¥]*[)\]]?")


def read(file: TableFile, single: str | None) -> GameParameters:
    """The moves and payoffs in a grid or a list. `single` says how to read a grid with one number in each cell."""
    if single not in (None, *_SINGLES):
        raise unknown("game.single", single, _SINGLES)
    rows = [*itertools.islice(file.grid(), _MOST_ROWS + 1)]
    if len(rows) > _MOST_ROWS:
        check_size([len(rows)])
    header = next((index for index, row in enumerate(rows) if len(row.filled) > 1), None)
    if header is None:
        raise InputError("it holds no table; put the moves along the top and down the side, and 3,2 in each cell")
    while header + 1 < len(rows) and not any(map(_NUMERIC.fullmatch, rows[header + 1].cells)):
        header += 1  # What stands above the last row of words is a title.
    for row in rows[: header + 2]:
        if len(row.filled) > 3 and sum(map(_is_of_payoffs, row.cells)) > 1:
            return _list(Sheet(file, row, next(index for index, other in enumerate(file.rows()) if other == row)))
    table = _trimmed(rows[header:])
    for line, label in [(table[0].line, table[0].cells[-1]), (table[-1].line, table[-1].cells[0])]:
        if column_key(label) in TOTALS:
            raise InputError(f"line {line}: {label!r} looks like a sum, not a move; delete it, or rename the move")
    return _grid(table, file, single)


def _is_of_payoffs(name: str) -> bool:
    return bool(_PAYOFF_COLUMN.search(column_key(name)))


def _list_columns(sheet: Sheet) -> tuple[list[int], list[int]]:
    """The columns of moves, and those of payoffs, by seat. Names that say whose they are count before places."""
    names = sheet.keys
    whose = [re.sub(_FILLER, "", name) for name in names]
    tags = [seat_of(tag) if (tag := re.fullmatch(SEAT_TAG, name)) else None for name in whose]
    payoffs = [index for index, name in enumerate(names) if _is_of_payoffs(name)]
    moves = others = [index for index, name in enumerate(names) if name and index not in payoffs]
    if len(moves) > len(payoffs):
        moves = [index for index in moves if tags[index] is not None or whose[index] in map(whose.__getitem__, payoffs)]
    if len(moves) != len(payoffs):
        raise sheet.error(
            "a list needs a column of moves and one of payoffs for each player, such as move1 and payoff1; "
            f"this has {len(payoffs)} of payoffs and {len(others)} more"
        )
    for places in (moves, payoffs):
        if all(tags[index] is not None for index in places):
            places.sort(key=lambda index: tags[index] or 0)
    if sorted(whose[index] for index in moves) == sorted(whose[index] for index in payoffs):
        payoffs.sort(key=lambda index: [whose[place] for place in moves].index(whose[index]))
    return moves, payoffs


def _trimmed(table: list[Row]) -> list[Row]:
    """A table without the columns that are blank all the way down."""
    used = sorted({index for row in table for index, cell in enumerate(row.cells) if cell})
    return [Row(row.line, [row.cells[index] for index in used if index < len(row.cells)]) for row in table]


def _header_and_body(table: list[Row], labelled: bool, single: str | None) -> tuple[list[str], list[Row]]:
    """A grid's top row and its other rows. If it is `labelled`, each of those then begins with its move."""
    header, body = (table[0].cells, table[1:]) if labelled else ([], table)
    if not body:
        raise InputError(f"line {table[0].line}: there are no payoffs under this header")
    if not labelled and len(body) > len(body[0].cells) and body[0].cells == [*map(str, range(len(body[0].cells)))]:
        advice = "label the moves along the top and the side"
        raise InputError(f"line {body[0].line}: this may be a header or payoffs; {advice}")
    has_player_at_side = len(header) > 2 and not any(header[:2]) and not all(row.cells[0] for row in body)
    if has_player_at_side:
        header, body = header[1:], [Row(row.line, row.cells[1:]) for row in body]
    has_no_corner = len(header) == len(body[0].cells) and any(header[:1])
    if has_no_corner and all(_NUMERIC.fullmatch(row.cells[0]) for row in body):
        if single and not re.search(r"[\\/]", header[0]):
            advice = "label the rows, under a blank cell"
            raise InputError(f"line {table[0].line}: the first column may be labels or payoffs; {advice}")
        if len(_parts(body[0].cells[0], single)) == 2:
            names = header if len(header) == len(body) else [str(index + 1) for index in range(len(body))]
            header = ["", *header]
            body = [Row(row.line, [name, *row.cells]) for name, row in zip(names, body, strict=True)]
    return header, body


def _grid(table: list[Row], file: TableFile, single: str | None) -> GameParameters:
    labelled = not all(map(_NUMERIC.fullmatch, table[0].cells))
    header, body = _header_and_body(table, labelled, single)
    width = len(body[0].cells) - labelled
    columns = header[-width:] if len(header) - width in (0, 1) else []
    # A pair that was typed without quotes falls into two cells; so does one under a merged heading.
    named = [cell for cell in header[1:] if cell]
    split = labelled and 2 * len(named) == width
    columns = named if split else columns
    check_size([len(body), len(columns) or width])
    written = []
    for row in body:
        entries = row.cells[labelled:]
        if len(entries) != width or (labelled and not columns):
            wanted = width if columns or not labelled else len(named)
            raise InputError(f"line {row.line}: the row has {len(entries)} cells of payoffs, but should have {wanted}")
        if text := next((cell for cell in entries if cell and not any(map(str.isdigit, cell))), None):
            raise InputError(
                f"line {row.line}: {brief(text)} is no payoff; moves are named in the first column, and a column "
                "of remarks must go"
            )
        bare = [cell if isinstance(cell, Typed) else cell.strip("([)]") for cell in entries]
        halves = zip(bare[::2], bare[1::2], strict=False)
        pairs = halves if split else (_parts(cell, single) for cell in entries)
        written.append([[part if isinstance(part, Typed) else part.strip() for part in pair] for pair in pairs])
        if {len(cell) for cell in written[-1]} != {1 if single else 2}:
            raise InputError(
                f"line {row.line}: each cell needs both players' payoffs, as in 3,2; if it holds only the first "
                f"player's, say how to get the other's: game.single={' or '.join(_SINGLES)}"
            )
    numbers = file.numbers(part for cells in written for cell in cells for part in cell)
    payoffs = np.array(
        [
            [[numbers.read(part, f"line {row.line}: a payoff") for part in cell] for cell in cells]
            for row, cells in zip(body, written, strict=True)
        ],
        object,
    )
    sides = [row.cells[0] for row in body]
    file.account = f"a grid of {len(body):,} rows and {payoffs.shape[1]:,} columns from line {table[0].line}"
    file.account += f"; rows: {listed(sides)}; columns: {listed(columns)}" if labelled else ", without labels"
    if single == "symmetric" and len(body) != payoffs.shape[1]:
        raise InputError("game.single=symmetric needs as many rows as columns")
    if single:
        payoffs = np.concatenate([payoffs, -payoffs if single == "zero_sum" else payoffs.swapaxes(0, 1)], axis=2)
    return {"actions": [[*map(str, sides)], [*map(str, columns)]] if labelled else None, "payoffs": payoffs.tolist()}


def _parts(cell: str, single: str | None) -> list[str]:
    if isinstance(cell, Typed):
        return items_of(cell) or [cell]
    if single:
        return [cell]
    bare = re.sub(r"^[(\[]([^()]*)[)\]]$", r"\1", cell).strip()
    for between in ("[;|]", r",\s", ",", r"(?<=\d)\s+(?=[-+−\d])"):
        if len(parts := re.split(between, bare)) == 2:
            return parts
    return [cell]


def _list(sheet: Sheet) -> GameParameters:
    moves, amounts = _list_columns(sheet)
    body = [Row(row.line, [*map(row.cell, moves + amounts)]) for row in sheet.rows()]
    seats = len(moves)
    sheet.used(moves + amounts)
    numbers = sheet.file.numbers(cell for row in body for cell in row.cells[seats:])
    labels: list[dict[str, str]] = [{} for _ in range(seats)]
    cells: dict[tuple[str, ...], list[Fraction]] = {}
    for line, row in body:
        if not all(row):
            raise InputError(f"line {line}: the row needs {seats} moves and then {seats} payoffs")
        profile = tuple(known.setdefault(label_key(move), str(move)) for known, move in zip(labels, row, strict=False))
        payoffs = [numbers.read(cell, f"line {line}: a payoff") for cell in row[seats:]]
        if cells.setdefault(profile, payoffs) != payoffs:
            raise InputError(f"line {line}: {brief(', '.join(profile))} already has other payoffs; keep one row")
    if not cells:
        raise sheet.error("there are no payoffs under this header")
    actions = [list(known.values()) for known in labels]
    check_size(shape := [*map(len, actions)])
    with contextlib.suppress(KeyError):
        table = np.array([cells[profile] for profile in itertools.product(*actions)], object)
        return {"actions": actions, "payoffs": table.reshape(*shape, seats).tolist()}
    missing = next(profile for profile in itertools.product(*actions) if profile not in cells)
    raise InputError(f"no row gives the payoffs of {brief(', '.join(missing))}; add one for each profile")
