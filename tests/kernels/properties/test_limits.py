import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastastro as fa
from fastastro._kernels.ranks.cells import redistribute
from tests.kernels.properties.awkward import around
from tests.naive import ranks, survival, truncation


@around(8, 32, 256)
def test_logrank(case):
    time, flag = case.normal(2)
    detected, group = flag < 0.75, np.arange(case.n) % (2 + case.n % 2)
    test = fa.survival_test(
        case.moved(time), group, lower_limit=~detected, method="logrank", pvalue_method="asymptotic"
    )
    assert test.chi_square == pytest.approx(ranks.logrank_chi_square(time, detected, group))


@around(7)
def test_every_labelling(case):
    time, flag = case.normal(2)
    detected, group = flag < 0.75, np.arange(case.n) % 2
    null = ranks.every_logrank_chi_square(time, detected, group)
    test = fa.survival_test(
        case.moved(time), group, lower_limit=~detected, pvalue_method="permutation"
    )
    assert test.pvalue == pytest.approx(np.mean(null >= test.chi_square - 1e-9))


@around(8, 32, 256)
def test_kendall_with_limits(case):
    x, y, x_flag, flag = case.normal(4)
    a = ranks.definite_order(x, x_flag < -1, x_flag > 1)
    b = ranks.definite_order(y, flag < -1, flag > 1)
    limits = {"upper_limit": flag < -1, "lower_limit": flag > 1}
    limits |= {"x_upper_limit": x_flag < -1, "x_lower_limit": x_flag > 1}
    test = fa.censored_correlation(case.moved(x), case.moved(y), **limits, n_resamples=9, rng=0)
    assert_allclose([test.coefficient, test.statistic], ranks.kendall(a, b), atol=1e-12)


@around(16, 32)
def test_akritas_theil_sen(case):
    x, noise, flag = case.normal(3)
    fit = fa.censored_regression(
        case.moved(x),
        case.moved(x + noise),
        lower_limit=flag > 0.5,
        method="akritas-theil-sen",
        n_resamples=10,
        rng=0,
    )
    assert fit.slope == pytest.approx(ranks.theil_sen(x, x + noise, flag <= 0.5), rel=1e-8)


@around(16, 32, 128)
def test_the_partial_likelihood(case):
    *x, time, flag = case.normal(4)
    x, detected = np.transpose(x), flag < 0.75
    fit = fa.cox_regression(case.moved(x), case.moved(time), lower_limit=~detected)
    peak = fit.coefficient * case.scale
    at, *beside = (
        ranks.cox_log_likelihood(peak + step, x, time, detected, efron=True)
        for step in 1e-5 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
    )
    assert fit.log_likelihood == pytest.approx(at, rel=1e-9)
    assert max(beside) < at


@around(2, 8)
def test_redistribution(case):
    rng, shape = case.rng, (case.n, 11 - case.n)
    edges = [np.sort(rng.uniform(0, side, (9, 2))) for side in shape]
    if case.tied:
        edges = [np.floor(each) + np.array([0, 1]) for each in edges]
    boxes = np.column_stack([*edges, rng.integers(1, 4, 9)])
    detections, counts = rng.poisson(1, shape).astype(float), rng.random(shape)
    expected = ranks.redistribute(boxes, detections, counts)
    redistribute(boxes, detections, 1, np.zeros((2, shape[0] + 1, shape[1] + 1)), counts)
    assert_allclose(counts, expected, rtol=1e-9, atol=1e-12)


@around(8, 32, 256)
def test_truncated_samples(case):
    values, depth, covariate = case.normal(3)
    bounds = np.where(depth > 0, -9, values + 2 * depth)
    bounds[np.argsort(values)[-2:]] = -9  # so that no risk set but the last holds one row
    limits = {"truncation": (case.moved(bounds), None)}
    score, variance, pairs = truncation.efron_petrosian(values, bounds, covariate)
    test = fa.efron_petrosian_test(case.moved(values), case.moved(covariate), **limits)
    assert (test.statistic, test.n_pairs) == (pytest.approx(score / variance**0.5), pairs)
    estimate = fa.lynden_bell(case.moved(values), **limits, min_at_risk=1, n_resamples=9, rng=0)
    expected = [truncation.survival(values, bounds, x) for x in values[:4]]
    assert_allclose(estimate.sf(case.moved(values[:4])), expected, atol=1e-15)


@around(8, 32, 128)
def test_turnbull(case):
    values, kinds = case.normal(1)[0], np.arange(case.n) % 3
    limits = {"upper_limit": kinds == 1, "lower_limit": kinds == 2}
    estimate = fa.kaplan_meier(case.moved(values), **limits)
    points, _, allowed = survival.self_consistent(values, *limits.values(), passes=0)
    places = case.moved(points[:-1])
    mass = np.diff(estimate.cdf(places), prepend=0, append=1)
    assert (allowed.T @ (1 / (allowed @ mass))).max() == pytest.approx(case.n, rel=1e-9)
    covariance = survival.covariance_of_masses(mass, allowed)
    variance = covariance.cumsum(0).cumsum(1).diagonal()[:-1]
    assert_allclose(estimate.cdf_error(places) ** 2, variance, atol=1e-12)
    clipped = np.clip(points, values.min(), values.max())
    assert case.back(estimate.mean) == pytest.approx(mass @ clipped, abs=1e-8)
    assert (estimate.mean_error / case.scale) ** 2 == pytest.approx(clipped @ covariance @ clipped)
