"""The jackknife."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from astropy.stats import jackknife_stats
from numpy.testing import assert_allclose
from scipy import stats

import fastastro as fa
from tests.naive import resampling as naive

X, Y = np.random.default_rng(0).lognormal(size=(2, 30))


@pytest.mark.twin
@pytest.mark.parametrize("name", sorted(set(naive.STATISTICS) - {"quantile"}))
def test_built_in_statistics_equal_their_twins(name):
    data, twin = (X,) if name in naive.OF_ONE else (X, Y), naive.STATISTICS[name]
    ours = fa.jackknife(data, name, delete=1)
    theirs = fa.jackknife(data, lambda *a: twin(*a), delete=1, paired=name not in naive.OF_TWO)
    assert_allclose(ours.distribution, theirs.distribution, rtol=1e-10, atol=1e-14)
    assert (ours.bias, ours.standard_error) == pytest.approx((theirs.bias, theirs.standard_error))


@pytest.mark.parametrize("function", [np.var, stats.skew])
def test_bias_and_error_equal_astropys(function):
    ours = fa.jackknife(X, function)
    assert_allclose(
        [ours.bias_corrected, ours.bias, ours.standard_error], jackknife_stats(X, function)[:3]
    )


def test_asteroids_equal_r(data):
    # L = boot::empinf(data = x, statistic = function(x, i) sd(x[i]), type = "jack", stype = "i")
    # c(-mean(L), sqrt(sum((L - mean(L))^2) / 26 / 25))
    result = fa.jackknife(pd.read_csv(data / "msma/asteroid_dens.csv").Dens, "std")
    assert (result.bias, result.standard_error) == pytest.approx((-0.0148597644579, 0.17636374983))


def test_means_get_students_and_welchs_intervals():
    assert_allclose(fa.jackknife(X).interval, stats.ttest_1samp(X, 0).confidence_interval())
    welch = stats.ttest_ind(X, Y[:9], equal_var=False).confidence_interval()
    assert_allclose(fa.jackknife((X, Y[:9]), "mean_difference").interval, welch)


@pytest.mark.parametrize("offset", [0, 2_460_000])
@pytest.mark.parametrize("delete", [1, 2, 5, 15])
def test_a_mean_has_no_bias_however_many_are_deleted(offset, delete):
    result = fa.jackknife(X + offset, delete=delete)
    assert result.bias == 0
    assert result.standard_error == pytest.approx(stats.sem(X), rel=0.03)


def test_few_subsets_are_all_taken():
    x = X[:9]
    every = [np.median(np.delete(x, rows)) for rows in combinations(range(9), 4)]
    result = fa.jackknife(x, "median")
    assert result.delete == 4
    assert result.standard_error == pytest.approx(np.sqrt(5 / 4) * np.std(every))


def test_blocks_are_left_out_whole():
    field = np.array(list("abcde")).repeat([3, 4, 6, 7, 10])
    without = [X[field != name].std(ddof=1) for name in "abcde"]
    result = fa.jackknife(X, "std", blocks=field)
    assert_allclose(result.distribution, without)
    assert result.standard_error == pytest.approx(2 * np.std(without))


@pytest.mark.parametrize("statistic", ["median", "mad", np.median, lambda x: stats.iqr(x)])
def test_order_statistics_lose_half_of_the_rows(statistic):
    assert fa.jackknife(X, statistic, n_resamples=20).delete == 15
    assert fa.jackknife(X[:5], lambda x: np.median(x)).delete == 2


def test_a_function_of_many_rows_is_not_called_for_each():
    x = np.random.default_rng(1).normal(size=3000)
    result = fa.jackknife(x, lambda x: x.mean(), n_resamples=500)
    assert (result.delete, len(result.distribution)) == (6, 500)
    assert result.standard_error == pytest.approx(stats.sem(x), rel=0.1)


def test_the_median_is_covered_by_default_but_not_row_by_row():
    values, labels = np.random.default_rng(2).normal(size=60_000), np.arange(600).repeat(100)
    covered = {}
    for delete in (None, 1):
        low, high = fa.jackknife(
            values, "median", delete=delete, groups=labels, n_resamples=200
        ).interval
        covered[delete] = np.mean((low < 0) & (high > 0))
    assert covered[None] == pytest.approx(0.95, abs=0.03)
    assert covered[1] < 0.8


def test_unequal_blocks_of_dependent_rows_are_covered():
    rng, field = np.random.default_rng(3), np.arange(15).repeat(np.arange(1, 16) ** 2 // 4 + 1)
    values = rng.normal(size=(500, 15))[:, field] + rng.normal(size=(500, len(field)))
    labels = np.arange(500).repeat(len(field))
    low, high = fa.jackknife(values.ravel(), blocks=np.tile(field, 500), groups=labels).interval
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("each_row", [np.positive, lambda x: x > 1])
def test_a_total_has_the_error_of_its_mean_times_the_rows(each_row):
    expected = 30 * stats.sem(each_row(X))
    result = fa.jackknife(X, lambda x: each_row(x).sum(), n_resamples=2000)
    assert (result.bias, result.standard_error) == (0, pytest.approx(expected, rel=0.06))
    halves = fa.bootstrap(
        X, lambda x: each_row(x).sum(), method="half-sample", n_resamples=2000, rng=1
    )
    assert halves.standard_error == pytest.approx(expected, rel=0.06)


def test_constant_data_give_a_point():
    assert fa.jackknife([0.1] * 12).interval == (0.1, 0.1)
    assert fa.jackknife([0.1] * 12, "std").interval == (0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delete": 16}, "delete is 16, over half"),
        ({"delete": 0}, "delete"),
        ({"blocks": np.zeros(30, int)}, "blocks has one label"),
        ({"data": [1.0]}, "at least 2"),
        ({"data": [1.0, 2.0], "statistic": "std"}, "subsamples"),
        ({"data": ([1, 1, 1, 2], [1, 2, 3, 4]), "statistic": "pearson"}, "in 1 of 4 subsamples"),
        ({"data": (X, Y), "statistic": "mean_difference", "blocks": X > 1}, "independent samples"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(fa.InputError, match=message):
        fa.jackknife(**{"data": X, **options})


@pytest.mark.parametrize(
    ("total", "slope"),  # a function of the sum, and its derivative
    [
        (lambda total: -2.5 * np.log10(total), lambda total: 2.5 / np.log(10) / total),
        (np.sqrt, lambda total: 0.5 / np.sqrt(total)),
        (np.reciprocal, lambda total: total**-2),
    ],
)
def test_a_function_of_a_total_is_not_biased_by_the_rows_left_out(total, slope):
    flux = np.random.default_rng(0).uniform(1e-15, 3e-15, 200)
    error = slope(flux.sum()) * np.sqrt(200) * flux.std(ddof=1)
    result = fa.jackknife(flux, lambda x: total(x.sum()))
    assert result.standard_error / error == pytest.approx(1, abs=0.01)
    assert abs(result.bias) < 0.05 * error
    halves = fa.bootstrap(
        flux, lambda x: total(x.sum()), method="half-sample", n_resamples=999, rng=1
    )
    assert halves.standard_error / error == pytest.approx(1, abs=0.07)


def test_a_total_of_zero_is_still_a_total():
    x = np.arange(-20.0, 21.0)
    result = fa.jackknife(x, np.sum, delete=20, n_resamples=2000)
    assert result.standard_error == pytest.approx(np.sqrt(41) * x.std(ddof=1), rel=0.05)
