"""Questions for the consensus game: with choices or without, and with answers in any form or none."""

import itertools
import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase

from arena.common.errors import brief
from arena.formats import records
from arena.formats.records import NamedRow
from arena.formats.tables.cells import Typed, cell_of, items_of
from arena.formats.tables.file import TableFile
from arena.games.conversations.consensus import MOST_CANDIDATES, Question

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
# The ways in which an answer may name a choice, the most usual first.
_WAYS = {"letter": "a letter", "from_0": "a number from 0", "text": "a choice's text", "from_1": "a number from 1"}

Readings = Mapping[str, int]  # The choice that an answer names, in each way in which it can be read.


def read(file: TableFile) -> list[Question]:
    """A file keeps to one way of giving answers, so some of its rows can settle how the others are read."""
    rows = records.read(file, _NAMES, _CHOICE)
    choices = [_choices(row) for row in rows]
    readings = {
        at: _readings(row, choices[at], file.options.answers)
        for at, row in enumerate(rows)
        if choices[at] and "answer" in row.fields and _labelled_answer(row) is None
    }
    common = [way for way in _WAYS if all(way in ways for ways in readings.values())]
    questions = []
    for at, row in enumerate(rows):
        if at in readings:
            answers = [choices[at][_chosen(row, choices[at], readings[at], common, file)]]
        elif (labelled := _labelled_answer(row)) is not None:
            answers = [choices[at][labelled]]
        else:
            answers = [row.text("answer", cell) for cell in _listed(row.fields.get("answer"))]
        questions.append(Question(row.text("question"), choices[at], tuple(answers)))
    if readings and common:
        file.account += f"; each answer is {_WAYS[common[0]]}"
    return questions


def _listed(cell: str | None) -> list[str]:
    """In one cell, a list is in brackets, or has | between its items."""
    if cell is None:
        return []
    items = items_of(cell)
    return [cell] if items is None and isinstance(cell, Typed) else items or [*map(cell_of, cell.split("|"))]


def _with_labels(row: NamedRow) -> dict[str, str]:
    """The choices by their labels, where the field `choices` is a mapping. Other forms have no labels of their own."""
    cell = row.fields.get("choices")
    given = cell.value if isinstance(cell, Typed) and isinstance(cell.value, dict) else {}
    if not isinstance(texts := given.get("text"), list):
        return {label: cell_of(text) for label, text in given.items()}
    labels = given.get("label")
    if not isinstance(labels, list) or len({*map(str, labels)}) != len(texts) or len(labels) != len(texts):
        labels = [f"\0{at}" for at in range(len(texts))]  # No answer is one of these.
    return dict(zip(map(str, labels), map(cell_of, texts), strict=True))


def _labelled_answer(row: NamedRow) -> int | None:
    """Labels that come with the choices leave no doubt."""
    labels = [*_with_labels(row)]
    return labels.index(row.fields["answer"]) if row.fields.get("answer") in labels else None


def _in_columns(row: NamedRow) -> list[str]:
    tags = {found[1] or found[2]: key for key in row.fields if (found := _CHOICE.fullmatch(key))}
    order = sorted(tags, key=lambda tag: (len(tag), tag))
    usual = ascii_lowercase if "".join(order).isalpha() else map(str, itertools.count(int("0" not in order)))
    if order[1:] and order != list(itertools.islice(usual, len(order))):
        raise row.error(f"its choices are {', '.join(order).upper()}, so one before the last is empty")
    return [row.fields[tags[tag]] for tag in order] if order[1:] else []


def _choices(row: NamedRow) -> tuple[str, ...]:
    cell = row.fields.get("choices")
    given = _in_columns(row) if cell is None else [*_with_labels(row).values()] or _listed(cell)
    if len(given) == 1 or len(given) > MOST_CANDIDATES:
        raise row.error(f"it needs from 2 to {MOST_CANDIDATES} choices, or none; in one cell, put | between them")
    choices = tuple(row.text("choices", cell) for cell in given)
    if not all(choices) or len(set(choices)) < len(choices):
        raise row.error("two of its choices are the same" if all(choices) else "one of its choices is empty")
    return choices


def _readings(row: NamedRow, choices: Sequence[str], wanted: str | None) -> Readings:
    answer, places = row.text("answer"), range(len(choices))
    named = {
        "letter": [at for at in places if answer.strip("().").casefold() == ascii_lowercase[at]],
        "from_0": [at for at in places if answer in (f"{at}", f"{at}.0")],
        "text": [at for at in places if choices[at] == answer]
        or [at for at in places if choices[at].casefold() == answer.casefold()],
        "from_1": [at for at in places if answer in (f"{at + 1}", f"{at + 1}.0")],
    }
    is_number = answer.removesuffix(".0").isdecimal()
    if wanted and (is_number or not wanted.startswith("from")):  # Where the numbers start says nothing about words.
        named = {wanted: named[wanted]}
    readings = {way: found[0] for way, found in named.items() if len(found) == 1}
    if not readings:
        advice = f"table.answers asks for {_WAYS[wanted]}" if wanted else "give its text, its letter or its number"
        raise row.error(f"its answer {brief(answer)} is none of its {len(choices)} choices; {advice}")
    return readings


def _chosen(row: NamedRow, choices: Sequence[str], readings: Readings, common: Sequence[str], file: TableFile) -> int:
    """`common` are the ways in which every row of the file can be read."""
    ways = common or [*readings]
    if ways == ["from_1"] and not (common or file.options.answers):
        raise row.error(
            f"its answer {brief(row.text('answer'))} is none of its {len(choices)} choices if they count from 0, and "
            "not all the answers are numbers from 1; if the numbers do count from 1, set table.answers=from_1"
        )
    if len({readings[way] for way in ways}) > 1:
        meanings = " or ".join(f"{brief(choices[readings[way]])} as {_WAYS[way]}" for way in ways)
        keys = " or ".join(f"table.answers={way}" for way in ways)
        file.doubt(f"line {row.line}: its answer {brief(row.text('answer'))} may be {meanings}; say which, with {keys}")
    return readings[ways[0]]
