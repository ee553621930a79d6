import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeRegressor

import fastastro as fa
from fastastro.multivariate.peeling import Search
from tests.naive import multivariate as naive


def test_peeling_as_naive():
    rng = np.random.default_rng(1)
    points, response = rng.random((400, 3)), rng.normal(size=400)
    path = Search(points, response, least=15, by_mean=True).peel(0.07)
    expected = naive.peeled_means(points, response, 0.07, 15)
    assert_allclose([total / count for _, total, count in path], expected)


def test_one_limit_is_the_split_of_a_regression_tree():
    rng = np.random.default_rng(2)
    points = rng.random((500, 3))
    response = rng.normal(size=500) + 2 * (points[:, 1] > 0.7)
    stump = DecisionTreeRegressor(max_depth=1).fit(points, response)
    result = fa.find_bumps(points, response, holdout=0)
    assert_array_equal(result.labels == 0, stump.apply(points) == 2)
    assert np.isnan([result.mean, result.pvalue]).all()


def test_planted_boxes_are_found_and_no_more():
    rng = np.random.default_rng(3)
    points = rng.random((6000, 5))
    x, y, z = points.T[:3]
    first, second = (x > 0.6) & (y < 0.3), (x < 0.3) & (np.abs(z - 0.5) < 0.2)
    result = fa.find_bumps(points, rng.normal(size=6000) + 3 * first + 1.5 * second, 5, rng=1)
    low, high = np.full((2, 5), -np.inf), np.full((2, 5), np.inf)
    low[0, 0], high[0, 1], high[1, 0], low[1, 2], high[1, 2] = 0.6, 0.3, 0.3, 0.3, 0.7
    assert_allclose([result.low, result.high], [low, high], atol=0.02)
    assert (np.abs(result.mean - [3, 1.5]) < 3 * result.mean_error).all()
    assert_array_equal(result.predict(points), result.labels)


def test_white_dwarfs_by_colour_cuts(sources):
    colours, wanted = sources.iloc[:, :4], (sources["Class"] == 3).to_numpy()
    result = fa.find_bumps(colours[::2], wanted[::2], support=0.1, rng=1)
    assert result.support[0] > 0.1 and result.mean[0] > 0.95 > 4 * result.overall_mean
    assert wanted[1::2][result.predict(colours[1::2]) == 0].mean() > 0.95


@pytest.mark.parametrize(
    ("kind", "support", "purity"),
    [(1, 0.3, 0.55962963), (3, 0.2, 0.83555082), (3, 0.3, 0.66397356)],
)
def test_boxes_are_as_pure_as_the_prim_packages(sources, kind, support, purity):
    # prim 1.0.0: Prim(colours, wanted, threshold=0.1, mass_min=support).find_box(), its last step
    result = fa.find_bumps(
        sources.iloc[:, :4], sources["Class"] == kind, support=support, holdout=0
    )
    assert result.support[0] >= support and purity <= result.search_mean[0] < purity + 0.03


def test_noise_seldom_gives_a_box_and_held_out_means_are_fair():
    rng = np.random.default_rng(4)
    results = [
        fa.find_bumps(rng.random((240, 2)), rng.normal(size=240), support=0.2, max_pvalue=1, rng=1)
        for _ in range(100)
    ]
    assert np.mean([each.pvalue[0] <= 0.05 for each in results]) <= 0.1
    assert abs(np.mean([each.mean[0] for each in results])) < 0.08
    assert np.mean([each.search_mean[0] for each in results]) > 0.3


def test_no_box_is_an_empty_result():
    rng = np.random.default_rng(5)
    result = fa.find_bumps(rng.random((300, 2)), rng.normal(size=300), rng=1)
    assert len(result.to_table()) == 0 and (result.labels == -1).all()
    assert result.predict([[0.5, 0.5]]).tolist() == [-1] and result.plot().has_data()


@given(st.integers(0, 999), st.integers(1, 6))
def test_only_the_order_of_values_matters(seed, levels):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, levels, (80, 2))
    response = rng.normal(size=80) + 2 * (points[:, 0] > 1)
    plain, bent = (fa.find_bumps(each, response, 2, holdout=0) for each in (points, 9.0**points))
    assert_array_equal(plain.labels, bent.labels)
    assert (plain.n >= 10).all()


@pytest.mark.parametrize(
    ("n", "response", "options", "message"),
    [
        (20, np.arange(20), {}, "at least 30"),
        (50, np.full(50, 0.1), {}, "response is constant"),
        (50, np.arange(50), {"peel": 0.9}, "peel"),
        (50, np.arange(50), {"support": 5}, "support"),
        (50, np.arange(50), {"holdout": 1}, "holdout"),
    ],
)
def test_refusals(n, response, options, message):
    with pytest.raises(fa.InputError, match=message):
        fa.find_bumps(np.arange(n), response, **options)
