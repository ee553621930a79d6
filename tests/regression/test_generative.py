import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa
from fastastro.plot.posterior import draw_line_draws
from fastastro.regression.generative import fit_generative_line
from fastastro.regression.generative.frame import Data
from fastastro.regression.generative.model import build_posterior
from tests.naive.sampling import line_log_posterior


def fit(x, y, **options):
    for name in {"x_err", "y_err", "correlation"} & set(options):
        options[name] = np.broadcast_to(options[name], len(x))
    return fit_generative_line(x, y, **{"rng": 1, "n_effective": 1000, **options})


def pulls(line, truth=(1, 2)):
    return (line.coefficients - truth) / np.sqrt(np.diag(line.covariance))


def straight(n, seed=0, sigma=0.3):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    return x, 1 + 2 * x + rng.normal(0, sigma, n), rng


@pytest.fixture
def hogg(data):
    return np.genfromtxt(data / "regression" / "hogg2010_table1.csv", delimiter=",", names=True)


@pytest.mark.twin
def test_the_posterior_matches_its_naive_twin():
    rng = np.random.default_rng(0)
    x, y = rng.normal(0, 2.5, (2, 21))
    side = rng.choice([0.0, 0, 1, -1], 21)
    y[side == 1] -= [300, *np.zeros(np.sum(side == 1) - 1)]  # a limit far out in the tail
    data = Data(x, y, *rng.uniform(0.1, 1, (2, 21)), rng.uniform(-1, 1, 21), side)
    posterior = build_posterior(data, 1.5, None, True, 2)
    thetas = rng.normal(0, 0.5, (4, 12))
    thetas[:, 2], thetas[:, 4] = [-1, -0.1, 0.3, 1], np.abs(thetas[:, 4])
    thetas[:, 9] = thetas[:, 7] + 1
    scales = 1.5, posterior.model.y_spread, posterior.model.knee
    log_p, blame = zip(*(line_log_posterior(theta, data, *scales) for theta in thetas))
    assert np.ptp(posterior.evaluate(thetas) - log_p) < 1e-7
    assert_allclose(posterior.outlier_probability(thetas), np.mean(blame, axis=0), atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_hoggs_table(hogg, seed):
    line = fa.fit_line(hogg["x"], hogg["y"], y_err=hogg["sigma_y"], outliers=True, rng=seed)
    assert line.slope == pytest.approx(2.26, abs=0.02)
    assert line.slope_error == pytest.approx(0.12, abs=0.01)
    assert line.map_slope == pytest.approx(2.26, abs=0.02)
    assert line.scatter < line.scatter_error
    assert hogg["id"][line.outlier_probability > 0.5].tolist() == [2, 3, 4]


def test_without_scatter_it_is_weighted_least_squares(hogg):
    x, y, y_err = (hogg[name][4:] for name in ("x", "y", "sigma_y"))
    line = fit(x, y, y_err=y_err, intrinsic_scatter=False, n_effective=20_000)
    expected, covariance = np.polyfit(x, y, 1, w=1 / y_err, cov="unscaled")
    assert np.abs(pulls(line, expected[::-1])).max() < 0.1
    assert_allclose(line.covariance, covariance[::-1, ::-1], rtol=0.05)
    assert_allclose(line.map_coefficients[1], expected[0], rtol=0.003)


@pytest.mark.twin
def test_without_errors_the_intervals_are_students():
    x, y, _ = straight(10)
    line, expected = fit(x, y, n_effective=20_000), stats.linregress(x, y)
    reach = stats.t(8).ppf(0.975) * expected.stderr
    assert_allclose(line.intervals[1] - expected.slope, [-reach, reach], rtol=0.06)


def test_errors_in_x_do_not_dilute_the_slope_and_clumps_get_their_own_gaussians():
    rng = np.random.default_rng(1)
    true_x = rng.choice([-1.5, 1.5], 300) + rng.normal(0, 0.3, 300)
    x_err = rng.uniform(0.3, 1.2, 300)
    errors = rng.multivariate_normal([0, 0], [[1, -0.7], [-0.7, 1]], 300)
    x, y = true_x + x_err * errors[:, 0], 1 + 2 * true_x + errors[:, 1] + rng.normal(0, 1, 300)
    line = fit(x, y, x_err=x_err, y_err=1.0, correlation=-0.7)
    assert np.polyfit(x, y, 1)[0] < 1.5
    assert np.abs(pulls(line)).max() < 3
    assert line.covariance[1, 1] < 0.1**2
    assert abs(line.scatter - 1) < 3 * line.scatter_error
    assert line.n_gaussians == 2


def test_upper_and_lower_limits_together():
    x, y, _ = straight(120, sigma=2.5)
    line = fit(x, y.clip(8, 16), y_err=1.5, upper_limit=y < 8, lower_limit=y > 16)
    assert np.abs(pulls(line)).max() < 3
    assert abs(line.scatter - 2) < 3 * line.scatter_error


def test_real_scatter_is_not_taken_for_outliers():
    x, y, _ = straight(80, sigma=1.5)
    line = fit(x, y, y_err=0.3, outliers=True)
    assert line.outlier_probability.max() < 0.5
    assert line.covariance[1, 1] ** 0.5 == pytest.approx(stats.linregress(x, y).stderr, rel=0.15)


TRAPS = {
    "placeholders": lambda x, rng: (x[:3], np.full(3, -9999.0)),
    "fill values": lambda x, rng: (x[:3], np.full(3, 1e20)),
    "placeholders in x": lambda x, rng: (np.full(2, -9999.0), x[:2]),
    "a clump with leverage": lambda x, rng: rng.normal([30, 5], 0.4, (15, 2)).T,
    "a rival line": lambda x, rng: (x[:25], 40 - x[:25] + rng.normal(0, 0.3, 25)),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_it_does_not_stick_in_a_wrong_mode(trap):
    x, y, rng = straight(40)
    bad_x, bad_y = TRAPS[trap](x, rng)
    line = fit(np.append(x, bad_x), np.append(y, bad_y), y_err=0.3, outliers=True)
    assert np.abs(pulls(line)).max() < 3
    assert line.covariance[1, 1] < 0.03**2
    assert_array_equal(line.outlier_probability > 0.5, np.arange(40 + len(bad_x)) >= 40)


def test_an_ephemeris_keeps_its_precision():
    rng = np.random.default_rng(0)
    cycle, is_late = rng.integers(0, 30_000, 50).astype(float), np.arange(50) < 5
    time = 2_450_000 + 0.3141592653 * cycle + rng.normal(0, 1e-5, 50) + 1e-3 * is_late
    line = fit(cycle, time, y_err=1e-5, outliers=True)
    assert np.abs(pulls(line, (2_450_000, 0.3141592653))).max() < 3
    assert line.covariance[1, 1] < 3e-10**2
    assert_array_equal(line.outlier_probability > 0.5, is_late)


def test_units_offsets_and_row_order_change_nothing():
    x, y, rng = straight(24)
    y[:3] += 9
    order = rng.permutation(24)
    line = fit(x, y, x_err=0.1, y_err=0.3, outliers=True)
    moved = (x[order] + 500) * 1e-15, (y[order] - 70) * 1e40
    other = fit(*moved, x_err=0.1e-15, y_err=0.3e40, outliers=True, workers=3)
    assert_allclose(other.posterior["slope"], line.posterior["slope"] * 1e55, rtol=1e-9)
    assert_allclose(other.outlier_probability, line.outlier_probability[order], rtol=1e-9)


def test_intervals_cover_the_truth():
    """The 68.3% intervals of 40 fits hold 27 ± 3 of the true values."""
    found = []
    for seed in range(40):
        x, y, rng = straight(30, seed, sigma=1)
        y = np.where(rng.random(30) < 0.15, rng.normal(10, 15, 30), y)
        found.append(pulls(fit(x, y, y_err=0.6, outliers=True, n_effective=200)))
    assert_allclose(np.sum(np.abs(found) < 1, axis=0), 27, atol=7)
    assert np.abs(np.mean(found, axis=0)).max() < 0.4


def test_the_posterior_has_the_datas_units_and_is_drawn():
    x, y, _ = straight(12)
    posterior = fit(x, y, x_unit=u.day, y_unit=u.ABmag).posterior
    assert [posterior[name].unit for name in posterior.names] == [u.ABmag, u.mag / u.day, u.mag]
    figure = posterior.corner()
    assert "mag" in figure.axes[-1].get_xlabel()
    draw_line_draws(posterior, x, figure.axes[0])
    assert_allclose(figure.axes[0].collections[-1].get_segments()[0][:, 0], [x.min(), x.max()])
    plt.close(figure)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"upper_limit": np.arange(12) > 1}, "at least 3 detections"),
        ({"x": np.ones(12)}, "two or more values of x"),
        ({"intrinsic_scatter": False}, "needs an error on every detection"),
        ({"x": np.arange(12.0), "y": 0.1 * np.arange(12.0)}, "exactly on a line"),
        ({"y": np.append(np.arange(11.0) % 3, 1e99)}, "placeholder"),
        ({"outliers": True, "max_steps": 40}, "has not converged within max_steps=40"),
    ],
)
def test_what_cannot_be_fitted_is_an_error(changes, message):
    x, y, _ = straight(12)
    with pytest.raises(fa.InputError, match=message):
        fit(**{"x": x, "y": y, **changes})
