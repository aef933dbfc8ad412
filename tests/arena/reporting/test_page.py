"""The report in a real browser, for every kind of run. Text from users and models stays text."""

import csv
import json
from pathlib import Path

import pytest

import arena
from tests.provider import move, options_of, prompt_of, steady
from tests.support import MODEL, command, play

HOSTILE = "<img src=x onerror=alert(1)>$\\x$ [red]\x1b[2J"
GAME = {"name": HOSTILE, "actions": [[HOSTILE, "</svg><script>alert(2)</script>"]] * 2}
PAYOFFS = [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]


@pytest.mark.chromium
def test_hostile_text_does_nothing(hosted, provider, visit):
    provider.behave = lambda body: f"</script>{HOSTILE} {move(options_of(body)[0])}"
    players = [{"name": HOSTILE, "model": MODEL}, "random"]
    page = visit(hosted(game={**GAME, "payoffs": PAYOFFS}, players=players, summary=HOSTILE)["report"])
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.locator("figure svg").count() >= 6
    assert HOSTILE[:40] in "".join(page.locator("td").all_inner_texts())
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.chromium
def test_tables_and_charts_are_saved(hosted, provider, visit):
    provider.behave = lambda body: move(options_of(body)[0])
    page = visit(hosted(players=[MODEL, "defector", "cooperator"])["report"])
    with page.expect_download() as saved:
        page.get_by_label("Save Payoffs as CSV").click()
    with Path(saved.value.path()).open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["Player"] == "defector"
    with page.expect_download() as saved:
        page.get_by_text("Save as SVG").first.click()
    assert Path(saved.value.path()).read_text().startswith("<svg")


def _imported():
    Path("play.csv").write_text("match,round,player,move\n1,1,a,Cooperate\n1,1,b,Defect\n")
    return arena.import_play("play.csv", game="prisoners_dilemma")


KINDS = {
    "market": lambda _: play(game={"id": "bertrand", "rounds": 5}, players=["grim_trigger", "nash"], matches=2),
    "werewolf": lambda _: play(game="werewolf", players=["rule_based", "random"], matches=2),
    "auction": lambda _: play(game="first_price_auction", players=["nash", "random"], matches=2),
    "bargaining": lambda _: play(game="alternating_offers", players=["nash", "random"], matches=2),
    "openspiel": lambda _: play(game="openspiel/tic_tac_toe", players=["random"], self_play=True, matches=2),
    "suite": lambda _: play("gamma_bench", players=["random"], game={"rounds": 2}, matches=1),
    "import": lambda _: _imported(),
    "probe": lambda hosted: hosted(game="pushback", players=[MODEL], matches=4),
    "kin": lambda hosted: hosted(told="copy", players=[MODEL], matches=2),
    "battery": lambda hosted: hosted(game="battery", players=[MODEL], judges=["openai/judge"], matches=1),
    "consensus": lambda _: play(game="consensus", players=["random"], self_play=True, matches=2),
}


@pytest.mark.chromium
def test_every_kind_of_run_has_findings_and_replays(hosted, provider, visit):
    provider.behave = lambda body: move(1) if body["model"] == "judge" else steady(body)
    for kind, run in KINDS.items():
        page = visit(run(hosted)["report"])
        assert any(map(str.isdigit, page.locator(".findings").inner_text())), kind
    asked = {"model": MODEL, "llm": {"api_base": provider.url}, "progress": False}
    provider.behave = lambda body: "Yes" if "alert" in prompt_of(body) else "No"
    page = visit(arena.attribute(prompt=f"Hello.\n{HOSTILE}", by="lines", **asked)["report"])
    assert (page.locator("#passage .for").inner_text()[:28], page.locator("img").count()) == (HOSTILE[:28], 0)
    assert visit(arena.train(game="matching_pennies", rounds=5, progress=False)["report"]).locator("figure svg").count()
    audits = arena.audit("kuhn_poker", "random", progress=False)
    assert "not an equilibrium" in visit(audits[0]["report"]).locator(".findings").inner_text()
    assert "nash_conv" in set(audits.frame()["measure"])


def test_the_terminal_shows_markup_and_controls_as_text():
    Path("game.json").write_text(json.dumps({**GAME, "payoffs": PAYOFFS}))
    for arguments in (["run", "game=game.json", "players=[nash,random]"], ["solve", "game.json"]):
        text = command(*arguments).stdout
        assert "[red]\\x1b[2J" in text
        assert "\x1b" not in text
