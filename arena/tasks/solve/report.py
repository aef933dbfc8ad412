"""A solved game as tables of text."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from arena.families.markets.tables import benchmark_table
from arena.reporting.tables import Json, Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import count, figure, seat_name

_THEORY = {
    "payoffs": "Payoffs",
    "offers": "Offers, by round",
    "share_without_deadline": "First share, with no deadline",
    "levels": "Guesses of levels 0 to 4",
    "ai_share": "AI's share",
}
_SHORT = 9  # The most characters of a number that is shown whole, in a row that holds many.
_LONG = 41  # The same for a fraction in a tree's equilibrium, which has a row for each situation.


def solution_tables(solution: Json) -> Iterator[Table]:
    if "benchmarks" in solution:
        yield benchmark_table(solution)
    if "theory" in solution:
        yield from _theory(solution)
    if "first_moves" in solution:
        yield _positions(solution)
    if "equilibria" in solution:
        by_move = any(isinstance(each["strategies"][0], dict) for each in solution["equilibria"])
        yield from _by_situation(solution) if by_move else [_equilibria(solution)]
    for concept, table in _TABLES.items():
        if concept in solution:
            yield table(solution[concept], solution)


def _seat(solution: Json, seat: int) -> str:
    """A seat's name. Not every stored solution has the game's names for them."""
    return seat_name(seat, solution.get("player_names"))


def _seats(solution: Json) -> list[str]:
    return [_seat(solution, seat) for seat in range(len(solution["actions"]))]


def _value_title(solution: Json) -> str:
    return f"{_seat(solution, 0)}'s value" if solution.get("player_names") else "The first seat's value"


def _listed(value: Any) -> str:
    return ", ".join(f"{each + 0.0:.6g}" for each in (value if isinstance(value, list) else [value]))


def _theory(solution: Json) -> Iterator[Table]:
    figures = {name: own for name, own in solution["predictions"].items() if "." not in name}
    figures |= {key: solution[key] for key in _THEORY if solution.get(key) is not None}
    figures |= {f"{name.title()} solution": own for name, own in solution.get("solutions", {}).items()}
    rows = [
        [
            _THEORY.get(name, name.replace("_", " ").capitalize() if name.islower() else name.replace("_", "-")),
            _listed(own),
        ]
        for name, own in figures.items()
    ]
    rows += [
        ["Plays", _mix(own, [round(share, 6) for share in own.values()])] for own in [solution.get("strategy")] if own
    ]
    yield Table(f"{solution['game']}: {'in equilibrium' if rows else 'in theory'}", ["", ""], rows, solution["theory"])
    if bids := solution.get("bids"):
        yield Table("The bid function", ["Value or signal", "Bid"], [[*map(_listed, pair)] for pair in bids])
    if table := solution.get("table"):
        cells = [[each if isinstance(each, str) else _listed(each) for each in row] for row in table["rows"]]
        yield Table(table["title"], table["columns"], cells)


def _positions(solution: Json) -> Table:
    size, uniform = solution["size"], solution["uniform"]
    rows = [
        [_value_title(solution), _listed(solution["value"])],
        ["Best first moves", "; ".join(solution["first_moves"])],
        ["Its value in random play", _listed(uniform["value"])],
        ["Best responses to random play", _listed(uniform["best_responses"])],
    ]
    histories = f", in {size['histories']:,} histories" if size["histories"] else ""
    return Table(
        f"{solution['game']}: solved by value iteration", ["", ""], rows, f"{size['positions']:,} positions{histories}."
    )


def _number(text: str, longest_fraction: int = _SHORT) -> str:
    longest = longest_fraction if "/" in text else _SHORT
    return figure(float(Fraction(text))) if len(text) > longest else text


def _mix(labels: Iterable[str], shares: Iterable[Any], longest_fraction: int = _SHORT) -> str:
    pairs = [(label, str(share)) for label, share in zip(labels, shares, strict=True) if Fraction(str(share))]
    colon = ":" * any(label[-1:].isdigit() for label, _ in pairs)  # Or 1 1/3 would read as a mixed fraction.
    if len(pairs) == 1:
        return pairs[0][0]
    return ", ".join(f"{label}{colon} {_number(share, longest_fraction)}" for label, share in pairs)


def _payoffs(exact: Sequence[str], longest_fraction: int = _SHORT) -> str:
    shown = [_number(payoff, longest_fraction) for payoff in exact]
    return ", ".join(f"{payoff} ({figure(float(Fraction(payoff)))})" if "/" in payoff else payoff for payoff in shown)


def _note(solution: Json) -> str:
    if solution["complete"]:
        note = "These are all the extreme equilibria."
    elif solution["method"] == "sequence_form":
        note = "This method finds one equilibrium, not all: there may be others."
    else:
        note = "There may be others."
    return note + (f" {_value_title(solution)} is {solution['value']:g}." if "value" in solution else "")


def _profiles(title: str, profiles: Sequence[Json], solution: Json, note: str) -> Table:
    rows = [
        [str(number), *map(_mix, solution["actions"], each["strategies"]), _payoffs(each["payoffs"])]
        for number, each in enumerate(profiles, start=1)
    ]
    return Table(title, ["", *_seats(solution), "Payoffs"], rows, note)


def _equilibria(solution: Json) -> Table:
    found = count(len(solution["equilibria"]), "Nash equilibrium", "Nash equilibria")
    of = " in whole strategies" if "size" in solution else " of one round"
    return _profiles(f"{solution['game']}: {found}{of}", solution["equilibria"], solution, _note(solution))


def _by_situation(solution: Json) -> Iterator[Table]:
    size, total = solution["size"], len(solution["equilibria"])
    for number, equilibrium in enumerate(solution["equilibria"], start=1):
        strategies, payoffs = equilibrium["strategies"], equilibrium["payoffs"]
        rows = [
            [_seat(solution, seat), caption, _mix(mix, mix.values(), _LONG)]
            for seat, strategy in enumerate(strategies)
            for caption, mix in strategy.items()
        ]
        note = f"Payoffs: {_payoffs(payoffs, _LONG)}."
        if equilibrium["nash_conv"] > 1e-9:
            note += f" NashConv: {equilibrium['nash_conv']:.2g}."
        shares = [share for strategy in strategies for mix in strategy.values() for share in mix.values()]
        if any(len(text) > _LONG for text in [*shares, *payoffs]):
            note += " Long fractions are rounded here; --json has them whole."
        if number == total:
            note += (
                f" {size['histories']:,} histories, {size['information_sets']:,} information sets. {_note(solution)}"
            )
        title = f"{solution['game']}: equilibrium {number} of {total} found by {solution['method']}"
        yield Table(title, ["Seat", "Situation", "Plays"], rows, note, keys=2)


def _cells(title: str, cells: Sequence[Json], note: str = "") -> Table:
    extra = [key for key in ("probability", "least_discount") if cells and key in cells[0]]
    rows = [
        ["/".join(each["moves"]), _payoffs(each["payoffs"]), *(_number(each[key]) for key in extra)] for each in cells
    ]
    return Table(title, ["Moves", "Payoffs", *(key.replace("_", " ").capitalize() for key in extra)], rows, note)


def _correlated(found: Json, kind: str) -> Table:
    title = f"The {kind} equilibrium with the highest total"
    return _cells(title, found["cells"], f"Expected payoffs: {_payoffs(found['payoffs'])}.")


def _dominance(found: Json, solution: Json) -> Table:
    rows = [
        [str(each["round"]), _seat(solution, each["seat"]), each["move"], _mix(each["by"], each["by"].values())]
        for each in found["eliminated"]
    ]
    left = " against ".join(", ".join(own) for own in found["survivors"])
    return Table("Iterated strict dominance", ["Round", "Seat", "Move", "Beaten by"], rows, f"What is left: {left}.")


def _anarchy(found: Json, _: Any) -> Table:
    rows = [
        [f"Price of {key}", figure(price) if (price := found[f"price_of_{key}"]) else "undefined"]
        for key in ("anarchy", "stability")
    ]
    note = "The highest total payoff over that of the worst, and of the best, equilibrium, if that is positive."
    return Table(
        "Efficiency", ["Measure", "Value"], rows, note + " There may be other equilibria." * (not found["complete"])
    )


def _replicator(found: Json, solution: Json) -> Table:
    actions = solution["actions"]
    rows = [
        [
            key.capitalize(),
            *(_mix(own, [round(share, 2) for share in mix]) for own, mix in zip(actions, found[key], strict=True)),
        ]
        for key in (("start", "end") if found["settled"] else ("start", "average"))
    ]
    columns = ["Shares", *_seats(solution)]
    return Table("Replicator dynamics", columns, rows, "It settles." if found["settled"] else "It keeps moving.")


_TABLES: dict[str, Any] = {
    "correlated": lambda found, _: _correlated(found, "correlated"),
    "coarse_correlated": lambda found, _: _correlated(found, "coarse correlated"),
    "dominance": _dominance,
    "minimax": lambda found, solution: _profiles(
        "Minimax", [found], solution, "What each seat can guarantee, and how."
    ),
    "pareto": lambda found, _: _cells("The Pareto frontier of pure profiles", found),
    "anarchy": _anarchy,
    "replicator": _replicator,
    "evolutionarily_stable": lambda found, solution: _profiles(
        "Evolutionarily stable", found, solution, "" if found else "No strategy is."
    ),
    "discount": lambda found, _: _cells(
        "The best play that grim triggers sustain", [found] if found else [], "" if found else "No pure profile is."
    ),
}


def print_solution(solution: Json) -> None:
    for table in solution_tables(solution):
        Terminal().table(table, 100, "in the JSON")
