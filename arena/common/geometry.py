"""Curves and outlines through points. SciPy's take longer to import than a short run takes to play."""

import numpy as np

from arena.common.arrays import Array


def convex_hull(points: Array) -> Array:
    """The corners around points in a plane, anticlockwise (Andrew, 1979). Of a line, they are its ends."""
    distinct = np.unique(points, axis=0).tolist()
    return np.array(_chain(distinct)[:-1] + _chain(distinct[::-1])[:-1] or distinct)


def _chain(points: list[list[float]]) -> list[list[float]]:
    """The path from the first of some sorted points to the last that turns only left, with none on its right."""
    chain: list[list[float]] = []
    for x, y in points:
        while len(chain) > 1:
            (x0, y0), (x1, y1) = chain[-2:]
            if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                break
            chain.pop()
        chain.append([x, y])
    return chain


def pchip(knots: Array, values: Array, places: Array) -> Array:
    """The monotone cubic through a row of `values` at each rising knot, at `places` (Fritsch and Butland, 1984)."""
    widths = np.diff(knots)[:, None]
    secants = np.diff(values, axis=0) / widths
    slopes = _slopes(widths, secants)
    left = np.clip(np.searchsorted(knots, places, "right") - 1, 0, len(widths) - 1)
    along = (places - knots[left])[:, None] / widths[left]
    bend = (1 - along) * (slopes[left] - secants[left]) - along * (slopes[left + 1] - secants[left])
    return np.asarray(values[left] + widths[left] * along * (secants[left] + (1 - along) * bend))


def _slopes(widths: Array, secants: Array) -> Array:
    """At each knot, a harmonic mean of the secants beside it, or 0 where the values turn."""
    if len(widths) == 1:
        return np.vstack([secants, secants])
    before, after = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    keeps_on = np.sign(secants[:-1]) * np.sign(secants[1:]) > 0
    with np.errstate(all="ignore"):
        inner = np.where(keeps_on, (before + after) / (before / secants[:-1] + after / secants[1:]), 0)
    return np.vstack([_end_slope(widths, secants), inner, _end_slope(widths[::-1], secants[::-1])])


def _end_slope(widths: Array, secants: Array) -> Array:
    """That of the parabola through the first three knots, within the limits that keep the curve monotone."""
    slope = secants[0] + widths[0] * (secants[0] - secants[1]) / (widths[0] + widths[1])
    return np.asarray(np.clip(slope, np.minimum(0, 3 * secants[0]), np.maximum(0, 3 * secants[0])))
