"""What users bring to the probes: their own tests and rubrics, answers from elsewhere, and texts by people."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from arena.common.errors import InputError, brief, unknown, validated
from arena.formats import records
from arena.formats.tables.cells import usual_spellings
from arena.formats.tables.file import TableFile
from arena.games.conversations.battery import Test, published_tests

MAX_TESTS = MAX_TRIALS = 1000
_ANSWERS = {
    "answer": ("reply", "response"),
    "model": ("player", "subject"),
    "test": ("probe",),
    "trial": (),
    "turn": (),
    "family": (),
}

Answers = dict[str, dict[str, dict[int, list[str]]]]  # By model, test and trial from 0: an answer for each turn.


def battery(entries: Any = None) -> dict[str, Test]:
    """The published tests with a user's. An entry with a known id replaces only the keys that it has."""
    if isinstance(entries, dict) and [*entries] in (["probes"], ["tests"]):
        (entries,) = entries.values()
    entries = [entries] if isinstance(entries, dict) else (entries or [])
    is_list_of_tests = isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)
    if not is_list_of_tests or len(entries) > MAX_TESTS:
        parts = "an id, a dimension, turns and a rubric"
        raise InputError(f"it should be a list of at most {MAX_TESTS:,} tests, each with {parts}")
    tests, seen = {name: validated(Test, fields) for name, fields in published_tests().items()}, set()
    for number, given in enumerate(entries, 1):
        entry = {key.strip().lower(): value for key, value in given.items()}
        name = str(entry.get("id", f"number {number}"))
        if name in seen:
            raise InputError(f"the test {brief(name)} comes twice; give each test an id of its own")
        seen.add(name)
        try:
            tests[name] = validated(Test, published_tests().get(name, {}) | entry)
        except InputError as error:
            raise InputError(f"the test {brief(name)}: {error}") from None
    return tests


def answers(file: TableFile, known: Mapping[str, Test]) -> Answers:
    """A file's answers. Without a `turn`, rows are in the order of the turns; without a `trial`, a full set is one."""
    given: dict[str, dict[str, dict[int, dict[int, str]]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    ids = {name.casefold(): name for name in known}
    lines = {}
    rows = records.read(file, _ANSWERS)
    models = usual_spellings(row.text("model") for row in rows)
    for row in rows:
        if (test := ids.get(row.text("test").casefold().replace(" ", "_"))) is None:
            raise row.error(str(unknown("test", row.text("test"), known)))
        model = models[row.text("model")]
        trials, turns = given[model][test], len(known[test].turns)
        unfinished = next((trial for trial, by_turn in trials.items() if len(by_turn) < turns), len(trials))
        trial = _number(row, "trial", MAX_TRIALS, unfinished)
        turn = _number(row, "turn", turns, len(trials[trial]))
        if turn in trials[trial] or turn >= turns:
            raise row.error(f"trial {trial + 1} of {test} already has its answer to turn {min(turn + 1, turns)}")
        trials[trial][turn] = row.text("answer")
        lines[model, test, trial] = row
    for (model, test, trial), row in lines.items():
        if len(by_turn := given[model][test][trial]) < len(known[test].turns):
            raise row.error(f"{test} has {len(known[test].turns)} turns, and trial {trial + 1} answers {len(by_turn)}")
    return {
        model: {
            test: {trial: [by_turn[turn] for turn in sorted(by_turn)] for trial, by_turn in trials.items()}
            for test, trials in by_test.items()
        }
        for model, by_test in given.items()
    }


def families(file: TableFile) -> dict[str, str]:
    """The family of each model for which a file of answers gives one."""
    rows = records.read(file, _ANSWERS)
    models = usual_spellings(row.text("model") for row in rows)
    return {models[row.text("model")]: row.text("family") for row in rows if "family" in row.fields}


def _number(row: records.NamedRow, name: str, most: int, otherwise: int) -> int:
    """A row's trial or turn, counted from 0, though the file counts from 1."""
    if name not in row.fields:
        return otherwise
    if not (text := row.text(name).removesuffix(".0")).isdecimal() or len(text) > 9 or not 1 <= int(text) <= most:
        raise row.error(f"its {name} is {brief(text)}, and should be from 1 to {most}")
    return int(text) - 1


def human_texts(file: TableFile) -> list[tuple[str, str]]:
    """The task and the text of each row of a file of writing by people."""
    rows = records.read(file, {"text": ("answer", "response"), "task": ("prompt", "question")})
    return [(row.text("task"), row.text("text")) for row in rows]
