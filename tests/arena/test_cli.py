"""The command, as a shell sees it."""

import json
from pathlib import Path

import pytest

from tests.support import command, printed

DATE_NIGHT = """\
name: date_night
actions: [[Opera, Football], [Opera, Football]]
payoffs:
  - [[3, 2], [0, 0]]
  - [[0, 0], [2, 3]]
"""


def test_list_gives_ids_seats_and_summaries():
    (games,) = printed("list", "games")
    assert {"prisoners_dilemma", "battle_of_sexes", "ordinal"} <= {game["id"] for game in games}
    assert all(game.keys() == {"id", "seats", "summary"} for game in games)
    text = command("list").stdout
    assert all(name in text for name in ("stag_hunt", "tit_for_tat", "akata"))


def test_solve_prints_a_line_for_each_game():
    Path("date.yaml").write_text(DATE_NIGHT)
    date, pennies = printed("solve", "date.yaml", "matching_pennies")
    assert date["complete"]
    assert {"strategies": [["3/5", "2/5"], ["2/5", "3/5"]], "payoffs": ["6/5", "6/5"]} in date["equilibria"]
    assert "value" not in date
    assert pennies["value"] == 0
    assert "Opera 3/5, Football 2/5" in command("solve", "date.yaml").stdout


def test_run_report_export_and_verify_agree():
    (summary,) = printed("run", "players=[tit_for_tat,defector]", "game.rounds=1,10", "matches=2", "out=run")
    assert summary["matches"] == {"planned": 8, "finished": 8, "void": 0}
    assert [result["condition"] for result in summary["results"]] == [{"game.rounds": 1}, {"game.rounds": 10}]
    assert summary["results"][1]["players"]["tit_for_tat"]["payoff"]["mean"] == 9
    assert {path.name for path in Path("run").glob("[!.]*")} == {"config.yaml", "run.sqlite", "report.html"}
    Path("run/report.html").unlink()
    assert printed("report", "run") == [summary]
    assert Path("run/report.html").exists()
    matches = [json.loads(line) for line in command("export", "run", "matches").stdout.splitlines()]
    assert sorted(sum(match["payoffs"]) for match in matches) == [5] * 4 + [23] * 4
    assert "All 8 matches" in command("verify", "run").stdout


def test_the_tables_fit_80_columns_without_breaking_a_number(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    done = command(
        "run", "game=battle_of_sexes", "players=[suspicious_tit_for_tat,win_stay_lose_shift,nash]", "matches=8"
    )
    lines = done.stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert all(line.count("[") == line.count("]") for line in lines)
    assert lines[-3].endswith("report.html")
    assert "Playing 48 matches" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "game=prisoner_dilemma", "players=[nash,random]"], "did you mean 'prisoners_dilemma'?"),
        (["run", "players=[nash,", "random]"], "can't read the value of players"),
        (["run", "players=[openai/gpt-4o-mini,nash]"], "OPENAI_API_KEY"),
        (["run", "akatta"], "did you mean 'akata'?"),
        (["solve"], "name a game"),
        (["export", ".", "moves"], "is not a run"),
        (["list", "gams"], "did you mean 'games'?"),
        (["frobnicate"], "No such command"),
    ],
)
def test_bad_input_exits_with_2_in_a_few_lines(arguments, message):
    done = command(*arguments, status=2)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) <= 5
    assert not done.stdout
    assert not list(Path().iterdir())


def test_ctrl_c_inside_a_callback_from_c_still_interrupts():
    Path("slow.py").write_text(
        "import ctypes, signal, time\n"
        "ctypes.CFUNCTYPE(None)(lambda: signal.default_int_handler(signal.SIGINT, None))()\n"
        "for _ in range(500): time.sleep(0.01)\n"
        "def player(view): return 'Defect'\n"
    )
    assert "Interrupted" in command("run", "players=[slow.py:player,nash]", status=130, cwd=".").stderr
