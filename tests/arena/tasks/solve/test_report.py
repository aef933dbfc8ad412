"""The tables of a solution, as a reader and as a spreadsheet get them."""

import csv
import io

import pytest

import arena
from arena.reporting.saving import as_csv
from arena.tasks.solve.report import solution_tables


def test_fractions_are_shown_exactly_and_saved_as_numbers():
    battle = {"actions": [["J", "F"]] * 2, "payoffs": [[[2, 1], [0, 0]], [[0, 0], [1, 2]]]}
    (table,) = solution_tables(arena.solve("matrix", **battle))
    shown = [row[1:] for row in table.texts()]
    assert ["J", "J", "2, 1"] in shown
    mixed = shown.index(["J 2/3, F 1/3", "J 1/3, F 2/3", "2/3 (0.67), 2/3 (0.67)"])
    saved = [*csv.DictReader(io.StringIO(as_csv(table)))]
    assert [float(saved[mixed][column]) for column in ("First seat, J", "Payoffs, 2")] == [2 / 3, 2 / 3]
    assert sorted(float(row["First seat, J"] or 0) for row in saved) == [0, 2 / 3, 1]


def test_a_tree_has_its_equilibrium_by_situation_and_other_concepts_in_whole_strategies():
    equilibrium, minimax = solution_tables(arena.solve("kuhn_poker", concept=["nash", "minimax"]))
    assert (equilibrium.columns, len(equilibrium.rows)) == (["Seat", "Situation", "Plays"], 12)
    (saved,) = csv.DictReader(io.StringIO(as_csv(minimax)))
    assert float(saved["Payoffs, 1"]) == pytest.approx(-1 / 18)
