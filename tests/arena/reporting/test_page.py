"""The report in a real browser, for every kind of run. Text from users and models stays text."""

import csv
import json
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import arena
from tests.provider import move, options_of, prompt_of, steady
from tests.support import MODEL, command, play, program, rows

HOSTILE = "<img src=x onerror=alert(1)>$\\x$ [red]\x1b[2J"
GAME = {"name": HOSTILE, "actions": [[HOSTILE, "</svg><script>alert(2)</script>"]] * 2}
PAYOFFS = [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]


@pytest.fixture
def visit():
    """Opens a report. By the end of the test, it must have asked for nothing else and raised nothing."""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=program("chromium"), args=quiet).new_page(), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda each: events.append(str(each)))
        page.on("request", lambda each: each.is_navigation_request() or events.append(each.url))

        def opened(path, fragment=""):
            page.goto("about:blank")
            page.goto(Path(path).resolve().as_uri() + fragment)
            page.wait_for_selector("body[data-ready]")
            return page

        yield opened
        assert events == []


def listed(page):
    return page.locator("#matches option").count()


@pytest.mark.chromium
def test_hostile_text_does_nothing(hosted, provider, visit):
    provider.behave = lambda body: f"</script>{HOSTILE} {move(options_of(body)[0])}"
    players = [{"name": HOSTILE, "model": MODEL}, "random"]
    page = visit(hosted(game={**GAME, "payoffs": PAYOFFS}, players=players, summary=HOSTILE)["report"])
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.locator("figure svg").count() >= 6
    assert HOSTILE[:40] in "".join(page.locator("td").all_inner_texts())
    assert f"</script>{HOSTILE}" in page.locator("pre.reply").first.text_content()
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.chromium
def test_a_replay_shows_a_seat_its_own_view_and_no_more(hosted, visit):
    run = hosted(game="kuhn_poker", players=[MODEL, "nash"])
    call = next(each for each in rows(run, "calls") if each["seat"] == 1)
    page = visit(run["report"], f"#match={call['match']}&step={call['step']}&seat=1")
    assert page.locator("article h4").all_inner_texts() == [f"Seat 1: {MODEL}"]
    seen = page.locator("pre.view").text_content()
    assert all(line in call["messages"][-1]["content"] for line in seen.splitlines())
    assert call["messages"][-1]["content"] in page.locator("article pre").all_text_contents()
    page.select_option("#seat", "0")
    assert page.locator("pre.view").text_content() != seen
    assert page.locator("pre.reply").count() == 0
    page.fill("#search", "you")
    assert page.input_value("#seat") == "0"
    page = visit(run["report"], f"#match={call['match']}&step={call['step']}")
    page.click("#next")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    paid = next(each["payoffs"] for each in rows(run, "matches") if each["match"] == call["match"])
    assert page.locator(".move").all_inner_texts() == [f"Payoff: {each:g}" for each in paid]
    assert page.url.endswith(page.get_attribute("#link", "href").partition("#")[2])
    assert visit(run["report"], "#match=none").locator("#missing").is_visible()


@pytest.mark.chromium
def test_filters_and_search(hosted, provider, visit):
    slips = iter(["A zebra."])
    provider.behave = lambda body: next(slips, None) or move(options_of(body)[0])
    page = visit(hosted(players=[MODEL, "defector", "cooperator"])["report"])
    assert listed(page) == 12
    page.fill("#search", "ZEBRA")
    assert (listed(page), page.locator("pre.reply").first.inner_text()) == (1, "A zebra.")
    page.fill("#search", "")
    page.check("#invalid")
    assert listed(page) == 1
    page.uncheck("#invalid")
    page.select_option("#player", "defector")
    assert listed(page) == 8
    page.select_option("#outcome", "lost")
    assert (listed(page), page.locator("#stage").is_hidden()) == (0, True)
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
        assert page.locator("pre.view").count() or kind in ("import", "probe", "battery", "consensus"), kind
        page.locator("#step").press("End")
        assert page.locator("#position").inner_text() == "The end: finished", kind
    asked = {"model": MODEL, "llm": {"api_base": provider.url}, "progress": False}
    provider.behave = lambda body: "Yes" if "alert" in prompt_of(body) else "No"
    page = visit(arena.attribute(prompt=f"Hello.\n{HOSTILE}", by="lines", **asked)["report"])
    assert (page.locator("#passage .for").inner_text()[:28], page.locator("img").count()) == (HOSTILE[:28], 0)
    assert visit(arena.train(game="matching_pennies", rounds=5, progress=False)["report"]).locator("figure svg").count()
    audits = arena.audit("kuhn_poker", "random", progress=False)
    assert "not an equilibrium" in visit(audits[0]["report"]).locator(".findings").inner_text()
    assert "nash_conv" in set(audits.frame()["measure"])


@pytest.mark.chromium
def test_a_run_shows_itself_in_a_notebook(visit):
    run = play(players=["defector", "cooperator"], matches=2)
    Path("cell.html").write_text(f"<body data-ready>{run._repr_html_()}", encoding="utf-8")
    frame = visit("cell.html").frame_locator("iframe")
    frame.locator("#next").click()
    assert frame.locator("#position").inner_text().startswith("Turn 2")


def test_the_terminal_shows_markup_and_controls_as_text():
    Path("game.json").write_text(json.dumps({**GAME, "payoffs": PAYOFFS}))
    for arguments in (["run", "game=game.json", "players=[nash,random]"], ["solve", "game.json"]):
        text = command(*arguments).stdout
        assert "[red]\\x1b[2J" in text
        assert "\x1b" not in text
