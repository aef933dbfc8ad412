"""The tables of the measures that a game's study stores."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, figure, interval, percent, short_names
from arena.tasks.play.tables import lineup_name

_SOURCES = {"random": "Random play", "blind": "Blind play"}
_PAYOFF = {"payoff": {"title": "Payoff", "share": False}}


def cell(estimate: Json | None, measure: Json) -> str:
    """A figure of theory has no interval, and a published one at most a range."""
    if not estimate or (estimate["low"] < estimate["high"] and "source" not in estimate):
        return interval(estimate, measure["share"])
    ends = dict.fromkeys(estimate[key] for key in ("low", "high"))
    return " to ".join(f"{100 * end:.4g}%" if measure["share"] else f"{end + 0.0:.4g}" for end in ends)


def _cells(found: Json, measures: Json) -> list[str]:
    return [cell(found.get(name), own) for name, own in measures.items()]


def _titles(measures: Json) -> list[str]:
    return [own["title"] for own in measures.values()]


def shown_measures(result: Json) -> dict[str, Json]:
    """A name with a dot is one part of a distribution, which has a table of its own."""
    return {name: own for name, own in result["game"].get("measures", {}).items() if "." not in name}


def _seat_measures(result: Json) -> dict[str, Json]:
    return {name: own for name, own in shown_measures(result).items() if own["by_seat"]}


def _note(result: Json) -> str:
    sources = dict.fromkeys(own["source"] for own in result.get("controls", {}).get("people", {}).values())
    cited = f" People: {'; '.join(sources)}."
    return f"{result['game']['theory']}{cited * bool(sources)}".strip()


def study_tables(result: Json) -> Iterator[Table]:
    game, names, measures = result["game"], short_names(result["players"]), shown_measures(result)
    if not measures:
        return
    controls = {source: own for source, own in result.get("controls", {}).items() if own.keys() & measures.keys()}
    controls = (
        {}
        if "benchmarks" in game
        else {_SOURCES.get(source, source[0].upper() + source[1:]): own for source, own in controls.items()}
    )
    shared, by_seat = {name: own for name, own in measures.items() if not own["by_seat"]}, _seat_measures(result)

    def beside(own: Json) -> list[list[str]]:
        return [[source, *_cells(figures, own)] for source, figures in controls.items() if figures.keys() & own.keys()]

    pairings = result["pairings"] if len(result["pairings"]) > 1 else []
    lead = [_note(result), game["chart"]]  # For the first table.
    if shared:
        rows = [["All matches", *_cells(result["overall"], shared)], *beside(shared)]
        rows += [[lineup_name(result, each["players"]), *_cells(each, shared)] for each in pairings]
        yield Table("Outcomes", ["", *_titles(shared)], rows, lead[0], lead[1])
        lead = ["", ""]
    rows = [[names[name], *_cells(player, by_seat)] for name, player in result["players"].items()]
    if any(each != MISSING for row in rows for each in row[1:]):
        yield Table("By player", ["Player", *_titles(by_seat)], rows + beside(by_seat), lead[0], lead[1])
    by_role = by_seat if "win_rate" in by_seat else _PAYOFF | by_seat
    rows = [
        [role, names[name], *_cells(player["roles"][role], by_role)]
        for role in result["overall"].get("roles", ())
        for name, player in result["players"].items()
        if role in player.get("roles", ())
    ]
    yield Table("By role", ["Role", "Player", *_titles(by_role)], rows, keys=2)
    yield _distribution(result)


def distributions(result: Json) -> tuple[list[str], dict[str, list[float]]]:
    """The parts of a game's distribution, and their shares for each player and each reference."""
    parts = {name: own["title"] for name, own in result["game"]["measures"].items() if "." in name}
    names, first = short_names(result["players"]), next(iter(parts), "")
    found = {names[name]: own for name, own in result["players"].items()}
    found |= {source.capitalize(): own for source, own in result.get("controls", {}).items()}
    return [*parts.values()], {
        name: [own[part]["mean"] for part in parts] for name, own in found.items() if first in own
    }


def _distribution(result: Json) -> Table:
    parts, shares = distributions(result)
    others = [source for source in ("Equilibrium", "People") if source in shares]
    rows = [
        [
            name,
            *map(percent, own),
            *(figure(sum(abs(a - b) for a, b in zip(own, shares[other], strict=True)) / 2) for other in others),
        ]
        for name, own in shares.items()
    ]
    note = "Distances are total variation, from 0 to 1. Sampling alone makes them larger, most of all in a small run."
    return Table("How often each", ["", *parts, *(f"From {other.lower()}" for other in others)], rows, note)


def persona_table(result: Json) -> Table:
    names = short_names(result["players"])
    measures = _PAYOFF | {"cooperation": {"title": "Cooperation", "share": True}} | _seat_measures(result)
    rows = [
        [names[name], f"{column}: {level}", *_cells(found, measures)]
        for name, player in result["players"].items()
        for column, levels in player.get("personas", {}).items()
        for level, found in levels.items()
    ]
    note = (
        "Columns of the file may go together, so a gap need not be due to the one that shows it. No correction is made "
        "for the number of splits."
    )
    return Table("By persona", ["Player", "Personas with", *_titles(measures)], rows, note, keys=2)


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
    """Of the measures that have values. Where a term has several meanings, each names its games."""
    games: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for result in results:
        for name, own in result["game"].get("measures", {}).items():
            if own["meaning"] and result["overall"].get(name):
                games[own["title"], own["meaning"]][result["game"]["title"]] = None
    titles = Counter(title for title, _ in games)
    return [(title + f" in {', '.join(own)}" * (titles[title] > 1), meaning) for (title, meaning), own in games.items()]
