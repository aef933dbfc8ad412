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
    entries = (
        next(iter(entries.values())) if isinstance(entries, dict) and [*entries] in (["probes"], ["tests"]) else entries
    )
    entries = [entries] if isinstance(entries, dict) else entries or []
    if not isinstance(entries, list) or len(entries) > MAX_TESTS or not all(isinstance(each, dict) for each in entries):
        raise InputError(
            f"it should be a list of at most {MAX_TESTS:,} tests, each with an id, a dimension, turns and a rubric"
        )
    found, seen = {name: validated(Test, own) for name, own in published_tests().items()}, set()
    for at, given in enumerate(entries, 1):
        entry = {key.strip().lower(): value for key, value in given.items()}
        name = str(entry.get("id", f"number {at}"))
        if name in seen:
            raise InputError(f"the test {brief(name)} comes twice")
        seen.add(name)
        try:
            found[name] = validated(Test, published_tests().get(name, {}) | entry)
        except InputError as error:
            raise InputError(f"the test {brief(name)}: {error}") from None
    return found


def answers(file: TableFile, known: Mapping[str, Test]) -> Answers:
    """Without a `turn`, rows are in the order of the turns. Without a `trial`, each full set is one."""
    found: Any = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    ids, lines = {name.casefold(): name for name in known}, {}
    rows = records.read(file, _ANSWERS)
    models = usual_spellings(row.text("model") for row in rows)
    for row in rows:
        if (test := ids.get(row.text("test").casefold().replace(" ", "_"))) is None:
            raise row.error(str(unknown("test", row.text("test"), known)))
        model = models[row.text("model")]
        trials, turns = found[model][test], len(known[test].turns)
        unfinished = next((trial for trial, own in trials.items() if len(own) < turns), len(trials))
        trial = _number(row, "trial", MAX_TRIALS, unfinished)
        turn = _number(row, "turn", turns, len(trials[trial]))
        if turn in trials[trial] or turn >= turns:
            raise row.error(f"trial {trial + 1} of {test} already has its answer to turn {min(turn + 1, turns)}")
        trials[trial][turn], lines[model, test, trial] = row.text("answer"), row
    for (model, test, trial), row in lines.items():
        if len(own := found[model][test][trial]) < len(known[test].turns):
            raise row.error(f"{test} has {len(known[test].turns)} turns, and trial {trial + 1} answers {len(own)}")
    return {
        model: {
            test: {trial: [own[at] for at in sorted(own)] for trial, own in trials.items()}
            for test, trials in by_test.items()
        }
        for model, by_test in found.items()
    }


def families(file: TableFile) -> dict[str, str]:
    """Of the models in a file of answers that give one."""
    rows = records.read(file, _ANSWERS)
    models = usual_spellings(row.text("model") for row in rows)
    return {models[row.text("model")]: row.text("family") for row in rows if "family" in row.fields}


def _number(row: records.NamedRow, name: str, most: int, otherwise: int) -> int:
    """From 0, though the file counts from 1."""
    if name not in row.fields:
        return otherwise
    if not (text := row.text(name).removesuffix(".0")).isdecimal() or len(text) > 9 or not 1 <= int(text) <= most:
        raise row.error(f"its {name} is {brief(text)}, and should be from 1 to {most}")
    return int(text) - 1


def human_texts(file: TableFile) -> list[tuple[str, str]]:
    rows = records.read(file, {"text": ("answer", "response"), "task": ("prompt", "question")})
    return [(row.text("task"), row.text("text")) for row in rows]
