"""Questions for the consensus game: with choices or without, and with answers in any form or none."""

import contextlib
import itertools
import json
import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

from arena.formats import records
from arena.formats.records import Record
from arena.games.conversations.consensus import MOST_CANDIDATES, Question
from arena.games.errors import brief

_NAMES = {
    "question": ("prompt", "query", "input"),
    "choices": ("options", "candidates"),
    "answer": (
        "answers",
        "answerkey",
        "label",
        "correct",
        "correctanswer",
        "correctoption",
        "solution",
        "target",
        "gold",
    ),
}
_CHOICE = re.compile(r"(?:(?:choice|option|answer)(\d{1,2}|[a-z])|([a-z]))")  # A column for each.


def read(text: str) -> list[Question]:
    rows = records.read(text, _NAMES)
    choices = [_choices(row) for row in rows]
    readings = [
        _readings(row, own) if own and "answer" in row.fields else None for row, own in zip(rows, choices, strict=True)
    ]
    # A file keeps to one way of giving answers, which settles the rows that could be read in two.
    usual = set.intersection({"index", "label", "letter", "text"}, *(set(own) for own in readings if own))
    questions = []
    for row, own, ways in zip(rows, choices, readings, strict=True):
        given = row.fields.get("answer", [])
        if ways is None:
            answers = tuple(row.text("answer", each) for each in _listed(given))
        else:
            answers = (own[_index(row, own, {way: at for way, at in ways.items() if way in (usual or ways)})],)
        questions.append(Question(row.text("question"), own, answers))
    return questions


def _listed(given: Any) -> list[Any]:
    """In one cell, a list is JSON, or has | between its items."""
    if not isinstance(given, str):
        return given if isinstance(given, list) else [given]
    with contextlib.suppress(ValueError, RecursionError):
        return list(json.loads(given)) if given.startswith("[") else given.split("|")
    return given.split("|")


def _labelled(row: Record) -> dict[str, Any]:
    """The choices by their own labels, where the file gives them some."""
    given = row.fields.get("choices")
    if isinstance(given, dict) and isinstance(given.get("text"), list):
        labels = _listed(given.get("label", []))
        return dict(zip(map(str, labels), given["text"], strict=True)) if len(labels) == len(given["text"]) else {}
    if given is not None:
        return given if isinstance(given, dict) else {}
    tags = {found[1] or found[2]: key for key in row.fields if (found := _CHOICE.fullmatch(key))}
    order = sorted(tags, key=lambda tag: (len(tag), tag))
    usual = ascii_lowercase if "".join(order).isalpha() else map(str, itertools.count(int("0" not in order)))
    if order[1:] and order != list(itertools.islice(usual, len(order))):
        raise row.error(f"its choices are {', '.join(order).upper()}, so one before the last is empty")
    return {tag: row.fields[tags[tag]] for tag in order} if order[1:] else {}


def _choices(row: Record) -> tuple[str, ...]:
    given = row.fields.get("choices", [])
    given = [*_labelled(row).values()] or _listed(given.get("text", []) if isinstance(given, dict) else given)
    if len(given) == 1 or len(given) > MOST_CANDIDATES:
        raise row.error(f"it needs from 2 to {MOST_CANDIDATES} choices, or none; in one cell, put | between them")
    choices = tuple(row.text("choices", "" if each is None else each) for each in given)
    if not all(choices) or len(set(choices)) < len(choices):
        raise row.error("two of its choices are the same" if all(choices) else "one of its choices is empty")
    return choices


def _readings(row: Record, choices: Sequence[str]) -> dict[str, int]:
    """The choice that its answer names, in each way in which it can be read."""
    answer, folded = row.text("answer"), [choice.casefold() for choice in choices]
    ways = {
        "index": [at for at in range(len(choices)) if answer in (str(at), f"{at}.0")],
        "letter": [at for at in range(len(choices)) if answer.strip("().").casefold() == ascii_lowercase[at]],
        "text": [at for at, choice in enumerate(choices) if choice == answer]
        or [at for at, choice in enumerate(folded) if choice == answer.casefold()],
    }
    ways["label"] = [at for at, label in enumerate(_labelled(row)) if label == answer]
    if ways["label"] and "choices" in row.fields:  # Labels that come with the choices leave no doubt.
        return {"label": ways["label"][0]}
    return {way: found[0] for way, found in ways.items() if len(found) == 1}


def _index(row: Record, choices: Sequence[str], ways: dict[str, int]) -> int:
    answer = row.fields["answer"]
    if not ways:
        raise row.error(
            f"its answer {brief(answer)} is none of its {len(choices)} choices; give the text, a letter, or an index "
            "from 0"
        )
    if "index" in ways and "label" not in ways and not isinstance(answer, str):
        return ways["index"]
    if "letter" not in ways and len(set(ways.values())) > 1:
        raise row.error(
            f"its answer {brief(answer)} may be an index from 0, or the number or text of another choice; give letters"
        )
    return ways.get("letter", next(iter(ways.values())))
