import astropy.units as u
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import special, stats

import fastastro as fa

_rng = np.random.default_rng(1)
X = _rng.normal(size=(80, 3))
DESIGN, PREDICTOR = sm.add_constant(X), 0.5 + X @ [0.8, -0.4, 0]
Y = PREDICTOR + _rng.normal(size=80)
EXPOSURE, TRIALS = _rng.uniform(1, 5, 80), _rng.integers(1, 9, 80)
COUNTS = _rng.poisson(EXPOSURE * np.exp(PREDICTOR))
FOUND = _rng.binomial(TRIALS, special.expit(PREDICTOR))


def assert_same_model(ours, theirs):
    assert_allclose([ours.intercept, *ours.slope], theirs.params, rtol=1e-8)
    assert_allclose(ours.covariance, theirs.cov_params(), rtol=1e-6)
    assert_allclose(np.transpose(ours.slope_interval), theirs.conf_int()[1:], rtol=1e-6)
    assert_allclose(ours.slope_pvalue, theirs.pvalues[1:], rtol=1e-4)
    assert ours.log_likelihood == pytest.approx(theirs.llf)


@pytest.mark.parametrize(("errors", "kind"), [("auto", "nonrobust"), ("sandwich", "HC3")])
def test_multiple_regression_is_that_of_statsmodels(errors, kind):
    ours = fa.fit_linear_model(X, Y, errors=errors)
    theirs = sm.OLS(Y, DESIGN).fit(cov_type=kind, use_t=True)
    assert_same_model(ours, theirs)
    assert_allclose(
        [ours.r_squared, ours.adjusted_r_squared, ours.deviance, ours.scatter**2, ours.aic],
        [theirs.rsquared, theirs.rsquared_adj, theirs.ssr, theirs.scale, theirs.aic + 2],
    )
    assert_allclose(ours.predict(pd.DataFrame(X)), theirs.fittedvalues)


@pytest.mark.parametrize(
    ("given", "model"),
    [
        (
            {"y": COUNTS, "family": "poisson", "exposure": EXPOSURE},
            sm.GLM(COUNTS, DESIGN, sm.families.Poisson(), exposure=EXPOSURE),
        ),
        ({"y": Y > 0, "family": "logistic"}, sm.GLM(1 * (Y > 0), DESIGN, sm.families.Binomial())),
        (
            {"y": FOUND, "family": "logistic", "trials": TRIALS},
            sm.GLM(np.column_stack([FOUND, TRIALS - FOUND]), DESIGN, sm.families.Binomial()),
        ),
    ],
    ids=["poisson", "logistic", "binomial"],
)
def test_counts_are_fitted_as_by_statsmodels(given, model):
    ours, theirs = fa.fit_linear_model(X, **given), model.fit(tol=1e-13)
    assert ours.errors == "model"
    assert_same_model(ours, theirs)
    assert_allclose(
        [ours.deviance, ours.null_deviance, ours.aic, ours.dispersion * ours.dof],
        [theirs.deviance, theirs.null_deviance, theirs.aic, theirs.pearson_chi2],
    )
    assert_allclose(ours.predict(X, exposure=given.get("exposure")), theirs.fittedvalues)


def test_error_bars_give_the_line_of_fit_line():
    ours, line = (fit(X[:, 0], Y, y_err=EXPOSURE / 5) for fit in (fa.fit_linear_model, fa.fit_line))
    assert_allclose([*ours.slope_interval, ours.scatter], [*line.slope_interval, line.scatter])


def test_leaving_one_out_gives_the_press_residuals():
    squares = sm.OLS(Y, DESIGN).fit().get_influence().resid_press ** 2
    model = fa.fit_linear_model(X, Y * 1e-15)
    expected = [1 - squares.mean() / Y.var(), 1e-30 * squares.mean(), 1e-30 * stats.sem(squares)]
    assert_allclose(model.cross_validate(80), expected)
    assert model.cross_validate(rng=1) == model.cross_validate(rng=1, workers=3)
    assert model.cross_validate(rng=1).r_squared == pytest.approx(expected[0], abs=0.05)


def test_counts_are_cross_validated_by_their_deviance():
    design, counts, poisson = DESIGN[:15], COUNTS[:15], sm.families.Poisson()
    fits = [sm.GLM(counts[rest], design[rest], poisson).fit() for rest in ~np.eye(15, dtype=bool)]
    left_out = np.array([fit.predict(row)[0] for fit, row in zip(fits, design)])
    ours = fa.fit_linear_model(X[:15], counts, family="poisson").cross_validate(15)
    assert ours.deviance == pytest.approx(poisson.deviance(counts, left_out) / 15)


@pytest.mark.parametrize("family", ["poisson", "logistic"])
@pytest.mark.parametrize("spread", [0, 0.7])
def test_intervals_cover_with_or_without_overdispersion(family, spread):
    rng, x, covered, switched = np.random.default_rng(0), np.linspace(-2, 2, 100), [], []
    for _ in range(300):
        if family == "poisson":
            factor = rng.gamma(spread**-2, spread**2, 100) if spread else 1
            given = {"y": rng.poisson(factor * np.exp(2 + x))}
        else:
            p = special.expit(x)
            given = {
                "y": rng.binomial(30, rng.beta(3 * p, 3 - 3 * p) if spread else p),
                "trials": 30,
            }
        model = fa.fit_linear_model(x, **given, family=family)
        covered.append(model.slope_interval[0] < 1 < model.slope_interval[1])
        switched.append(model.errors == "sandwich")
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)
    assert np.mean(switched) > 0.99 if spread else np.mean(switched) < 0.15


@pytest.mark.parametrize(("family", "y"), [("normal", Y), ("poisson", COUNTS), ("logistic", Y > 0)])
def test_units_and_offsets_change_nothing(family, y):
    scales, offsets = np.array([1e-15, 1e40, 1]), np.array([0, 0, 2_460_000])
    plain, moved = (fa.fit_linear_model(x, y, family=family) for x in (X, X * scales + offsets))
    assert_allclose(moved.slope_interval * scales, plain.slope_interval, rtol=1e-6)
    assert_allclose(moved.predict(X * scales + offsets), plain.predict(X), rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-15, 1e40])
def test_the_size_of_the_exposure_moves_only_the_intercept(scale):
    plain, scaled = (
        fa.fit_linear_model(X, COUNTS, family="poisson", exposure=EXPOSURE * factor * u.s)
        for factor in (1, scale)
    )
    assert_allclose(scaled.slope_interval, plain.slope_interval)
    assert scaled.intercept == pytest.approx(plain.intercept - np.log(scale))
    assert plain.predict(X[0], exposure=1 * u.ks) == pytest.approx(1000 * plain.predict(X[0]))


def test_a_steep_curve_is_not_taken_for_separation():
    x = np.append(np.linspace(-1000, 1000, 200), [-0.1, 0.1])
    y = np.append(x[:200] > 0, [True, False])
    with np.errstate(over="ignore"):
        theirs = sm.Logit(1 * y, sm.add_constant(x)).fit(disp=False, maxiter=99)
    assert fa.fit_linear_model(x, y, family="logistic").slope == pytest.approx(theirs.params[1])


DUMMY = np.column_stack([X[:, 0], np.arange(80) < 5])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"y": PREDICTOR > 0, "family": "logistic"}, "separates"),
        ({"x": [1, 2, 3, 3, 4, 5], "y": [0, 0, 0, 1, 1, 1], "family": "logistic"}, "separates"),
        ({"x": DUMMY, "y": (Y > 0) | (DUMMY[:, 1] > 0), "family": "logistic"}, "separates"),
        ({"x": DUMMY, "y": COUNTS * (1 - DUMMY[:, 1]), "family": "poisson"}, "separates"),
        ({"x": DUMMY, "y": 1e9 * COUNTS * (1 - DUMMY[:, 1]), "family": "poisson"}, "separates"),
        ({"y": 0 * Y, "family": "poisson"}, "same extreme outcome"),
        ({"y": Y < 99, "family": "logistic"}, "same extreme outcome"),
        ({"x": np.column_stack([X, X[:, 0] - X[:, 1]])}, r"columns \[0, 1, 3\] are collinear"),
        ({"x": DESIGN}, "column 0 is constant"),
        ({"x": X[:4], "y": Y[:4]}, "too few"),
        ({"family": "poisson"}, "y is not a count"),
        ({"y": FOUND, "family": "logistic"}, "exceeds the trials"),
        ({"y": COUNTS, "family": "poisson", "exposure": 0}, "exposure is not above zero"),
        ({"exposure": 1}, "family='poisson'"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(fa.InputError, match=message):
        fa.fit_linear_model(**{"x": X, "y": Y, **given})
