"""A solved game as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NotRequired, TypedDict, TypeGuard, cast

from arena.families.markets.solution import MarketSolution
from arena.families.markets.tables import benchmark_table
from arena.families.matrix import solution as matrix
from arena.reporting.cells import Cell, Joined, Value, formatted, listed, text_of
from arena.reporting.tables import Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import count, figure, seat_name
from arena.tasks.solve.theory import PositionSolution, TheorySolution
from arena.tasks.solve.trees import ExtensiveFormSolution

_THEORY = {
    "payoffs": "Payoffs",
    "offers": "Offers, by round",
    "share_without_deadline": "First share, with no deadline",
    "levels": "Guesses of levels 0 to 4",
    "ai_share": "AI's share",
}
_SHORT = 9  # The most characters of a number that is shown whole, in a row that holds many.
_LONG = 41  # The same for a fraction in a tree's equilibrium, which has a row for each situation.


class SolvedGame(TypedDict):
    """What `solve` says of the game itself."""

    game: str
    player_names: NotRequired[list[str] | None]  # Not every stored solution has them.
    size: NotRequired[dict[str, int]]  # A tree's histories, ends and information_sets.


class SolvedTable(SolvedGame, matrix.NormalFormSolution):
    """A game that was solved in normal form."""


class SolvedTree(SolvedGame, ExtensiveFormSolution, matrix.SolutionConcepts):
    """A game whose equilibria were found on its tree, and any other concepts in normal form."""


def solution_tables(solution: Mapping[str, object]) -> Iterator[Table]:
    """The tables of any solution. Stored ones have no tag, so their keys tell the kind."""
    if "benchmarks" in solution:
        yield benchmark_table(str(solution["game"]), cast(MarketSolution, solution))
    if "theory" in solution:
        yield from _theory(str(solution["game"]), cast(TheorySolution, solution))
    if "first_moves" in solution:
        yield _positions(cast(SolvedGame, solution), cast(PositionSolution, solution))
    if _is_tree(solution):
        yield from _tree_equilibria(solution)
        yield from _concept_tables(solution)
    elif _is_table(solution):
        if "equilibria" in solution:
            yield _table_equilibria(solution)
        yield from _concept_tables(solution)


def _is_tree(solution: Mapping[str, object]) -> TypeGuard[SolvedTree]:
    equilibria = solution.get("equilibria")
    return isinstance(equilibria, list) and any("nash_conv" in equilibrium for equilibrium in equilibria)


def _is_table(solution: Mapping[str, object]) -> TypeGuard[SolvedTable]:
    return "actions" in solution


def _seats(solution: SolvedTable | SolvedTree) -> list[str]:
    return [seat_name(seat, solution.get("player_names")) for seat in range(len(solution["actions"]))]


def _value_title(player_names: Sequence[str] | None) -> str:
    return f"{player_names[0]}'s value" if player_names else "The first seat's value"


def _listed(value: object) -> Cell:
    """A number, or a list of them. Text stays as it is."""
    if isinstance(value, list | tuple):
        return listed((str(number), _listed(part)) for number, part in enumerate(value, start=1))
    return formatted(value + 0.0, "{:.6g}") if isinstance(value, int | float) else str(value)


def _theory(game: str, solution: TheorySolution) -> Iterator[Table]:
    figures: dict[str, object] = {name: value for name, value in solution["predictions"].items() if "." not in name}
    figures |= {key: solution.get(key) for key in _THEORY if solution.get(key) is not None}
    rows: list[list[Cell]] = [
        [_THEORY.get(name, name.replace("_", " ").capitalize()), _listed(value)] for name, value in figures.items()
    ]
    for name, payoffs in solution.get("solutions", {}).items():
        rows.append([f"{name.title().replace('_', '-')} solution", _listed(payoffs)])
    if strategy := solution.get("strategy"):
        rows.append(["Plays", _mix(strategy)])
    yield Table(f"{game}: {'in equilibrium' if rows else 'in theory'}", ["", ""], rows, solution["theory"])
    if bids := solution.get("bids"):
        yield Table("The bid function", ["Value or signal", "Bid"], [[*map(_listed, pair)] for pair in bids])
    if table := solution.get("table"):
        yield Table(table["title"], table["columns"], [[*map(_listed, row)] for row in table["rows"]])


def _positions(game: SolvedGame, solution: PositionSolution) -> Table:
    size, uniform = solution["size"], solution["uniform"]
    rows: list[list[Cell]] = [
        [_value_title(game.get("player_names")), _listed(solution["value"])],
        ["Best first moves", "; ".join(solution["first_moves"])],
        ["Its value in random play", _listed(uniform["value"])],
        ["Best responses to random play", _listed(uniform["best_responses"])],
    ]
    histories = f", in {size['histories']:,} histories" if size["histories"] else ""
    return Table(
        f"{game['game']}: solved by value iteration", ["", ""], rows, f"{size['positions']:,} positions{histories}."
    )


def _number(exact: str | float, longest_fraction: int = _SHORT, places: int = 6) -> Value:
    """A number of a solution. Exact text is written as it is unless it is long, and a float is rounded to `places`."""
    text = exact if isinstance(exact, str) else str(round(exact, places))
    is_long = len(text) > (longest_fraction if "/" in text else _SHORT)
    return Value(float(Fraction(exact)), figure if is_long else lambda _: text)


def _mix(shares: Mapping[str, str | float], longest_fraction: int = _SHORT, places: int = 6) -> Joined:
    """The moves that have weight, each with its probability. A sure move is written by its name alone."""
    played = {
        move: _number(share, longest_fraction, places)
        for move, share in shares.items()
        if (Fraction(share) if isinstance(share, str) else round(share, places))
    }
    if len(played) == 1:
        ((move, share),) = played.items()
        return Joined([(move, Value(share.number, lambda _: move))])
    gap = ": " if any(move[-1:].isdigit() for move in played) else " "  # Or 1 1/3 would read as a mixed fraction.
    return listed(("", Joined([move + gap, (move, share)])) for move, share in played.items())


def _mixes(solution: SolvedTable | SolvedTree, mixes: Iterable[Sequence[str | float]], places: int = 6) -> list[Cell]:
    by_seat = zip(solution["actions"], mixes, strict=True)
    return [_mix(dict(zip(moves, mix, strict=True)), places=places) for moves, mix in by_seat]


def _payoffs(exact: Sequence[str], longest_fraction: int = _SHORT) -> Joined:
    """A payoff for each seat. A fraction is followed by its decimal."""

    def with_decimal(payoff: Value) -> Value:
        text = text_of(payoff)
        return Value(payoff.number, lambda number: f"{text} ({figure(number)})") if "/" in text else payoff

    return listed((str(seat), with_decimal(_number(text, longest_fraction))) for seat, text in enumerate(exact, 1))


def _note(solution: SolvedTable | SolvedTree) -> str:
    if solution["complete"]:
        note = "These are all the extreme equilibria."
    elif solution["method"] == "sequence_form":
        note = "This method finds one equilibrium, not all: there may be others."
    else:
        note = "There may be others."
    if "value" in solution:
        note += f" {_value_title(solution.get('player_names'))} is {solution['value']:g}."
    return note


def _mixed_profiles(
    title: str, profiles: Sequence[matrix.MixedProfile], solution: SolvedTable | SolvedTree, note: str
) -> Table:
    rows: list[list[Cell]] = [
        [number, *_mixes(solution, profile["strategies"]), _payoffs(profile["payoffs"])]
        for number, profile in enumerate(profiles, start=1)
    ]
    return Table(title, ["", *_seats(solution), "Payoffs"], rows, note)


def _pure_profiles(title: str, profiles: Sequence[matrix.PureProfile], note: str = "") -> Table:
    columns = ["Moves", "Payoffs"]
    rows: list[list[Cell]] = [["/".join(profile["moves"]), _payoffs(profile["payoffs"])] for profile in profiles]
    for key in ("probability", "least_discount"):
        if profiles and key in profiles[0]:
            columns.append(key.replace("_", " ").capitalize())
            rows = [[*row, _number(profile[key])] for row, profile in zip(rows, profiles, strict=True)]
    return Table(title, columns, rows, note)


def _table_equilibria(solution: SolvedTable) -> Table:
    equilibria = count(len(solution["equilibria"]), "Nash equilibrium", "Nash equilibria")
    title = f"{solution['game']}: {equilibria} {'in whole strategies' if 'size' in solution else 'of one round'}"
    return _mixed_profiles(title, solution["equilibria"], solution, _note(solution))


def _tree_equilibria(solution: SolvedTree) -> Iterator[Table]:
    """A table for each equilibrium, with a row for each situation."""
    size, total = solution["size"], len(solution["equilibria"])
    for number, equilibrium in enumerate(solution["equilibria"], start=1):
        strategies, payoffs = equilibrium["strategies"], equilibrium["payoffs"]
        rows: list[list[Cell]] = [
            [seat_name(seat, solution.get("player_names")), caption, _mix(mix, _LONG)]
            for seat, strategy in enumerate(strategies)
            for caption, mix in strategy.items()
        ]
        notes = [f"Payoffs: {text_of(_payoffs(payoffs, _LONG))}."]
        if equilibrium["nash_conv"] > 1e-9:
            notes.append(f"NashConv: {equilibrium['nash_conv']:.2g}.")
        shares = [share for strategy in strategies for mix in strategy.values() for share in mix.values()]
        if any(len(text) > _LONG for text in [*shares, *payoffs]):
            notes.append("Long fractions are rounded here; --json has them whole.")
        if number == total:
            notes += [
                f"{size['histories']:,} histories, {size['information_sets']:,} information sets.",
                _note(solution),
            ]
        title = f"{solution['game']}: equilibrium {number} of {total} found by {solution['method']}"
        yield Table(title, ["Seat", "Situation", "Plays"], rows, " ".join(notes), keys=2)


def _concept_tables(solution: SolvedTable | SolvedTree) -> Iterator[Table]:
    """A table for each concept other than Nash equilibrium that the solution has."""
    kinds = {"correlated": solution.get("correlated"), "coarse correlated": solution.get("coarse_correlated")}
    for kind, correlated in kinds.items():
        if correlated:
            title = f"The {kind} equilibrium with the highest total"
            note = f"Expected payoffs: {text_of(_payoffs(correlated['payoffs']))}."
            yield _pure_profiles(title, correlated["cells"], note)
    if "dominance" in solution:
        yield _dominance(solution["dominance"], _seats(solution))
    if "minimax" in solution:
        yield _mixed_profiles("Minimax", [solution["minimax"]], solution, "What each seat can guarantee, and how.")
    if "pareto" in solution:
        yield _pure_profiles("The Pareto frontier of pure profiles", solution["pareto"])
    if "anarchy" in solution:
        yield _efficiency(solution["anarchy"])
    if "replicator" in solution:
        yield _replicator(solution["replicator"], solution)
    if (stable := solution.get("evolutionarily_stable")) is not None:
        yield _mixed_profiles("Evolutionarily stable", stable, solution, "" if stable else "No strategy is.")
    if "discount" in solution:
        title, best = "The best play that grim triggers sustain", solution["discount"]
        yield _pure_profiles(title, [best]) if best else _pure_profiles(title, [], "No pure profile is.")


def _dominance(dominance: matrix.IteratedDominance, seats: Sequence[str]) -> Table:
    rows: list[list[Cell]] = [
        [step["round"], seats[step["seat"]], step["move"], _mix(step["by"])] for step in dominance["eliminated"]
    ]
    left = " against ".join(", ".join(moves) for moves in dominance["survivors"])
    return Table("Iterated strict dominance", ["Round", "Seat", "Move", "Beaten by"], rows, f"What is left: {left}.")


def _efficiency(prices: matrix.PricesOfEquilibria) -> Table:
    rows: list[list[Cell]] = [
        ["Price of anarchy", prices["price_of_anarchy"] or "undefined"],
        ["Price of stability", prices["price_of_stability"] or "undefined"],
    ]
    note = "The highest total payoff over that of the worst, and of the best, equilibrium, if that is positive."
    doubt = "" if prices["complete"] else " There may be other equilibria."
    return Table("Efficiency", ["Measure", "Value"], rows, note + doubt)


def _replicator(path: matrix.ReplicatorPath, solution: SolvedTable | SolvedTree) -> Table:
    later = ("End", path["end"]) if path["settled"] else ("Average", path["average"])
    rows = [[name, *_mixes(solution, mixes, places=2)] for name, mixes in (("Start", path["start"]), later)]
    note = "It settles." if path["settled"] else "It keeps moving."
    return Table("Replicator dynamics", ["Shares", *_seats(solution)], rows, note)


def print_solution(solution: Mapping[str, object]) -> None:
    """Print a solution's tables in the terminal."""
    for table in solution_tables(solution):
        Terminal().table(table, 100, "in the JSON")
