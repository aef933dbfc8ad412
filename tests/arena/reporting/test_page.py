"""The page in a real browser, for every kind of run: on a desk, on a phone and on paper."""

import csv
from pathlib import Path

import pytest

import arena
from tests import gallery
from tests.gallery import HOSTILE
from tests.provider import move, options_of, prompt_of
from tests.support import MODEL, play

pytestmark = pytest.mark.chromium

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
A4 = {"width": 718, "height": 1047}  # In CSS pixels, within margins of a centimetre.

# What reaches beyond the window, or beyond a box that would hide it or scroll it sideways.
CUT_OFF = """() => [...document.querySelectorAll("body *:not(svg *, #replays *, td *)")]
  .filter((each) => each.checkVisibility() && getComputedStyle(each).display !== "inline")
  .filter((each) => each.getBoundingClientRect().right > innerWidth + 1 || each.scrollWidth > each.clientWidth + 1)
  .map((each) => each.outerHTML.slice(0, 200))"""
SCROLLED = """() => [...document.querySelectorAll("main *:not(svg *)")]
  .filter((each) => each.checkVisibility() && getComputedStyle(each).overflowY === "auto").length"""


def assert_nothing_is_cut_off(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")  # It opens every fold.
    assert page.locator("#details details:not([open])").count() == 0
    for size in (DESK, PHONE):
        page.set_viewport_size(size)
        assert page.evaluate(CUT_OFF) == [], size
    page.emulate_media(media="print")
    page.set_viewport_size(A4)
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate(SCROLLED) == 0
    page.emulate_media(media="screen")


def words(text):
    return " ".join(text.split())


@pytest.mark.xdist_group("gallery")
@pytest.mark.parametrize("kind", gallery.RUNS)
def test_every_page_opens_with_its_answer_and_nothing_is_cut_off(kind, visit):
    _, report, path = gallery.shown(kind)
    page = visit(path)
    page.set_viewport_size(DESK)
    assert page.title() == page.inner_text("h1") == report.title
    answer, figure = page.locator(".findings p").first, page.locator("figure:visible svg")
    assert words(answer.inner_text()) == words(report.findings[0])
    assert figure.count() == 1
    assert answer.bounding_box()["y"] < 300 > figure.bounding_box()["y"]
    assert figure.bounding_box()["width"] > 500
    assert page.evaluate("document.documentElement.scrollHeight") < 3 * DESK["height"]
    assert_nothing_is_cut_off(page)


@pytest.mark.xdist_group("gallery")
def test_terms_are_explained_where_they_stand_and_links_open_folds(visit):
    page = visit(gallery.shown("model").page)
    assert {"Best-reply gain", "Deal", "[low, high]"} <= {*page.locator("#answer dt").all_inner_texts()}
    assert "Void" not in page.locator("#answer dt").all_inner_texts()
    assert page.locator("#methods p").first.is_hidden()
    page.click("nav >> text=Methods")
    assert gallery.FIRST in page.inner_text("#methods")
    page.click("#unfold")
    with page.expect_download() as saved:
        page.get_by_label("Save Payoffs as CSV").click()
    with Path(saved.value.path()).open(encoding="utf-8-sig") as file:
        assert "nash (opponent)" in [row["Player"] for row in csv.DictReader(file)]
    with page.expect_download() as saved:
        page.get_by_text("Save as SVG").first.click()
    assert Path(saved.value.path()).read_text().startswith("<svg")


@pytest.mark.xdist_group("gallery")
def test_a_phone_shows_each_value_of_a_wide_table_under_its_name(visit):
    page = visit(gallery.shown("market").page, "#table-01-verdict")
    page.set_viewport_size(PHONE)
    reason = page.locator("#table-01-verdict td[data-column=Why]").first
    assert reason.is_visible()
    assert reason.evaluate("(cell) => getComputedStyle(cell, '::before').content") == '"Why"'


def test_hostile_and_long_text_does_nothing(hosted, provider, visit):
    provider.behave = lambda body: f"</script>{HOSTILE} {move(options_of(body)[0])}"
    players = [{"name": HOSTILE, "model": MODEL}, {"name": "W" * 90, "player": "random"}]
    page = visit(hosted(game=gallery.HOSTILE_GAME, players=players, title=HOSTILE, summary=HOSTILE)["report"])
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.locator("figure svg").count() >= 6
    assert page.text_content("h1") == HOSTILE
    assert HOSTILE[:40] in "".join(page.locator("td").all_text_contents())
    assert_nothing_is_cut_off(page)
    provider.behave = lambda body: "Yes" if "alert" in prompt_of(body) else "No"
    asked = {"model": MODEL, "llm": {"api_base": provider.url}, "progress": False}
    page = visit(arena.attribute(prompt=f"Hello.\n{HOSTILE}", by="lines", **asked)["report"])
    assert (page.locator("#passage .for").inner_text()[:28], page.locator("img").count()) == (HOSTILE[:28], 0)


def test_rankings_and_selection_have_pages_too(visit):
    run = play(game={"noise": 0.1}, players=["defector", "cooperator", "tit_for_tat"], seating="all", matches=4)
    arena.rank(run["run"], to="paper")
    for path in ("paper/ranking.html", arena.evolve(run["run"])["report"]):
        page = visit(path)
        assert "risoner's dilemma" in page.title()
        assert page.locator("figure:visible svg").count() == 1
        assert "noise=0.1" in page.text_content("#methods")
        assert_nothing_is_cut_off(page)
