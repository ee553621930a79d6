from dataclasses import replace
from itertools import pairwise

import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.cosmology import FlatLambdaCDM, Flatw0waCDM, LambdaCDM, Planck18
from astropy.cosmology.units import littleh
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import fastastro as fa
from fastastro.spatial import comoving_positions

COSMOLOGY = FlatLambdaCDM(70, 0.3)
MU, PI, EDGES = np.linspace(0, 1, 4), np.array([0, 10, 30.0]), np.array([5, 15, 30.0])


def cone(n, prefix, rng):
    columns = rng.uniform(-5, 5, n), rng.uniform(20, 30, n), rng.uniform(0.1, 0.13, n)
    return {prefix + name: each for name, each in zip(("ra", "dec", "redshift"), columns)}


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(1)
    return cone(600, "", rng) | cone(1500, "random_", rng) | {"cosmology": COSMOLOGY}


@pytest.fixture(scope="module")
def fingers():
    """Clusters of 20 with widths 1, 1 and 3, in a box."""
    rng = np.random.default_rng(2)
    centers = rng.uniform(0, 500, (3000, 3)).repeat(rng.poisson(20, 3000), axis=0)
    return (centers + rng.normal(0, [1, 1, 3], centers.shape)) % 500


def test_wp_of_gaussian_clusters(fingers):
    """Two members are a normal vector of variance 2σ² an axis apart."""
    edges, pi_edges = np.array([0, 1, 2, 3]), np.array([0, 3, 10, 20])
    found = fa.redshift_space_two_point(
        fingers, edges, pi_edges=pi_edges, line_of_sight="z", boxsize=500
    )
    across = np.diff(stats.rayleigh.cdf(edges, scale=2**0.5)) / np.diff(np.pi * edges**2)
    for pi_max in (3, 20):
        along = stats.halfnorm.cdf(pi_max, scale=3 * 2**0.5)
        assert_allclose(found.projected(pi_max).wp, across * along * 500**3 / 3000, rtol=0.03)
    assert found.projected().pi_max == 20


def test_multipoles_of_gaussian_clusters(fingers):
    edges = np.array([2, 3, 4.5])
    found = fa.redshift_space_two_point(
        fingers[:, ::-1], edges, mu_edges=np.linspace(0, 1, 41), line_of_sight="x", boxsize=500
    ).multipoles()
    mu = (np.arange(400) + 0.5) / 400
    for k, (low, high) in enumerate(pairwise(edges)):
        s = (low**3 + (high**3 - low**3) * mu[:, None]) ** (1 / 3)
        offsets = np.stack([s * np.sqrt(1 - mu**2), 0 * s * mu, s * mu], axis=-1)
        xi = stats.multivariate_normal.pdf(offsets, [0, 0, 0], [2, 2, 18]) * 500**3 / 3000
        expected = [(2 * n + 1) * (xi * special.eval_legendre(n, mu)).mean() for n in (0, 2, 4)]
        assert_allclose(found.xi[:, k], expected, atol=0.04 * expected[0])


def test_uneven_bins_of_mu_leave_no_quadrupole_in_an_isotropic_field(survey):
    found = fa.sky_two_point(**survey, edges=EDGES, mu_edges=[0, 0.1, 0.75, 1])
    flat = replace(found, xi=np.full((2, 3), 7.0)).multipoles([0, 2, 4, 6])
    assert_allclose(flat.xi, [[7, 7], [0, 0], [0, 0], [0, 0]], atol=1e-12)


@pytest.mark.parametrize("bins", [{"mu_edges": [0.1, 0.3, 1]}, {"pi_edges": [1, 2, 9]}])
def test_the_exact_random_counts_of_a_box(bins):
    sides = np.array([12.0, 20, 14])
    points = np.random.default_rng(3).random((2500, 3)) * sides
    found = fa.redshift_space_two_point(points, [1, 3, 6], line_of_sight="y", boxsize=sides, **bins)
    assert np.abs(found.xi).max() < 0.025


@pytest.mark.parametrize("cosmology", [Planck18, COSMOLOGY, Flatw0waCDM(70, 0.3, -0.9, 0.2)])
def test_positions_equal_astropys(cosmology):
    ra, dec, z = [-10, 20, 200, 359, 0], [-90, 5, 60, 0, 1], np.array([1e-3, 0.02, 0.7, 6, 1100])
    expected = SkyCoord(ra * u.deg, dec * u.deg, cosmology.comoving_distance(z)).cartesian.xyz.T
    found = comoving_positions(ra, dec, z, cosmology=cosmology)
    assert_allclose(found, expected.to_value("Mpc"), rtol=1e-9, atol=1e-12)
    per_h = comoving_positions(ra, dec, z, cosmology=cosmology, unit=u.kpc / littleh)
    assert_allclose(per_h, found * 1000 * cosmology.h, rtol=1e-12)


def test_a_position_does_not_depend_on_the_other_rows():
    z = np.linspace(0, 0.7, 3000)
    every, near = (comoving_positions(0 * each, 0 * each, each) for each in (z, z[:1000]))
    assert_array_equal(near, every[:1000])


@pytest.mark.parametrize("dark_energy", [0.69, 0.71])
def test_curvature_is_refused_once_it_matters(dark_energy):
    curved = LambdaCDM(70, 0.3, dark_energy)
    ratios = curved.comoving_transverse_distance([0.9, 1.1]) / curved.comoving_distance([0.9, 1.1])
    assert abs(ratios[0] - 1) < 1e-3 < abs(ratios[1] - 1)
    found = comoving_positions([0], [0], [0.9], cosmology=curved)[0, 0]
    assert found == pytest.approx(curved.comoving_distance(0.9).value, rel=1e-9)
    with pytest.raises(fa.InputError, match="give a flat one"):
        comoving_positions([0], [0], [1.1], cosmology=curved)


def test_positions_keep_the_rows():
    found = comoving_positions([1, 2, 3], [0, np.nan, 0], np.ma.masked_equal([0.1, 0.1, -9], -9))
    assert found.mask.all(axis=1).tolist() == [False, False, True]
    assert np.isnan(found[1]).all()


@pytest.mark.parametrize("line_of_sight", ["midpoint", "bisector"])
def test_the_sky_is_its_comoving_positions(survey, line_of_sight):
    points, randoms = (
        comoving_positions(*list(survey.values())[k : k + 3], cosmology=COSMOLOGY) for k in (0, 3)
    )
    options = {"edges": EDGES, "pi_edges": PI, "line_of_sight": line_of_sight, "patches": 5}
    found = fa.sky_two_point(**survey, **options)
    expected = fa.redshift_space_two_point(points, randoms=randoms, **options)
    assert_array_equal(found.xi, expected.xi)
    assert_array_equal(found.covariance, expected.covariance)


def test_edges_in_mpc_over_h(survey):
    plain = fa.sky_two_point(**survey, edges=EDGES, pi_edges=PI, patches=4).projected()
    unit = u.Mpc / littleh
    found = fa.sky_two_point(**survey, edges=0.7 * EDGES * unit, pi_edges=0.7 * PI, patches=4)
    projected = found.projected(21 * unit)
    assert_allclose(projected.wp.to_value(unit), 0.7 * plain.wp, rtol=1e-10)
    assert_allclose(projected.covariance.to_value(unit**2), 0.49 * plain.covariance, rtol=1e-10)


def test_summaries_carry_the_mean_separation(survey):
    options = survey | {"edges": EDGES * u.Mpc, "mean_separation": True}
    poles = fa.sky_two_point(**options, mu_edges=np.linspace(0, 1, 2001)).multipoles()
    whole = fa.sky_two_point(**options, mu_edges=[0, 1])
    assert u.allclose(poles.mean_separation, whole.mean_separation[:, 0], rtol=1e-12)
    projected = fa.sky_two_point(**options, pi_edges=[0, 5, 20, 40]).projected(20)
    whole = fa.sky_two_point(**options, pi_edges=[0, 20])
    assert u.allclose(projected.mean_separation, whole.mean_separation[:, 0], rtol=1e-12)


def test_summaries_carry_the_covariance(survey):
    found = fa.sky_two_point(**survey, edges=EDGES, mu_edges=MU, patches=6)
    monopole = np.kron(np.eye(2), np.diff(MU))
    poles = found.multipoles([0, 2])
    assert_allclose(poles.covariance[:2, :2], monopole @ found.covariance @ monopole.T, rtol=1e-9)
    assert_allclose(poles.error.ravel() ** 2, poles.covariance.diagonal(), rtol=1e-12)
    assert poles.to_table().colnames[2:6] == ["xi_0", "error_0", "xi_2", "error_2"]
    assert np.isnan(poles.mean_separation).all()


def test_a_bin_without_random_pairs_spoils_only_its_own_separation(survey):
    found = fa.sky_two_point(**survey, edges=[1e-3, 2e-3, 30], pi_edges=PI, patches=4)
    assert np.isnan(found.projected().wp).tolist() == [True, False]
    assert np.isnan(found.projected().error).tolist() == [True, False]


@pytest.mark.parametrize("patches", [None, 4])
def test_summaries_draw(survey, patches):
    options = survey | {"edges": EDGES * u.Mpc, "patches": patches}
    poles = fa.sky_two_point(**options, mu_edges=MU).multipoles()
    projected = fa.sky_two_point(**options, pi_edges=PI).projected()
    for result in (poles, projected):
        ax = result.plot(Figure().subplots())
        assert "Mpc" in ax.get_ylabel()
        assert ax.containers[0].has_yerr == bool(patches)


def test_one_bin_of_mu_draws_as_a_curve_with_its_errors(survey):
    found = fa.sky_two_point(**survey, edges=EDGES, mu_edges=[0, 1], patches=4)
    [curve] = found.plot(Figure().subplots()).containers
    assert_array_equal(curve[0].get_ydata(), found.xi[:, 0])
    assert curve.has_yerr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"redshift": np.full(600, -0.001)}, "redshift is negative"),
        ({"redshift": np.full(600, 15_000)}, "divide them by c"),
        ({"redshift": np.full(600, 300) * u.km / u.s}, "redshift is in km / s"),
        ({"random_redshift": None}, "random_redshift is missing"),
        ({"random_ra": None}, "random_ra is None"),
        ({"cosmology": "Planck18"}, "cosmology must be one of astropy's"),
        ({"line_of_sight": "z"}, "'midpoint', 'bisector'"),
        ({"edges": EDGES * u.deg}, "edges must be in a length"),
    ],
)
def test_bad_input(survey, options, message):
    with pytest.raises(fa.InputError, match=message):
        fa.sky_two_point(**survey | {"edges": EDGES, "mu_edges": MU} | options)


@pytest.mark.parametrize(
    ("bins", "summary", "message"),
    [
        ({"pi_edges": PI}, lambda xi: xi.multipoles(), "need mu_edges"),
        ({"mu_edges": MU[:-1]}, lambda xi: xi.multipoles(), "from 0 to 1"),
        ({"mu_edges": MU}, lambda xi: xi.multipoles([0, 1]), "must be even"),
        ({"mu_edges": MU}, lambda xi: xi.projected(), "needs pi_edges"),
        ({"pi_edges": PI[1:]}, lambda xi: xi.projected(), "start at 0"),
        ({"pi_edges": PI}, lambda xi: xi.projected(20), "one of pi_edges"),
    ],
)
def test_summaries_that_the_bins_cannot_give(survey, bins, summary, message):
    with pytest.raises(fa.InputError, match=message):
        summary(fa.sky_two_point(**survey, edges=EDGES, **bins))
