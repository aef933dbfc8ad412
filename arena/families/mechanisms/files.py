"""The files that the markets around language models take: ads, reviews, and items with their values."""

from collections import defaultdict
from typing import Any

from arena.formats import records
from arena.formats.ballots import merged
from arena.formats.tables.cells import usual_spellings
from arena.formats.tables.file import TableFile
from arena.formats.tables.numbers import Numbers


def _numbers(file: TableFile, rows: list[records.NamedRow]) -> Numbers:
    return file.numbers(row.fields[name] for row in rows for name in ("value", "relevance") if name in row.fields)


def _amount(record: records.NamedRow, name: str, numbers: Numbers) -> float:
    if name not in record.fields:
        raise record.error(f"it has no {name}")
    return numbers.count(record.fields[name], f"line {record.line}: its {name}", whole=False)


def ads(file: TableFile) -> list[dict[str, Any]]:
    names = {
        "text": ("ad", "adtext", "copy", "description"),
        "name": ("advertiser", "brand"),
        "value": ("bid", "cpc"),
        "relevance": (),
    }
    numbers = _numbers(file, rows := records.read(file, names))
    return [
        {
            "name": each.text("name") if "name" in each.fields else f"Advertiser {at}",
            "text": each.text("text"),
            "value": _amount(each, "value", numbers),
            "relevance": _amount(each, "relevance", numbers) if "relevance" in each.fields else None,
        }
        for at, each in enumerate(rows, start=1)
    ]


def reviews(file: TableFile) -> list[dict[str, Any]]:
    names = {
        "review": ("text", "report"),
        "item": ("paper", "product", "business", "itemid"),
        "synopsis": ("abstract", "summary"),
        "reviewer": ("author", "user"),
    }
    items: dict[str, list[records.NamedRow]] = defaultdict(list)
    found = records.read(file, names)
    usual = usual_spellings(each.text("item") for each in found)
    reviewers = usual_spellings(each.text("reviewer") for each in found if "reviewer" in each.fields)
    for each in found:
        items[usual[each.text("item")]].append(each)
    if remark := merged(usual | reviewers):
        file.account += f"; {remark}"
    return [
        {
            "name": name,
            "synopsis": next((each.text("synopsis") for each in own if "synopsis" in each.fields), ""),
            "reviews": [each.text("review") for each in own],
            "reviewers": [
                reviewers[each.text("reviewer")] if "reviewer" in each.fields else str(at)
                for at, each in enumerate(own, 1)
            ],
        }
        for name, own in items.items()
    ]


def appraisals(file: TableFile) -> list[dict[str, Any]]:
    names = {"description": ("item",), "tastes": ("taste", "preferences", "buyer"), "value": ("worth",)}
    numbers = _numbers(file, rows := records.read(file, names))
    return [
        {
            "description": each.text("description"),
            "tastes": each.text("tastes"),
            "value": _amount(each, "value", numbers),
        }
        for each in rows
    ]
