import pickle

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro._kernels.arcs import _ARC_SERIES
from fastastro.spatial.patterns.window_shape import Shape
from tests.naive import ripley as naive
from tests.spatial.patterns.windows import WINDOWS

ELL = np.array(WINDOWS["ell"], float)


@pytest.mark.parametrize(
    "vertices",
    [ELL, ELL[::-1], [*ELL, ELL[0]], ELL.repeat(2, axis=0), pd.DataFrame(ELL), ELL.astype(">i4")],
    ids=["open", "clockwise", "closed", "repeated", "table", "big-endian"],
)
def test_any_listing_of_the_corners_is_the_same_polygon(vertices):
    polygon = pickle.loads(pickle.dumps(fa.Polygon(vertices)))
    assert polygon.area == 64
    assert_array_equal(polygon.vertices, ELL)
    assert repr(polygon) == "Polygon(6 vertices, area 64)"


def test_a_circle_that_closes_only_to_rounding():
    turn = np.linspace(0, 2 * np.pi, 1001)
    polygon = fa.Polygon(np.column_stack([np.cos(turn), np.sin(turn)]))
    assert len(polygon.vertices) == 1000
    assert_allclose(polygon.area, 500 * np.sin(turn[1]), rtol=1e-13)


def test_units_carry_over_and_the_input_is_not_kept():
    vertices = ELL * u.kpc
    polygon = fa.Polygon(vertices)
    vertices[:] = 0 * u.kpc
    assert polygon.area == 64 * u.kpc**2
    assert polygon.contains([[3000, 3000], [5000, 5000]] * u.pc).tolist() == [True, False]


@pytest.mark.parametrize(
    ("vertices", "cause"),
    [
        ([(0, 0), (1, 1), (1, 0), (0, 1)], "crosses or touches itself.*row 0 and row 2"),
        ([(0, 0), (4, 0), (4, 4), (2, 0), (0, 4)], "crosses or touches"),
        ([(0, 0), (4, 0), (4, 4), (6, 4), (4, 4), (0, 4)], "crosses or touches"),
        ([(0, 0), (6, 0), (4, 0), (4, 4)], "crosses or touches"),
        ([(0, 0), (1, 0), (0, 1)] * 2, "crosses or touches"),
        ([(0, 0), (0.1, 0.3), (0.3, 0.9)], "no area"),
        ([(1, 1)] * 3, "no area"),
        ([(0, 0), (1, 1)], "3 to 10,000 corners"),
        (np.zeros((20_000, 2)), "3 to 10,000 corners"),
        (ELL.T, "shape"),
        (ELL * 1e200, "another unit"),
        ([(0, 0), (1, 0), (np.nan, 1)], "NaN"),
        (np.ma.masked_equal(ELL, 4), "masked"),
    ],
)
def test_what_is_no_simple_polygon_is_refused(vertices, cause):
    with pytest.raises(fa.InputError, match=f"vertices .*{cause}"):
        fa.Polygon(vertices)


@pytest.mark.twin
@pytest.mark.parametrize("name", WINDOWS)
def test_clearances_against_the_twin(name):
    corners = fa.Polygon(WINDOWS[name]).vertices
    points = np.random.default_rng(0).uniform(-8, 12, (200, 2))
    points[: len(corners), 1] = corners[:, 1]  # rays that pass through corners
    polygon = [complex(*corner) for corner in corners]
    expected = [
        naive.clearance(polygon, point) * (1 if naive.contains(polygon, point) else -1)
        for point in points @ [1, 1j]
    ]
    assert_allclose(Shape(corners).clearances(points, 1), expected, rtol=1e-12, atol=1e-14)


@given(
    name=st.sampled_from(list(WINDOWS)),
    scale=st.sampled_from([1e-15, 0.1, 1e40]),
    offset=st.sampled_from([0, 2_460_000.1]),
)
def test_the_boundary_is_inside_and_a_hair_beyond_it_is_not(name, scale, offset):
    polygon = fa.Polygon((np.array(WINDOWS[name]) + offset) * scale)
    starts = polygon.vertices
    edges = np.roll(starts, -1, axis=0) - starts
    for share in (0, 0.1, 1 / 3, 0.77):
        assert polygon.contains(starts + share * edges).all()
    assert not polygon.contains(starts + edges / 2 + 1e-7 * edges[:, ::-1] * [1, -1]).any()


def test_missing_and_remote_points_are_not_inside():
    points = np.ma.masked_equal([(1, 1), (2, 2), (np.nan, 1), (1e308, -1e308), (1e200, 1)], 2)
    assert fa.Polygon(ELL).contains(points).tolist() == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("vertices", "shift"),
    [
        (WINDOWS["tilted"], 5),
        ([(0, 0), (4, 0), (0, 3)], 2.4),
        ([(0, 0), (10, 0), (10, 1), (1, 1), (1, 10), (0, 10)], 2**0.5),
    ],
    ids=["short side", "least height", "across the corner of a thin ell"],
)
def test_the_shift_that_clears_a_polygon_errs_short(vertices, shift):
    found = Shape(fa.Polygon(vertices).vertices).clearing_shift(20.0, 1)
    assert 0.99 * shift <= found <= shift


def test_the_series_for_arcs():
    y = np.geomspace(1e-20, 1, 5000)
    series = np.polyval(_ARC_SERIES, y) * np.sqrt(2 * y)
    assert_allclose(series, 2 * np.arcsin(np.sqrt(y / 2)), rtol=1e-15)


def test_plain_vertices_are_in_the_unit_of_the_points():
    triangle = fa.Polygon([(0, 0), (1, 0), (0, 1)])
    assert triangle.contains([(0.2, 0.2), (0.8, 0.8)] * u.deg).tolist() == [True, False]
