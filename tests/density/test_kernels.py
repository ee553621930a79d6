"""The compiled sums, across the sizes at which they change their ways."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro._core.sorting import sorted_copy
from fastastro._kernels.density.lags import add_lags
from tests.naive import density as naive

SIZES = [1, 2, 15, 16, 17, 31, 32, 33, 127, 128, 129, 1000]
FRAMES = [(1.0, 0.0), (2.0**-300, 0.0), (2.0**300, 0.0), (1.0, 2459000.0)]


@pytest.mark.twin
@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize(("scale", "offset"), FRAMES)
def test_sums_with_ties_at_any_size_scale_and_offset(d, scale, offset):
    rng = np.random.default_rng(d)
    for n in SIZES:
        # Multiples of a power of two, which the offset and the scale leave exact.
        points, places = (np.rint(64 * rng.standard_t(3, (m, d))) / 64 for m in (n, 60))
        places, weights = np.sort(places, axis=0), rng.random(n)
        for width in (0.02, 0.5, 30.0):
            expected = naive.logpdf(places, points, width**2 * np.eye(d), weights)
            estimate = fa.kde(scale * points + offset, scale * width, weights=weights)
            got = estimate.logpdf(scale * places + offset) + d * np.log(scale)
            assert_allclose(got, expected, rtol=1e-13, atol=1e-8)


@pytest.mark.twin
def test_points_and_places_at_the_edges_of_the_planes_grid():
    """The grid ends about 469 bandwidths from the median."""
    edge = np.linspace(445, 475, 400)
    points = np.concatenate([np.c_[edge, edge], -np.c_[edge, edge], np.c_[0 * edge, edge]])
    points = np.concatenate([points, np.zeros((800, 2))])
    places = points[:1200:3] + 0.3
    expected = naive.logpdf(places, points, np.eye(2))
    assert_allclose(fa.kde(points, 1.0).logpdf(places), expected, rtol=0, atol=1e-8)


@pytest.mark.twin
@pytest.mark.parametrize("offset", [0.0, -(2.0**52)])
@pytest.mark.parametrize("longest_gap", [1, 3, 24, 200])
def test_lags_of_dense_and_sparse_nodes(longest_gap, offset):
    rng = np.random.default_rng(longest_gap)
    for n in SIZES:
        nodes, weights = np.cumsum(rng.integers(longest_gap, size=n) + 1), rng.random(n)
        lags = nodes - nodes[:, np.newaxis]
        expected = np.bincount(lags[lags >= 0], np.outer(weights, weights)[lags >= 0], 64)[:64]
        histogram, window = np.zeros(64), np.full(128, np.nan)
        for span in ((0, n // 3), (n // 3, n)):
            add_lags(nodes + offset, weights, *span, window, histogram)
        assert_allclose(histogram, expected, rtol=1e-12)


@pytest.mark.parametrize("workers", [2, 3, 8])
def test_threads_change_no_bit(workers):
    rng = np.random.default_rng(0)
    x, points = rng.normal(size=300_001).round(3), rng.normal(size=(9000, 2))
    assert_array_equal(sorted_copy(x, workers), np.sort(x))
    one, many = (fa.kde(points, "scott", workers=each).logpdf(points) for each in (1, workers))
    assert_array_equal(one, many)


def test_the_widest_bandwidth_makes_one_box():
    assert fa.kde([0.0, 1.0], 1.7e308).logpdf(0) == pytest.approx(-np.log(1.7e308) - 0.9189385)
