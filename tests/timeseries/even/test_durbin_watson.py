import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import fastastro as fa
from fastastro.timeseries.even import durbin_watson as module
from fastastro.timeseries.even.ratio import log_beta_below, log_chance_negative
from tests.naive.even import autoregressive

# R's data set lh, in tenths (Diggle 1990)
LH = np.fromstring(
    """24 24 24 22 21 15 23 23 25 20 19 17 22 18 32 32 27 22 22 19 19 18 27 30
    23 20 20 29 29 27 27 23 26 24 18 17 15 14 21 33 35 35 31 26 21 34 30 29""",
    sep=" ",
)
T = np.arange(1, 49)


@pytest.mark.parametrize(
    ("y", "regressors", "alternative", "statistic", "pvalue"),
    [
        # lmtest::dwtest(lh ~ 1, iterations=200), and so on
        (LH, None, "greater", 0.831468531469, 3.32006808784e-06),
        (LH, T, "greater", 0.935233438906, 1.39079032199e-05),
        (
            LH,
            pd.DataFrame({"t": T, "again": 2 * T}),
            "two-sided",
            0.935233438906,
            2.78158064398e-05,
        ),
        (np.diff(LH), np.column_stack([T, T**2])[1:], "less", 2.085729257090, 0.507792223187),
    ],
)
def test_matches_r(y, regressors, alternative, statistic, pvalue):
    result = fa.durbin_watson(y, regressors, alternative=alternative)
    assert_allclose([result.statistic, result.pvalue], [statistic, pvalue], rtol=1e-8)


@pytest.mark.parametrize(("m", "n", "x"), [(1, 1, 3), (1, 2, 1e-9), (3, 40, 50), (200, 250, 0.02)])
def test_the_exact_tail_is_that_of_an_f_ratio(m, n, x):
    weights = np.repeat([1 / m, -x / n], [m, n])
    assert log_chance_negative(weights) == pytest.approx(stats.f.logcdf(x, m, n), abs=1e-9)


def test_the_far_tail_of_the_beta_distribution_is_a_binomial_sum():
    expected = np.logaddexp.reduce(stats.binom.logpmf(np.arange(4000, 7000), 6999, 0.2))
    assert expected < -1000
    assert log_beta_below(4000, 3000, 0.2) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("lost", [0, 0.3])
def test_the_approximation_for_long_series_is_near_the_exact_value(rng, monkeypatch, lost):
    t = np.sort(rng.choice(round(501 / (1 - lost)), 501, replace=False))
    y = autoregressive(rng, 800, 0.1)[t]
    approximate = fa.durbin_watson(y, np.sin(t / 9), t=t).pvalue
    monkeypatch.setattr(module, "_MOST_EXACT", 501)
    exact = fa.durbin_watson(y, np.sin(t / 9), t=t).pvalue
    assert approximate != exact
    assert approximate == pytest.approx(exact, rel=0.05 if lost else 0.002)


def test_pvalues_are_uniform_with_gaps_and_a_trend(rng):
    t = np.sort(rng.choice(30, 18, replace=False))
    results = [
        fa.durbin_watson(t + rng.normal(size=18), t, t=t, alternative="greater") for _ in range(200)
    ]
    assert stats.kstest([each.pvalue for each in results], "uniform").pvalue > 0.01
