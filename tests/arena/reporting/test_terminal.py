"""What the command prints: the answer on one screen, and the rest on request."""

import contextlib
import json
import shlex
from pathlib import Path

import pytest
from rich.cells import cell_len

import arena
from arena.reporting.printing import Whereabouts, print_report
from arena.reporting.report import Report
from arena.reporting.tables import Table
from tests import gallery
from tests.provider import move, options_of
from tests.support import MODEL, command, play


def flat(text):
    return " ".join(text.split())


def assert_one_screen(text, columns=100):
    lines = text.splitlines()
    assert len(lines) <= 50
    assert max(cell_len(line) for line in lines if "report.html" not in line and "arena " not in line) <= columns


@pytest.mark.xdist_group("gallery")
@pytest.mark.parametrize("kind", gallery.RUNS)
def test_every_kind_of_run_is_answered_on_one_screen(kind, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "240")
    summary, report, _ = gallery.shown(kind)
    capsys.readouterr()
    summary._show(as_json=False, full=False)
    text = capsys.readouterr().out
    assert_one_screen(text)
    assert flat(report.findings[0]) in flat(text)
    assert text.index(report.findings[0][:20], len(report.title)) < text.index(f"\n{report.main_table.title}\n")
    assert all(flat(warning) in flat(text) for warning in summary.get("warnings", ()))
    assert f"Report: {summary['report']}" in text
    assert f"arena {report.next_step.command} {summary['run']}" in text
    summary._show(as_json=False, full=True)
    whole = flat(capsys.readouterr().out)
    assert all(flat(table.title) in whole for table in report.tables())
    assert all(flat(finding) in whole for finding in report.findings)


@pytest.mark.parametrize("columns", [60, 80, 100])
def test_no_report_is_too_large_for_one_screen(columns, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    long = "A deal with a void 名前 " * 200
    table = Table("Wide", [f"Column {at}" for at in range(12)], [["x" * 40, *[1.5] * 11]] * 500, "A note.")
    report = Report(long, [long] * 30, table, "Many matches.", [long] * 30, glossary=[("Wide", long)])
    print_report(report, Whereabouts(["runs/a"], "runs/a/report.html"))
    text = capsys.readouterr().out
    assert_one_screen(text, columns)
    assert "more warnings" in text
    assert "Warning: A deal" in text


def test_the_next_command_works_and_settles_more():
    first = command("run", "game=first_price_auction", "players=[random,nash]", "matches=4", "out=my run").stdout
    assert "There is no clear winner" in first
    advised = shlex.split(first.splitlines()[-1])[1:]
    assert advised == ["run", "my run", "matches=16"]
    assert "32 of 32 matches finished" in command(*advised).stdout


def test_a_run_that_lacks_label_orders_says_so_and_advises_playing_them(provider):
    game = "game=travellers_dilemma", "game.rounds=1", "opponents=[always:5]"
    first = command("run", *game, "players=[openai/a,openai/b]", f"llm.api_base={provider.url}", "out=run").stdout
    assert "the orders that weren't played" in " ".join(first.split())
    assert first.endswith("by playing every label order:\n  arena run run matches=16\n")
    assert "label order" not in command("run", "run", "matches=16").stdout


def test_an_open_audit_and_a_spent_budget_say_how_to_go_on(provider):
    served = f"llm.api_base={provider.url}"
    provider.behave = lambda body: move(options_of(body)[len(provider.requests) // 2 % 2])
    first = command("audit", "matching_pennies", MODEL, "precision=2", served, "out=audit").stdout
    assert "The audit can't tell" in first
    asked = len(provider.requests)
    command(*shlex.split(first.splitlines()[-1])[1:])
    assert len(provider.requests) > asked
    stopped = command("run", f"players=[{MODEL},nash]", "budget.calls=3", served, "out=run", status=3).stdout
    assert stopped.endswith("The budget is used up. To go on with a higher one:\n  arena run run budget.calls=6\n")
    assert command("report", "run").stdout.endswith("arena run run budget.calls=6\n")


@pytest.mark.parametrize(
    ("usd", "calls", "advised"),
    [(5, 3, "budget.calls=6"), (0.0001, 1000, "budget.usd=0.0064"), (0, 9, "budget.usd=1")],
)
def test_a_stop_doubles_only_the_limit_that_was_reached_until_a_call_fits(provider, usd, calls, advised):
    limits = f"budget.usd={usd}", f"budget.calls={calls}"
    served = "players=[openai/gpt-5.4-mini,nash]", f"llm.api_base={provider.url}", "game.rounds=4", "matches=1"
    stopped = command("run", *served, *limits, "out=run", status=3)
    assert stopped.stdout.endswith(f"\n  arena run run {advised}\n")
    assert stopped.stderr.endswith(f"Resume with: arena run run {advised}\n")
    assert command("report", "run").stdout.endswith(f"\n  arena run run {advised}\n")
    asked = len(provider.requests)
    with contextlib.suppress(arena.StoppedError):
        play("run", **{advised.split("=")[0]: float(advised.split("=")[1])})
    assert len(provider.requests) > asked


def test_advice_on_a_budget_starts_from_what_is_spent(provider):
    served = f"players=[{MODEL},tit_for_tat]", f"llm.api_base={provider.url}", "game.rounds=3"
    used_up = command("run", *served, "matches=4", "budget.calls=24", "out=run").stdout
    assert used_up.endswith(", with a higher budget:\n  arena run run matches=16 budget.calls=48\n")
    lowered = command("run", "run", "matches=8", "budget.calls=5", status=3)
    assert lowered.stderr.endswith("Resume with: arena run run budget.calls=40\n")


def test_a_pilot_that_its_budget_stops_goes_on_as_a_pilot(provider):
    served = "players=[openai/gpt-5.4-mini,nash]", f"llm.api_base={provider.url}"
    stopped = command("run", *served, "budget.calls=5", "--pilot", "out=run", status=3)
    assert "arena run run budget" not in stopped.stdout
    assert stopped.stderr.endswith("Resume with: arena run run --pilot budget.calls=10\n")
    command("run", "run", "--pilot", "budget.calls=10", status=3)
    assert len(provider.requests) == 10


def test_a_study_may_have_its_own_title():
    run = play(players=["defector", "cooperator"], matches=1, title="Who, if anyone, cooperates?")
    assert "<h1>Who, if anyone, cooperates?</h1>" in Path(run["report"]).read_text(encoding="utf-8")
    assert command("run", run["run"], "title=Rats, mostly").stdout.startswith("Rats, mostly\n")
    assert arena.verify(run["run"])["ok"]


def test_markup_and_controls_are_shown_as_text():
    Path("game.json").write_text(json.dumps(gallery.HOSTILE_GAME))
    for arguments in (["run", "game=game.json", "players=[nash,random]"], ["solve", "game.json"]):
        text = command(*arguments).stdout
        assert "[red]\\x1b[2J" in text
        assert "\x1b" not in text
