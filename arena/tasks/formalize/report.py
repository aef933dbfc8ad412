"""A game from a description, or a model's score on the reference games, as sentences and tables."""

import shlex
from collections.abc import Iterator, Sequence

from arena.games.text import quoted
from arena.reporting.report import Report
from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, count, interval, shortened
from arena.tasks.solve.report import solution_tables

_STATUSES = {"ok": "valid", "shortened": "valid", "invalid": "invalid", "cut_off": "cut off", "refused": "refused"}
_SHARES = {"valid_at_once": "Valid at once", "valid": "Valid", "correct": "Correct"}
_STEPS = ["Step", "Question", "Answer", "Asked back"]
_GLOSSARY = [
    ("Valid", "The reply is a game that can be played and audited."),
    ("Correct", "It is the reference game, up to names, order and a positive rescaling of each player's payoffs."),
    ("[low, high]", "A 95% interval, with the descriptions taken as a sample."),
]
_OF_STEPS = ("Steps", "The small questions that were asked. Legal answers make a valid game, be they right or wrong.")


def contents(found: Json) -> Report:
    return _score(found) if "cases" in found else _game(found)


def _game(found: Json) -> Report:
    blocks, last = [*_tables(found)], found["attempts"][-1]
    tried = count(len(found["attempts"]), "attempt")
    if not found["valid"]:
        findings = [
            f"{found['model']} wrote no valid game in {tried}, so there is no game file.",
            f"In the last, {'which went in small steps, ' if 'steps' in last else ''}{last['error']}.",
            f"The attempts are kept in the record and the report. Try {_advice(last)} or a stronger model.",
        ]
        return Report(findings, across=blocks)
    file, declared = found.get("to", found["game_file"]), sum(each["declared"] for each in found["assumed"])
    if "steps" in last:
        forms = len(found["attempts"]) - 1
        after = f", after {count(forms, 'failed attempt')} at the whole form" if forms else ""
        origin = f"gave a valid game in small steps, by answering {count(len(last['steps']), 'question')}{after}"
        numbers = f"The game has {count(len(found['assumed']), 'number')} that the text doesn't state."
    else:
        origin = f"wrote a valid game, {quoted(found['game']['name'])}, in {tried}"
        numbers = (
            f"The model says that it assumed {count(declared, 'number')}, and the game has "
            f"{len(found['assumed']) - declared:,} more that the text doesn't state."
        )
    findings = [
        f"{found['model']} {origin}.",
        "Valid doesn't mean faithful: compare the game in words with your description.",
        numbers,
        f"Its file works in run, audit and solve, as in: arena solve {shlex.quote(file)}",
    ]
    return Report(
        findings, warnings=[f"It was not solved: {found['unsolved']}."] if "unsolved" in found else [], across=blocks
    )


def _advice(attempt: Json) -> str:
    if attempt["status"] == "cut_off":
        return "a higher llm.max_tokens"
    if "steps" in attempt and "max_steps" in attempt["error"]:
        return "a higher max_steps, if the game really is that large,"
    return "more repairs, a plainer description"


def _steps_rows(steps: Sequence[Json]) -> list[list[str]]:
    return [
        [str(at), step["question"], step["answer"] or "no legal answer", str(step["calls"] - 1)]
        for at, step in enumerate(steps, start=1)
    ]


def _tables(found: Json) -> Iterator[Table]:
    yield Table("The description", [""], [[line] for line in found["description"].splitlines() if line], brief=True)
    if found["valid"]:
        yield Table("The game in words", [""], [[each] for each in found["words"]])
        if found["assumed"]:
            rows = [
                [each["number"] or MISSING, "the model" if each["declared"] else "a search of the text", each["why"]]
                for each in found["assumed"]
            ]
            note = "A number that the text doesn't state may still follow from it."
            yield Table("Assumed numbers", ["Number", "Named by", "Why"], rows, note)
        yield from solution_tables(found["solution"] or {})
    attempts = [(str(at), each) for at, each in enumerate(found["attempts"], start=1)]
    if len(attempts) > 1 or not found["valid"]:
        rows = [
            [f"{at}, in steps" if "steps" in each else at, _STATUSES[each["status"]], each["error"] or MISSING]
            for at, each in attempts
        ]
        yield Table("Attempts", ["Attempt", "Result", "Error"], rows)
    if replies := [[at, each["reply"]] for at, each in attempts if "steps" not in each]:
        yield Table("Replies", ["Attempt", "Reply"], replies, brief=True)
    if steps := found["attempts"][-1].get("steps"):
        yield Table("Questions and answers", _STEPS, _steps_rows(steps), brief=True)


def _score(found: Json) -> Report:
    scores, overall, repairs = found["scores"], found["scores"]["all"], count(found["repairs"], "repair")
    shown = {key: name for key, name in _SHARES.items() if key != "valid_at_once" or found.get("method") != "steps"}
    shares = [
        [kind.capitalize(), str(own["cases"]), *(interval(own[key], True) for key in shown)]
        for kind, own in scores.items()
    ]
    cases = [
        [
            each["case"],
            each["kind"],
            "correct" if each["correct"] else "another game" if each["valid"] else _STATUSES[each["status"]],
            str(each["attempts"]),
            str(each.get("questions", MISSING)),
            shortened(each["error"] or MISSING),
        ]
        for each in found["cases"]
    ]
    tables = [
        Table("Each description", ["Case", "Kind", "Result", "Attempts", "Steps", "Last error"], cases).pruned(),
        Table("By kind of game", ["Kind", "Cases", *shown.values()], shares),
    ]
    limit = "in small steps" if found.get("method") == "steps" else f"with at most {repairs}"
    findings = [
        f"Of {count(overall['cases'], 'description')}, {found['model']} wrote a valid game for "
        f"{interval(overall['valid'], True)} and the correct one for {interval(overall['correct'], True)}, {limit}"
        f"{' and then in small steps' if found.get('method') == 'both' else ''}."
    ]
    if "steps" in found:
        stepped = [case for case in found["cases"] if "questions" in case]
        valid, correct = (sum(case[key] for case in stepped) for key in ("valid", "correct"))
        findings.append(
            f"Small steps were taken for {count(len(stepped), 'description')}. They gave {count(valid, 'valid game')}, "
            f"{correct:,} of them correct."
        )
        rows = [[name, *row] for name, steps in found["steps"].items() for row in _steps_rows(steps)]
        tables.append(Table("Questions and answers", ["Case", *_STEPS], rows, keys=2, brief=True))
    warnings = ["The descriptions and their reference games are model-labelled."]
    glossary = [*_GLOSSARY, _OF_STEPS] if "steps" in found else _GLOSSARY
    return Report(findings, "", warnings, tables, (), glossary, _methods(found))


def _methods(found: Json) -> str:
    described, repairs = count(len(found["cases"]), "description"), count(found["repairs"], "repair")
    whole = (
        f"We asked {found['model']} to write {described} as games in JSON, and sent a validator's errors back for at "
        f"most {repairs}."
    )
    questions = "one question at a time for the players, their moves, what they see and each payoff"
    asked = {
        "form": whole,
        "both": f"{whole} Where no valid game came and the model had not refused, we asked it {questions}.",
        "steps": f"For each of {described}, we asked {found['model']} {questions}.",
    }
    return (
        f"{asked[found.get('method', 'form')]} A game was correct if its sequence form was that of a model-labelled "
        "reference game, up to the names and order of players and moves and a positive affine rescaling of each "
        "player's payoffs."
    )
