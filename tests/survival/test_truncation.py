"""Lynden-Bell's estimator and the Efron-Petrosian test."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa
from tests.naive import truncation as naive

VALUES = np.array([3, 5, 5, 6, 8, 9, 11, 12, 12, 15])
BOUNDS = np.array([1, 0, 2, 5, 4, 3, 8, 6, 10, 9])
# The last two rows are at risk throughout, and so link all the others.
SAMPLES = st.lists(
    st.tuples(st.integers(-5, 5), st.integers(0, 6), st.integers(0, 4)), min_size=1, max_size=25
).map(lambda rows: np.array([*rows, (6, 20, 0), (7, 20, 1)]).T)


def truncated(n, depth, rng):
    truth, bound = rng.normal(size=n), rng.normal(depth, 1.5, n)
    return truth[truth >= bound], bound[truth >= bound]


def test_lynden_bell_agrees_with_r():
    estimate = fa.lynden_bell(VALUES, truncation=(BOUNDS, None), min_at_risk=1)
    # survfit(Surv(bounds - 0.5, values, rep(1, 10)) ~ 1)
    expected = [0.75, 0.45, 0.3375, 0.253125, 0.18984375, 0.1423828125, 0.0474609375, 0]
    assert_allclose(estimate.sf(), expected)
    binned = estimate.binned([0, 7, 20])
    assert_allclose(binned.counts_error, 10 * 0.1848563632)
    assert (estimate.value_range, estimate.n, estimate.median) == ((0, np.inf), 10, 5)


@pytest.mark.twin
@given(SAMPLES)
def test_lynden_bell_equals_the_twin_in_either_direction(sample):
    values, bounds, x = sample[0], sample[0] - sample[1], np.arange(-6.5, 8)
    options = {"min_at_risk": 1, "n_resamples": 9, "rng": 0}
    estimate = fa.lynden_bell(values, truncation=(bounds, None), **options)
    mirror = fa.lynden_bell(-values, truncation=(None, -bounds), **options)
    assert_allclose(estimate.sf(x), [naive.survival(values, bounds, each) for each in x])
    assert_array_equal(mirror.cdf(-x), estimate.sf(x))
    assert_allclose(1 - np.array(mirror.band(-x))[::-1], estimate.band(x), atol=1e-15)
    chances = [naive.survival(values, bounds, bound - 0.5) for bound in bounds]
    assert estimate.n_population == pytest.approx(np.sum(1 / np.array(chances)))


@pytest.mark.twin
def test_the_errors_are_those_of_resampled_rows():
    rng = np.random.default_rng(0)
    x, rows = [4, 8.5, 11], rng.integers(10, size=(1500, 10))
    slow = np.std(
        [[naive.survival(VALUES[r], BOUNDS[r], each) for each in x] for r in rows], axis=0
    )
    estimate = fa.lynden_bell(
        VALUES, truncation=(BOUNDS, None), min_at_risk=1, n_resamples=9999, rng=0
    )
    assert_allclose(estimate.cdf_error(x), slow, rtol=0.08)


def test_a_common_bound_leaves_the_plain_sample():
    values = np.random.default_rng(0).uniform(-2, 3, 200)
    estimate = fa.lynden_bell(values, truncation=(-2, 3), n_resamples=9)
    assert_allclose(estimate.cdf(), np.arange(1, 201) / 200)
    assert (estimate.value_range, estimate.n_dropped) == ((-2, 3), 0)
    assert estimate.n_population == 200


def test_a_risk_set_of_one_does_not_swallow_the_distribution():
    # The textbook product is zero from the first value on, and is never told of the last.
    values, bounds = [-5, *VALUES, 30], [-6, *BOUNDS, 20]
    estimate = fa.lynden_bell(values, truncation=(bounds, None), min_at_risk=1, rng=0)
    linked = fa.lynden_bell(VALUES, truncation=(BOUNDS, None), min_at_risk=1, rng=0)
    assert_array_equal(estimate.to_table(), linked.to_table())
    assert (estimate.value_range, estimate.n_dropped) == ((0, 15), 2)
    assert estimate.binned([-9, 0, 10, 40]).is_bound.tolist() == [True, False, True]
    with pytest.raises(fa.InputError, match="splits the sample at 15"):
        fa.lynden_bell([*VALUES, *VALUES + 50], truncation=([*BOUNDS, *BOUNDS + 50], None))


def test_the_estimate_starts_where_enough_rows_are_at_risk():
    estimate = fa.lynden_bell(VALUES, truncation=(BOUNDS, None), min_at_risk=5)
    assert (estimate.value_range[0], estimate.n_dropped, estimate.cdf(5)) == (5, 1, 0.4)


@pytest.mark.parametrize("depth", [-2.3, 0, 1.5], ids=["10%", "50%", "80%"])
def test_the_band_covers_the_truth(depth):
    rng, x, hits = np.random.default_rng(1), np.array([-0.5, 0.5, 1.5]), []
    for _ in range(400):
        values, bounds = truncated(1200, depth, rng)
        estimate = fa.lynden_bell(values, truncation=(bounds, None), n_resamples=99, rng=rng)
        truth = stats.norm.cdf([*x, *estimate.value_range])
        truth = (truth[:3] - truth[3]) / (truth[4] - truth[3])
        low, high = estimate.band(x)
        hits.append((low < truth) & (truth < high))
    assert_allclose(np.mean(hits, axis=0), 0.95, atol=0.03)


@pytest.mark.twin
@given(SAMPLES)
def test_efron_petrosian_equals_the_twin_in_either_direction(sample):
    values, bounds, covariate = sample[0], sample[0] - sample[1], sample[2]
    score, variance, pairs = naive.efron_petrosian(values, bounds, covariate)
    result = fa.efron_petrosian_test(values, covariate, truncation=(bounds, None))
    assert result.statistic == pytest.approx(score / variance**0.5)
    assert (result.n_pairs, result.coefficient) == (pairs, score / pairs)
    mirror = fa.efron_petrosian_test(-values, covariate, truncation=(None, -bounds))
    assert mirror.statistic == -result.statistic


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_without_truncation_it_is_kendalls_test(alternative):
    x, noise = np.random.default_rng(0).normal(size=(2, 300_000))
    theirs = stats.kendalltau(x, 0.003 * x + noise, alternative=alternative)
    ours = fa.efron_petrosian_test(
        x, 0.003 * x + noise, truncation=(None, None), alternative=alternative
    )
    assert (ours.coefficient, ours.pvalue) == pytest.approx((theirs.statistic, theirs.pvalue))
    certain = fa.efron_petrosian_test(x[:5000], x[:5000], truncation=(None, None))
    assert certain.pvalue == 0
    assert -np.inf < certain.log_pvalue < -5000


@pytest.mark.parametrize("depth", [-2.3, 1.5], ids=["10%", "80%"])
@pytest.mark.parametrize("decimals", [0, 9])
def test_p_values_are_uniform_under_independence(depth, decimals):
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(800):
        values, bounds = rng.normal([[0], [depth]], [[1], [1.5]], (2, 200)).round(decimals)
        seen = values >= bounds
        pvalues.append(
            fa.efron_petrosian_test(values[seen], truncation=(bounds[seen], None)).pvalue
        )
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01
    assert np.mean(np.less(pvalues, 0.05)) == pytest.approx(0.05, abs=0.02)


def test_evolution_is_found_and_can_be_taken_out():
    survey = fa.simulate.flux_limited_survey(1000, evolution=3, rng=0)

    def tau(evolution):
        shift = evolution * survey.redshift
        faintest = survey.absolute_limit + shift
        return fa.efron_petrosian_test(
            survey.absolute_magnitude + shift, survey.redshift, truncation=(None, faintest)
        ).statistic

    assert tau(0) < -4
    assert abs(tau(3)) < 2


@pytest.mark.parametrize("function", ["lynden_bell", "efron_petrosian_test"])
@pytest.mark.parametrize(
    ("values", "truncation", "message"),
    [
        (VALUES, BOUNDS, "must be a pair"),
        (VALUES, (None, BOUNDS), "outside its truncation.*high in magnitudes"),
        (VALUES, (BOUNDS, VALUES + BOUNDS), "both ends"),
        ([1], (0, None), "at least 2"),
    ],
)
def test_bad_input_is_named(function, values, truncation, message):
    with pytest.raises(fa.InputError, match=message):
        getattr(fa, function)(values, truncation=truncation)


def test_nothing_to_compare_is_an_error():
    for values, least in [(VALUES, 0), ([1, 2, 3], [1, 2, 3]), ([4, 4, 4], [1, 2, 3])]:
        with pytest.raises(fa.InputError, match="nothing to test"):
            fa.efron_petrosian_test(values, truncation=(least, None))
