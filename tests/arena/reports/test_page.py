"""Text from users and models stays text, in a real browser and in the terminal."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support import MODEL, command, program

HOSTILE = "<img src=x onerror=alert(1)>$\\x$ [red]\x1b[2J"
GAME = {"name": HOSTILE, "actions": [[HOSTILE, "</svg><script>alert(2)</script>"]] * 2}
PAYOFFS = [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]


@pytest.mark.chromium
def test_the_page_stands_alone_and_runs_nothing(hosted):
    players = [{"name": HOSTILE, "model": MODEL}, "random"]
    run = hosted(game={**GAME, "payoffs": PAYOFFS}, players=players, summary=HOSTILE)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium"), args=quiet).new_page()
        events = []
        for event in ("console", "pageerror", "dialog", "request"):
            page.on(event, lambda each, event=event: events.append(event))
        page.goto(Path(run["report"]).resolve().as_uri())
        assert events == ["request"]
        assert page.locator("img, script").count() == 0
        assert page.locator("figure svg").count() >= 5
        assert HOSTILE[:40] in "".join(page.locator("td").all_inner_texts())
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_terminal_shows_markup_and_controls_as_text():
    Path("game.json").write_text(json.dumps({**GAME, "payoffs": PAYOFFS}))
    for arguments in (["run", "game=game.json", "players=[nash,random]"], ["solve", "game.json"]):
        text = command(*arguments).stdout
        assert "[red]\\x1b[2J" in text
        assert "\x1b" not in text
