import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KernelDensity

import fastastro as fa
from tests.naive import density as naive


def whole_sky(n, rng):
    return rng.uniform(-180, 360, n), np.degrees(np.arcsin(rng.uniform(-1, 1, n)))


@pytest.mark.twin
@pytest.mark.parametrize("kernel", naive.LOG_HEIGHTS)
@pytest.mark.parametrize("bandwidth", [0.05, 8, 200])
def test_the_direct_sum_over_great_circles(kernel, bandwidth):
    rng = np.random.default_rng(0)
    points, weights = np.array(whole_sky(700, rng)), 10 ** rng.uniform(-9, 0, 700)
    places = np.c_[whole_sky(30, rng), points[:, :30] * 0.9999, [[0, 77], [90, -90]]]
    expected = naive.sky_logpdf(places, points, bandwidth, weights, kernel)
    for direct in (False, True):
        estimate = fa.sky_kde(*points, bandwidth, kernel=kernel, weights=weights, direct=direct)
        assert_allclose(estimate.logpdf(*places), expected, rtol=1e-12, atol=1e-8)


@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "cosine"])
@pytest.mark.parametrize("bandwidth", [10, 100])
def test_the_mass_on_the_sphere_is_one(kernel, bandwidth):
    ra, sine = np.meshgrid(np.arange(360), (np.arange(400) + 0.5) / 200 - 1)
    estimate = fa.sky_kde([0, 200], [10, -40], bandwidth, kernel=kernel)
    mean = estimate.pdf(ra, np.degrees(np.arcsin(sine))).mean()
    assert mean * 360**2 / np.pi == pytest.approx(1, abs=1e-4)


def test_galaxies_across_ra_zero_match_scikit_learn_but_for_the_curvature(data):
    galaxies = pd.read_parquet(data / "galaxies" / "2dflens_galaxies.parquet")
    radians = np.radians(galaxies[["dec", "ra"]].to_numpy(float))
    model = KernelDensity(bandwidth=np.radians(0.3), metric="haversine").fit(radians)
    estimate = fa.sky_kde(galaxies["ra"], galaxies["dec"], 18 * u.arcmin)
    expected = np.exp(model.score_samples(radians[::200])) * np.radians(1) ** 2
    assert_allclose(estimate.to_table()["density"][::200], expected, rtol=2e-5)


def test_a_milliarcsecond_kernel_across_the_seam_is_a_flat_one():
    mas = 1 / 3.6e6
    estimate = fa.sky_kde([-mas], [0], mas)
    assert estimate.pdf(mas, 0) == pytest.approx(np.exp(-2) / (2 * np.pi * mas**2), rel=1e-8)


def test_places_keep_their_shape_units_and_gaps():
    estimate = fa.sky_kde([0, 1] * u.deg, [0, 1] * u.deg, 30 * u.arcmin)
    assert estimate.bandwidth == 0.5 * u.deg and estimate.solid_angle.unit == u.deg**2
    assert u.allclose(estimate.pdf([[60]] * u.arcmin, [[0]]), estimate.pdf(1, 0), rtol=1e-12)
    assert estimate.pdf(1, 0).unit == u.deg**-2
    gaps = estimate.logpdf(np.ma.array([[1, 2]], mask=[[0, 1]]), [[0, 0]])
    assert_array_equal(gaps, [[estimate.logpdf(1, 0), np.nan]])
    with pytest.raises(fa.InputError, match="dec has shape"):
        estimate.pdf([0, 1], 0)


@pytest.mark.parametrize("bandwidth", [0, -1, "scott", [1, 2], 1 * u.pc])
def test_the_bandwidth_must_be_one_angle(bandwidth):
    with pytest.raises(fa.InputError, match="bandwidth"):
        fa.sky_kde([0, 1], [0, 1], bandwidth)


@pytest.mark.parametrize(("ra", "dec"), [(0, 0), (200, 89.9)])
@pytest.mark.parametrize("size", [1e-6, 2])
def test_cross_validation_finds_the_best_width_at_seams_poles_and_any_scale(ra, dec, size):
    rng = np.random.default_rng(0)
    angle, radius = rng.uniform(0, 360, 2000) * u.deg, rng.rayleigh(size, 2000) * u.deg
    cluster = SkyCoord(ra * u.deg, dec * u.deg).directional_offset_by(angle, radius)
    ra, dec, best = cluster.ra.deg, cluster.dec.deg, size * 2000 ** (-1 / 6)
    for rows in (slice(None), np.arange(4000) // 2):
        assert fa.sky_kde(ra[rows], dec[rows]).bandwidth == pytest.approx(best, rel=0.25)


def test_cross_validation_leaves_the_whole_sky_smooth_and_rounded_places_without_a_comb():
    rng = np.random.default_rng(0)
    assert fa.sky_kde(*whole_sky(1000, rng)).bandwidth > 15
    rounded = fa.sky_kde(*rng.normal(0, 1.5, (2, 3000)).round(), adaptive=True)
    assert rounded.pdf(0.5, 0) > 0.97 * rounded.pdf([0, 1], [0, 0]).mean()
    with pytest.raises(fa.InputError, match="one place"):
        fa.sky_kde([0, 360, 0], [5, 5, 5])


def test_a_step_of_ra_is_a_small_angle_near_the_pole():
    rng = np.random.default_rng(0)
    ra, dec = rng.uniform(0, 360, 2000), 90 - 0.5 * np.hypot(*rng.normal(size=(2, 2000)))
    assert fa.sky_kde(ra.round(), dec).bandwidth == pytest.approx(0.5 * 2000 ** (-1 / 6), rel=0.4)
