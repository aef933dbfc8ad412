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
        "answers", "answerkey", "label", "correct", "correctanswer", "correctoption", "solution", "target", "gold",
    ),
}  # fmt: skip
_CHOICE = re.compile(r"(?:(?:choice|option|answer)(\d{1,2}|[a-z])|([a-z]))")  # A column for each.
# The ways in which an answer may name a choice, the most usual first.
_WAYS = {"letter": "a letter", "from_0": "a number from 0", "text": "a choice's text", "from_1": "a number from 1"}

Readings = Mapping[str, int]  # The choice that an answer names, in each way in which it can be read.


def read(file: TableFile) -> list[Question]:
    """A file's questions. It keeps to one way of giving answers, so some rows can settle how the others are read."""
    rows = records.read(file, _NAMES, _CHOICE)
    choices = [_choices(row) for row in rows]
    readings = {
        index: _readings(row, choices[index], file.options.answers)
        for index, row in enumerate(rows)
        if choices[index] and "answer" in row.fields and _labelled_answer(row) is None
    }
    common = [way for way in _WAYS if all(way in ways for ways in readings.values())]
    questions = []
    for index, row in enumerate(rows):
        if index in readings:
            answers = [choices[index][_chosen(row, choices[index], readings[index], common, file)]]
        elif (labelled := _labelled_answer(row)) is not None:
            answers = [choices[index][labelled]]
        else:
            answers = [row.text("answer", cell) for cell in _listed(row.fields.get("answer"))]
        questions.append(Question(row.text("question"), choices[index], tuple(answers)))
    if readings and common:
        file.account += f"; each answer is {_WAYS[common[0]]}"
    return questions


def _listed(cell: str | None) -> list[str]:
    """The items in one cell, where a list is in brackets or has | between its items."""
    if cell is None:
        return []
    items = items_of(cell)
    if items is None and isinstance(cell, Typed):
        return [cell]
    return items or [*map(cell_of, cell.split("|"))]


def _with_labels(row: NamedRow) -> dict[str, str]:
    """The choices by their labels, where the field `choices` is a mapping. Other forms have no labels of their own."""
    cell = row.fields.get("choices")
    given = cell.value if isinstance(cell, Typed) and isinstance(cell.value, dict) else {}
    if not isinstance(texts := given.get("text"), list):
        return {label: cell_of(text) for label, text in given.items()}
    labels = given.get("label")
    if not isinstance(labels, list) or len({*map(str, labels)}) != len(texts) or len(labels) != len(texts):
        labels = [f"\0{index}" for index in range(len(texts))]  # No answer is one of these.
    return dict(zip(map(str, labels), map(cell_of, texts), strict=True))


def _labelled_answer(row: NamedRow) -> int | None:
    """The index of the choice whose label is the answer. Labels that come with the choices leave no doubt."""
    labels = [*_with_labels(row)]
    return labels.index(row.fields["answer"]) if row.fields.get("answer") in labels else None


def _in_columns(row: NamedRow) -> list[str]:
    tags = {match[1] or match[2]: key for key in row.fields if (match := _CHOICE.fullmatch(key))}
    order = sorted(tags, key=lambda tag: (len(tag), tag))
    usual = ascii_lowercase if "".join(order).isalpha() else map(str, itertools.count(int("0" not in order)))
    if order[1:] and order != list(itertools.islice(usual, len(order))):
        raise row.error(f"its choices are {', '.join(order).upper()}, so one before the last is empty")
    return [row.fields[tags[tag]] for tag in order] if order[1:] else []


def _choices(row: NamedRow) -> tuple[str, ...]:
    cell = row.fields.get("choices")
    given = _in_columns(row) if cell is None else ([*_with_labels(row).values()] or _listed(cell))
    if len(given) == 1 or len(given) > MOST_CANDIDATES:
        raise row.error(f"it needs from 2 to {MOST_CANDIDATES} choices, or none; in one cell, put | between them")
    choices = tuple(row.text("choices", cell) for cell in given)
    if not all(choices) or len(set(choices)) < len(choices):
        cause = "two of its choices are the same" if all(choices) else "one of its choices is empty"
        raise row.error(f"{cause}; change or remove one")
    return choices


def _readings(row: NamedRow, choices: Sequence[str], wanted: str | None) -> Readings:
    answer, places = row.text("answer"), range(len(choices))
    named = {
        "letter": [index for index in places if answer.strip("().").casefold() == ascii_lowercase[index]],
        "from_0": [index for index in places if answer in (f"{index}", f"{index}.0")],
        "text": [index for index in places if choices[index] == answer]
        or [index for index in places if choices[index].casefold() == answer.casefold()],
        "from_1": [index for index in places if answer in (f"{index + 1}", f"{index + 1}.0")],
    }
    is_number = answer.removesuffix(".0").isdecimal()
    if wanted and (is_number or not wanted.startswith("from")):  # Where the numbers start says nothing about words.
        named = {wanted: named[wanted]}
    readings = {way: indices[0] for way, indices in named.items() if len(indices) == 1}
    if not readings:
        advice = f"table.answers asks for {_WAYS[wanted]}" if wanted else "give its text, its letter or its number"
        raise row.error(f"its answer {brief(answer)} is none of its {len(choices)} choices; {advice}")
    return readings


def _chosen(row: NamedRow, choices: Sequence[str], readings: Readings, common: Sequence[str], file: TableFile) -> int:
    """The index of the choice that a row's answer names. `common` are the ways in which every row can be read."""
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
