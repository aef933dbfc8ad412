"""A game from a description, or a model's score on the reference games, as sentences and tables."""

import shlex
from collections.abc import Iterator

from arena.games.text import quoted
from arena.reports.contents import Block, Contents
from arena.reports.solutions import solution_tables
from arena.reports.tables import Json, Table
from arena.reports.text import MISSING, count, interval, shortened

_STATUSES = {"ok": "valid", "shortened": "valid", "invalid": "invalid", "cut_off": "cut off", "refused": "refused"}
_SHARES = {"valid_at_once": "Valid at once", "valid": "Valid", "correct": "Correct"}
_GLOSSARY = [
    ("Valid", "The reply is a game that can be played and audited."),
    ("Correct", "It is the reference game, up to names, order and a positive rescaling of each player's payoffs."),
    ("[low, high]", "A 95% interval, with the descriptions taken as a sample."),
]


def contents(found: Json) -> Contents:
    return _score(found) if "cases" in found else _game(found)


def _game(found: Json) -> Contents:
    blocks, tried = [Block(table, None) for table in _tables(found)], count(len(found["attempts"]), "attempt")
    if not found["valid"]:
        last = found["attempts"][-1]
        advice = "a higher llm.max_tokens" if last["status"] == "cut_off" else "more repairs, a plainer description"
        findings = [
            f"{found['model']} wrote no valid game in {tried}, so there is no game file.",
            f"In the last, {last['error']}.",
            f"The attempts are kept in the record and the report. Try {advice} or a stronger model.",
        ]
        return Contents(findings, across=blocks)
    file, declared = found.get("to", found["game_file"]), sum(each["declared"] for each in found["assumed"])
    findings = [
        f"{found['model']} wrote a valid game, {quoted(found['game']['name'])}, in {tried}.",
        "Valid doesn't mean faithful: compare the game in words with your description.",
        f"The model says that it assumed {count(declared, 'number')}, and the game has "
        f"{len(found['assumed']) - declared:,} more that the text doesn't state.",
        f"Its file works in run, audit and solve, as in: arena solve {shlex.quote(file)}",
    ]
    return Contents(
        findings, warnings=[f"It was not solved: {found['unsolved']}."] if "unsolved" in found else [], across=blocks
    )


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
        rows = [[at, _STATUSES[each["status"]], each["error"] or MISSING] for at, each in attempts]
        yield Table("Attempts", ["Attempt", "Result", "Error"], rows)
    yield Table("Replies", ["Attempt", "Reply"], [[at, each["reply"]] for at, each in attempts], brief=True)


def _score(found: Json) -> Contents:
    scores, overall, repairs = found["scores"], found["scores"]["all"], count(found["repairs"], "repair")
    shares = [
        [kind.capitalize(), str(own["cases"]), *(interval(own[key], True) for key in _SHARES)]
        for kind, own in scores.items()
    ]
    cases = [
        [
            each["case"],
            each["kind"],
            "correct" if each["correct"] else "another game" if each["valid"] else _STATUSES[each["status"]],
            str(each["attempts"]),
            shortened(each["error"] or MISSING),
        ]
        for each in found["cases"]
    ]
    tables = [
        Table("Each description", ["Case", "Kind", "Result", "Attempts", "Last error"], cases).pruned(),
        Table("By kind of game", ["Kind", "Cases", *_SHARES.values()], shares),
    ]
    described = count(overall["cases"], "description")
    finding = (
        f"Of {described}, {found['model']} wrote a valid game for {interval(overall['valid'], True)} and the correct "
        f"one for {interval(overall['correct'], True)}, with at most {repairs}."
    )
    methods = (
        f"We asked {found['model']} to write {described} as games in JSON, and sent a validator's errors back for at "
        f"most {repairs}. A game was correct if its sequence form was that of a model-labelled reference game, up to "
        "the names and order of players and moves and a positive affine rescaling of each player's payoffs."
    )
    warnings = ["The descriptions and their reference games are model-labelled."]
    return Contents([finding], "", warnings, [Block(each, None) for each in tables], (), _GLOSSARY, methods)
