import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator
from scipy.spatial import ConvexHull

from arena.common.geometry import convex_hull, pchip


@pytest.mark.parametrize("count", [2, 3, 4, 30])
def test_the_monotone_cubic_is_scipys(count):
    dice = np.random.default_rng(count)
    knots, values = dice.exponential(size=count).cumsum(), dice.integers(-3, 4, (count, 200)).astype(float)
    places = np.append(knots, np.linspace(knots[0], knots[-1], 100))
    np.testing.assert_allclose(pchip(knots, values, places), PchipInterpolator(knots, values)(places), atol=1e-12)


def test_the_hull_is_qhulls():
    for points in np.random.default_rng(0).integers(6, size=(50, 12, 2)).astype(float):
        ours, theirs = convex_hull(points).tolist(), points[ConvexHull(points).vertices].tolist()
        start = theirs.index(ours[0])
        assert ours == theirs[start:] + theirs[:start]


def test_the_hull_of_a_line_is_its_ends_and_of_a_point_itself():
    assert convex_hull(np.array([[0, 0], [2, -2], [1, -1], [2, -2]])).tolist() == [[0, 0], [2, -2]]
    assert convex_hull(np.ones((4, 2))).tolist() == [[1, 1]]
