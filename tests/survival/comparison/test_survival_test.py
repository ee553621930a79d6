import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import fastastro as fa
from fastastro._core.tails import log_chi_square_tail
from tests.naive import ranks as naive

METHODS = ("logrank", "gehan", "gehan-permutation", "peto-peto", "peto-prentice")
ROWS = st.lists(st.tuples(st.integers(-4, 4), st.booleans(), st.integers(0, 2)), min_size=6)


def survey(rng, sizes, shares, shift=0.0):
    """Normal values in groups, each with its own share of upper limits."""
    groups = np.arange(len(sizes)).repeat(sizes)
    truth = rng.normal(shift * groups)
    limit = rng.normal(np.sqrt(1.25) * stats.norm.ppf(shares)[groups], 0.5)
    return {"values": np.maximum(truth, limit), "groups": groups, "upper_limit": truth < limit}


@pytest.mark.parametrize(
    ("method", "statistic", "pvalue"),
    [
        ("gehan-permutation", 1.652, 0.0986),
        ("gehan", 1.687, 0.0917),
        ("logrank", 1.814, 0.0696),
        ("peto-peto", 1.730, 0.0837),
        ("peto-prentice", 1.706, 0.0881),
    ],
)
def test_asurv_output(data, method, statistic, pvalue):
    table = pd.read_csv(data / "censored/asurv_gal2.csv").query("group < 2")
    test = fa.survival_test(
        table.log_L_IR, table.group, upper_limit=table.censor < 0, method=method
    )
    assert (round(test.statistic, 3), round(test.asymptotic_pvalue, 4)) == (statistic, pvalue)
    assert (test.n.tolist(), test.n_limits.tolist(), test.larger) == ([6, 6], [3, 2], 1)
    assert (test.pvalue_method, test.n_resamples) == ("exact", 924)
    assert not test.pvalue_is_bound


# survival 3.5.3: d$band <- findInterval(d$Teff, c(5500, 5900))
# survdiff(Surv(-logN_Be, Ind_Be) ~ Type, d, rho = 0)$chisq, and so on
@pytest.mark.parametrize(
    ("element", "by", "rho", "expected"),
    [
        ("Be", "Type", 0, 0.7697897291),
        ("Be", "Type", 1, 3.204979397),
        ("Li", "Type", 0, 0.6837986736),
        ("Li", "Type", 1, 0.6652937178),
        ("Be", "band", 0, 15.91551371),
        ("Be", "band", 0.5, 21.35374802),
        ("Be", "band", 1, 24.01311309),
    ],
)
def test_survdiff(data, element, by, rho, expected):
    table = pd.read_csv(data / "msma/censor_Be.csv")
    table["band"] = np.digitize(table.Teff, [5500, 5900])
    test = fa.survival_test(
        table[f"logN_{element}"],
        table[by],
        upper_limit=table[f"Ind_{element}"] == 0,
        **({"method": "fleming-harrington", "powers": (rho, 0)} if rho else {}),
        pvalue_method="asymptotic",
        nan_policy="omit",
    )
    assert test.chi_square == pytest.approx(expected, rel=1e-9)
    assert test.pvalue == pytest.approx(stats.chi2.sf(expected, table[by].nunique() - 1))
    if by == "band":  # ...$exp
        assert_allclose(test.expected, [26.46612292, 20.06354619, 9.47033089])


def test_without_limits_gehan_is_kruskal_and_wallis():
    values, groups = np.random.default_rng(0).integers(20, size=90), np.arange(90) % 4
    expected = stats.kruskal(*(values[groups == g] for g in range(4)))
    test = fa.survival_test(values, groups, method="gehan-permutation", pvalue_method="asymptotic")
    assert_allclose([test.statistic, test.pvalue], expected)


@pytest.mark.twin
@given(ROWS)
@pytest.mark.parametrize(
    ("options", "weight"),
    [
        ({"method": "logrank"}, lambda n, survival: 1),
        ({"method": "gehan"}, lambda n, survival: n),
        ({"method": "fleming-harrington", "powers": (0.5, 2)}, lambda n, s: s**0.5 * (1 - s) ** 2),
    ],
)
def test_scores_and_covariance(options, weight, rows):
    time, detected, group = map(np.array, zip(*rows))
    group = np.unique(group, return_inverse=True)[1]
    score, covariance = naive.logrank(time, detected, group, weight)
    assume(group.any() and covariance.diagonal().min() > 0)
    test = fa.survival_test(
        time, group, lower_limit=~detected, pvalue_method="asymptotic", **options
    )
    assert_allclose(test.zscore, -score / np.sqrt(covariance.diagonal()), atol=1e-12)
    assert test.chi_square == pytest.approx(naive.logrank_chi_square(time, detected, group, weight))


TIME = np.array([1.0, 2, 2, 3, 4, 4, 5, 6])
DETECTED = np.array([1, 1, 0, 1, 1, 1, 0, 1], bool)


@pytest.mark.twin
@pytest.mark.parametrize("group", [[0, 0, 1, 0, 1, 0, 1, 1], [0, 1, 2, 0, 1, 2, 2, 2]])
def test_exact_pvalue(group):
    group = np.array(group)
    null = naive.every_logrank_chi_square(TIME, DETECTED, group)
    test = fa.survival_test(TIME, group, lower_limit=~DETECTED, pvalue_method="permutation")
    assert test.n_resamples == len(null)
    assert test.pvalue == pytest.approx(np.mean(null >= test.chi_square - 1e-9))


@pytest.mark.twin
def test_imputed_pvalue():
    group, rng = np.array([0, 0, 1, 0, 1, 0, 1, 1]), np.random.default_rng(0)
    null = np.array([naive.imputed_chi_square(TIME, DETECTED, group, rng) for _ in range(1000)])
    test = fa.survival_test(TIME, group, lower_limit=~DETECTED, pvalue_method="imputation", rng=0)
    assert test.pvalue == pytest.approx(np.mean(null >= test.chi_square - 1e-9), abs=0.03)


@pytest.mark.twin
def test_random_labellings_approach_the_exact_pvalue():
    rows = survey(np.random.default_rng(1), (10, 11), (0.3, 0.3), shift=0.6)
    random, exact = (
        fa.survival_test(**rows, pvalue_method="permutation", n_resamples=count, rng=0)
        for count in (20_000, 10**6)
    )
    assert (random.pvalue_method, exact.pvalue_method) == ("permutation", "exact")
    assert random.pvalue == pytest.approx(exact.pvalue, abs=0.01)


@pytest.mark.parametrize("method", [*METHODS, "fleming-harrington"])
def test_the_larger_sample_is_named_for_either_direction(method):
    values, groups, is_limit = survey(np.random.default_rng(2), (40, 40), (0.3, 0.3), 2).values()
    names, options = np.array(["faint", "bright"])[groups], {"method": method, "n_resamples": 99}
    flux = fa.survival_test(values, names, upper_limit=is_limit, rng=0, **options)
    magnitude = fa.survival_test(-values, names, lower_limit=is_limit, rng=0, **options)
    assert (flux.larger, magnitude.larger) == ("bright", "faint")
    assert flux.statistic == -magnitude.statistic < -3
    assert flux.pvalue == magnitude.pvalue == pytest.approx(1 / 100)
    assert flux.pvalue_is_bound


def test_identical_samples_have_no_larger_one():
    test = fa.survival_test([0.1, 0.2, 0.3, 0.3, 0.2, 0.1], list("aaabbb"))
    assert (test.larger, test.pvalue) == (None, 1)


@pytest.mark.parametrize(
    ("method", "sizes", "shares"),
    [
        ("logrank", (6, 6), (0.1, 0.1)),
        ("logrank", (4, 40), (0.8, 0.1)),
        ("logrank", (8, 40), (0.1, 0.8)),
        ("logrank", (8, 20, 40), (0.8, 0.5, 0.1)),
        ("gehan-permutation", (10, 40), (0.1, 0.8)),
        ("peto-prentice", (30, 30), (0.8, 0.8)),
        ("peto-peto", (200, 1500), (0.1, 0.8)),
    ],
)
def test_default_pvalues_are_calibrated(method, sizes, shares):
    rng = np.random.default_rng(3)
    pvalues = np.array(
        [
            fa.survival_test(
                **survey(rng, sizes, shares), method=method, n_resamples=99, rng=rng, workers=1
            ).pvalue
            for _ in range(600)
        ]
    )
    assert 0.025 < np.mean(pvalues <= 0.0501) < 0.075
    assert np.mean(pvalues <= 0.0101) < 0.022


def test_prentices_variance_survives_heavy_ties():
    rng = np.random.default_rng(4)
    samples = (survey(rng, (100, 100), (0.4, 0.4)) for _ in range(300))
    deviates = [
        fa.survival_test(
            **{**rows, "values": np.round(rows["values"] / 2)},
            method="peto-prentice",
            pvalue_method="asymptotic",
        ).statistic
        for rows in samples
    ]
    assert np.std(deviates) == pytest.approx(1, abs=0.12)


def test_a_few_rows_against_a_survey_are_permuted():
    rows = survey(np.random.default_rng(5), (5, 6000), (0.3, 0.3), shift=0.7)
    thinned, whole = (
        fa.survival_test(**rows, pvalue_method=choice, n_resamples=1500, rng=0)
        for choice in ("auto", "imputation")
    )
    assert thinned.pvalue_method == "imputation"
    assert thinned.pvalue == pytest.approx(whole.pvalue, abs=0.04)


def test_a_pvalue_is_a_bound_only_if_the_draws_ran_out():
    few, many = (
        fa.survival_test(np.arange(2 * n), np.arange(2 * n) // n, n_resamples=99, rng=0)
        for n in (4, 30)
    )
    assert (few.pvalue_method, few.pvalue_is_bound) == ("exact", False)
    assert "p < 0.01" in many.plot(Figure().subplots()).get_title()


def test_log_pvalue_stays_finite():
    test = fa.survival_test(np.arange(6000), np.arange(6000) // 2000)
    assert (test.pvalue, test.log_pvalue) == (0, pytest.approx(-test.statistic / 2))
    # R: pchisq(2000, c(1, 5), lower.tail = FALSE, log.p = TRUE)
    assert_allclose(
        [log_chi_square_tail(2000, dof) for dof in (1, 5)],
        [-1004.026741959, -989.921550327],
        rtol=1e-10,
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"upper_limit": [1, 1, 1, 1]}, "only limits"),
        ({"upper_limit": [0, -1, 0, 0]}, "upper_limit is neither true nor false"),
        ({"upper_limit": [1, 0, 0, 0], "lower_limit": [1, 0, 0, 0]}, "both true in row 0"),
        ({"values": np.ma.masked_greater([1, 2, 3, 4], 2)}, "'b' is empty"),
        ({"groups": list("aaaa")}, "2 to 100 distinct labels"),
        ({"values": [5, 5, 5, 5]}, "can be ranked"),
        ({"upper_limit": [0, 0, 1, 1]}, "can be ranked"),
        ({"powers": (1, 0)}, "fleming-harrington"),
        ({"powers": (1, -1), "method": "fleming-harrington"}, "zero or more"),
        ({"method": "wilcoxon"}, "method must be one of"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(fa.InputError, match=message):
        fa.survival_test(**{"values": [1, 2, 3, 4], "groups": list("aabb"), **changes})
