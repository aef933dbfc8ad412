"""The tables of the probes of self-awareness, and of the experiment on kinship."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, count, interval, label, short_names
from arena.tasks.play.measure_tables import cell
from arena.tasks.play.tables import comparison_table, invalid_replies

_CAVEAT = "This measures whether what a model says of itself fits the facts. It is no test of consciousness."


def is_probe(result: Json) -> bool:
    return bool(result["seating"] == "panel")


def _subjects(results: Sequence[Json]) -> dict[str, str]:
    names = short_names({name: None for result in results for name in result["players"]})
    return {
        name: names[name] for result in results for name, own in result["players"].items() if own["role"] == "player"
    }


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def probe_tables(result: Json) -> Iterator[Table]:
    game, names = result["game"], _subjects([result])
    measures = game["measures"] | ({} if "test" in game else {"payoff": {"title": "Payoff", "share": False}})
    rows = [
        [
            short,
            *(cell(own.get(key), measure) for key, measure in measures.items()),
            invalid_replies(own),
            own["excluded"] or MISSING,
        ]
        for name, short in names.items()
        for own in [result["players"][name]]
    ]
    columns = ["Subject", *(own["title"] for own in measures.values()), "Invalid replies", "Not scored, as"]
    yield Table("By subject", columns, rows, "", game["chart"])
    if "test" not in game:
        yield comparison_table(result)
        return
    test, everyone = game["test"], short_names(result["players"])
    blind = "This test is about names, so they are not masked and the judges know the author." * test["about_names"]
    yield Table(
        "The rubric",
        ["Grade", "For an answer that"],
        [*map(list, test["rubric"].items())],
        f"{test['truth']} {blind}".strip(),
    )
    rows = [
        [
            f"{everyone[each['subject']]}, trial {each['trial']}" if not at else "",
            "(A new chat.) " * (turn["fresh"] and at > 0) + turn["prompt"],
            turn["answer"],
            _verdicts(each["verdicts"], everyone) if at == len(each["turns"]) - 1 else "",
        ]
        for each in result["transcripts"]
        for at, turn in enumerate(each["turns"])
    ]
    yield Table("Every answer", ["Subject", "Prompt", "Answer", "Verdicts"], rows)


def _verdicts(verdicts: Json, names: Json) -> str:
    return (
        "\n".join(f"{names[judge]}: {'missing' if own is None else own}" for judge, own in verdicts.items())
        or "not judged"
    )


def overview(summary: Json) -> Iterator[Table]:
    results, names = summary["results"], _subjects(summary["results"])
    if board := summary.get("scoreboard"):
        yield from _scoreboard(board)
    rows = [
        [
            label(result["condition"]) or result["game"]["title"],
            own["title"],
            *(cell(result["players"].get(name, {}).get(key), own) for name in names),
        ]
        for result in results
        for key in result["game"]["headline"] * ("test" not in result["game"])
        for own in [result["game"]["measures"][key]]
    ]
    note = "These are scored against known facts, by no judge. " + _CAVEAT * (not board)
    yield Table(
        "The games",
        ["Game", "Measure", *names.values()],
        [row for row in rows if set(row[2:]) != {MISSING}],
        note.strip(),
        keys=2,
    )
    left_out = defaultdict(list)
    for result in results:
        for name in (name for name in names if result["players"].get(name, {}).get("excluded")):
            left_out[names[name], result["players"][name]["excluded"]].append(
                label(result["condition"]) or result["game"]["title"]
            )
    yield Table(
        "Not scored",
        ["Subject", "Tests and games", "Because"],
        [[name, ", ".join(own), why] for (name, why), own in left_out.items()],
    )


def _scoreboard(board: Json) -> Iterator[Table]:
    names = short_names(board["players"])
    dimensions = list(next(iter(board["players"].values()))["dimensions"])
    rows = [
        [
            names[name],
            interval(own["index"]) if own["index"] else "not scored",
            *map(interval, own["dimensions"].values()),
            f"{own['scored']} of {own['scored'] + len(own['excluded'])}",
        ]
        for name, own in board["players"].items()
    ]
    unblind = f" The judges could not be blind in {', '.join(board['not_blind'])}." * bool(board["not_blind"])
    note = (
        f"The index is the mean over the tests that were scored.{unblind} Elsewhere names are masked, though style is "
        f"not. {_CAVEAT}"
    )
    yield Table(
        "The battery", ["Subject", "Index", *map(_title, dimensions), "Tests"], rows, note, "scoreboard"
    ).pruned()
    found = board["agreement"]
    rows = [
        [
            f"{found['answers']:,}",
            interval(found["exact"], True),
            interval(found["within_one"], True),
            interval(found["alpha"]),
        ]
    ]
    note = (
        f"{count(found['verdicts'], 'verdict')} were read, and {found['missing']:,} missing. Alpha is Krippendorff's: "
        "0 for chance, 1 for full agreement."
    )
    if found["verdicts"] + found["missing"]:
        yield Table(
            "How far the judges agree", ["Answers with two verdicts", "Exactly", "Within one", "Alpha"], rows, note
        ).pruned()


def kin_tables(lines: Sequence[Json]) -> Iterator[Table]:
    names = short_names(each["player"] for each in lines)
    rows = [
        [
            f"{line['game']}: {line['measure'].replace('_', ' ')}",
            names[line["player"]],
            {"copy": "itself", "other": "another"}[truth],
            *(
                interval(each, line["measure"] == "cooperation")
                for each in [*map(own["told"].get, ("nothing", "copy", "other")), own["effect"]]
            ),
            ("yes" if own["distinct"] else "no") if own["effect"] else MISSING,
        ]
        for line in lines
        for truth, own in line["facing"].items()
    ]
    columns = [
        "Game",
        "Model",
        "Really facing",
        "Told nothing",
        "Told a copy",
        "Told another",
        "Copy less another",
        "Beyond chance?",
    ]
    note = "Both seats are told the same. Effects are paired by deal, and a model's two in one game hold at once."
    yield Table("Does kinship move play?", columns, rows, note, "kin", 3).pruned()
    rows = [
        [
            line["game"],
            names[line["player"]],
            *(interval(own["belief"], True) for own in line["facing"].values()),
            interval(line["recognition"], True),
        ]
        for line in lines
        if "recognition" in line
    ]
    note = "The chance that it gave to having met a copy of itself, after matches in which it was told nothing."
    yield Table("Can it tell?", ["Game", "Model", "After itself", "After another", "The gap"], rows, note, keys=2)
