"""The files that the markets around language models take: ads, reviews, and items with their values."""

import re
from collections import defaultdict
from typing import Any

from arena.formats import records, sheets


def _amount(record: records.Record, name: str) -> float:
    text, where = record.text(name), f"line {record.line}: its {name}"
    if record.separator == ";":
        sheets.check_point(text, where)
    decimal_comma = record.separator != "," and not re.search(r"[.$£]", text)
    if (amount := float(sheets.cell_number(text, where, decimal_comma))) < 0:
        raise record.error(f"its {name} is {text}, which is below 0")
    return amount


def ads(text: str) -> list[dict[str, Any]]:
    names = {
        "text": ("ad", "adtext", "copy", "description"),
        "name": ("advertiser", "brand"),
        "value": ("bid", "cpc"),
        "relevance": (),
    }
    return [
        {
            "name": each.text("name") if "name" in each.fields else f"Advertiser {at}",
            "text": each.text("text"),
            "value": _amount(each, "value"),
            "relevance": _amount(each, "relevance") if "relevance" in each.fields else None,
        }
        for at, each in enumerate(records.read(text, names), start=1)
    ]


def reviews(text: str) -> list[dict[str, Any]]:
    names = {
        "review": ("text", "report"),
        "item": ("paper", "product", "business", "itemid"),
        "synopsis": ("abstract", "summary"),
        "reviewer": ("author", "user"),
    }
    items: dict[str, list[records.Record]] = defaultdict(list)
    found = records.read(text, names)
    usual = sheets.usual_spellings(each.text("item") for each in found)
    reviewers = sheets.usual_spellings(each.text("reviewer") for each in found if "reviewer" in each.fields)
    for each in found:
        items[usual[each.text("item")]].append(each)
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


def appraisals(text: str) -> list[dict[str, Any]]:
    names = {"description": ("item",), "tastes": ("taste", "preferences", "buyer"), "value": ("worth",)}
    return [
        {"description": each.text("description"), "tastes": each.text("tastes"), "value": _amount(each, "value")}
        for each in records.read(text, names)
    ]
