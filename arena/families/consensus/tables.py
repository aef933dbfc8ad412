"""The tables of the consensus game's rules for ranking answers."""

from collections.abc import Iterator

from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, interval, short_names

RULES = {
    "g": "G: the generator",
    "mi": "MI: generator times judge",
    "sc": "SC: the generator, normalised",
    "d": "D: the judge, normalised",
    "er_g": "ER-G: the generator in equilibrium",
    "er_d": "ER-D: the judge in equilibrium",
}


def pairs(result: Json) -> list[tuple[str, Json]]:
    names = short_names(result["players"])
    return [
        (" judged by ".join(names[name] for name in dict.fromkeys(each["players"])), each)
        for each in result["pairings"]
        if "answers" in each
    ]


def ranking_tables(result: Json) -> Iterator[Table]:
    rows = [
        [
            name,
            title,
            interval(own[f"accuracy_{rule}"], True),
            *([interval(gain["gain"], True), "yes" if gain["distinct"] else "no"] if gain else [MISSING] * 2),
        ]
        for name, own in pairs(result)
        for rule, title in RULES.items()
        for gain in [own["gains"].get(rule)]
        if own["accuracy_g"]
    ]
    note = "Gains are paired by question, and a model's five hold at once."
    yield Table("Accuracy", ["Model", "Rule", "Right", "Gain over G", "Beyond chance?"], rows, note, "accuracies", 2)
    rows = [
        [name, *(interval(own[key], True) for key in ("agreement_before", "agreement_after", "understood"))]
        for name, own in pairs(result)
    ]
    note = "How often generator and judge rank the same answer first: SC and D before, ER-G and ER-D after."
    yield Table(
        "Agreement",
        ["Model", "Before", "In equilibrium", result["game"]["measures"]["understood"]["title"]],
        rows,
        note,
    )
    rows = [
        [
            name,
            each["question"],
            each["er_d"],
            MISSING if each["right"] is None else "yes" if each["er_d"] in each["right"] else "no",
        ]
        for name, own in pairs(result)
        for each in own["answers"]
    ]
    yield Table(
        "Answers, by ER-D",
        ["Model", "Question", "Answer", "Right?"],
        rows,
        "--json has those of every rule.",
        brief=bool(result["overall"]["accuracy_g"]),
    )
