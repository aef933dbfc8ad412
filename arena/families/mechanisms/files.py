"""The files that the markets around language models take: ads, reviews, and items with their values."""

from collections import defaultdict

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


def ads(file: TableFile) -> list[dict[str, str | float | None]]:
    """The parameter `ads` of the ad auction, from a row for each ad."""
    names = {
        "text": ("ad", "adtext", "copy", "description"),
        "name": ("advertiser", "brand"),
        "value": ("bid", "cpc"),
        "relevance": (),
    }
    rows = records.read(file, names)
    numbers = _numbers(file, rows)
    return [
        {
            "name": row.text("name") if "name" in row.fields else f"Advertiser {number}",
            "text": row.text("text"),
            "value": _amount(row, "value", numbers),
            "relevance": _amount(row, "relevance", numbers) if "relevance" in row.fields else None,
        }
        for number, row in enumerate(rows, start=1)
    ]


def reviews(file: TableFile) -> list[dict[str, str | list[str]]]:
    """The parameter `reviews` of peer prediction, from a row for each review, grouped by item."""
    names = {
        "review": ("text", "report"),
        "item": ("paper", "product", "business", "itemid"),
        "synopsis": ("abstract", "summary"),
        "reviewer": ("author", "user"),
    }
    items: dict[str, list[records.NamedRow]] = defaultdict(list)
    rows = records.read(file, names)
    usual = usual_spellings(row.text("item") for row in rows)
    reviewers = usual_spellings(row.text("reviewer") for row in rows if "reviewer" in row.fields)
    for row in rows:
        items[usual[row.text("item")]].append(row)
    if remark := merged(usual | reviewers):
        file.account += f"; {remark}"
    return [
        {
            "name": name,
            "synopsis": next((row.text("synopsis") for row in item_rows if "synopsis" in row.fields), ""),
            "reviews": [row.text("review") for row in item_rows],
            "reviewers": [
                reviewers[row.text("reviewer")] if "reviewer" in row.fields else str(number)
                for number, row in enumerate(item_rows, 1)
            ],
        }
        for name, item_rows in items.items()
    ]


def appraisals(file: TableFile) -> list[dict[str, str | float]]:
    """The items of the semantic auction, from a row for each item and buyer."""
    names = {"description": ("item",), "tastes": ("taste", "preferences", "buyer"), "value": ("worth",)}
    rows = records.read(file, names)
    numbers = _numbers(file, rows)
    return [
        {"description": row.text("description"), "tastes": row.text("tastes"), "value": _amount(row, "value", numbers)}
        for row in rows
    ]
