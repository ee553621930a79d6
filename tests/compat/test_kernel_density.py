import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import gamma, logsumexp
from sklearn import neighbors
from sklearn.metrics import DistanceMetric
from sklearn.neighbors._ball_tree import kernel_norm

from fastastro.compat.sklearn import KernelDensity
from tests.naive.density import log_height

KERNELS = {"tophat": "boxcar", "linear": "triangular"} | {
    name: name for name in ("gaussian", "epanechnikov", "exponential", "cosine")
}
COVARIANCE = np.array([[2, 0.5, 0], [0.5, 1, 0.3], [0, 0.3, 0.5]])
METRICS = [
    *((name, {}) for name in ("euclidean", "cityblock", "infinity", "minkowski", "canberra")),
    ("minkowski", {"p": 3}),
    ("p", {"p": 1.5, "w": np.array([1, 2, 0.5])}),
    ("seuclidean", {"V": COVARIANCE.diagonal().copy()}),
    ("mahalanobis", {"V": COVARIANCE}),
    ("mahalanobis", {"VI": COVARIANCE}),
]


def plain_sum(places, points, weights, bandwidth, kernel, metric="euclidean", **params):
    """scikit-learn's distances and normalisation, without its tree."""
    distances = DistanceMetric.get_metric(metric, **params).pairwise(places, points)
    terms = log_height(KERNELS[kernel], distances / bandwidth) + np.log(weights / weights.sum())
    return logsumexp(terms, axis=1) + kernel_norm(bandwidth, points.shape[1], kernel, True)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("metric", "params"), METRICS)
@pytest.mark.parametrize("n", [100, 1100])
def test_every_metric_gives_the_plain_sum_tails_included(kernel, metric, params, n):
    rng = np.random.default_rng(n)
    points, weights = rng.normal(size=(n, 3)), rng.random(n)
    places = points[:24] * np.c_[[1, 1.2, 20] * 8]
    model = KernelDensity(bandwidth=0.5, kernel=kernel, metric=metric, metric_params=params)
    got = model.fit(points, sample_weight=weights).score_samples(places)
    expected = plain_sum(places, points, weights, 0.5, kernel, metric, **params)
    assert_allclose(got, expected, rtol=1e-12, atol=1e-8)


@pytest.mark.parametrize("kernel", sorted(KERNELS.keys() - {"cosine"}))
@pytest.mark.parametrize(("n", "bandwidth"), [(50, 0.8), (1100, 0.1), (50, 5)])
def test_haversine_gives_the_plain_sum_past_the_poles_too(kernel, n, bandwidth):
    rng = np.random.default_rng(n)
    points, places, weights = 3 * rng.normal(size=(n, 2)), rng.normal(size=(40, 2)), rng.random(n)
    model = KernelDensity(bandwidth=bandwidth, kernel=kernel, metric="haversine")
    got = model.fit(points, sample_weight=weights).score_samples(places)
    assert_allclose(
        got, plain_sum(places, points, weights, bandwidth, kernel, "haversine"), 0, 1e-8
    )


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_tails_are_right_and_a_tight_rtol_is_honoured(d):
    points = np.random.default_rng(0).normal(size=(3000, d))
    places = np.linspace(0, 8, 50)[:, None] * np.ones(d)
    expected = plain_sum(places, points, np.ones(3000), 0.1, "gaussian")
    for rtol, error in [(0, 1e-8), (1e-12, 1e-12)]:
        got = KernelDensity(bandwidth=0.1, rtol=rtol).fit(points).score_samples(places)
        assert_allclose(got, expected, rtol=1e-14, atol=error)


@pytest.mark.parametrize("d", [1, 2, 3, 4, 6])
def test_the_cosine_kernel_has_unit_mass_in_even_dimensions_too(d):
    radii = np.linspace(0, 1, 2001)
    model = KernelDensity(kernel="cosine").fit(np.zeros((1, d)))
    shells = 2 * np.pi ** (d / 2) / gamma(d / 2) * radii ** (d - 1)
    density = np.exp(model.score_samples(radii[:, None] * np.eye(d)[0]))
    assert np.trapezoid(density * shells, radii) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("kernel", ["tophat", "epanechnikov", "linear"])
@pytest.mark.parametrize("shape", [(9,), (2000,), (5, 5), (40, 40)])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_points_on_the_edge_are_outside_as_in_the_original(kernel, shape, metric):
    lattice = np.indices(shape).reshape(len(shape), -1).T * 3.0
    ours, theirs = (
        kind(bandwidth=6, kernel=kernel, metric=metric).fit(lattice).score_samples(lattice)
        for kind in (KernelDensity, neighbors.KernelDensity)
    )
    assert_allclose(ours, theirs, rtol=0, atol=1e-8)


@pytest.mark.parametrize("kernel", ["gaussian", "tophat"])
@pytest.mark.parametrize("bandwidth", ["scott", "silverman", 1])
def test_samples_tree_and_bandwidth_are_the_originals(kernel, bandwidth):
    points = np.random.default_rng(0).normal(size=(80, 2))
    ours, theirs = (
        kind(kernel=kernel, bandwidth=bandwidth, algorithm="ball_tree")
        for kind in (KernelDensity, neighbors.KernelDensity)
    )
    assert not hasattr(ours, "tree_")
    for data in (points, points[:50] + 3):
        ours.fit(data.tolist(), sample_weight=np.arange(len(data)))
        theirs.fit(data, sample_weight=np.arange(len(data)))
        assert ours.bandwidth_ == theirs.bandwidth_
        assert type(ours.tree_) is type(theirs.tree_)
        assert_array_equal(ours.sample(9, random_state=1), theirs.sample(9, random_state=1))


def test_a_kernel_set_after_the_fit_is_followed():
    points = np.random.default_rng(0).normal(size=(30, 1))
    ours, theirs = (
        kind().fit(points).set_params(kernel="linear").score(points)
        for kind in (KernelDensity, neighbors.KernelDensity)
    )
    assert ours == pytest.approx(theirs, rel=1e-10)


@pytest.mark.parametrize("metric", ["euclidean", "canberra"])
def test_a_masked_row_is_absent(metric):
    clean = np.array([[1.0], [2], [3], [4]])
    masked = np.ma.masked_invalid([*clean, [np.nan]])
    model, expected = KernelDensity(metric=metric), KernelDensity(metric=metric).fit(clean)
    assert_array_equal(
        model.fit(masked).score_samples(masked), [*expected.score_samples(clean), np.nan]
    )
    assert model.score(masked) == expected.score(clean)
    weights = np.ma.masked_equal([1, 1, 1, 1, -999], -999)
    model.fit(pd.DataFrame([*clean, [9]]), sample_weight=weights)
    assert model.score(clean) == expected.score(clean)
    assert np.isnan(model.score_samples(masked[-1:])).all() and model.score(masked[-1:]) == 0


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "haversine"},
        {"metric": "seuclidean"},
        {"metric": "mahalanobis"},
        {"metric": "haversine", "algorithm": "kd_tree"},
        {"metric": "minkowski", "metric_params": {"w": -np.ones(3)}},
        {"bandwidth": 0},
        {"kernel": "boxcar"},
    ],
    ids=str,
)
def test_errors_are_the_originals(options):
    with pytest.raises((ValueError, TypeError)) as theirs:
        neighbors.KernelDensity(**options).fit(np.eye(3))
    with pytest.raises(theirs.type):
        KernelDensity(**options).fit(np.eye(3))
