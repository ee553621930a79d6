"""K in space, between two patterns and with a varying intensity; and the pair correlation."""

import astropy.units as u
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

import fastastro as fa
from tests.naive import ripley as naive
from tests.spatial.patterns.windows import CUBOID, setting

SQUARE = ((0, 1), (0, 1))
RADII = np.array([0.0, 0.4, 1.1, 1.9])
every_correction = pytest.mark.parametrize(
    "correction", ["none", "border", "translation", "isotropic"]
)
every_kind_of_window = pytest.mark.parametrize("name", ["rectangle", "ell", "cuboid"])


def within_errors(samples, expected):
    error = np.std(samples, axis=0) / np.sqrt(len(samples))
    return (np.abs(np.mean(samples, axis=0) - expected) < 3.5 * error).all()


@pytest.mark.twin
@every_correction
@every_kind_of_window
@pytest.mark.parametrize("cross", [False, True])
def test_k_and_its_twin(name, correction, cross, either_path):
    points, window, plain = setting(name, 40)
    points[0] = points.mean(axis=0) if name != "ell" else (2.1, 2.1)  # a centre for "border"
    intensity = 1 + points[:, 0] ** 2
    others = setting(name, 35, rng=1)[0] if cross else None
    options = {"intensity": intensity, "other_intensity": np.arange(1.0, 36) if cross else None}
    expected = naive.pair_sum(
        points, others, plain, correction, RADII, lambda d: d <= RADII, **options
    )
    found = fa.ripley_k(
        points, RADII, window=window, correction=correction, others=others, **options
    )
    assert_allclose(found.k, expected, rtol=1e-9)


@pytest.mark.twin
@every_correction
@every_kind_of_window
def test_pair_correlation_and_its_twin(name, correction, either_path):
    points, window, plain = setting(name, 30)
    points[0] = points.mean(axis=0) if name != "ell" else (2.1, 2.1)
    radii, half = np.array([1.2, 0, 0.3, 0.7]), 0.7

    def kernel(d, r=radii):
        return np.maximum(1 - ((d - r) / half) ** 2, 0)

    def shell(d, r):
        return kernel(d, r) * (4 * np.pi * d**2 if name == "cuboid" else 2 * np.pi * d)

    random = [quad(shell, max(r - half, 0), r + half, (r,))[0] for r in radii]
    expected = naive.pair_sum(points, None, plain, correction, radii + half, kernel) / random
    options = {"window": window, "correction": correction, "bandwidth": half / 5**0.5}
    assert_allclose(fa.pair_correlation(points, radii, **options).g, expected, rtol=1e-9)


@pytest.mark.twin
def test_spheres_that_cross_opposite_sides_and_pass_corners():
    points, radii = setting("cuboid", 9, rng=2)[0], np.array([4, 6.5, 11])
    expected = naive.pair_sum(points, None, CUBOID, "isotropic", radii, lambda d: d <= radii)
    assert_allclose(fa.ripley_k(points, radii, window=CUBOID, allow_bias=True).k, expected, 1e-8)


@pytest.mark.parametrize(
    ("place", "weight"), [((5, 0, 3), 1), ((0, 0, 3), 2), ((0, 4, 3), 4), ((10, -3, 7), 8)]
)
def test_coincident_points_get_the_weight_of_a_vanishing_sphere(place, weight):
    assert_allclose(fa.ripley_k([place] * 3, [0, 1], window=CUBOID).k, 350 * weight, rtol=1e-14)


@pytest.mark.twin
@given(n=st.integers(2, 700), step=st.sampled_from([1.0, 0.1, 1 / 3]), first=st.integers(0, 3))
def test_even_radii_are_inclusive_on_a_lattice_in_space(n, step, first):
    points, radii = (
        np.random.default_rng(n).integers(0, 9, (n, 3)) * step,
        np.arange(first, 9) * step,
    )
    close = np.searchsorted(np.sort(pdist(points)), radii, "right")
    found = fa.ripley_k(points, radii, window=((0, 10),) * 3, correction="none").k
    assert_allclose(found, 2000 * close / (n * (n - 1)), 1e-14)


@pytest.mark.twin
@pytest.mark.parametrize("dimensions", [2, 3])
def test_many_weighted_neighbours_sum_as_scipy_does(dimensions):
    generator, radii = np.random.default_rng(0), np.linspace(0.1, 0.7, 7)
    (points, others), (one, other) = (
        generator.random((2, 1500, dimensions)),
        generator.random((2, 1500)),
    )
    sums = cKDTree(points).count_neighbors(cKDTree(others), radii, weights=(1 / one, 1 / other))
    options = {"others": others, "intensity": one, "other_intensity": other, "correction": "none"}
    found = fa.ripley_k(points, radii, window=((0, 1),) * dimensions, **options).k
    assert_allclose(found, sums / (1 / one).sum() / (1 / other).sum(), rtol=1e-11)


@pytest.mark.parametrize("correction", ["border", "translation", "isotropic"])
def test_random_points_in_space_give_the_ball_and_its_radius(correction):
    points, radii = setting("cuboid", 300 * 100)[0], np.array([0.5, 1, 1.5])
    found = fa.ripley_k(
        points, radii, window=CUBOID, correction=correction, groups=np.arange(30_000) % 300
    )
    assert within_errors(found.k, 4 / 3 * np.pi * radii**3)
    assert_allclose(4 / 3 * np.pi * found.l**3, found.k, rtol=1e-14)


def test_the_intensity_takes_a_gradient_out():
    points = np.random.default_rng(0).random((300 * 200, 2))
    points[:, 0] = np.log1p(points[:, 0] * np.expm1(2)) / 2
    radii, options = (
        np.array([0.05, 0.1, 0.2]),
        {"window": SQUARE, "groups": np.arange(60_000) % 300},
    )
    intensity = np.exp(2 * points[:, 0])
    assert within_errors(
        fa.ripley_k(points, radii, intensity=intensity, **options).k, np.pi * radii**2
    )
    assert (fa.ripley_k(points, radii, **options).k.mean(axis=0) > 1.2 * np.pi * radii**2).all()


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200, 3 / u.pc**2])
def test_a_constant_intensity_of_any_size_changes_nothing(scale):
    points, window, _ = setting("ell", 200)
    found = fa.ripley_k(points, RADII, window=window, intensity=np.ones(200) * scale)
    assert_allclose(found.k, fa.ripley_k(points, RADII, window=window).k, rtol=1e-14)


@pytest.mark.parametrize("least", [1e-9, 1e-20])
def test_a_point_of_tiny_intensity_is_the_only_one_that_counts(least):
    points, intensity = np.random.default_rng(0).random((50, 2)), np.append(least, np.ones(49))
    found = fa.ripley_k(points, 0.5, window=SQUARE, intensity=intensity, correction="none")
    assert_allclose(found.k, np.mean(np.hypot(*(points[1:] - points[0]).T) <= 0.5), rtol=1e-7)


@pytest.mark.parametrize("name", ["star", "cuboid"])
def test_random_points_have_a_pair_correlation_of_one_down_to_zero(name):
    points, window, _ = setting(name, 150 * 150)
    radii = [0, 0.1, 0.5, 1.5]
    found = [
        fa.pair_correlation(each, radii, window=window, bandwidth=0.2).g
        for each in np.split(points, 150)
    ]
    assert within_errors(found, 1)


def test_the_pair_correlation_of_gaussian_clusters():
    generator, sigma, radii = np.random.default_rng(0), 0.002, np.array([0.001, 0.003, 0.006, 0.02])
    parents = generator.random((20_000, 2))
    points = generator.normal(parents[generator.integers(20_000, size=100_000)], sigma) % 1
    expected = 1 + np.exp(-(radii**2) / (4 * sigma**2)) / (4 * np.pi * sigma**2 * 20_000)
    assert_allclose(fa.pair_correlation(points, radii, window=SQUARE).g, expected, rtol=0.02)


def test_the_cross_pair_correlation_is_the_slope_of_cross_k():
    points, window, _ = setting("ell", 300)
    options = {"window": window, "others": points[:200] * 0.99, "intensity": 1 + points[:, 0]}
    edges = np.linspace(0.7, 1.3, 6001)
    middles, steps = (edges[1:] + edges[:-1]) / 2, np.diff(fa.ripley_k(points, edges, **options).k)
    expected = steps @ (0.75 / 0.3 * (1 - ((middles - 1) / 0.3) ** 2)) / (2 * np.pi)
    found = fa.pair_correlation(points, 1, bandwidth=0.3 / 5**0.5, **options)
    assert_allclose(found.g, expected, rtol=1e-5)


def test_the_pair_correlation_is_nan_where_its_kernel_passes_the_limit():
    points = np.random.default_rng(0).random((50, 2))
    options = {"window": SQUARE, "bandwidth": 0.1 / 5**0.5}
    found = fa.pair_correlation(points, [0.89, 0.91, np.inf], correction="translation", **options)
    assert np.isnan(found.g).tolist() == [False, True, True]
    assert_array_equal(fa.pair_correlation(points, [2, np.inf], correction="none", **options).g, 0)


@pytest.mark.parametrize("function", [fa.ripley_k, fa.pair_correlation])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"intensity": [1, 0]}, "intensity is not above zero in row 1"),
        ({"intensity": [1, 2, 3]}, "intensity has 3 rows"),
        ({"other_intensity": [1, 2]}, "other_intensity needs others"),
        ({"others": [(0, 0), (2, 0)]}, "others is outside the window in row 1"),
        ({"others": [(0, 0, 0)]}, "others must have shape"),
        ({"points": np.ones((2, 3))}, r"window must be .*zmin.* points has 3 columns"),
        ({"points": np.ones((2, 3)), "window": fa.Polygon([(0, 0), (3, 0), (0, 3)])}, "a Polygon"),
        ({"points": [(1, 1, 3), (1, 1, 1)], "window": CUBOID}, "outside the window in row 1"),
        ({"points": np.full((2, 3), 3), "window": CUBOID, "correction": "ohser"}, "in the plane"),
    ],
)
def test_bad_arguments_are_named(function, bad, message):
    with pytest.raises(fa.InputError, match=message):
        function(**{"points": [(0, 0), (1, 1)], "radii": [0.1], "window": SQUARE, **bad})


@pytest.mark.parametrize("bandwidth", [0, -1, 1e-20, 5, np.nan, [0.1, 0.2], "stoyan"])
def test_a_bad_bandwidth_is_named(bandwidth):
    with pytest.raises(fa.InputError, match="bandwidth"):
        fa.pair_correlation([(0, 0), (1, 1)], 0.1, window=SQUARE, bandwidth=bandwidth)
