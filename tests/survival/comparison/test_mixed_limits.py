"""Tests between samples that hold both upper and lower limits."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from tests.naive import ranks as naive


def survey(rng, sizes, windows, shift=0.0):
    """Normal values, each group measured only within about its own window."""
    groups = np.arange(len(sizes)).repeat(sizes)
    truth = rng.normal(shift * groups)
    low, high = np.array(windows)[groups].T + rng.normal(0, 0.5, len(groups))
    flags = {"upper_limit": truth < low, "lower_limit": truth > high}
    return {"values": truth.clip(low, high), "groups": groups, **flags}


@pytest.mark.parametrize("method", ["logrank", "gehan-permutation", "peto-peto"])
def test_a_lower_limit_above_all_else_is_as_good_as_a_detection(method):
    rows = survey(np.random.default_rng(0), (90, 60, 50), [(-1, 9), (0, 9), (-2, 9)], shift=0.3)
    options = {"method": method, "pvalue_method": "asymptotic"}
    detected = fa.survival_test(**rows, **options)
    rows["lower_limit"] = rows["values"] == rows["values"][~rows["upper_limit"]].max()
    rows["values"] = rows["values"] + 9 * rows["lower_limit"]
    mixed = fa.survival_test(**rows, **options)
    assert (detected.limits, mixed.limits) == ("upper", "both")
    assert_allclose(mixed.zscore, detected.zscore, atol=0.08)


@pytest.mark.twin
def test_gehans_statistic_counts_the_pairs_in_a_definite_order():
    rows = survey(np.random.default_rng(1), (15, 20), [(-1, 1), (-0.5, 1)], shift=0.5)
    rows["values"] = rows["values"].round(1)
    values, groups, upper, lower = rows.values()
    scores = naive.definite_order(values, upper, lower).sum(axis=1)
    deviate = scores[groups == 1].sum() / np.sqrt(15 * 20 / (35 * 34) * np.sum(scores**2))
    test = fa.survival_test(**rows, method="gehan-permutation", n_resamples=9)
    assert test.statistic == pytest.approx(deviate)


@pytest.mark.parametrize("method", ["logrank", "gehan", "peto-prentice"])
def test_magnitudes_mirror_fluxes_in_any_order(method):
    rows = survey(np.random.default_rng(2), (30, 25), [(-0.5, 2), (0, 2)], shift=0.5)
    values, groups, upper, lower = (each[::-1] for each in rows.values())
    options = {"method": method, "n_resamples": 999, "rng": 0}
    flux = fa.survival_test(**rows, **options)
    magnitude = fa.survival_test(-values, groups, upper_limit=lower, lower_limit=upper, **options)
    assert (flux.larger, magnitude.larger) == (1, 0)
    assert (flux.statistic, flux.pvalue) == (-magnitude.statistic, magnitude.pvalue)
    assert_array_equal(flux.kaplan_meier().cdf(), fa.kaplan_meier(**rows).cdf())
    assert flux.plot(Figure().subplots()).has_data()


@pytest.mark.parametrize(
    ("method", "sizes", "windows"),
    [
        ("logrank", (30, 30), [(-0.3, 0.3), (-0.3, 0.3)]),
        ("peto-peto", (8, 40), [(0.3, 1.3), (-1.8, 1.8)]),
        ("gehan", (500, 500), [(0.4, 1.4), (-1.5, 0)]),
    ],
    ids=["80% limits", "unequal depths", "windows that hardly overlap"],
)
def test_default_pvalues_are_calibrated(method, sizes, windows):
    rng = np.random.default_rng(3)
    pvalues = np.array(
        [
            fa.survival_test(
                **survey(rng, sizes, windows), method=method, n_resamples=19, rng=rng, workers=1
            ).pvalue
            for _ in range(400)
        ]
    )
    assert 0.025 < np.mean(pvalues <= 0.0501) < 0.08


def test_a_few_rows_against_a_survey_are_permuted():
    rows = survey(np.random.default_rng(4), (6, 1500), [(-1, 2)] * 2, shift=0.5)
    thinned, whole = (
        fa.survival_test(**rows, pvalue_method=choice, n_resamples=2000, rng=0)
        for choice in ("auto", "permutation")
    )
    assert thinned.pvalue == pytest.approx(whole.pvalue, abs=0.04)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pvalue_method": "imputation"}, "use pvalue_method='auto'"),
        ({"method": "fleming-harrington", "powers": (1, 1)}, "no second power"),
        ({"values": [4, 2, 2, 1]}, "can be ranked"),
    ],
)
def test_refusals(changes, message):
    flags = {"upper_limit": [1, 0, 0, 0], "lower_limit": [0, 0, 0, 1]}
    with pytest.raises(fa.InputError, match=message):
        fa.survival_test(**{"values": [1, 2, 3, 4], "groups": list("aabb"), **flags, **changes})
