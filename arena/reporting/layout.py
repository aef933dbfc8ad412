"""The one layout of all charts: a column of fixed width, with a title, a plot and a legend, one under another.

A page scales a chart to its own column, so charts of one width have texts of one size. Matplotlib's layouts can't
wrap a text to a width, and with its ticks and legends a chart takes several times as long to draw.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.collections import Collection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, BboxTransformTo, ScaledTranslation
from numpy.typing import ArrayLike

from arena.common.arrays import Array
from arena.reporting.lettering import Font
from arena.reporting.text import figure as written

INK, GRID = "#010101", "#dddddd"  # The page replaces them with its own colours.
WIDTH = 330.0  # Points, as all lengths here are: 4.6 inches.
ROWS = 30  # The most that a chart names.
TITLE, TEXT, SMALL = Font(10, "bold"), Font(9), Font(8)
_EDGE, _GAP = 3.0, 5.0
_ROOM = WIDTH - 2 * _EDGE
_NAME_ROOM = 0.42 * WIDTH  # For the name of a row or of a column.
_KEY = 16  # The width of a sample in the legend.
_SHADES = 32


class Inscription(NamedTuple):
    """A text on the plot, such as a cell's value. It is written only if it fits."""

    text: str
    x: float
    y: float
    room: float  # In the units of the horizontal axis.
    colour: str = INK


class _Tick(NamedTuple):
    share: float  # Of the way along its axis.
    lines: Sequence[str]


class ChartFigure(Figure):
    """A figure with one plot. Whoever draws on `plot` names here what the marks mean, and `arrange` writes it all."""

    def __init__(self, title: str, about: str = "", height: float = 150) -> None:
        super().__init__(figsize=(WIDTH / 72, 1), dpi=72, frameon=False)
        self.title, self.about, self.plot_height = title, about, height
        self.plot = self.add_axes((0, 0, 1, 1))
        for axis in (self.plot.xaxis, self.plot.yaxis):
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
        self.has_axes = True  # A diagram has none.
        self.rows: Sequence[str] = ()  # The names of the heights 0, 1, 2 and so on. They set the plot's height.
        self.columns: Sequence[str] = ()  # The same along the horizontal axis.
        self.inscriptions: list[Inscription] = []
        self.entries: list[tuple[str, Artist]] = []  # Of the legend.
        self.colour_bar: tuple[str, Collection] | None = None  # What the colours measure, and the cells that have them.
        # From points, counted from the top left corner, so that the figure's height can be settled last.
        corner = ScaledTranslation(0, 1, BboxTransformTo(self.bbox))
        self._points = Affine2D().scale(1 / 72, -1 / 72) + self.dpi_scale_trans + corner

    def explain(self, name: str, mark: Artist) -> None:
        """Give the legend an entry that looks like `mark`: a line, a marker or an area."""
        self.entries.append((name, mark))

    def arrange(self) -> None:
        """Write the title, the axes and the legend around the plot, and make the figure as high as they need."""
        top = self._write(TITLE.wrapped(self.title, _ROOM, 3), TITLE, _EDGE, _EDGE)
        top = self._write(TEXT.wrapped(self.about, _ROOM, 3), TEXT, _EDGE, top + 1) + 2 * _GAP
        if self.has_axes:
            left, bottom = self._vertical_axis(top)
            left, right, end = self._horizontal_axis(left, top, bottom)
        else:
            left, right, bottom, end = _EDGE, WIDTH - _EDGE, top + self.plot_height, top + self.plot_height
        end = self._legend(self._colour_scale(end)) + _EDGE
        self.set_size_inches(WIDTH / 72, end / 72)
        self.plot.set_position((left / WIDTH, 1 - bottom / end, (right - left) / WIDTH, (bottom - top) / end))
        self.plot.set_axis_off()
        if self.has_axes and not self.columns:
            places = range(len(self.rows)) or self.plot.get_yticks()
            heights = [bottom - share * (bottom - top) for share in _shares(self.plot.yaxis, places) if _in_view(share)]
            self._rules([((left, y), (right, y)) for y in heights])
        self._inscribe(left, right, top, bottom)

    def _vertical_axis(self, top: float) -> tuple[float, float]:
        """Write its label and its ticks. Returns where the plot may begin, and its bottom."""
        axis, height, factor = self.plot.yaxis, self.plot_height, ""
        if self.rows:
            ticks = self._names(axis, SMALL.told_apart(self.rows, _NAME_ROOM, 4 if len(self.rows) <= 16 else 3))
            pitch = SMALL.leading * max(len(tick.lines) for tick in ticks) + 7
            height = max(pitch * min(len(ticks), ROWS), 60 if axis.get_label_text() else 30)
            ticks = ticks[:: math.ceil(len(ticks) / ROWS)]
        else:
            ticks, factor = self._numbers(axis)
        label = TEXT.wrapped(f"{axis.get_label_text()} {factor}", height + _GAP, 3)
        left = self._write_upwards(label, TEXT, _EDGE, top + height / 2, "center") + (_GAP if label else 0)
        left += SMALL.width(*(line for tick in ticks for line in tick.lines))
        for share, lines in ticks:
            self._write(lines, SMALL, left, top + (1 - share) * height - len(lines) * SMALL.leading / 2, "right")
        return left + _GAP, top + height

    def _horizontal_axis(self, left: float, top: float, bottom: float) -> tuple[float, float, float]:
        """Write its ticks and its label. Returns the plot's two sides, and the height at which the label ends."""
        right, factor = WIDTH - _EDGE, ""
        if self.columns:
            end = self._column_names(left, right, bottom + 3)
        else:
            ticks, factor = self._numbers(self.plot.xaxis)
            for share, lines in ticks:  # The outer ones may reach past the plot, but not past the figure.
                half = SMALL.width(*lines) / 2
                left = max(left, _EDGE + half - share * _NAME_ROOM)
                right = min(right, WIDTH - _EDGE - half + (1 - share) * _NAME_ROOM)
            ticks = _thinned(ticks, right - left)
            places = [left + tick.share * (right - left) for tick in ticks]
            for x, tick in zip(places, ticks, strict=True):
                self._write(tick.lines, SMALL, x, bottom + 4, "center")
            self._rules([((x, top), (x, bottom + 3)) for x in places] + [((left, bottom), (right, bottom))])
            end = bottom + 4 + SMALL.leading
        label = TEXT.wrapped(f"{self.plot.get_xlabel()} {factor}", _ROOM, 3)
        middle = min((left + right) / 2, WIDTH - _EDGE - TEXT.width(*label) / 2)
        return left, right, self._write(label, TEXT, middle, end + 2, "center")

    def _column_names(self, left: float, right: float, top: float) -> float:
        """They lie flat if each word fits under its column, and else stand upright. Returns where they end."""
        pitch = (right - left) / len(self.columns)
        if SMALL.width(*" ".join(self.columns).split()) <= pitch - 3:
            ticks = self._names(self.plot.xaxis, SMALL.told_apart(self.columns, pitch - 3, 4))
            return max(
                self._write(lines, SMALL, left + share * (right - left), top, "center") for share, lines in ticks
            )
        most_lines = int(np.clip(pitch // SMALL.leading, 1, 4))
        room = _NAME_ROOM if most_lines < 3 else 0.6 * _NAME_ROOM
        ticks = self._names(self.plot.xaxis, SMALL.told_apart(self.columns, room, most_lines))
        ticks = ticks[:: math.ceil(SMALL.leading / pitch)]
        for share, lines in ticks:
            middle = min(left + share * (right - left), right - SMALL.leading / 2)
            self._write_upwards(lines, SMALL, middle - len(lines) * SMALL.leading / 2, top, "right")
        return top + SMALL.width(*(line for tick in ticks for line in tick.lines))

    def _names(self, axis: Axis, names: Sequence[Sequence[str]]) -> list[_Tick]:
        return [*map(_Tick, _shares(axis, range(len(names))), names)]

    def _numbers(self, axis: Axis) -> tuple[list[_Tick], str]:
        """The ticks that are in view, and what they are to be multiplied by, if they are very large or small."""
        places, formatter = [*axis.get_majorticklocs()], axis.get_major_formatter()
        ticks = zip(_shares(axis, places), formatter.format_ticks(places), strict=True)
        shown = [_Tick(share, SMALL.wrapped(text, _NAME_ROOM, 1)) for share, text in ticks if _in_view(share)]
        return shown, f"(×{factor})" if (factor := formatter.get_offset()) else ""

    def _inscribe(self, left: float, right: float, top: float, bottom: float) -> None:
        """Write the inscriptions that fit. Of a heat map's cells, it is all or none."""
        if not self.inscriptions:
            return
        texts, across, up, rooms, colours = zip(*self.inscriptions, strict=True)
        xs, ends = (left + _shares(self.plot.xaxis, at) * (right - left) for at in (across, np.add(across, rooms)))
        ys = bottom - _shares(self.plot.yaxis, up) * (bottom - top)
        fits = np.array([*map(SMALL.width, texts)]) + 2 <= ends - xs
        if fits.all() or not self.colour_bar:
            for at in np.flatnonzero(fits):
                self._write([texts[at]], SMALL, xs[at], ys[at] - SMALL.leading / 2, "center", colours[at])

    def _colour_scale(self, top: float) -> float:
        """A bar of the colours from the least value to the most, with their name. Returns where it ends."""
        if not self.colour_bar:
            return top
        name, cells = self.colour_bar
        least, most = cells.get_clim()
        top = self._write(SMALL.wrapped(name, _ROOM, 2), SMALL, _EDGE, top + _GAP) + 2
        edges = np.linspace(_EDGE, WIDTH - _EDGE, _SHADES + 1)
        shades = [_box(start, top, end - start, 8) for start, end in itertools.pairwise(edges)]
        colours = cells.to_rgba(np.linspace(least, most, _SHADES))
        self._add(PolyCollection(shades, facecolors=colours, edgecolors=colours, linewidths=0.5))
        for share, side in ((0, "left"), (0.5, "center"), (1, "right")):
            value = SMALL.wrapped(written(least + share * (most - least), most - least), _ROOM / 3 - _GAP, 1)
            end = self._write(value, SMALL, _EDGE + share * _ROOM, top + 10, side)
        return end

    def _legend(self, top: float) -> float:
        """The entries, on one line if they fit and else in columns. Returns where they end."""
        if not self.entries:
            return top
        names = SMALL.told_apart([name for name, _ in self.entries], _ROOM - _KEY - 4, 3)
        widths = [_KEY + 4 + SMALL.width(*lines) for lines in names]
        is_one_line = sum(widths) + 2 * _GAP * (len(widths) - 1) <= _ROOM
        column = _ROOM / max(2, _ROOM // (max(widths) + _GAP))
        x, end = math.inf, top + 3
        for lines, width, (_, mark) in zip(names, widths, self.entries, strict=True):
            if x + width > WIDTH - _EDGE:
                x, top = _EDGE, end + 3
            self._add(_sample(mark, x, top + SMALL.leading / 2))
            end = max(end, self._write(lines, SMALL, x + _KEY + 4, top))
            x += width + 2 * _GAP if is_one_line else column * math.ceil((width + _GAP) / column)
        return end

    def _write(
        self, lines: Sequence[str], font: Font, x: float, top: float, side: str = "left", colour: str = INK
    ) -> float:
        """Returns where the lines end. Each is a text of its own, since SVG aligns no other in a browser's font."""
        for number, line in enumerate(lines):
            self._add(_text(line, font, x, top + number * font.leading + font.size, ha=side, color=colour))
        return top + len(lines) * font.leading

    def _write_upwards(self, lines: Sequence[str], font: Font, left: float, y: float, side: str) -> float:
        for number, line in enumerate(lines):
            self._add(_text(line, font, left + number * font.leading + font.size, y, ha=side, color=INK, rotation=90))
        return left + len(lines) * font.leading

    def _rules(self, ends: Sequence[tuple[tuple[float, float], tuple[float, float]]]) -> None:
        """Pale lines behind the plot, each between two points."""
        points = np.reshape([(start, end, (np.nan, np.nan)) for start, end in ends], (-1, 2))
        self._add(Line2D(*points.T, color=GRID, linewidth=0.7, zorder=-1))

    def _add(self, artist: Artist) -> None:
        artist.set_transform(self._points)
        self.add_artist(artist)


def _text(line: str, font: Font, x: float, y: float, **style: Any) -> Text:
    return Text(x, y, line, size=font.size, weight=font.weight, rotation_mode="anchor", parse_math=False, **style)


def _shares(axis: Axis, places: ArrayLike) -> Array:
    """How far along the axis each place is, from 0 to 1."""
    scale = axis.get_transform().transform
    start, end = scale(np.array(axis.axes.get_xlim() if axis is axis.axes.xaxis else axis.axes.get_ylim(), float))
    return np.asarray((scale(np.array(places, float)) - start) / (end - start))


def _in_view(share: float) -> bool:
    return -1e-9 < share < 1 + 1e-9


def _thinned(ticks: Sequence[_Tick], length: float) -> list[_Tick]:
    """Every tick, or every second or third and so on, so that their labels don't touch."""
    for step in range(1, len(ticks)):
        if all(
            abs(second.share - first.share) * length >= (SMALL.width(*first.lines) + SMALL.width(*second.lines)) / 2 + 4
            for first, second in itertools.pairwise(ticks[::step])
        ):
            return [*ticks[::step]]
    return [*ticks[:1]]


def _box(left: float, top: float, width: float, height: float) -> list[tuple[float, float]]:
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def _sample(mark: Any, left: float, middle: float) -> Artist:
    """A small likeness of a mark, for the legend."""
    if not isinstance(mark, Line2D):
        return PolyCollection([_box(left, middle - 4, _KEY, 8)], facecolors=mark.get_facecolor(), linewidths=0)
    sample = Line2D([left, left + _KEY / 2, left + _KEY], [middle] * 3, markevery=[1])
    sample.update_from(mark)
    sample.set(clip_on=False, markersize=min(mark.get_markersize(), 10))
    return sample
