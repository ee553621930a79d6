import astropy.units as u
import numpy as np
import pytest
from astropy.table import QTable
from numpy.testing import assert_allclose

import fastastro as fa
from fastastro._core.sphere import unit_vectors
from tests.naive import fields as naive

regress = fa.geographically_weighted_regression


def test_matches_mgwr(data):
    table = np.loadtxt(data / "msma" / "Shapley_galaxy.csv", delimiter=",", skiprows=1)
    table = table[table[:, 2] > 0][::5]
    # mgwr 2.2.1: GWR(table[:, :2], table[:, [3]], table[:, [2]], 100, sigma2_v1=False).fit()
    got = regress(table[:, 2], table[:, 3], table[:, :2], neighbors=100)
    found = [got.intercept[7], got.slope[0][7], got.intercept_error[7], got.slope_error[0][7]]
    expected = [-32567.6836, 2914.03318, 17504.8073, 969.335412, 43.3002082, 15784.9393]
    assert_allclose([*found, got.effective_parameters, got.aicc], expected, 1e-5)


@pytest.mark.twin
@pytest.mark.parametrize("sky", [False, True])
def test_matches_weighted_least_squares(rng, sky):
    ra, dec, x = rng.uniform(0, 360, 150), rng.uniform(60, 90, 150), rng.normal(3, 1, (150, 2))
    y, points = rng.normal(size=150), unit_vectors(ra, dec) if sky else rng.random((150, 2))
    if sky:
        got, radii = regress(x, y, ra=ra, dec=dec, bandwidth=60), np.ones(150)
    else:
        got = regress(x, y, points, neighbors=40)
        radii = np.sort(naive.distances(points, points))[:, 39]
    coefficients, errors, hat = naive.local_regression(x, y, points, radii)
    assert_allclose([got.intercept, *got.slope], coefficients.T, 1e-8)
    assert_allclose([got.intercept_error, *got.slope_error], errors.T, 1e-8)
    assert_allclose(got.fitted, hat @ y, 1e-8)
    assert got.effective_parameters == pytest.approx(hat.trace())


def test_the_search_follows_the_scale_of_the_change(rng):
    points, x, noise = rng.random((800, 2)), rng.normal(size=800), rng.normal(0, 0.3, 800)
    slope = np.sin(6 * points[:, 0])
    varying, constant = regress(x, slope * x + noise, points), regress(x, 2 * x + noise, points)
    assert varying.neighbors < 100 < 300 < constant.neighbors
    assert np.std(varying.slope[0] - slope) < 0.15
    assert constant.scatter == pytest.approx(0.3, rel=0.07)


def test_errors_are_calibrated(rng):
    points, x = rng.random((20_000, 2)), rng.normal(size=20_000)
    got = regress(x, 2 * x + rng.normal(size=20_000), points, neighbors=30)
    assert np.std((got.slope[0] - 2) / got.slope_error[0]) == pytest.approx(1, abs=0.04)


def test_offsets_and_units(rng):
    points, x, y = rng.random((100, 2)), rng.normal(size=(100, 2)), rng.normal(size=100)
    plain = regress(x, y, points, neighbors=30)
    table = QTable([(x[:, 0] + 2_460_000) * u.day, x[:, 1] * 1e-15 * u.Jy])
    got = regress(table, y * 1e40 * u.erg, points, neighbors=30)
    assert_allclose(got.slope[0].to_value(u.erg / u.day), plain.slope[0] * 1e40, 1e-5)
    assert_allclose(got.slope_error[1].to_value(u.erg / u.Jy), plain.slope_error[1] * 1e55, 1e-6)


def test_singular_fits_are_nan_or_refused(rng):
    points, y = np.arange(100.0), rng.normal(size=100)
    x = np.where(points < 50, 0.1, rng.normal(size=100))
    slopes = regress(x, y, points, neighbors=10).slope[0]
    assert np.isnan(slopes[:45]).all()
    assert np.isfinite(slopes[50:]).all()
    assert np.isfinite(regress(x, y, points).slope[0]).all()
    with pytest.raises(fa.InputError, match="collinear"):
        regress(np.column_stack([x, 3 * x + 1]), y, points)
    with pytest.raises(fa.InputError, match="too few"):
        regress(x, y, points, bandwidth=0.5)
    with pytest.raises(fa.InputError, match="constant"):
        regress(np.ones(100), y, points)


@pytest.mark.twin
@pytest.mark.parametrize("n", [15, 16, 17, 31, 32, 33, 63, 64, 65, 129])
@pytest.mark.parametrize(("scale", "offset"), [(1, 2_460_000), (2.0**-50, 0), (2.0**130, 0)])
def test_a_lattice_at_any_size_and_scale(rng, n, scale, offset):
    points, (x, y) = rng.integers(0, 6, (n, 2)), rng.integers(0, 1000, (2, n))
    got = regress(*(each * scale + offset for each in (x, y, points)), bandwidth=5 * scale)
    coefficients, errors, hat = naive.local_regression(x, y, points, np.full(n, 5.0))
    assert_allclose([*got.slope, *got.slope_error], [coefficients[:, 1], errors[:, 1]], 1e-8)
    assert_allclose((got.fitted - offset) / scale, hat @ y, 1e-8)
