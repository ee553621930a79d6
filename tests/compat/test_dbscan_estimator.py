import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, cityblock
from sklearn import cluster

import fastastro as fa
from fastastro.compat.sklearn import DBSCAN

POINTS = fa.simulate.clustered_points(600, 3, width=2, boxsize=100, cluster_size=30, rng=0)
COVARIANCE = np.array([[2, 0.5, 0], [0.5, 1, 0.3], [0, 0.3, 0.5]])
NATIVE = [
    *({"metric": name} for name in ("euclidean", "l1", "chebyshev")),
    {"metric": "minkowski", "p": 3},
    {"metric": "minkowski", "metric_params": {"p": np.inf}},
    {"metric": "minkowski", "p": 1.5, "metric_params": {"w": np.array([1, 2, 0.5])}},
    {"metric": "seuclidean", "metric_params": {"V": COVARIANCE.diagonal().copy()}},
    {"metric": "mahalanobis", "metric_params": {"V": COVARIANCE}},
    {"metric": "mahalanobis", "metric_params": {"VI": COVARIANCE}, "n_jobs": -2},
    {"metric": "sqeuclidean", "eps": 9},
    {"metric": "cosine", "eps": 2e-4},
    {"metric": "correlation", "eps": 1e-4},
]


@pytest.fixture
def without_the_original(monkeypatch):
    """Ours may not fall back on it. Gives a way to fit the original all the same."""
    fit = cluster.DBSCAN.fit
    monkeypatch.delattr(cluster.DBSCAN, "fit")
    return lambda options, *data: fit(cluster.DBSCAN(**options), *data)


def assert_same_fit(ours, theirs):
    for name in ("labels_", "core_sample_indices_", "components_", "n_features_in_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name), err_msg=name, strict=True)


@pytest.mark.parametrize("options", NATIVE, ids=lambda options: options["metric"])
@pytest.mark.parametrize("weights", [None, np.arange(600) % 5 - 1], ids=["plain", "signed"])
def test_common_metrics_are_ours_and_give_the_originals_fit(options, weights, without_the_original):
    options = {"eps": 3} | options
    ours = DBSCAN(**options).fit(POINTS, sample_weight=weights)
    assert ours.labels_.max() > 5
    assert_same_fit(ours, without_the_original(options, POINTS, None, weights))


@pytest.mark.parametrize("dtype", [np.float32, np.int16, ">f8"])
def test_components_keep_their_type(dtype, without_the_original):
    points = POINTS.astype(dtype)
    assert_same_fit(DBSCAN(3).fit(points), without_the_original({"eps": 3}, points))


def test_haversine_past_the_poles_too(without_the_original):
    options, angles = {"eps": 0.1, "metric": "haversine"}, POINTS[:, :2] / 10 - 5
    assert_same_fit(DBSCAN(**options).fit(angles), without_the_original(options, angles))


def test_an_angle_beyond_pi_reaches_the_whole_sky():
    points = np.random.default_rng(0).uniform(-1.5, 1.5, (200, 2)) * [1, 2]
    assert DBSCAN(3.5, min_samples=200, metric="haversine").fit(points).components_.shape == (
        200,
        2,
    )


@pytest.mark.parametrize(
    ("options", "X"),
    [
        ({"metric": "canberra", "eps": 0.08}, POINTS),
        ({"metric": cityblock, "eps": 20}, POINTS[:60]),
        ({"metric": "precomputed", "eps": 3}, cdist(POINTS, POINTS)),
        ({"metric": "cosine", "eps": 2e-4}, np.r_[POINTS, np.zeros((2, 3))]),
        (
            {"metric": "mahalanobis", "eps": 1, "metric_params": {"VI": np.diag([1.0, 1, 0])}},
            POINTS,
        ),
        ({"eps": 1e-300, "min_samples": 2}, POINTS // 4),
    ],
    ids=["canberra", "callable", "precomputed", "no direction", "singular", "tiny eps"],
)
def test_the_rest_goes_to_the_original(options, X):
    ours = DBSCAN(**options).fit(X)
    assert ours.labels_.max() > 0
    assert_same_fit(ours, cluster.DBSCAN(**options).fit(X))


def test_sparse_points_give_sparse_components():
    model = DBSCAN(3).fit(csr_array(POINTS))
    assert_array_equal(model.components_.toarray(), DBSCAN(3).fit(POINTS).components_)


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "seuclidean", "metric_params": {"V": [9.0]}, "eps": 1},
        {"metric": "sqeuclidean", "eps": 9},
        {"metric": "minkowski", "eps": 3},
        {"algorithm": "brute", "eps": 3},
    ],
    ids=str,
)
def test_eps_is_inclusive_whatever_the_offset(options):
    line = 1e9 + 3.0 * np.arange(100)[:, None]
    assert DBSCAN(min_samples=3, **options).fit(line).core_sample_indices_.tolist() == [
        *range(1, 99)
    ]


def test_a_few_julian_dates_keep_their_seconds():
    dates = 2_460_000 + np.array([[0], [1], [2], [60], [61], [600]]) / 86400
    assert DBSCAN(1.5 / 86400, min_samples=2).fit_predict(dates).tolist() == [0, 0, 0, 1, 1, -1]


def test_spectra_keep_their_clusters_at_any_offset():
    rng = np.random.default_rng(0)
    spectra = np.repeat(rng.normal(size=(4, 150)), 10, axis=0) + 0.01 * rng.normal(size=(40, 150))
    for offset in (0, 1e9):
        assert_array_equal(DBSCAN(0.3).fit_predict(spectra + offset), np.arange(40) // 10)


def test_a_million_identical_points():
    assert not DBSCAN().fit_predict(np.ones((10**6, 2))).any()


@pytest.mark.parametrize("metric", ["euclidean", cityblock, "precomputed"])
def test_a_masked_row_is_noise_and_no_bridge(metric):
    line, gap = np.arange(5.0)[:, None], np.arange(5) == 2
    X, mask = (abs(line - line.T), gap | gap[:, None]) if metric == "precomputed" else (line, gap)
    model = DBSCAN(1, min_samples=2, metric=metric)
    for data, weights in [
        (np.ma.array(X, mask=mask), None),
        (X, np.ma.array(np.ones(5), mask=gap)),
        (pd.DataFrame(X), np.ma.array(np.ones(5), mask=gap)),
    ]:
        assert model.fit_predict(data, sample_weight=weights).tolist() == [0, 0, -1, 1, 1]
        assert model.core_sample_indices_.tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize(
    "options",
    [
        {"eps": 0},
        {"min_samples": 2.5},
        {"n_jobs": 0},
        {"metric": "haversine"},
        {"metric": "seuclidean"},
        {"metric": "cosine", "algorithm": "kd_tree"},
        {"metric": "minkowski", "p": 0.5, "algorithm": "kd_tree"},
        {"metric": "minkowski", "p": 3, "metric_params": {"w": [1, 1, 1]}, "algorithm": "kd_tree"},
    ],
    ids=str,
)
def test_errors_are_the_originals(options):
    with pytest.raises((ValueError, TypeError)) as theirs:
        cluster.DBSCAN(**options).fit(POINTS)
    with pytest.raises(theirs.type):
        DBSCAN(**options).fit(POINTS)


def test_no_core_points_have_the_originals_type():
    ours, theirs = (kind().fit([[1, 2], [5, 6]]).components_ for kind in (DBSCAN, cluster.DBSCAN))
    assert_array_equal(ours, theirs, strict=True)
