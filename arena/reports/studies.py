"""The tables of the measures that a game's study stores."""

from collections.abc import Iterator, Sequence

from arena.reports.tables import Json, Table, lineup_name
from arena.reports.text import MISSING, figure, interval, percent, short_names

_SOURCES = {"random": "Random play", "blind": "Blind play"}


def _cell(estimate: Json | None, measure: Json) -> str:
    if estimate and estimate["low"] == estimate["high"]:
        return f"{estimate['mean']:.1%}" if measure["share"] else figure(estimate["mean"])
    return interval(estimate, measure["share"])


def _cells(found: Json, measures: Json) -> list[str]:
    return [_cell(found.get(name), own) for name, own in measures.items()]


def _titles(measures: Json) -> list[str]:
    return [own["title"] for own in measures.values()]


def study_tables(result: Json) -> Iterator[Table]:
    game, names = result["game"], short_names(result["players"])
    measures = {name: own for name, own in game.get("measures", {}).items() if "." not in name}
    controls = {source: own for source, own in result.get("controls", {}).items() if own.keys() & measures.keys()}
    shared = {
        name: own
        for name, own in measures.items()
        if not own["by_seat"] or any(name in each for each in controls.values())
    }
    by_seat = {name: own for name, own in measures.items() if own["by_seat"]}
    pairings = result["pairings"] if len(result["pairings"]) > 1 else []
    rows = [["All matches", *_cells(result["overall"], shared)]]
    rows += [[_SOURCES.get(source, source.capitalize()), *_cells(own, shared)] for source, own in controls.items()]
    rows += [[lineup_name(result, each["players"]), *_cells(each, shared)] for each in pairings]
    if shared:
        yield Table("Outcomes", ["", *_titles(shared)], rows, game.get("note", ""), game["study"])
    rows = [[names[name], *_cells(player, by_seat)] for name, player in result["players"].items()]
    if any(cell != MISSING for row in rows for cell in row[1:]):
        yield Table("By player", ["Player", *_titles(by_seat)], rows, chart="" if shared else game["study"])
    by_role = by_seat if "win_rate" in by_seat else {"payoff": {"title": "Payoff", "share": False}} | by_seat
    rows = [
        [role, names[name], *_cells(player["roles"][role], by_role)]
        for role in result["overall"].get("roles", ())
        for name, player in result["players"].items()
        if role in player.get("roles", ())
    ]
    yield Table("By role", ["Role", "Player", *_titles(by_role)], rows, keys=2)


def ablation_table(result: Json) -> Table:
    def costs(line: Json, key: str) -> str:
        before, after = line["without"][key], line["with"][key]
        return (
            "unknown" if None in (before, after) else f"{figure(after, max(after, before))} ({_change(before, after)})"
        )

    names = short_names(result["players"])
    rows = [
        [
            names[line["player"]],
            f"+{line['module']}",
            interval(line["gain"]),
            "yes" if line["distinct"] else "no",
            *(costs(line, key) for key in ("calls", "input_tokens", "output_tokens", "usd")),
        ]
        for line in result.get("ablation", ())
    ]
    columns = ["Model", "Module", "Gain a match", "Beyond chance?", "Calls", "Tokens in", "Tokens out", "Dollars"]
    note = (
        "Gains are paired by deal, and all their intervals hold at once. Costs are for one seat in one match, with "
        "the change from the plain model."
    )
    return Table("Does it help?", columns, rows, note, "ablation", 2)


def _change(before: float, after: float) -> str:
    if not before or before == after:
        return f"+{figure(after - before, after)}"
    return (
        f"{after / before:.1f}x"
        if after >= 2 * before
        else f"{'+' if after > before else '-'}{percent(abs(after / before - 1))}"
    )


def glossary(results: Sequence[Json]) -> list[tuple[str, str]]:
    """Of the measures that have values."""
    terms = {
        own["title"]: own["meaning"]
        for result in results
        for name, own in result["game"].get("measures", {}).items()
        if own["meaning"] and result["overall"].get(name)
    }
    return list(terms.items())
