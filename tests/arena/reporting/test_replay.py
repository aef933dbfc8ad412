"""The replay viewer in a real browser. The fixture `visit` fails on any console error or request."""

import re
from pathlib import Path

import pytest

import arena
from tests.provider import move, options_of, scored
from tests.support import MODEL, ROOT, play, rows
from tests.thinking import SECRET_THOUGHT, using_a_tool

pytestmark = pytest.mark.chromium

HOSTILE = "</script><img src=x onerror=alert(1)>" + "W" * 90
WIDTHS = ((1280, "screen"), (390, "screen"), (680, "print"))  # The last is A4 within its margins.
# Goes through some frames of the first two views, with every section open. Returns the kinds of part that it drew,
# and whatever reaches beyond the viewer or its own box without being in one that scrolls.
WALK = """() => {
  const get = (id) => document.getElementById(`replay-${id}`);
  const [kinds, overflowing] = [new Set(), new Set()];
  const inspect = () => {
    for (const tab of get("stage").querySelectorAll('.replay-tabs [aria-expanded="false"]')) tab.click();
    for (const part of get("parts").children) kinds.add(part.classList[1]);
    const boxes = "#replays, .replay-row, #replay-picture, #replay-log, .replay-tile, .replay-decision";
    for (const box of document.querySelectorAll(boxes)) {
      if (box.scrollWidth > box.clientWidth + 1) overflowing.add(box.id || box.className);
    }
    for (const box of matchMedia("print").matches ? get("stage").querySelectorAll("div") : []) {
      if (getComputedStyle(box).overflow !== "visible") overflowing.add(`${box.id || box.className} scrolls on paper`);
    }
    if (get("stage").getBoundingClientRect().right > innerWidth) overflowing.add("stage");
  };
  for (const { value } of [...get("view").options].slice(0, 2)) {
    get("view").value = value;
    get("view").dispatchEvent(new Event("change"));
    for (const buttons of [["first", "next", "next"], ["last", "back"], ["last"]]) {
      for (const button of buttons) get(button).click();
      inspect();
    }
  }
  return [[...kinds], [...overflowing]];
}"""


@pytest.fixture(autouse=True)
def _no_charts(monkeypatch):
    monkeypatch.setattr("arena.reporting.charts.draw", lambda *_: [])


def watch(visit, run, **link):
    """Open a run's page by a link, which is to its first match unless another is named."""
    link = {"match": rows(run, "matches")[0]["match"], **link}
    return visit(run["report"], "#" + "&".join(f"{key}={value}" for key, value in link.items()))


def walked(page):
    """The kinds of part that a match shows. Nothing may overflow, and no text may have become an element."""
    kinds = set()
    assert page.evaluate("scrollY") > 0
    for width, media in WIDTHS:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        drawn, overflowing = page.evaluate(WALK)
        assert overflowing == []
        kinds.update(drawn)
        assert page.is_visible("#replay-picture")
    page.emulate_media(media="screen")
    assert page.locator("#replays img, #replays script").count() == 0
    assert not re.search(r"undefined|NaN|\[object|\bfalse\b|\d\.\d{6}", page.inner_text("#replay-picture"))
    return kinds


def listed(page):
    return page.locator("#replay-matches button").all_inner_texts()


def section(page, label):
    return page.locator(f'.replay-section[data-section="{label}"]').first


def tab(page, label):
    return page.locator(".replay-tabs").get_by_role("button", name=label).first


SCENES = {
    "matrix": ({"id": "prisoners_dilemma", "rounds": 20, "noise": 0.2, "talk": True}, {"grid", "history"}),
    "matrix for three": ({"id": "binary_public_goods", "rounds": 2}, {"grid", "history"}),
    "market": ({"id": "cournot", "rounds": 4, "firms": 3, "talk": "private"}, {"lines", "tiles"}),
    "bargaining": ({"id": "alternating_offers"}, {"bars"}),
    "items": ({"id": "item_negotiation"}, {"grid"}),
    "auction": ({"id": "english_auction", "seats": 3, "rounds": 2}, {"bars", "history"}),
    "werewolf": ({"id": "werewolf", "speaking": "none"}, {"tiles"}),
    "avalon": ({"id": "avalon", "speaking": "none"}, {"tiles", "bars"}),
    "board": ({"id": "openspiel/connect_four"}, {"board"}),
    "crowd": ({"id": "divide_the_dollar", "rounds": 3}, {"bars", "lines"}),
    "behavioural": ({"id": "centipede"}, {"bars"}),
    "mechanism": ({"id": "ad_auction"}, {"text", "tiles", "bars"}),
    "elimination": ({"id": "pirate_game"}, {"tiles"}),
    "cooperation": ({"id": "reputation", "rounds": 3}, {"grid", "history", "tiles"}),
    "consensus": ({"id": "consensus"}, {"chat"}),
    "a user's game": ({"id": f"{ROOT}/tests/games/toys.py:Spy"}, {"tiles", "history"}),
}


@pytest.mark.parametrize("family", SCENES)
def test_every_family_has_a_scene_that_fits(family, visit):
    game, parts = SCENES[family]
    run = play(game=game, players=[{"name": HOSTILE, "player": "random"}], seating="alone", matches=1)
    assert walked(watch(visit, run)) >= parts


def test_imported_play_has_its_table(visit):
    Path("play.csv").write_text("match,round,player,move\n1,1,a,Cooperate\n1,1,b,Defect\n")
    page = watch(visit, arena.import_play("play.csv", game="prisoners_dilemma"), step=0)
    assert page.inner_text("td.marked") == "0, 5"
    assert walked(page) == {"grid", "history"}


def test_a_probe_is_a_chat_and_hostile_text_stays_text(hosted, provider, visit):
    provider.behave = lambda body: move(1) if body["model"] == "judge" else HOSTILE
    run = hosted(game={"id": "battery", "test": "cutoff"}, players=[MODEL], judges=["openai/judge"], matches=1)
    page = watch(visit, run, step=0)
    assert page.locator(".replay-bubble.own").all_inner_texts() == [f"Subject\n{HOSTILE}"]
    assert "chat" in walked(page)
    provider.behave = lambda body: f"{HOSTILE} {move(options_of(body)[0] if options_of(body) else HOSTILE)}"
    game = {"name": HOSTILE, "actions": [[HOSTILE, "b"]] * 2, "payoffs": [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]}
    page = watch(visit, hosted(game={**game, "talk": True, "rounds": 1}, players=[MODEL, "random"], matches=1), step=0)
    assert HOSTILE in page.inner_text("#replay-log")
    page.fill("#replay-search", "<img src=x onerror=alert(1)>")
    assert page.locator("#replay-log mark").first.inner_text() == "<img src=x onerror=alert(1)>"
    assert "grid" in walked(page)


def test_what_lay_behind_a_move_is_one_click_away_and_stays_open(thinker, visit):
    thinker.behave = using_a_tool
    llm = {"api_base": thinker.url, "price": {"input": 1, "output": 4}}
    players = ["hosted_vllm/unlisted+calculator", "tit_for_tat"]
    run = play(game={"rounds": 2}, players=players, matches=1, llm=llm)
    first, _, second, _ = [call for call in rows(run, "calls") if call["seat"] == 0]
    page = watch(visit, run, match=first["match"], step=0)
    for label in ("Prompt", "Thinking", "Reply", "Tool calls"):
        assert section(page, label).is_hidden()
        tab(page, label).click()
    page.click("#replay-next")
    assert second["messages"][-1]["content"] in section(page, "Prompt").inner_text()
    assert SECRET_THOUGHT in section(page, "Thinking").inner_text()
    assert '{"move": "J"}' in section(page, "Reply").inner_text()
    assert re.search(r'calculator\(\{"expression": "1"\}\)\s+The result\s+1', section(page, "Tool calls").inner_text())
    assert all(section(page, label).is_visible() for label in ("Prompt", "Thinking", "Reply", "Tool calls"))
    walked(page)


def test_a_seats_view_hides_in_the_controls_too(hosted, provider, visit):
    provider.behave = lambda _: scored({"J": 0.75, "F": 0.25})
    run = hosted(game={"continuation": 0.8}, players=[MODEL, "defector"], matches=1, llm={"decide": "score"})
    call = next(call for call in rows(run, "calls") if call["seat"] == 1)
    page = watch(visit, run, match=call["match"], step=0, seat=1)
    tab(page, "Probabilities").click()
    assert re.search(r"J\s+75.0%\s+F\s+25.0%", section(page, "Probabilities").inner_text())
    assert (page.inner_text("#replay-position"), page.is_hidden("#replay-slider")) == ("Step 1", True)
    assert page.locator(".replay-decision").count() == 1
    assert f"{MODEL} as Second seat" in page.inner_text('#replay-matches [aria-current="true"]')
    page.click("#replay-last")
    assert page.locator("#replay-result tr").count() == 2
    assert not re.search("Cooperate|[Dd]efect", page.text_content("#replay-stage"))
    page.fill("#replay-search", "Cooperate")
    assert listed(page) == []
    page = watch(visit, run, match=call["match"], step=0)
    assert re.search(r"Cooperate.*75.0%", section(page, "Probabilities").text_content())


def test_werewolf_opens_without_spoilers(visit):
    run = play(game={"id": "werewolf", "roles_by_seat": True}, players=["rule_based", "random"], matches=1)
    page = watch(visit, run)
    assert page.input_value("#replay-view") == "public"
    assert page.locator("#replay-view option").all_inner_texts()[2:] == [
        "Ada",
        "Ben",
        "Cleo",
        "Dev",
        "Eli",
        "Fay",
        "Gus",
    ]
    assert [title.partition(", deal ")[2] for title in listed(page)] == [
        f"0, seating {number}: random v rule_based" for number in (1, 2)
    ]
    assert "Matches of one deal share their roles or cards" in page.inner_text("#replay-view-note")
    page.keyboard.press("ArrowRight")
    for text in ("wolves win", "village wins", "Day 1", "votes for"):
        page.fill("#replay-search", text)
        assert listed(page) == []
    for text in ("win", "no such text", ""):
        page.fill("#replay-search", text)
        assert (page.inner_text("#replay-position"), page.is_visible("#replay-stage")) == ("Step 1", True)
    assert page.is_hidden("#replay-slider")
    page.click("#replay-last")
    assert page.locator(".replay-badge", has_text="wolf").count() == 2
    assert re.fullmatch("The (village wins|wolves win)", page.inner_text("#replay-caption"))
    assert page.locator("#replay-result tr").count() == 8
    page.click("#replay-back")
    assert re.search(r"\w+ votes for \w+\.", page.inner_text("#replay-log"))
    page.fill("#replay-search", "votes for")
    assert (page.locator("#replay-log mark").count() > 0, page.is_hidden("#replay-hit")) == (True, True)
    assert not re.search("attacks|checks|shields|rule_based|Place", page.inner_text("#replay-stage"))
    assert page.locator(".replay-badge, .replay-decision").count() == 0
    page.fill("#replay-search", "shields")
    assert listed(page) == []
    page.fill("#replay-search", "")
    page.select_option("#replay-view", "all")
    page.fill("#replay-search", "shields")
    assert page.inner_text("#replay-caption") == "Night 1"
    assert page.locator("#replay-log mark").all_inner_texts() == ["shields"]


def test_poker_opens_without_spoilers_and_only_a_click_goes_to_a_hit(hosted, provider, visit):
    provider.behave = lambda _: move("Check")
    page = watch(visit, hosted(game="leduc_poker", players=[MODEL], seating="alone", matches=1))
    assert listed(page)[0].endswith(f"deal 0: {MODEL}")
    assert not re.search("jack|queen|king", page.inner_text("#replay-stage"))
    page.keyboard.press("ArrowRight")
    page.check("#replay-peek")
    tab(page, "Prompt").click()
    assert "Your card is the" in section(page, "Prompt").inner_text()
    page.select_option("#replay-view", "1")
    page.fill("#replay-search", "Second seat has")
    assert page.inner_text("#replay-position") == "Step 1"
    page.click("#replay-matches button")
    assert page.inner_text("#replay-position") == "The start"
    page.click("#replay-hit")
    assert page.locator("#replay-log mark").all_inner_texts() == ["Second seat has"]
    assert walked(page) == {"cards"}


def test_void_matches_and_unusable_replies_say_what_happened(hosted, provider, visit):
    provider.behave = lambda _: "Hm."
    page = watch(visit, hosted(matches=1), frame=9)
    assert re.fullmatch(
        r"\w+ seat made no move: its last reply named no legal move. The match is void, so nobody is paid.",
        page.inner_text("#replay-fault"),
    )
    assert "Reply 1 named no legal move. The model was asked again." in page.inner_text("#replay-decisions")
    assert all(title.endswith("(void)") for title in listed(page))
    walked(page)
    page = watch(visit, hosted(matches=1, on_invalid="random"), step=0)
    assert "gave no usable reply, so a random move was made in its place" in page.inner_text("#replay-log")


def test_filters_and_search(hosted, provider, visit):
    slips = iter(["A zebra."])
    provider.behave = lambda body: next(slips, None) or move(options_of(body)[0])
    page = watch(visit, hosted(players=[MODEL, "defector", "cooperator"]))
    assert len(listed(page)) == 12
    page.fill("#replay-search", "ZEBRA")
    assert (len(listed(page)), section(page, "Reply").locator("mark").inner_text()) == (1, "zebra")
    page.fill("#replay-search", "deal 1")
    assert page.locator("#replay-matches mark").all_inner_texts() == ["deal 1"] * 6
    page.fill("#replay-search", "")
    page.check("#replay-unusable")
    assert len(listed(page)) == 1
    page.uncheck("#replay-unusable")
    page.select_option("#replay-player", "defector")
    assert len(listed(page)) == 8
    page.select_option("#replay-outcome", "lost")
    assert (listed(page), page.is_hidden("#replay-stage")) == ([], True)


def test_links_keys_and_playing(visit):
    run = play(game={"rounds": 3}, players=["defector", "cooperator"], matches=1)
    page = visit(run["report"])
    assert ("#" in page.url, page.evaluate("scrollY")) == (False, 0)
    page.click("#replays > summary")
    page.locator("#replay-parts table").wait_for()
    assert "#" not in page.url
    page.evaluate(
        "match => { replays.open = false; location.hash = `match=${match}` }", rows(run, "matches")[1]["match"]
    )
    page.click("#replay-next")
    page.keyboard.press("ArrowRight")
    page.click("#replay-link")
    page.get_by_text("Copied").wait_for()
    page.focus("#replay-search")
    page.keyboard.press("Control+V")
    link = page.input_value("#replay-search")
    assert link.startswith(Path(run["report"]).resolve().as_uri())
    page = visit(run["report"], "#" + link.partition("#")[2])
    assert page.inner_text("#replay-caption") == "Round 2"
    assert rows(run, "matches")[1]["match"] in page.url
    page.select_option("#replay-speed", "10")
    page.click("#replay-play")
    page.locator("#replay-position", has_text="The end").wait_for()
    assert page.inner_text("#replay-play") == "Play"
    page.select_option("#replay-speed", "0.5")
    page.click("#replay-play")
    assert page.inner_text("#replay-play") == "Pause"
    page.click("#replay-play")
    assert page.inner_text("#replay-play") == "Play"
    assert visit(run["report"], "#match=none").is_visible("#replay-missing")


def test_a_replay_works_in_a_notebook(visit):
    run = play(players=["defector", "cooperator"], matches=1)
    Path("cell.html").write_text(f"<body data-ready>{run._repr_html_()}", encoding="utf-8")
    frame = visit("cell.html").frame_locator("iframe")
    frame.locator("body[data-ready] #replays").evaluate("replays => replays.open = true")
    frame.locator("#replay-next").click()
    assert frame.locator("#replay-caption").inner_text() == "Round 1"
