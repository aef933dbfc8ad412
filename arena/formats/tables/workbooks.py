"""A workbook's sheet as text, so that a run can keep a copy of it."""

import contextlib
import io
import json
import re
import zipfile
from pathlib import Path
from typing import Any

import python_calamine

from arena.common.errors import InputError, unknown
from arena.formats.tables.cells import column_key
from arena.formats.text import read_bytes

SUFFIXES = (".xlsx", ".xlsm")
MAX_CELLS = 50_000_000  # From a sheet's first cell to its last, since the library makes room for the empty ones too.
_NOTES = ("readme", "notes", "about", "info", "instructions", "codebook", "legend", "metadata")  # Sheets without data.
_UNWORKED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_UNPACKED = 16  # How many times the limit of a file its XML may take.


def sheet_text(path: Path, sheet: str | None, limit: int) -> tuple[str, str]:
    """A line of JSON for each row of the named sheet, or of the only one that holds data; and that sheet's name."""
    data = read_bytes(path, limit)
    try:
        _check_cells(path, data, limit)
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _chosen(path, workbook, sheet)
        rows = workbook.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    except (python_calamine.CalamineError, zipfile.BadZipFile, OSError, EOFError) as error:
        raise InputError(f"{path} can't be opened as a workbook ({error}); save it again, without a password") from None
    # A last row that is empty keeps a sheet of one row from passing for a list of rows.
    text = "".join(json.dumps([*map(_plain, row)], ensure_ascii=False) + "\n" for row in [*rows, []])
    if len(text) > limit:
        raise InputError(f"{path} holds more text than the limit of {limit // 2**20} MB")
    return text, sheet


def _check_cells(path: Path, data: bytes, limit: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _UNPACKED * limit:
            raise InputError(f"{path} unpacks to more than the limit of {_UNPACKED * limit // 2**20:,} MB")
        for name in (name for name in archive.namelist() if "worksheets/" in name and name.endswith(".xml")):
            if formula := _UNWORKED.search(xml := archive.read(name)):
                raise InputError(
                    f"{path} has a formula in {formula[1].decode()} whose value was never worked out; open the "
                    "file in a spreadsheet program, and save it"
                )
            with_values = re.findall(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>', xml)
            width = max(map(_column_number, {letters for letters, _ in with_values}), default=0)
            height = max((int(digits) for _, digits in with_values), default=0)
            if width * height > MAX_CELLS:
                raise InputError(
                    f"{path} has a sheet of {height:,} rows and {width:,} columns, and the limit is {MAX_CELLS:,} "
                    "cells; is there a stray cell far from the table?"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _chosen(path: Path, workbook: python_calamine.CalamineWorkbook, wanted: str | None) -> str:
    if wanted is not None:
        with contextlib.suppress(StopIteration):
            return next(name for name in workbook.sheet_names if name.casefold() == wanted.casefold())
        raise unknown(f"sheet of {path},", wanted, workbook.sheet_names)
    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == python_calamine.SheetVisibleEnum.Visible
        and workbook.get_sheet_by_name(sheet.name).start is not None
    ]
    names = [name for name in names if column_key(name) not in _NOTES] or names
    if len(names) != 1:
        advice = f"has the sheets {', '.join(names)}; say which to read, with table.sheet=NAME"
        raise InputError(f"{path} {advice if names else 'is empty'}")
    return names[0]


def _plain(value: Any) -> Any:
    """A cell's value as the spreadsheet shows it: it keeps every number as a float, and shows 15 digits."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(f"{value:.15g}")
    return value if isinstance(value, str | int) else str(value)
