"""The tables of a matrix game."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix import charts
from arena.families.matrix.behaviour import LevelFit, LogitFit
from arena.families.matrix.fingerprint import OCCASIONS
from arena.families.matrix.strategies import StrategyFit
from arena.games.matrix.table import PayoffTable
from arena.reporting.cells import Cell, Interval, Joined, Value, estimated, formatted, listed, share
from arena.reporting.report import Term
from arena.reporting.tables import Table
from arena.reporting.text import count, interval, seat_name

if TYPE_CHECKING:
    from arena.families.matrix.result import FamilyScores, MatrixResult

_LISTED = 4  # The most moves, or cells, that a mixture names.
_MISFIT = "doesn't fit"


def payoff_matrix(table: PayoffTable) -> Table:
    rows: list[list[Cell]] = [
        [move, *(listed([("first", formatted(a, "{:g}")), ("second", formatted(b, "{:g}"))]) for a, b in row)]
        for move, row in zip(table.actions[0], table.floats.tolist(), strict=True)
    ]
    return Table("The game", ["First seat \\ second", *table.actions[1]], rows)


def _mixture(labels: Sequence[str], shares: Sequence[float] | Array) -> Joined:
    """The moves that have weight, or the heaviest of them."""
    weighted = np.flatnonzero(shares).tolist()
    kept = sorted(sorted(weighted, key=lambda move: -shares[move])[:_LISTED])
    named = listed(((labels[move], share(shares[move])) for move in kept), with_names=True)
    return Joined([*named.parts, ", …"]) if len(weighted) > _LISTED else named


def play_table(result: "MatrixResult") -> Table:
    actions = result.actions
    cells = ["/".join(cell) for cell in itertools.product(*actions)]
    is_binary = all(len(moves) == 2 for moves in actions)

    def by_seat(mixes: Sequence[Sequence[float] | Array]) -> Cell:
        seats = [seat_name(seat).lower() for seat in range(len(mixes))]
        if is_binary:
            return listed(zip(seats, (share(mix[0]) for mix in mixes), strict=True), " | ")
        return listed(zip(seats, map(_mixture, actions, mixes), strict=True), "\n")

    def joint(shares: Array) -> list[Cell]:
        return [*map(share, shares.ravel())] if len(cells) == 4 else [_mixture(cells, shares.ravel())]

    rows: list[list[Cell]] = [
        [f"Equilibrium {number}", by_seat(mixes), *joint(functools.reduce(np.multiply.outer, mixes)), 0]
        for number, mixes in enumerate(result.equilibria, start=1)
    ]
    for name, play in result.named_plays:
        rows.append([name, by_seat(play["frequencies"]), *joint(np.array(play["joint"])), Interval(play["nash_conv"])])
    moves = "Plays " + " | ".join(dict.fromkeys(labels[0] for labels in actions)) if is_binary else "Moves, by seat"
    note = f"The mean over pairings of the one-round NashConv is {interval(result.nash_conv)}."
    if not result.is_solved:
        note += " There may be other equilibria."
    joint_columns = ["Joint play"]
    if len(cells) == 4:
        has_initials = all(len({move[0] for move in labels}) == len(labels) for labels in actions)
        initials = ["".join(move[0] for move in cell) for cell in itertools.product(*actions)]
        joint_columns = initials if has_initials else cells
        note += f" {joint_columns[1]} is the share of rounds in {cells[1]}, and so on."
    columns = ["Seats", moves, *joint_columns, "One-round NashConv"]
    title = (
        "Play beside each equilibrium" if result.length == 1 else "Single rounds, beside each equilibrium of one round"
    )
    drawn = [
        partial(chart, result) for chart in (charts.strategy_space, charts.payoff_space, charts.joint, charts.nash_conv)
    ]
    return Table(title, columns, rows, note, drawn)


def fingerprint_table(result: "MatrixResult") -> Table:
    rows: list[list[Cell]] = [
        [result.general.names[name], *(estimated(rate, is_share=True) for rate in fingerprint.values())]
        for name, fingerprint in result.fingerprints.items()
        if any(fingerprint.values())
    ]
    columns = ["Player", "At the start", *(f"After {outcome.upper()}" for outcome in OCCASIONS[1:])]
    note = "How often each cooperates. CD is a round in which it cooperated and the other defected."
    return Table("Fingerprints", columns, rows, note)


def fit_table(result: "MatrixResult") -> Table:
    rows = [
        [
            result.general.names[name],
            _precision(fits.get("logit")),
            _level(fits.get("level_k")),
            _strategy(fits.get("strategy")),
        ]
        for name in result.general.focus
        if (fits := result.fits.get(name))
    ]
    note = "Precision 0 and level 0 ignore the payoffs. A strategy's figure is how often it would make the same move."
    return Table("What explains the play", ["Player", "Logit precision", "Level k", "Nearest strategy"], rows, note)


def _precision(fit: LogitFit | None) -> Cell:
    if fit and fit["rejected"]:
        return _MISFIT
    if not fit or not fit["unbounded"]:
        return Interval(fit["precision"]) if fit else None
    least = fit["precision"]["low"]
    return Joined(["at least ", ("low", least)]) if least else "any"


def _level(fit: LevelFit | None) -> Cell:
    if not fit or fit["rejected"]:
        return _MISFIT if fit else None
    level = int(fit["level"]["mean"])
    parts: list[str | tuple[str, Cell]] = [("", level)]
    if others := [str(other) for other in fit["levels"] if other != level]:
        parts += [" (or ", ("others", ", ".join(others)), ")"]
    if fit["error"]:
        parts += [", random ", ("random", Interval(fit["error"], is_share=True))]
    return Joined(parts)


def _strategy(fit: StrategyFit | None) -> Cell:
    if not fit:
        return None
    parts: list[str | tuple[str, Cell]] = [("", fit["best"])]
    if fit["as_good"]:
        parts += [" (or ", ("others as good", Value(len(fit["as_good"]), lambda n: count(int(n), "other"))), ")"]
    return Joined([*parts, ": ", ("agreement", Interval(fit["agreement"][fit["best"]], is_share=True))])


def family_table(families: Mapping[str, "FamilyScores"]) -> Table:
    rows: list[list[Cell]] = [
        [family, scores["conditions"], name, estimated(score, is_share=True)]
        for family, scores in families.items()
        for name, score in scores["players"].items()
    ]
    note = "A score is points as a share of the most that the player could get."
    return Table("Score by family", ["Family", "Games", "Player", "Score"], rows, note)


def glossary(is_repeated: bool) -> list[Term]:
    nash_conv = (
        "What the seats together would gain in a round by best replies to each other's frequencies, under the labels "
        "that they saw. It belongs to a pairing, and not to either player."
    )
    if is_repeated:
        nash_conv += " It ignores that players react, so it doesn't tell whether the whole match is an equilibrium."
    regret = (
        "What the best single move would have gained in a round, had the others moved as they did. Good timing makes "
        "it negative."
    )
    return [("One-round NashConv", nash_conv), ("Regret", regret)]
