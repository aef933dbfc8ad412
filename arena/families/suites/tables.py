"""The tables that go across the games of an experiment: a suite's scores, and models beside people."""

from collections.abc import Iterator

from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, interval, label, short_names
from arena.tasks.play.measure_tables import cell, shown_measures
from arena.tasks.play.tables import invalid_replies


def _game(result: Json) -> str:
    return label(result["condition"]) or str(result["game"]["title"])


def _compared(summary: Json) -> dict[str, str]:
    return short_names(
        {
            name: None
            for result in summary["results"]
            for name, own in result["players"].items()
            if own["role"] == "player"
        }
    )


def suite_tables(summary: Json) -> Iterator[Table]:
    key, names = summary["suite"]["measure"], _compared(summary)
    title = summary["results"][0]["game"]["measures"][key]["title"]
    ranked = sorted(summary["suite"]["players"].items(), key=lambda each: -each[1]["mean"] if each[1] else float("inf"))
    note = "The mean over the games below." + " A player has none if all its matches of some game are void." * (
        not ranked[-1][1]
    )
    worst = summary["suite"]["worst_case"] if summary["matches"]["void"] else {}
    note += " The worst case gives a player the least score for each match that it made void." * bool(worst)
    rows = [[names[name], interval(score), interval(worst.get(name))] for name, score in ranked]
    yield Table(title, ["Player", "Overall", "Worst case"], rows, note, "suite").pruned()
    met = [own["against"] for result in summary["results"] for name, own in result["players"].items() if name in names]
    rivals = [] if summary["results"][0]["seating"] == "alone" else sorted({rival for own in met for rival in own})
    rows = [
        [
            _game(result),
            names[name],
            interval(player.get(key)),
            *(interval(player["against"].get(rival, {}).get(key)) for rival in rivals),
            interval(player.get("regret")),
            invalid_replies(player),
        ]
        for result in summary["results"]
        for name in names
        if (player := result["players"].get(name))
    ]
    columns = [
        "Game",
        "Player",
        title,
        *(f"Against {names.get(rival, rival)}" for rival in rivals),
        "Regret",
        "Invalid replies",
    ]
    yield Table("By game", columns, rows, "Regret is in each game's own points.", keys=2).pruned()


def beside_theory(summary: Json) -> Table:
    """Of a game with published figures, the measures that have one; of any other, the first two with a prediction."""
    names, rows = _compared(summary), []
    for result in summary["results"]:
        measures, controls = shown_measures(result), result.get("controls", {})
        theory, people = controls.get("equilibrium", {}), controls.get("people", {})
        for name in [name for name in measures if name in people] or [name for name in measures if name in theory][:2]:
            own, lone = measures[name], result["seating"] == "alone"
            tables = {each["players"][0]: each for each in result["pairings"]} if lone else {}
            found = result["players"] if own["by_seat"] else tables or dict.fromkeys(names, result["overall"])
            figures = [*(found.get(player, {}) for player in names), theory, people]
            source = people.get(name, {}).get("source", MISSING)
            rows.append([_game(result), own["title"], *(cell(each.get(name), own) for each in figures), source])
    columns = ["Game", "Measure", *names.values(), "Equilibrium", "People", "Source"]
    note = "People's figures shift with stakes and subjects, so they are points of reference." * any(
        row[-1] != MISSING for row in rows
    )
    return Table("Beside theory" + " and people" * bool(note), columns, rows, note, "people", 2).pruned()


def is_one_study(summary: Json) -> bool:
    """Whether all conditions are of one game that has measures of its own."""
    games = [result["game"] for result in summary["results"]]
    return len({game["name"] for game in games}) == 1 and all(game.get("study") for game in games)


def by_condition(summary: Json) -> Table:
    """Where there are several players, their own measures are in the conditions' tables."""
    measures = {name: own for result in summary["results"] for name, own in shown_measures(result).items()}
    rows = []
    for result in summary["results"]:
        theory = result.get("controls", {}).get("equilibrium", {})
        for name, found in [(_game(result), result["overall"]), *[("  in equilibrium", theory)] * bool(theory)]:
            rows.append([name, *(cell(found.get(key), own) for key, own in measures.items())])
    columns = ["Condition", *(own["title"] for own in measures.values())]
    return Table("By condition", columns, rows, "Figures are over all players.", "statics").pruned()
