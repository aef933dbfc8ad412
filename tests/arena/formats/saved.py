"""The forms in which people save a table. Each takes rows under a header, and gives a file's name and bytes."""

import csv
import io
import json

import openpyxl


def _delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def _as_csv(text, encoding="utf-8"):
    return "table.csv", text.encode(encoding)


def _objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def _with_decimal_commas(rows):
    return [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return "table.xlsx", data.getvalue()


FORMS = {
    "plain": lambda rows: _as_csv(_delimited(rows)),
    "tabs": lambda rows: ("table.tsv", _delimited(rows, "\t").encode()),
    "semicolons": lambda rows: _as_csv(_delimited(rows, ";")),
    "bars": lambda rows: _as_csv(_delimited(rows, "|")),
    "decimal commas": lambda rows: _as_csv(_delimited(_with_decimal_commas(rows), ";")),
    "a sep line": lambda rows: _as_csv("sep=;\n" + _delimited(rows, ";")),
    "all in quotes": lambda rows: _as_csv(_delimited(rows, quoting=csv.QUOTE_ALL)),
    "Windows": lambda rows: _as_csv(_delimited(rows, lineterminator="\r\n"), "utf-8-sig"),
    "old Mac": lambda rows: _as_csv(_delimited(rows).replace("\n", "\r")),
    "UTF-16": lambda rows: _as_csv(_delimited(rows, "\t"), "utf-16"),
    "capitals in the header": lambda rows: _as_csv(_delimited([[name.upper() for name in rows[0]], *rows[1:]])),
    "spaces around cells": lambda rows: _as_csv(_delimited([[f" {cell} " for cell in row] for row in rows])),
    "a title": lambda rows: _as_csv("Study 2, wave 1\n\n" + _delimited(rows)),
    "empty rows": lambda rows: _as_csv(_delimited([*rows[:2], [], [""] * len(rows[0]), *rows[2:], []])),
    "an empty last column": lambda rows: _as_csv(_delimited([[*row, ""] for row in rows])),
    "the index of pandas": lambda rows: _as_csv(_delimited([[index or "", *row] for index, row in enumerate(rows)])),
    "joined files": lambda rows: _as_csv(_delimited([*rows[:3], rows[0], *rows[3:]])),
    "pasted from a chat": lambda rows: _as_csv(f"```csv\n{_delimited(rows)}```\n"),
    "JSON": lambda rows: ("table.json", json.dumps(_objects(rows), indent=2).encode()),
    "JSON Lines": lambda rows: ("table.jsonl", "\n".join(map(json.dumps, _objects(rows))).encode()),
    "JSON, as lists": lambda rows: ("table.json", json.dumps(rows).encode()),
    "JSON, with facts beside": lambda rows: ("table.json", json.dumps({"v": 1, "data": _objects(rows)}).encode()),
    "JSON, by column": lambda rows: (
        "table.json",
        json.dumps({name: dict(enumerate(cells)) for name, *cells in zip(*rows, strict=True)}).encode(),
    ),
    "JSON, split": lambda rows: ("table.json", json.dumps({"columns": rows[0], "data": rows[1:]}).encode()),
    "a footnote": lambda rows: _as_csv(_delimited([*rows, ["Source: our survey"]])),
    "workbook": lambda rows: workbook(Data=rows),
    "workbook with notes": lambda rows: workbook(README=[["Made by", "our lab"], ["Wave", 2]], Data=rows),
    "workbook with a title": lambda rows: workbook(Empty=[], Data=[["Study 2"], [], *([None, *row] for row in rows)]),
}
