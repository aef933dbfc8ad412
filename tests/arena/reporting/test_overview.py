"""The table of conditions."""

import csv
from pathlib import Path

import arena
from tests.support import play


def test_a_player_is_shown_its_own_gain(monkeypatch):
    """Against a defector, cooperating gives up 1 a round, and defecting nothing."""
    for function in ("draw", "files"):
        monkeypatch.setattr(f"arena.reporting.charts.{function}", lambda *_: [])
    run = play(players=["cooperator", "defector"], opponents=["nash"], sweep={"game.rounds": [1, 2, 3]})
    arena.report(run["run"], to="paper")
    (table,) = Path("paper").glob("main-table.csv")
    rows = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
    shown = {(row["Player"], float(row["Best-reply gain"])) for row in rows}
    assert shown == {("cooperator", 1), ("cooperator", 2), ("cooperator", 3), ("defector", 0)}


def test_a_sweep_gives_the_heat_map():
    run = play(
        "calvano",
        matches=2,
        learning={"beta": 1e-3, "patience": 1000},
        sweep={"learning.alpha": [0.1, 0.2], "learning.delta": [0, 0.9]},
    )
    assert len(run["results"]) == 4
    assert not run["results"][0]["game"]["as_published"]
    assert "learning.delta</text>" in Path(run["report"]).read_text(encoding="utf-8")
