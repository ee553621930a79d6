import astropy.stats
import astropy.units as u
import numpy as np
import pytest
from astropy.table import Column
from numpy.testing import assert_allclose, assert_array_equal

from fastastro.compat.astropy import RipleysKEstimator
from tests.naive import ripley as naive

LIMITS = {"x_min": -2, "x_max": 8, "y_min": 1, "y_max": 8}
CORNERS = [(-2, 1), (8, 1), (8, 8), (-2, 8)]
RADII = np.array([3, -1, 0, 0.7, 1, 2, 2, 3.4, 5, 8.5, 11, 13, np.inf])
MODES = ["none", "translation", "ohser", "var-width", "ripley"]


def scattered(n):
    return np.random.default_rng(n).uniform((-2, 1), (8, 8), (n, 2))


@pytest.mark.parametrize("mode", MODES[:4])
@pytest.mark.parametrize("area", [70, 55.5])
@pytest.mark.parametrize("n", [2, 40, 600, "lattice"])
def test_equals_astropy(mode, area, n):
    points = np.mgrid[-1:8, 2:8].reshape(2, -1).T if n == "lattice" else scattered(n)
    radii = RADII[RADII < 8] if mode == "ohser" and area != 70 else RADII
    ours, theirs = (
        RipleysKEstimator(area, **LIMITS),
        astropy.stats.RipleysKEstimator(area, **LIMITS),
    )
    with np.errstate(all="ignore"):
        for method in ("__call__", "evaluate", "Lfunction", "Hfunction"):
            expected = getattr(theirs, method)(points, radii, mode)
            assert_allclose(getattr(ours, method)(points, radii, mode), expected, rtol=1e-8)
    assert_array_equal(ours.poisson(radii), theirs.poisson(radii))


@pytest.mark.parametrize("n", [40, 140])
def test_ripleys_mode_is_astropys_averaged_over_both_orders_of_the_rows(n):
    points, radii = scattered(n), np.linspace(0, 3.4, 9)
    theirs = astropy.stats.RipleysKEstimator(60, **LIMITS)
    expected = (theirs(points, radii, "ripley") + theirs(points[::-1], radii, "ripley")) / 2
    assert_allclose(RipleysKEstimator(60, **LIMITS)(points, radii, "ripley"), expected, rtol=1e-9)


def test_the_order_of_two_rows():
    points, estimator = np.array([(0.05, 0.5), (0.25, 0.5)]), RipleysKEstimator(1, 1, 1, 0, 0)
    found = [estimator(each, [0.3], "ripley") for each in (points, points[::-1])]
    assert_allclose(found, 1.361429, rtol=1e-6)


def test_circles_that_cross_opposite_edges():
    points, radii = scattered(25), np.array([4.0, 6, 9])
    expected = naive.ripley_k(points, radii, CORNERS, "isotropic")
    assert_allclose(RipleysKEstimator(70, **LIMITS)(points, radii, "ripley"), expected, rtol=1e-10)


@pytest.mark.parametrize("mode", MODES)
def test_coincident_points_and_points_on_opposite_edges_spoil_nothing(mode):
    points = np.vstack([scattered(9), [(3, 4), (3, 4), (-2, 5), (8, 5)]])
    nudged = np.vstack([scattered(9), [(3, 4), (3, 4 + 1e-9), (-2 + 1e-9, 5), (8, 5)]])
    estimator = RipleysKEstimator(70, **LIMITS)
    found = estimator(points, [0.1, 2], mode)
    assert np.isfinite(found).all()
    assert_allclose(found, estimator(nudged, [0.1, 2], mode), rtol=1e-7)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("area", [70, 60])
def test_masks_units_and_unsigned_integers(mode, area):
    points, radii = np.mgrid[1:8:2, 2:8].reshape(2, -1).T, np.array([1.5, 2.5])
    estimator = RipleysKEstimator(area, **LIMITS)
    expected = estimator(points, radii, mode)
    masked = np.ma.masked_equal(np.vstack([points, (-999, 3)]), -999)
    for data in (masked, points.astype(np.uint8), points.tolist(), points * u.kpc):
        found = estimator(data, radii, mode)
        assert type(found) is np.ndarray
        assert_array_equal(found, expected)
    assert_allclose(estimator(points * u.kpc, radii * 1000 * u.pc, mode), expected)


def test_no_correction_needs_no_limits_and_takes_any_number_of_radii():
    found = RipleysKEstimator(6)([(0, 0), (3, 0), (0, 4)], np.linspace(0, 6, 24_001))
    assert found[::4000].tolist() == [0, 0, 0, 0, 2, 4, 6]


@pytest.mark.parametrize("mode", MODES)
def test_no_radii_and_no_pairs(mode):
    estimator = RipleysKEstimator(70, **LIMITS)
    assert estimator(scattered(5), [], mode).shape == (0,)
    if mode in ("none", "ripley"):
        with pytest.warns(RuntimeWarning):
            assert np.isnan(estimator(scattered(1), [1], mode)).all()


@pytest.mark.parametrize(
    ("error", "message", "limits", "data", "mode"),
    [
        (ValueError, "mode border is not implemented", LIMITS, scattered(3), "border"),
        (ValueError, "n by 2", LIMITS, np.ones((4, 3)), "none"),
        (TypeError, "x_min", {}, scattered(3), "ripley"),
        (ValueError, "outside the window in row 1", LIMITS, [(0, 2), (0, 0)], "translation"),
        (ValueError, "NaN", LIMITS, [(0, 2), (0, np.nan)], "none"),
        (ValueError, "at least 2", LIMITS, np.ma.masked_equal([(0, 2), (0, 9)], 9), "none"),
    ],
)
def test_bad_input(error, message, limits, data, mode):
    with pytest.raises(error, match=message):
        RipleysKEstimator(70, **limits)(data, [1], mode)


@pytest.mark.parametrize("mode", MODES)
def test_a_nan_is_refused_with_a_cure_that_exists(mode):
    with pytest.raises(ValueError, match=r"^data is NaN .* mask or drop such rows$"):
        RipleysKEstimator(70, **LIMITS)(np.r_[scattered(9), [[np.nan, 2]]], [1], mode)


def test_the_unit_of_a_tables_column_is_only_a_label():
    estimator, radii = RipleysKEstimator(70, **LIMITS), Column([1.0, 2.0], unit="pc")
    assert_array_equal(estimator(scattered(40), radii), estimator(scattered(40), [1, 2]))
