"""Kaplan-Meier estimates against ASURV, R's survival and SciPy."""

import re

import numpy as np
import pytest
from astropy.table import Table
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa

STEP = re.compile(r"FROM +(\S+) +(?:TO +\S+|ONWARDS) +(\S+) +(\d\S+)")
MEAN = re.compile(r"MEAN= +(\S+) \+/- (\S+)")


def assert_as_printed(estimate, printed):
    """ASURV prints P(X > x) and its error from each detection on, and then the mean."""
    start, sf, error = np.array(STEP.findall(printed), float).T
    assert_array_equal(start, estimate.value[estimate.to_table()["n_detections"] > 0])
    assert_allclose(estimate.sf(start), sf, rtol=0, atol=5e-4)
    assert_allclose(estimate.cdf_error(start), error, rtol=0, atol=5e-4)
    assert (f"{estimate.mean:.3f}", f"{estimate.mean_error:.3f}") == MEAN.search(printed).groups()
    assert not estimate.mean_is_bound


def test_asurv_one_sample(data):
    table = Table.read(data / "censored/asurv_gal1.csv")
    estimate = fa.kaplan_meier(table["log_L_IR"], upper_limit=table["censor"] == -1)
    assert_as_printed(estimate, (data / "censored/asurv_gal1_output.txt").read_text())


def test_asurv_differential_form(data):
    table = Table.read(data / "censored/asurv_gal1.csv")
    estimate = fa.kaplan_meier(table["log_L_IR"], upper_limit=table["censor"] == -1)
    printed = (data / "censored/asurv_gal1_output.txt").read_text().split("BIN CENTER")[1]
    centres, counts = np.array(re.findall(r"(\d+\.\d+) +(\d+\.\d+)", printed), float).T
    binned = estimate.binned([*(centres - 1), centres[-1] + 1])
    assert_allclose(binned.counts, counts, rtol=0, atol=5e-4)
    assert f"SUM = {binned.counts.sum():14.3f}" in printed


def test_asurv_groups(data):
    table = Table.read(data / "censored/asurv_gal2.csv")
    estimates = fa.kaplan_meier(
        table["log_L_IR"], upper_limit=table["censor"] == -1, groups=table["group"]
    )
    printed = (data / "censored/asurv_gal2_output.txt").read_text()
    _, normal, starburst = printed.split("KAPLAN-MEIER ESTIMATOR")
    assert_as_printed(estimates.curve(0), normal)
    assert_as_printed(estimates.curve(1), starburst)
    # The first of its percentiles, 17.812, lies on a line drawn from zero to the lowest value.
    _, *percentiles = starburst.split("25 TH")[1].split()[:3]
    ours = estimates.quantile([0.25, 0.5, 0.75], interpolate=True)[1]
    assert [f"{each:.3f}" for each in ours] == ["28.500", *percentiles]


def test_beryllium_agrees_with_r(data):
    stars = Table.read(data / "msma/censor_Be.csv")
    estimate = fa.kaplan_meier(stars["logN_Be"], upper_limit=stars["Ind_Be"] == 0)
    # f <- survfit(Surv(-logN_Be, Ind_Be) ~ 1, stars, conf.type = "log-log"); summary(f)$table
    assert (estimate.mean, estimate.mean_error) == pytest.approx((0.7883225236, 0.0668428603))
    # quantile(f, c(0.75, 0.5, 0.25))
    q = [0.25, 0.5, 0.75]
    assert_allclose(estimate.quantile(q), [0.75, 1.0, 1.135])
    assert_allclose(estimate.quantile_interval(q), [[-np.inf, 0.91, 1.08], [0.83, 1.06, 1.19]])
    # summary(f, times = -x)
    x = [0.505, 0.905, 1.205]
    assert_allclose(estimate.cdf(x), [0.191847265, 0.382352941, 0.882352941])
    assert_allclose(estimate.cdf_error(x), [0.0491454551, 0.0589315617, 0.0390712450])
    low, high = estimate.band(x)
    assert_allclose(low, [0.106688183, 0.268113573, 0.778496594])
    assert_allclose(high, [0.295782896, 0.495503710, 0.939351551])


def test_lithium_by_type_agrees_with_r(data):
    stars = Table.read(data / "msma/censor_Be.csv")
    estimates = fa.kaplan_meier(
        stars["logN_Li"], upper_limit=stars["Ind_Li"] == 0, groups=stars["Type"]
    )
    # f <- survfit(Surv(-logN_Li, Ind_Li) ~ Type, stars, conf.type = "log-log")
    # summary(f, rmean = "individual")$table
    assert_array_equal(estimates.n, [37, 29])
    assert_allclose(estimates.mean, [1.04089527, 1.10896552])
    assert_allclose(estimates.mean_error, [0.218901943, 0.189131782])
    assert_allclose(estimates.median, [1.3, np.nan])
    assert_allclose(estimates.median_interval, [[-np.inf, -np.inf], [1.96, 1.92]])


def test_lower_limits_agree_with_r():
    weeks = [9, 13, 13, 18, 23, 28, 31, 34, 45, 48, 161]
    estimate = fa.kaplan_meier(weeks, lower_limit=[0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 1])
    # f <- survfit(Surv(time, status) ~ 1, aml[aml$x == "Maintained", ], conf.type = "log-log")
    assert (estimate.mean, estimate.mean_error) == pytest.approx((52.6454545, 19.8286028))
    assert (estimate.median, estimate.median_interval) == (31, (13, np.inf))
    assert estimate.mean_is_bound
    x = [9, 13, 28, 161]
    assert_allclose(estimate.sf(x), [0.909090909, 0.818181818, 0.613636364, 0.184090909])
    assert_allclose(1 - estimate.band(x)[0], [0.986673823, 0.951162229, 0.835299243, 0.525014843])
    assert_allclose(1 - estimate.band(x)[1], [0.508080206, 0.447428615, 0.26575204, 0.0117384801])
    assert_allclose(estimate.cumulative_hazard(x), [1 / 11, 0.190909091, 0.458766234, 1.40876623])


@pytest.mark.twin
@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
@pytest.mark.parametrize("decimals", [1, 15])
@pytest.mark.parametrize("level", [0.68, 0.999])
def test_a_long_curve_equals_scipys(decimals, level):
    rng = np.random.default_rng(0)
    values, is_limit = rng.normal(size=40_000).round(decimals), rng.random(40_000) < 0.3
    ours = fa.kaplan_meier(values, lower_limit=is_limit, confidence_level=level)
    theirs = stats.ecdf(stats.CensoredData.right_censored(values, is_limit)).cdf
    assert_array_equal(ours.value, theirs.quantiles)
    assert_allclose(ours.cdf(), theirs.probabilities, rtol=1e-10)
    inside = (ours.cdf() > 0) & (ours.cdf() < 1)
    for our_edge, their_edge in zip(
        ours.band(), theirs.confidence_interval(level, method="log-log")
    ):
        assert_allclose(our_edge[inside], their_edge.probabilities[inside], rtol=1e-9)
