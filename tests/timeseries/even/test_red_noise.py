import astropy.units as u
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

import fastastro as fa


@pytest.mark.parametrize("index", [0, 1.5, 3])
def test_the_simulator_gives_its_spectrum(index):
    y = fa.simulate.red_noise(2**15, index, dt=0.25, amplitude=7, pivot=0.5, floor=2, rng=1)
    frequency, power = signal.welch(y, fs=4, nperseg=512, detrend="linear")
    ratio = power[16:-1] / (7 * (frequency[16:-1] / 0.5) ** -index + 2)
    assert_allclose(ratio.reshape(4, -1).mean(axis=1), 1, rtol=0.05)


def test_the_simulator_takes_units_and_a_seed():
    plain = fa.simulate.red_noise(9, dt=2, pivot=0.1, amplitude=3, rng=1)
    density = 3 * u.Jy**2 / u.Hz
    y = fa.simulate.red_noise(9, dt=2 * u.s, pivot=100 * u.mHz, amplitude=density, rng=1)
    assert_allclose(y.to_value(u.Jy), plain)
    with pytest.raises(fa.InputError, match=r"^floor"):
        fa.simulate.red_noise(9, floor=-1)


def assert_errors_cover(fits, index, floor, tolerance):
    """Errors should cover 68% of the time, and the 95% interval 95%."""
    within = [
        [
            abs(fit.index - index) < fit.index_error,
            abs(fit.amplitude - (fit.pivot / 0.1) ** -index) < fit.amplitude_error,
            abs(fit.floor - floor) < fit.floor_error,
        ]
        for fit in fits
    ]
    assert_allclose(np.mean(within, axis=0)[: 3 if floor else 2], 0.68, atol=tolerance)
    covered = [low < index < high for low, high in (fit.index_interval for fit in fits)]
    assert np.mean(covered) == pytest.approx(0.95, abs=tolerance / 2)
    assert np.mean([fit.goodness_of_fit < 0.05 for fit in fits]) < 0.05 + tolerance / 2


@pytest.mark.parametrize("index", [1, 3, 4.5])
def test_errors_cover_at_any_slope(rng, index):
    series = [fa.simulate.red_noise(200, index, pivot=0.1, rng=rng) for _ in range(120)]
    fits = [fa.fit_red_noise(y, white_floor=False) for y in series]
    assert_errors_cover(fits, index, 0, tolerance=0.12)
    assert np.mean([fit.index for fit in fits]) == pytest.approx(index, abs=0.035)
    # The plain periodogram of the same series is flattened by leakage.
    frequency, power = signal.periodogram(series)
    slope = np.polyfit(np.log(frequency[1:]), np.log(power[:, 1:]).mean(axis=0), 1)[0]
    assert -slope < 2.3


def test_errors_cover_with_a_floor(rng):
    series = (fa.simulate.red_noise(256, 2.5, pivot=0.1, floor=1, rng=rng) for _ in range(40))
    assert_errors_cover(list(map(fa.fit_red_noise, series)), 2.5, 1, tolerance=0.2)


def test_a_random_walk_with_measurement_noise(rng):
    fit = fa.fit_red_noise(np.cumsum(rng.normal(size=50_000)) + rng.normal(0, 3, 50_000))
    assert fit.index == pytest.approx(2, abs=0.04)
    assert fit.spectrum(0.01) == pytest.approx(2 / (2 * np.sin(np.pi * 0.01)) ** 2 + 18, rel=0.05)
    assert fit.floor == pytest.approx(2 * (9 + 1 / 12), rel=0.03)


def test_a_trend_changes_nothing(rng):
    y, t = fa.simulate.red_noise(300, 2, pivot=0.1, floor=1, rng=rng), np.arange(300)
    fits = [fa.fit_red_noise(y + size * (t + 0.01 * t**2)) for size in (0, 1e4)]
    assert_allclose(*([fit.index, fit.amplitude, fit.floor] for fit in fits), rtol=1e-3)
    with pytest.raises(fa.InputError, match="no noise"):
        fa.fit_red_noise(t)


def test_white_noise_leaves_the_index_unknown(rng):
    assert_array_equal(fa.fit_red_noise(rng.normal(size=500)).index_interval, (0, 6))
