import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import fastastro as fa
from fastastro._kernels.ranks.cells import redistribute
from fastastro.survival.regression.buckley_james import _solve
from tests.naive import ranks as naive

LINES = ("normal", "buckley-james", "akritas-theil-sen", "schmitt")
FEW = {"n_resamples": 10, "rng": 0}
X, OTHER, NOISE = np.random.default_rng(0).normal(size=(3, 40))
Y, LABEL = X + NOISE, np.arange(40) % 2


def survey(rng, n, share):
    """The line y = x with unit scatter, and that share of upper limits."""
    x, noise, limit = rng.normal(size=(3, n))
    truth, limit = x + noise, limit + np.sqrt(3) * stats.norm.ppf(share)
    return {"x": x, "y": np.maximum(truth, limit), "upper_limit": truth < limit}


def test_asurv_output(data):
    table = pd.read_csv(data / "censored/asurv_gal3.csv")
    fit = fa.censored_regression(table.log_L_opt, table.log_L_IR, upper_limit=table.censor < 0)
    printed = [fit.intercept, fit.intercept_error, fit.slope, fit.slope_error, fit.scatter]
    assert np.round(printed, 4).tolist() == [0.1703, 2.2356, 1.0519, 0.0793, 0.3687]


# survival 3.5.3:
# f <- survreg(Surv(10^logN_Be, Ind_Be, type = "left") ~ Teff + Type, d, dist = ...),
# but logN_Be itself for "gaussian". coef(f); sqrt(diag(vcov(f)))[1:3]; f$scale, f$loglik[2]
SURVREG = {
    "normal": (
        (-1.70973206, 0.000443769646, 0.0167727908),
        (0.85925808, 0.000140304756, 0.100827321),
        (0.384501401, -38.266892),
    ),
    "weibull": (
        (-3.78276667, 0.00109419281, -0.120169909),
        (1.25588553, 0.000207130034, 0.126470272),
        (0.485607128, -191.573893),
    ),
    "lognormal": (
        (-3.93680355, 0.00102181737, 0.038620778),
        (1.97851485, 0.000323063639, 0.232163486),
        (0.885347195, -214.861534),
    ),
    "log-logistic": (
        (-4.28881301, 0.00113159123, -0.0258342821),
        (1.45905748, 0.000238648137, 0.166579924),
        (0.393486481, -205.130505),
    ),
    "exponential": (
        (-4.7077053, 0.00121601595, -0.0449772987),
        (2.40009061, 0.00039524349, 0.25861941),
        (1, -206.32702),
    ),
}


@pytest.mark.parametrize("method", SURVREG)
def test_survreg(data, method):
    table = pd.read_csv(data / "msma/censor_Be.csv")
    y = table.logN_Be if method == "normal" else 10**table.logN_Be
    fit = fa.censored_regression(
        table[["Teff", "Type"]], y, upper_limit=table.Ind_Be == 0, method=method
    )
    ours = [fit.intercept, *fit.slope, fit.intercept_error, *fit.slope_error, fit.scatter]
    assert_allclose([*ours, fit.log_likelihood], np.concatenate(SURVREG[method]), rtol=1e-6)


@pytest.mark.parametrize("method", LINES)
def test_without_limits_they_are_the_usual_lines(method):
    fit, usual = fa.censored_regression(X, Y, method=method, **FEW), stats.linregress(X, Y)
    if method == "akritas-theil-sen":
        usual = stats.theilslopes(Y, X, method="joint")
    assert_allclose([fit.slope, fit.intercept], [usual.slope, usual.intercept], rtol=1e-9)
    if method == "normal":
        assert_allclose(fit.slope_interval, stats.t.interval(0.95, 38, usual.slope, usual.stderr))


@pytest.mark.twin
@pytest.mark.parametrize("seed", range(6))
def test_akritas_theil_sen(seed):
    x, y, upper = survey(np.random.default_rng(seed), 20, 0.4).values()
    if seed % 2:
        x, y = np.round(2 * x), np.round(4 * y)
    fit = fa.censored_regression(x, y, upper_limit=upper, method="akritas-theil-sen", **FEW)
    assert fit.slope == pytest.approx(-naive.theil_sen(x, -y, ~upper), rel=1e-12)
    if not seed % 2:
        residuals = fa.kaplan_meier(y - fit.slope * x - 1e-9 * upper, upper_limit=upper)
        assert fit.intercept == pytest.approx(residuals.median)


@pytest.mark.parametrize("seed", range(6))
def test_buckley_james_is_a_fixed_point(seed):
    rng = np.random.default_rng(seed)
    x, y, upper = survey(rng, 200, 0.4).values()
    x = np.column_stack([x, rng.normal(size=200)])
    fit = fa.censored_regression(x, -y, lower_limit=upper, method="buckley-james", **FEW)
    again = naive.buckley_james_step(fit.slope, x, -y, ~upper)
    assert_allclose([fit.intercept, *fit.slope], again, atol=1e-3)  # the size of its jumps


@pytest.mark.parametrize(("n", "p"), [(100, 1), (30, 2)])
def test_buckley_james_always_settles(n, p):
    rng = np.random.default_rng(0)
    x, (noise, limit) = rng.normal(size=(500, n, p)), rng.normal(size=(2, 500, n))
    truth = x.sum(axis=2) + noise
    slopes = _solve(x, np.minimum(truth, limit), truth < limit, np.zeros(p), 1e-9)
    assert slopes.mean() == pytest.approx(1, abs=0.03)


@pytest.mark.twin
def test_redistribution():
    rng = np.random.default_rng(1)
    across, up = np.sort(rng.uniform(0, 5, (20, 2))), np.sort(rng.uniform(0, 7, (20, 2)))
    boxes = np.vstack([np.column_stack([across, up, rng.integers(1, 4, 20)]), [0, 5, 0, 7, 1]])
    detections, counts = rng.poisson(1, (5, 7)).astype(float), rng.random((5, 7))
    expected = naive.redistribute(boxes, detections, naive.redistribute(boxes, detections, counts))
    redistribute(boxes, detections, 2, np.zeros((2, 6, 8)), counts)
    assert_allclose(counts, expected, rtol=1e-9)


@pytest.mark.parametrize("method", LINES)
def test_lower_limits_mirror_upper_limits(method):
    x, y, is_limit = survey(np.random.default_rng(2), 80, 0.4).values()
    flux = fa.censored_regression(x, y, upper_limit=is_limit, method=method, **FEW)
    magnitude = fa.censored_regression(x, -y, lower_limit=is_limit, method=method, **FEW)
    assert_allclose([flux.slope, flux.intercept], [-magnitude.slope, -magnitude.intercept], 1e-6)


@pytest.mark.parametrize(
    ("method", "share", "x_share"),
    [
        *((method, share, 0) for method in LINES for share in (0.1, 0.8)),
        ("akritas-theil-sen", 0.5, 0.5),
        ("schmitt", 0.5, 0.5),
    ],
)
def test_slope_intervals_cover(method, share, x_share):
    rng, covered = np.random.default_rng(3), 0
    trials = 300 if method == "normal" else 120 if x_share else 50
    for _ in range(trials):
        rows = survey(rng, 100, share)
        limit = rng.normal(np.sqrt(2) * stats.norm.ppf(x_share), 1, 100)
        rows |= {"x": np.maximum(rows["x"], limit), "x_upper_limit": rows["x"] < limit}
        fit = fa.censored_regression(**rows, method=method, n_resamples=10, rng=rng, workers=1)
        covered += fit.slope_interval[0] < 1 < fit.slope_interval[1]
    assert stats.binomtest(covered, trials, 0.95).pvalue > 0.005


@pytest.mark.parametrize("method", LINES)
def test_a_catalog_gives_the_line_and_the_errors_of_its_size(method):
    rows = survey(np.random.default_rng(4), 20_000, 0.5)
    fit = fa.censored_regression(**rows, method=method, n_resamples=50, rng=0)
    assert_allclose([fit.slope, fit.intercept, fit.scatter], [1, 0, 1], atol=0.03)
    assert 0.75 < fit.slope_error / fa.censored_regression(**rows).slope_error < 1.5


@pytest.mark.parametrize("method", ["akritas-theil-sen", "schmitt"])
def test_limits_in_x(method):
    rng = np.random.default_rng(5)
    rows, limit = survey(rng, 4000, 0.3), rng.normal(-0.7, 1, 4000)
    rows |= {"x": np.maximum(rows["x"], limit), "x_upper_limit": rows["x"] < limit}
    fit = fa.censored_regression(**rows, method=method, **FEW)
    assert_allclose([fit.slope, fit.intercept], [1, 0], atol=0.06)


@pytest.mark.parametrize("method", ["normal", "schmitt"])
def test_mixed_limits(method):
    x, noise, low = np.random.default_rng(6).normal([[0], [0], [-1]], 1, (3, 4000))
    y, high = x + noise, low + 2
    flags = {"upper_limit": y < low, "lower_limit": y > high}
    fit = fa.censored_regression(x, y.clip(low, high), **flags, method=method, **FEW)
    assert_allclose([fit.slope, fit.intercept, fit.scatter], [1, 0, 1], atol=0.06)


def test_an_outlier_does_not_move_akritas_theil_sen():
    near, far = (
        fa.censored_regression(X, [wild, *Y[1:]], method="akritas-theil-sen", **FEW)
        for wild in (1e3, 1e30)
    )
    assert_allclose([near.slope, near.intercept], [far.slope, far.intercept], rtol=1e-12)


@pytest.mark.parametrize("method", ["buckley-james", "akritas-theil-sen"])
def test_an_intercept_beyond_the_limits_is_marked(method):
    x, noise = np.random.default_rng(7).normal(size=(2, 300))
    for depth, is_bound in ((-9, False), (0.8, True)):
        rows = {"y": x + np.maximum(noise, depth), "upper_limit": noise < depth}
        assert (
            fa.censored_regression(x, **rows, method=method, **FEW).intercept_is_bound is is_bound
        )


def test_units_and_prediction():
    fit = fa.censored_regression(X * u.K, (Y + 20) * u.ABmag, lower_limit=OTHER > 0)
    assert (fit.slope.unit, fit.scatter.unit, fit.intercept.unit) == (u.mag / u.K, u.mag, u.ABmag)
    assert fit.predict(2000 * u.mK).value == pytest.approx(
        fit.intercept.value + 2 * fit.slope.value
    )
    fit = fa.censored_regression(np.column_stack([X, OTHER]), np.exp(Y) * u.Jy, method="lognormal")
    assert u.allclose(
        fit.predict([[0, 0], [1, 0]]), np.exp(fit.intercept + np.array([0, fit.slope[0]])) * u.Jy
    )


def test_arrows_point_towards_the_true_values():
    flags = {"upper_limit": LABEL, "x_lower_limit": X > 1}
    ax = fa.censored_regression(X, Y, **flags, method="schmitt", **FEW).plot()
    tips = {line.get_label(): line.get_marker() for line in ax.lines}
    plt.close(ax.figure)
    assert tips["upper limit in y"].vertices[1].tolist() == [0, -1]
    assert tips["lower limit in x"].vertices[1].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"upper_limit": np.ones(40)}, "only limits"),
        ({"upper_limit": -LABEL}, "neither true nor false"),
        ({"upper_limit": np.arange(40) > 1}, "2 detections, too few"),
        ({"method": "weibull"}, "logarithm"),
        ({"x_upper_limit": LABEL}, "no limits in x; use method='akritas-theil-sen'"),
        ({"x": np.column_stack([X, OTHER]), "method": "schmitt"}, "takes one"),
        ({"x": np.column_stack([X, -X])}, "collinear"),
        ({"x": LABEL, "upper_limit": LABEL}, "no maximum"),
        ({"x": LABEL, "upper_limit": LABEL, "method": "buckley-james"}, "among the detections"),
        ({"y": 0 * Y, "method": "akritas-theil-sen"}, "y is constant"),
        ({"y": 1e200 * Y}, "other units"),
        ({"upper_limit": Y < -1, "lower_limit": Y > 1, "method": "buckley-james"}, "one direction"),
        ({"bins": 10}, "method='schmitt'"),
        ({"bins": (10, 1000), "method": "schmitt"}, "at most 100"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(fa.InputError, match=message):
        fa.censored_regression(**{"x": X, "y": Y, **changes})
