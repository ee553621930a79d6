"""Best values and covariances of `fa.fit`, and what it refuses."""

import math

import astropy.units as u
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

import fastastro as fa
from tests.fitting.models import bump, constant, errors, line, power_law, values

X = np.linspace(1, 10, 40)
COUNTS = np.random.default_rng(0).poisson(power_law(X, 40, 1.7))
NOISE = np.random.default_rng(1).normal(size=40)
BUMP = bump(X, 3, 8, 5, 0.7) + NOISE


def test_chi_square_matches_curve_fit():
    sigma = 1 + X / 10
    best, covariance = optimize.curve_fit(bump, X, BUMP, [1, 5, 4, 1], sigma, True, ftol=1e-14)
    result = fa.fit(bump, X, BUMP, [1, 5, 4, 1], y_err=sigma)
    assert_allclose(values(result), best, rtol=1e-5)
    assert_allclose(result.covariance, covariance, rtol=1e-3, atol=1e-6)
    assert_allclose(result.log_likelihood, stats.norm.logpdf(BUMP, bump(X, *best), sigma).sum())


def test_counts_match_a_poisson_regression():
    glm = sm.GLM(COUNTS, sm.add_constant(-np.log(X)), sm.families.Poisson()).fit(tol=1e-12)
    result = fa.fit(lambda x, a, b: np.exp(a) * x**-b, X, COUNTS, [0, 1])
    assert result.statistic_name == "cstat"
    assert_allclose(values(result), glm.params, rtol=1e-6)
    assert_allclose(result.covariance, glm.cov_params(), rtol=1e-5)
    assert_allclose(
        [result.statistic, result.aic, result.bic], [glm.deviance, glm.aic, glm.bic_llf]
    )


def test_each_statistic_gives_its_known_mean():
    y = np.array([3.0, 7, 4, 9, 1, 6])
    gehrels = (1 + np.sqrt(y + 0.75)) ** -2
    others = (y.sum() - y) / 5  # too few counts for any narrower window
    for statistic, mean in {
        "cstat": y.mean(),
        "cash": y.mean(),
        "chi2-data": stats.hmean(y),
        "chi2-model": np.sqrt(np.mean(y**2)),
        "chi2-gehrels": np.average(y, weights=gehrels),
    }.items():
        result = fa.fit(constant, range(6), y, 2, statistic=statistic)
        assert_allclose(result.parameters["level"], mean, rtol=1e-6, err_msg=statistic)
    result = fa.fit(constant, range(6), y / 2, 2, statistic="chi2-churazov")
    assert_allclose(result.parameters["level"], np.average(y / 2, weights=1 / others), rtol=1e-6)
    cash = fa.fit(constant, range(6), y, 2, statistic="cash").statistic
    assert_allclose(cash, 2 * np.sum(5 - y * np.log(5)))


@settings(max_examples=15)
@given(st.integers(-30, 40), st.integers(-15, 15), st.sampled_from([0, 2_460_000]))
def test_any_scale_gives_the_same_fit(flux_power, time_power, epoch):
    flux, time = 10.0**flux_power, 10.0 ** (time_power if not epoch else -2)
    scale, shift = np.array([flux, flux, time, time]), np.array([0, 0, epoch, 0])
    plain = fa.fit(bump, X, BUMP, [0, 5, 4, 1], y_err=1)
    scaled = fa.fit(bump, X * time + epoch, BUMP * flux, [0, 5, 4, 1] * scale + shift, y_err=flux)
    assert_allclose((values(scaled) - shift) / scale, values(plain), rtol=1e-4)
    assert_allclose(errors(scaled) / scale, errors(plain), rtol=1e-4)


@pytest.mark.parametrize("unit", [1e-40, 1e-15, 1e15, 1e40])
@pytest.mark.parametrize("bounds", [None, {"norm": (0, None)}])
def test_an_amplitude_may_start_decades_away(unit, bounds):
    plain = fa.fit(power_law, X, COUNTS, [40, 2])
    far = fa.fit(lambda x, norm, index: unit * norm * x**-index, X, COUNTS, [1, 1], bounds=bounds)
    assert_allclose(values(far) * [unit, 1], values(plain), rtol=1e-5)
    assert_allclose(errors(far) * [unit, 1], errors(plain), rtol=1e-5)


def test_a_line_through_julian_dates_keeps_its_covariance():
    result = fa.fit(line, X + 2_460_000, 2 * X + NOISE, [0, 0], y_err=1)
    (slope, _), covariance = np.polyfit(X, 2 * X + NOISE, 1, cov="unscaled")
    lever = np.array([[-2_460_000, 1], [1, 0]])
    assert_allclose(result.parameters["slope"], slope, rtol=1e-6)
    assert_allclose(result.covariance, lever @ covariance @ lever.T, rtol=1e-4)


def test_terms_that_cancel_keep_their_errors():
    with pytest.raises(fa.InputError, match="measure x from the middle"):  # beyond float64
        fa.fit(lambda t, *p: np.polyval(p, t), X + 2_460_000, X**2, [0, 0, 0], y_err=1)
    x = 30 * X
    result = fa.fit(lambda t, *p: np.polyval(p, t), x + 2_460_000, x**2, [0, 0, 0], y_err=1)
    covariance = np.polyfit(x, x**2, 2, cov="unscaled")[1]
    assert_allclose([values(result)[0], errors(result)[0]], [1, covariance[0, 0] ** 0.5], rtol=1e-2)


@pytest.mark.parametrize("y_err", [1e-9, 1e9])
def test_errors_of_the_wrong_size_do_not_move_the_fit(y_err):
    plain = fa.fit(bump, X, BUMP, [1, 5, 4, 1], y_err=1)
    assert_allclose(values(fa.fit(bump, X, BUMP, [1, 5, 4, 1], y_err=y_err)), values(plain), 1e-4)


def test_parameters_by_name_default_and_star():
    def model(x, norm, pivot=1.0, index=2.0, *, floor=0.0):
        return norm * (x / pivot) ** -index + floor

    expected = values(fa.fit(power_law, X, COUNTS, [40, 2]))
    for result in (
        fa.fit(model, X, COUNTS, {"index": 2, "norm": 40}),
        fa.fit(lambda x, *p: power_law(x, *p), X, COUNTS, [40, 2]),
    ):
        assert_allclose(values(result), expected, rtol=1e-6)
    for start, fixed in [
        ([40, 2], {"pivot": 1}),
        ([40, 5, 2], {"pivot": 1}),
        ([40, 1, 2], "pivot"),
    ]:
        result = fa.fit(model, X, COUNTS, start, fixed=fixed)
        assert_allclose(values(result), np.insert(expected, 1, 1), rtol=1e-6)
        assert (result.errors["pivot"], result.dof) == (0, 38)


def test_a_bound_that_binds_equals_fixing():
    bounded = fa.fit(power_law, X, COUNTS, [40, 1], bounds={"index": (0, 1.2)})
    held = fa.fit(power_law, X, COUNTS, [40, 1.2], fixed=["index"])
    assert bounded.at_bound == ("index",)
    assert_allclose(values(bounded), values(held), rtol=1e-6)


def test_quantities_reach_the_model_and_come_back():
    start = [1 * u.Jy, 1 * u.mJy / u.day]
    bounds = {"slope": (0, 1 * u.Jy / u.hour)}
    result = fa.fit(
        line, X * u.day, (2 * X + NOISE) * u.mJy, start, y_err=1e-3 * u.Jy, bounds=bounds
    )
    plain = fa.fit(line, X, 2 * X + NOISE, [1, 1], y_err=1)
    assert u.allclose(result.errors["intercept"], plain.errors["intercept"] * u.mJy)
    assert u.allclose(result.predict(48 * u.hour), plain.predict(2) * u.mJy)
    assert result.profile("slope").interval[0].unit == u.mJy / u.day


def test_points_as_x():
    x = np.column_stack([X, NOISE])
    result = fa.fit(lambda x, a, b: x @ [a, b], x, BUMP, [0, 0], y_err=1)
    assert_allclose(values(result), np.linalg.lstsq(x, BUMP)[0])


def test_a_kink_on_a_data_point_converges():
    y = np.abs(X - X[20]) - 0.5 * (np.arange(40) == 20)
    result = fa.fit(lambda x, knee: np.abs(x - knee), X, y, 4, y_err=0.2)
    assert_allclose(result.parameters["knee"], X[20], rtol=1e-4)


@pytest.mark.parametrize("offset", [1e-12, 1e-10, 1e-9, 1e-8])
def test_a_weak_break_a_hair_from_a_data_point_has_a_derivative(offset):
    def model(x, knee):
        return 1 + 1e-3 * np.maximum(x - knee, 0)

    y = model(X, X[20]) - 1e-4 * (np.arange(40) == 20)
    result = fa.fit(model, X, y, X[20] + offset, y_err=1e-4)
    assert_allclose(errors(result), 0.1 / np.sqrt(19), rtol=0.03)


@pytest.mark.parametrize("start", [-0.2, 0, 0.3, 0.6])
def test_a_step_that_also_shapes_the_curve_is_refused(start):
    def flare(x, height, onset, time):
        return np.where(x > onset, height * np.exp(-(((x - onset) / time) ** 2)), 0)

    x = np.linspace(-3, 3, 1000)
    y = np.random.default_rng(4).normal(flare(x, 1, 0.2, 0.8), 0.05)
    with pytest.raises(fa.InputError, match=r"smooth (the|any) step"):
        fa.fit(flare, x, y, [1, start, 1], y_err=0.05)
    held = fa.fit(flare, x, y, [1, 1], y_err=0.05, fixed={"onset": 0.2})
    assert_allclose(values(held), [1, 0.2, 0.8], rtol=0.03)


def test_several_starts_find_the_best_and_report_its_rival():
    y = bump(X, 0, 5, 3, 0.4) + bump(X, 0, 4.8, 8, 0.4)
    options = {"y_err": 1, "fixed": {"level": 0, "width": 0.4}, "bounds": {"centre": (1, 10)}}
    assert_allclose(fa.fit(bump, X, y, [1, 8], **options).parameters["centre"], 8, rtol=1e-4)
    result = fa.fit(bump, X, y, [1, 8], n_starts=12, rng=1, **options)
    (rival,) = result.rivals
    assert_allclose([result.parameters["centre"], rival.parameters["centre"]], [3, 8], rtol=1e-4)
    assert_allclose(rival.delta, (5**2 - 4.8**2) * np.sum(bump(X, 0, 1, 3, 0.4) ** 2), rtol=1e-3)
    low, high = result.profile("centre", confidence_level=0.999).interval
    assert low < 3 < 8 < high


def test_unbinned_and_extended_match_closed_forms():
    events = np.random.default_rng(2).normal(2_460_000.5, 0.01, 300)
    options = {"x_range": (2_460_000, 2_460_001)}
    shape = fa.fit(
        bump, events, None, [2_460_000.49, 0.02], fixed={"level": 0, "height": 1}, **options
    )
    mean, spread = events.mean(), events.std()
    assert_allclose(values(shape)[2:] - [mean, 0], [0, spread], atol=1e-6)
    assert_allclose(errors(shape)[2:], spread / np.sqrt([300, 600]), rtol=1e-3)
    assert_allclose(shape.log_likelihood, stats.norm.logpdf(events, mean, spread).sum(), rtol=1e-5)

    def density(x, n, centre, width):
        return n * stats.norm.pdf(x, centre, width)

    full = fa.fit(density, events, None, [1, 2_460_000.49, 0.02], statistic="extended", **options)
    assert_allclose([full.parameters["n"], full.errors["n"]], [300, np.sqrt(300)], rtol=1e-4)


def test_unbinned_power_law_over_many_decades():
    events = 1e38 * (1 + np.random.default_rng(3).pareto(1.2, 200))
    result = fa.fit(lambda x, index: (x / 1e38) ** -index, events, None, 2, x_range=(1e38, 1e48))
    slope = 200 / np.log(events / 1e38).sum()
    assert_allclose(
        [values(result)[0], errors(result)[0]], [1 + slope, slope / 200**0.5], rtol=1e-4
    )


@pytest.mark.parametrize(
    ("message", "model", "y", "start", "options"),
    [
        ("y is not a count.*y_err", line, BUMP + 9, [1, 1], {}),
        ("y is not a count", constant, 1e40 * (BUMP + 9), 1e40, {}),
        ("y is in Jy", constant, COUNTS * u.Jy, 1, {}),
        ("y is negative", line, COUNTS - 1, [1, 1], {}),
        ("y_err is not above zero", line, COUNTS, [1, 1], {"y_err": np.sqrt(COUNTS)}),
        ("is for counts", line, COUNTS, [1, 1], {"y_err": 1, "statistic": "cash"}),
        ("needs y_err", line, COUNTS, [1, 1], {"statistic": "chi2"}),
        ("needs background_scale", line, COUNTS, [1, 1], {"background": COUNTS}),
        ("returns NaN", lambda x, a: np.sqrt(a - x), COUNTS, 5, {}),
        ("returns negative counts", line, COUNTS, [5, -1], {}),
        ("predicts no counts", constant, COUNTS, 0, {}),
        ("leads to where.*negative counts", line, COUNTS * (X < 5), [20, -1], {}),
        ("leads to where.*NaN", lambda x, a: a + 0 * math.sqrt(a), -X, 1, {"y_err": 1}),
        ("cannot tell a and b", lambda x, a, b: a * b * x, COUNTS, [1, 2], {}),
        ("cannot tell a and b", lambda x, n, a, b: n * x ** (a + b), COUNTS, [9, 1, -3], {}),
        ("changes of b do not", lambda x, a, b: a * x, COUNTS, [1, 2], {}),
        ("did not converge|singular", lambda x, a: np.exp(a), 0 * COUNTS, 1, {}),
        ("did not converge|singular", lambda x, a: 1 + x / a**2, 1 - X, 1, {"y_err": 1}),
        ("one real number for each", lambda x, a: a * x[1:], COUNTS, 1, {}),
        ("returns float32", lambda x, a: np.float32(a * x), COUNTS, 1, {}),
        ("start lacks slope", line, COUNTS, [1], {}),
        ("start has 3 values", line, COUNTS, [1, 1, 1], {}),
        ("bounds names 'slop'", line, COUNTS, [1, 1], {"bounds": {"slop": (0, 1)}}),
        ("outside its bounds", line, COUNTS, [1, 2], {"bounds": {"slope": (0, 1)}}),
        ("n_starts needs a range", line, COUNTS, [1, 1], {"n_starts": 5}),
        ("x_range must be", constant, None, 1, {}),
        ("x is outside x_range", constant, None, 1, {"x_range": (2, 10)}),
        ("singular", power_law, None, [1, 1], {"x_range": (1, 10)}),
        ("cannot be integrated", lambda x, a: x**-a, None, 1.5, {"x_range": (0, 10)}),
    ],
)
def test_faults_are_errors_and_never_numbers(message, model, y, start, options):
    with pytest.raises(fa.InputError, match=message):
        fa.fit(model, X, y, start, **options)
