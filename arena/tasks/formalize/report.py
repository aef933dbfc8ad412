"""The report on a game from a description, or on a model's score on the reference games."""

import shlex
from collections.abc import Iterator, Sequence

from arena.games.text import quoted
from arena.reporting.cells import Cell, estimated, listed
from arena.reporting.report import Report
from arena.reporting.tables import Table
from arena.reporting.text import count, interval, shortened
from arena.tasks.formalize.findings import (
    Attempt,
    CaseResult,
    FormalizationFindings,
    InterviewStep,
    NoValidGame,
    ReferenceScore,
    ShareName,
    ValidGame,
    is_score,
)
from arena.tasks.solve.report import solution_tables

_STATUSES = {"ok": "valid", "shortened": "valid", "invalid": "invalid", "cut_off": "cut off", "refused": "refused"}
_SHARE_COLUMNS: dict[ShareName, str] = {"valid_at_once": "Valid at once", "valid": "Valid", "correct": "Correct"}
_STEP_COLUMNS = ["Step", "Question", "Answer", "Asked back"]
_GLOSSARY = [
    ("Valid", "The reply is a game that can be played and audited."),
    ("Correct", "It is the reference game, up to names, order and a positive rescaling of each player's payoffs."),
    ("[low, high]", "A 95% interval, with the descriptions taken as a sample."),
]
_TITLE = "From a description to a game"
_STEP_TERM = ("Steps", "The small questions that were asked. Legal answers make a valid game, be they right or wrong.")


def formalization_report(findings: FormalizationFindings) -> Report:
    """The sentences and tables for findings of any of the three kinds."""
    if is_score(findings):
        return _score_report(findings)
    return _game_report(findings) if findings["valid"] else _failure_report(findings)


def _failure_report(findings: NoValidGame) -> Report:
    attempts = findings["attempts"]
    last = attempts[-1]
    manner = "which went in small steps, " if last.get("steps") else ""
    sentences = [
        f"{findings['model']} wrote no valid game in {count(len(attempts), 'attempt')}, so there is no game file.",
        f"In the last, {manner}{last['error']}.",
        f"The attempts are kept in the record and the report. Try {_advice(last)} or a stronger model.",
    ]
    tables = [*_attempt_tables(attempts)]
    return Report(_TITLE, sentences, tables[0], across=[_description_table(findings["description"]), *tables])


def _advice(attempt: Attempt) -> str:
    if attempt["status"] == "cut_off":
        return "a higher llm.max_tokens"
    if attempt.get("steps") and "max_steps" in str(attempt["error"]):
        return "a higher max_steps, if the game really is that large,"
    return "more repairs, a plainer description"


def _game_report(findings: ValidGame) -> Report:
    attempts, assumed = findings["attempts"], findings["assumed"]
    if steps := attempts[-1].get("steps"):
        origin = f"gave a valid game in small steps, by answering {count(len(steps), 'question')}"
        if len(attempts) > 1:
            origin += f", after {count(len(attempts) - 1, 'failed attempt')} at the whole form"
        numbers = f"The game has {count(len(assumed), 'number')} that the text doesn't state."
    else:
        origin = f"wrote a valid game, {quoted(findings['game']['name'])}, in {count(len(attempts), 'attempt')}"
        declared = sum(assumption["declared"] for assumption in assumed)
        numbers = (
            f"The model says that it assumed {count(declared, 'number')}, and the game has "
            f"{len(assumed) - declared:,} more that the text doesn't state."
        )
    file = findings.get("to", findings["game_file"])
    sentences = [
        f"{findings['model']} {origin}.",
        "Valid doesn't mean faithful: compare the game in words with your description.",
        numbers,
        f"Its file works in run, audit and solve, as in: arena solve {shlex.quote(file)}",
    ]
    warnings = [] if findings["solution"] else [f"It was not solved: {findings['unsolved']}."]
    tables = [*_game_tables(findings), *_attempt_tables(attempts)]
    return Report(_TITLE, sentences, _words_table(findings), warnings=warnings, across=tables)


def _description_table(description: str) -> Table:
    return Table("The description", [""], [[line] for line in description.splitlines() if line])


def _words_table(findings: ValidGame) -> Table:
    return Table("The game in words", [""], [[sentence] for sentence in findings["words"]])


def _game_tables(findings: ValidGame) -> Iterator[Table]:
    yield _description_table(findings["description"])
    yield _words_table(findings)
    if findings["assumed"]:
        rows = [
            [entry["number"] or None, "the model" if entry["declared"] else "a search of the text", entry["why"]]
            for entry in findings["assumed"]
        ]
        note = "A number that the text doesn't state may still follow from it."
        yield Table("Assumed numbers", ["Number", "Named by", "Why"], rows, note)
    if findings["solution"]:
        yield from solution_tables(findings["solution"])


def _attempt_tables(attempts: Sequence[Attempt]) -> Iterator[Table]:
    """How each attempt ended, unless the only one gave a game; and for the page, all that the model said."""
    results: list[list[Cell]] = []
    replies: list[list[Cell]] = []
    for number, attempt in enumerate(attempts, start=1):
        label: Cell = number
        if attempt.get("steps"):
            label = listed([("", number), ("method", "in steps")])
        else:
            replies.append([number, attempt["reply"]])
        results.append([label, _STATUSES[attempt["status"]], attempt["error"]])
    if any(attempt["error"] for attempt in attempts):
        yield Table("Attempts", ["Attempt", "Result", "Error"], results)
    if replies:
        yield Table("Replies", ["Attempt", "Reply"], replies)
    if steps := attempts[-1].get("steps"):
        yield Table("Questions and answers", _STEP_COLUMNS, _step_rows(steps))


def _step_rows(steps: Sequence[InterviewStep]) -> list[list[Cell]]:
    return [
        [number, step["question"], step["answer"] or "no legal answer", step["calls"] - 1]
        for number, step in enumerate(steps, start=1)
    ]


def _score_report(score: ReferenceScore) -> Report:
    overall = score["scores"]["all"]
    with_repairs = f"with at most {count(score['repairs'], 'repair')}"
    manners = {"form": with_repairs, "both": f"{with_repairs} and then in small steps", "steps": "in small steps"}
    sentences = [
        f"Of {count(overall['cases'], 'description')}, {score['model']} wrote a valid game for "
        f"{interval(overall['valid'], True)} and the correct one for {interval(overall['correct'], True)}, "
        f"{manners[score.get('method', 'form')]}."
    ]
    tables = [_cases_table(score["cases"]), _kinds_table(score)]
    glossary = [*_GLOSSARY]
    if transcripts := score.get("steps"):
        stepped = [result for result in score["cases"] if result["case"] in transcripts]
        valid = sum(result["valid"] for result in stepped)
        correct = sum(result["correct"] for result in stepped)
        sentences.append(
            f"Small steps were taken for {count(len(stepped), 'description')}. They gave {count(valid, 'valid game')}, "
            f"{correct:,} of them correct."
        )
        rows = [[case, *row] for case, steps in transcripts.items() for row in _step_rows(steps)]
        tables.append(Table("Questions and answers", ["Case", *_STEP_COLUMNS], rows, keys=2))
        glossary.append(_STEP_TERM)
    warnings = ["The descriptions and their reference games are model-labelled."]
    title = f"How well {score['model']} turns descriptions into games"
    return Report(
        title, sentences, tables[1], warnings=warnings, across=tables, glossary=glossary, methods=_methods(score)
    )


def _cases_table(results: Sequence[CaseResult]) -> Table:
    rows: list[list[Cell]] = []
    for result in results:
        verdict = _STATUSES[result["status"]]
        if result["valid"]:
            verdict = "correct" if result["correct"] else "another game"
        error = shortened(result["error"]) if result["error"] else None
        rows.append([result["case"], result["kind"], verdict, result["attempts"], result.get("questions"), error])
    return Table("Each description", ["Case", "Kind", "Result", "Attempts", "Steps", "Last error"], rows).pruned()


def _kinds_table(score: ReferenceScore) -> Table:
    columns = dict(_SHARE_COLUMNS)
    if score.get("method") == "steps":
        del columns["valid_at_once"]  # It is about whole forms, and none was asked for.
    rows: list[list[Cell]] = [
        [kind.capitalize(), shares["cases"], *(estimated(shares[name], is_share=True) for name in columns)]
        for kind, shares in score["scores"].items()
    ]
    return Table("By kind of game", ["Kind", "Cases", *columns.values()], rows)


def _methods(score: ReferenceScore) -> str:
    """The paragraph on methods, for a paper."""
    descriptions = count(len(score["cases"]), "description")
    whole = (
        f"We asked {score['model']} to write {descriptions} as games in JSON, and sent a validator's errors back for "
        f"at most {count(score['repairs'], 'repair')}."
    )
    questions = "one question at a time for the players, their moves, what they see and each payoff"
    asked = {
        "form": whole,
        "both": f"{whole} Where no valid game came and the model had not refused, we asked it {questions}.",
        "steps": f"For each of {descriptions}, we asked {score['model']} {questions}.",
    }
    return (
        f"{asked[score.get('method', 'form')]} A game was correct if its sequence form was that of a model-labelled "
        "reference game, up to the names and order of players and moves and a positive affine rescaling of each "
        "player's payoffs."
    )
