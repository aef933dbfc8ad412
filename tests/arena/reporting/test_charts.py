"""Every chart can be read by itself, at the width of a phone."""

import ast
import contextlib
import io
import itertools
import re
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.collections import Collection, LineCollection, PathCollection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

import arena
from arena.reporting import charts, drawing, page
from arena.reporting.layout import SMALL, ChartFigure
from arena.stats.estimates import Estimate, certain
from arena.tasks.train.charts import audits
from tests.fixtures.record import behave
from tests.support import MODEL, ROOT, play

STARTERS = {"ChartFigure", "Figure", "panel", "named_rows", "intervals", "stacked", "heat_map"}
LONG = [f"openai/meta-llama-4-maverick-instruct-{size}b-128e-fp8-turbo-preview-2026-04-17" for size in (17, 70)]
HOSTILE = [
    *LONG,
    *(f"{first} against {second}" for first, second in itertools.product(LONG, repeat=2)),
    *("W" * 200 + middle + "W" * 200 for middle in "ab"),
    *("word " * 100 + middle + " word" * 100 for middle in "ab"),
    "</text><script>$x^$ & #010101 \x1b[2J\nnext",
    "_hidden",
    "通义千问" * 30,
]


def stored_runs():
    for archive in sorted((ROOT / "tests/fixtures/format-2").glob("*.zip")):
        zipfile.ZipFile(archive).extractall(archive.stem)
        with contextlib.chdir(archive.stem):
            arena.report("run")


def small_runs(provider):
    """Those that draw what the stored runs don't."""
    provider.behave, llm = behave, {"api_base": provider.url, "json_schema": True}
    run = play(players=[*LONG, "tit_for_tat"], game={"rounds": 3, "talk": True}, matches=2, llm=llm)["run"]
    for number, kind in enumerate(({}, {"scale": [1, 5]}, {"options": ["much", "little"]})):
        arena.annotate(run, judges=[MODEL], question="Is it kind?", llm=llm, out=f"{number}", progress=False, **kind)
    play(game="pushback", players=[MODEL], matches=1, llm=llm)
    play(game="battery", players=LONG, judges=["openai/judge"], matches=1, llm=llm)
    arena.attribute(prompt="Cold day.", model=MODEL, method="tokenshap", llm=llm, progress=False)
    arena.rank(run, to="ranking")
    provider.behave = lambda body: behave(body) if len(body["messages"]) > 2 else "Hm."
    play("ablation", players=LONG[:1], ablate=["cot"], game={"rounds": 1}, matches=2, llm=llm)
    arena.evolve(play(players=["tit_for_tat", "defector", "random"], seating="all", matches=4)["run"])
    for sweep in ({}, {"game.rounds": [1, 2]}):
        play(game={"rounds": 2}, players=["random"], self_play=True, evaluate="exact", sweep=sweep)
    for players in (["random"], ["random", "defector"]):
        play(players=players, opponents=["grudger"], matches=2, sweep={"game.rounds": [1, 2]})
    play(game="rock_paper_scissors", players=["nash", "random"], matches=1)
    play("behavioural", players=["random"], matches=3)
    mechanisms = {"game.mechanism": ["one_shot", "contract"]}
    play(game="coopeval_dilemma", players=["grudger", "defector"], matches=1, sweep=mechanisms)
    play(game="commons", players=["random"], seating="alone", matches=2)
    for sweep in ({"game.seats": [2, 3]}, {"game.values": ["private", "common"]}):
        play(game="first_price_auction", players=["random"], seating="alone", matches=3, sweep=sweep)
    play(game="el_farol", suite="gamma_bench", players=["nash", "random"], seating="alone", matches=1)
    play(game="item_negotiation", players=["random"], seating="alone", matches=3)
    market = {"players": ["grim_trigger"], "seating": "alone", "matches": 1, "game": {"id": "bertrand", "rounds": 3}}
    for sweep in ({"game.window": [1, 2]}, {"game.window": [1, 2], "seed": [0, 1]}):
        play(**market, sweep=sweep, deviation={"horizon": 2})
    arena.audit("first_price_auction", "truthful", progress=False)
    audit = {"nash_conv": Estimate(mean=1, low=0.5, high=2)}  # To train a model would take too long.
    charts.draw([lambda: audits({"model": LONG[0], "audits": [{"condition": {}, "before": audit, "after": audit}]})])
    dice = np.random.default_rng(0)
    cost = 1 + np.cumsum(dice.normal(0, 0.02, 90) * (dice.random(90) < 0.4))
    days = np.datetime64("2024-01-01") + np.arange(90)
    lines = (f"{day},{cost[max(at - 2, 0)] + 1},{cost[max(at - 3, 0)] + 1},{cost[at]}\n" for at, day in enumerate(days))
    Path("prices.csv").write_text(f"date,{','.join(LONG)},cost\n{''.join(lines)}")
    arena.import_play("prices.csv", game="bertrand")


def calls_that_start_a_figure():
    """Where the source starts one: each place as its file and its line."""
    places = set()
    for path in (ROOT / "arena").rglob("*.py"):
        if re.search(r"matplotlib|reporting\.drawing", source := path.read_text(encoding="utf-8")):
            calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
            places |= {(str(path), call.lineno) for call in calls if getattr(call.func, "id", None) in STARTERS}
    return places


def texts(figure):
    return [artist for artist in figure.artists if isinstance(artist, Text)]


def look_of(mark):
    """What a reader matches with the legend. A band or a bar of an interval may be explained in any colour."""
    if isinstance(mark, Line2D):
        return to_hex(mark.get_color()), mark.get_linestyle(), mark.get_marker()
    if isinstance(mark, LineCollection):
        return "interval"
    colour = np.ravel(mark.get_facecolor())[:4]
    return to_hex(colour) if colour[3] > 0.3 else "band"


def unexplained(figure):
    keys = [mark for _, mark in figure.entries]
    looks = {*map(look_of, keys)} | {"interval" for name, _ in figure.entries if drawing.INTERVAL in name}
    colours = {to_hex(key.get_color()) for key in keys if isinstance(key, Line2D)}
    for mark in (*figure.plot.lines, *figure.plot.collections, *figure.plot.patches):
        if isinstance(mark, QuadMesh):
            is_explained = figure.colour_bar and figure.colour_bar[0] and figure.colour_bar[1] is mark
        elif isinstance(mark, PathCollection) or not (isinstance(mark, Line2D | Collection) or figure.has_axes):
            is_explained = look_of(mark) in colours  # A mark whose size varies, or an arrow.
        else:
            is_explained = look_of(mark) in looks
        if not is_explained:
            yield f"{mark} is not in the legend"


def faults(figure):
    """What keeps an arranged figure from being read. Texts are measured by Matplotlib, and not as the layout does."""
    if figure.get_figwidth() > 4.6:
        yield "too wide"
    if not figure.title:
        yield "no title"
    if figure.has_axes:
        yield from ["no unit across"] if not (figure.plot.get_xlabel() or figure.columns) else []
        yield from ["no unit upwards"] if not (figure.plot.get_ylabel() or figure.rows) else []
    if figure.plot.get_position().width < 0.4:
        yield "the plot is narrow"
    if len(figure.axes) > 1 or figure.plot.get_legend() or figure.plot.texts or figure.plot.get_title():
        yield "something bypasses the layout"
    yield from unexplained(figure)
    renderer, written = RendererSVG(1, 1, io.StringIO()), texts(figure)
    boxes = np.array([text.get_window_extent(renderer).extents for text in written])
    starts, ends = boxes[:, :2] + 0.5, boxes[:, 2:] - 0.5
    for at in np.flatnonzero(((starts < 0) | (ends > figure.bbox.size)).any(axis=1)):
        yield f"{written[at].get_text()!r} is cut off"
    for first, second in np.argwhere(np.triu((starts[:, None] < ends).all(2) & (ends[:, None] > starts).all(2), 1)):
        yield f"{written[first].get_text()!r} overlaps {written[second].get_text()!r}"
    yield from (f"{text.get_text()!r} is small" for text in written if text.get_fontsize() < 8)


def faults_of(wanted):
    with charts._drawn(wanted) as figures:
        return [f"{figure.title}: {fault}" for figure in figures for fault in faults(figure)]


def test_every_chart_of_every_kind_of_run_can_be_read(provider, monkeypatch):
    found, reached, on_this_page = [], set(), set()
    start, render = ChartFigure.__init__, page.render

    def rendered(*arguments):
        on_this_page.clear()
        return render(*arguments)

    def checked(wanted):
        """Of the charts that one function draws for each condition or player of a page, the first is enough."""
        for chart in wanted:
            if (code := getattr(chart, "func", chart).__code__) not in on_this_page:
                with charts._drawn([chart]) as figures:
                    found.extend(f"{figure.title}: {fault}" for figure in figures for fault in faults(figure))
                on_this_page.update([code] if figures else [])
        return []

    def noted(figure, *arguments):
        frame = sys._getframe()
        while frame := frame.f_back:
            reached.add((frame.f_code.co_filename, frame.f_lineno))
        start(figure, *arguments)

    monkeypatch.setattr(ChartFigure, "__init__", noted)
    monkeypatch.setattr(charts, "draw", checked)
    monkeypatch.setattr(page, "render", rendered)
    monkeypatch.setattr(charts, "files", lambda _: [])
    stored_runs()
    small_runs(provider)
    assert found == []
    missed = [f"{path}:{line}" for path, line in sorted(calls_that_start_a_figure() - reached)]
    assert not missed, f"small_runs() needs a run that draws {', '.join(missed)}"


def with_lines(names, scale):
    figure, _ = drawing.panel(*names[-4:])
    line = [scale, 2 * scale], [Estimate(mean=-scale, low=-2 * scale, high=0), certain(scale)]
    drawing.lines_with_bands(figure, dict.fromkeys(names, line))
    return figure


def of_each_kind(names, scale=1.0):
    rows = [(name, Estimate(mean=scale * at, low=-scale, high=scale * 20)) for at, name in enumerate(names)]
    values = scale * np.arange(len(names) ** 2).reshape(len(names), -1)
    return [
        lambda: drawing.intervals(rows, names[0], names[-1], dict.fromkeys(names[:3], 0), about=names[1])[0],
        lambda: drawing.stacked(names, names[:14], np.full((len(names), 14), 1 / len(names[:14])), *names[-3:]),
        lambda: drawing.heat_map(names, names, values, *names[-3:])[0],
        lambda: with_lines(names, scale),
    ]


@pytest.mark.parametrize(
    ("names", "scale"), [(HOSTILE, 1), (HOSTILE[:4], 1234567), ([f"{at / 7:.4f}" for at in range(40)], 1e-9)]
)
def test_any_names_and_numbers_fit(names, scale):
    assert faults_of(of_each_kind(names, scale)) == []


def test_the_check_finds_each_fault():
    def faulty():
        figure, axes = drawing.panel("", "Round", "")
        axes.fill_between([0, 1], 0, 1, alpha=0.2)
        axes.pcolormesh([[0, 1]])
        figure.add_artist(Text(300, 5, "Far to the right", transform=IdentityTransform()))
        figure.add_artist(Text(165, 5, "On the label", transform=IdentityTransform()))
        return figure

    found = "\n".join(faults_of([faulty]))
    for fault in ("no title", "no unit upwards", "FillBetween", "QuadMesh", "right' is cut off", "label' overlaps"):
        assert fault in found


@pytest.mark.parametrize(("room", "most_lines"), [(140, 4), (140, 1), (60, 2)])
def test_names_that_differ_look_different(room, most_lines):
    shown = SMALL.told_apart(HOSTILE, room, most_lines)
    assert len({*map(tuple, shown)}) == len(HOSTILE)
    assert all(len(lines) <= most_lines and SMALL.width(*lines) <= room for lines in shown)


def test_a_name_is_whole_if_it_fits_and_else_keeps_what_tells_it_apart():
    assert ["".join(lines) for lines in SMALL.told_apart(LONG, 140, 4)] == LONG
    pairs = ["".join(lines) for lines in SMALL.told_apart(HOSTILE[2:6], 140, 4)]
    assert [re.findall(r"\d+b", pair) for pair in pairs] == [*map(list, itertools.product(["17b", "70b"], repeat=2))]


def test_names_stay_text_and_the_page_gives_the_colours():
    (svg,) = charts.draw([lambda: drawing.stacked(["a"], HOSTILE[-3:-1], [[0.25, 0.75]], "Shares")])
    written = [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]
    assert {"</text><script>$x^$ & #010101 \\x1b[2J next", "_hidden", "25%", "75%"} <= {*written}
    assert "currentColor" in svg
    assert "var(--line)" in svg


def test_a_pdf_is_as_wide_as_the_svg():
    (files,) = charts.files(of_each_kind(LONG)[:1])
    assert b"/MediaBox [ 0 0 330 " in files["pdf"]
    assert b'width="330pt"' in files["svg"]


def test_a_plain_figure_of_a_users_own_is_drawn_too():
    def own():
        figure = Figure()
        figure.subplots().set_title("My own")
        return figure

    assert "My own</text>" in charts.draw([own])[0]
    assert charts.files([own])[0]["pdf"].startswith(b"%PDF")
