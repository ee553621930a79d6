import astropy.units as u
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import fastastro as fa
from fastastro.timeseries.variability.interpolated import compare
from fastastro.timeseries.variability.series import Series
from tests.naive import variability as naive

LAGS = np.arange(-40, 41, 2.0)


def echo(rng, lag, n=100, noise=0.1, even=False):
    """A damped random walk and a later copy, each seen at its own random times or at even ones."""
    grid, memory = np.arange(-100, 250, 0.2), np.exp(-0.2 / 15)
    walk = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=len(grid)))
    t, other_t = [np.linspace(0, 200, n)] * 2 if even else rng.uniform(0, 200, (2, n))
    y, other_y = rng.normal(np.interp([t, other_t - lag], grid, walk), noise)
    return {"t": t, "y": y, "dy": noise, "other_t": other_t, "other_y": other_y, "other_dy": noise}


@pytest.mark.parametrize("lag", [-6.3, 0, 0.4, 9])
def test_a_later_feature_gives_a_positive_lag_finer_than_a_bin(lag):
    t = np.arange(0, 400, 2.0)
    y, other_y = np.exp(-(((t - [[200], [200 + lag]]) / 10) ** 2))
    lags = 24 * LAGS * u.hour
    result = fa.time_lag(t * u.day, y, other_y=other_y, lags=lags, n_resamples=9, rng=1)
    assert result.lag.to_value(u.day) == pytest.approx(lag, abs=0.1)
    assert result.interval[0].unit == result.standard_error.unit == u.day


@pytest.mark.twin
def test_the_interpolated_correlation_agrees_with_its_twin():
    rng = np.random.default_rng(5)
    t, other_t = np.sort(rng.uniform(0, 100, (2, 80)) + rng.choice([0, 150], (2, 80)))
    series = [Series(times, np.sin(times / 7), None, None, None) for times in (t, other_t)]
    data = compare(*series, LAGS)
    for each in (data, data.resampled(rng)):
        expected = naive.interpolated_correlation(*each.curves, *each.stretches, LAGS)
        assert_allclose(each.correlation(), expected, atol=1e-12)


@pytest.mark.parametrize("sampling", [{"n": 40}, {"even": True}])
def test_errors_match_the_scatter_about_the_true_lag(sampling):
    rng, misses, errors = np.random.default_rng(1), [], []
    for lag in rng.uniform(-10, 10, 70):
        result = fa.time_lag(**echo(rng, lag, **sampling), lags=LAGS, n_resamples=29, rng=rng)
        misses.append(abs(result.lag - lag))
        errors.append(result.standard_error)
    assert 0.8 < np.median(errors) / np.quantile(misses, 0.683) < 1.5
    assert 0.58 < np.mean(np.less(misses, errors)) < 0.87
    assert np.count_nonzero(np.greater(misses, 6)) <= 1  # on a stray peak


def test_no_line_is_drawn_across_a_season_out_of_sight():
    t = np.r_[0:100, 265:365.0]
    y, other_y = np.sin((t - [[0], [6.5]]) / 9)
    result = fa.time_lag(t, y, other_y=other_y, lags=np.arange(-10, 25), n_resamples=9, rng=1)
    assert result.lag == pytest.approx(6.5, abs=0.1)
    assert result.peak_correlation > 0.995


@pytest.mark.parametrize(("scale", "zero"), [(0.1, 2_460_000), (1e-15, 0), (1e40, 0)])
def test_rounding_decides_nothing_on_an_even_cadence(scale, zero):
    t = np.r_[0:50, 54:80, 120:150.0]
    y, other_y = np.random.default_rng(7).normal(np.sin((t - [[0], [3]]) / 6), 0.2)
    options = {"other_y": other_y, "n_resamples": 19, "rng": 1}
    expected = fa.time_lag(t, y, 0.2, lags=LAGS[12:-12], **options).distribution
    result = fa.time_lag(zero + scale * t, y, 0.2, lags=scale * LAGS[12:-12], **options)
    assert_allclose(result.distribution / scale, expected, rtol=1e-6)


def test_repeated_points_count_as_their_mean():
    data = echo(np.random.default_rng(6), 5) | {"lags": LAGS, "n_resamples": 9, "rng": 1}
    twice = {"t": np.tile(data["t"], 2), "y": np.r_[data["y"] - 1, data["y"] + 1], "dy": 0.02**0.5}
    assert_allclose(fa.time_lag(**data | twice).distribution, fa.time_lag(**data).distribution)


def test_larger_errors_widen_the_interval():
    data = echo(np.random.default_rng(2), 5) | {"lags": LAGS, "n_resamples": 99, "rng": 1}
    noisy = fa.time_lag(**data | {"other_dy": 1})
    assert noisy.standard_error > 1.5 * fa.time_lag(**data).standard_error


def test_one_seed_gives_the_same_bits_at_any_workers():
    data = echo(np.random.default_rng(3), 5, n=1000) | {"lags": LAGS, "n_resamples": 60}
    one, three = (fa.time_lag(**data, rng=1, workers=workers) for workers in (1, 3))
    assert_array_equal(one.distribution, three.distribution)
    assert len(np.unique(one.distribution)) == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lags": np.arange(-20, 5, 2)}, "lags end before"),
        ({"lags": np.arange(500, 600, 2)}, "none where 11 points"),
        ({"lags": [3, 2, 1]}, "lags must be"),
        ({"threshold": 1}, "threshold"),
        ({"other_dy": -1}, "other_dy"),
    ],
)
def test_refusals(arguments, message):
    data = echo(np.random.default_rng(4), 5) | {"lags": LAGS, "n_resamples": 19, "rng": 1}
    with pytest.raises(fa.InputError, match=message):
        fa.time_lag(**data | arguments)
