import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from tests.naive import even as naive

FOURIER_FACTOR = 1.0330436477  # Torrence & Compo 1998, table 1


def white(frequency):
    return 2.0


def test_power_is_the_direct_convolution(rng):
    y = naive.autoregressive(rng, 600, 0.5)
    result = fa.wavelet_spectrum(y, min_period=4, max_period=32, per_octave=1, background=white)
    assert_allclose(result.period, [4, 8, 16, 32])
    expected = [naive.morlet_power(y, period / FOURIER_FACTOR, 290) for period in result.period]
    assert_allclose(result.power[:, 290], expected, rtol=1e-6)
    assert_allclose(result.cone[[0, 100, -101]], np.array([0, 100, 100]) * FOURIER_FACTOR / 2**0.5)
    assert_allclose(result.level, 5.991465 / 2, rtol=1e-6)


def test_power_matches_pycwt(sunspots):
    # pycwt.cwt(s - s.mean(), 1, 1 / 8, 2, -1, pycwt.Morlet(6)), which pads with zeros
    result = fa.wavelet_spectrum(sunspots[1], background=white)
    assert_allclose(result.period[[8, 24, 48]], [4.132174591, 16.528698364, 132.229586912])
    assert_allclose(result.power[[8, 24, 48], 1600], [66.70692, 84.626657, 178023.218], rtol=1e-6)


def test_the_variance_is_kept():
    # Torrence & Compo 1998, equation 14. Their factor of 0.776 is found from a reconstruction; for
    # the variance it is the integral of √π exp(-(x - 6)²) / (x ln 2), which is 1.2% less.
    y = np.sin(2 * np.pi * np.arange(2000) / 23)
    result = fa.wavelet_spectrum(y, background=white)
    total = np.sum(result.global_power * FOURIER_FACTOR / result.period) / 8 / 0.7663
    assert total == pytest.approx(y.var(), rel=0.002)


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng: naive.autoregressive(rng, 1000, 0.7),
        lambda rng: naive.autoregressive(rng, 1000, 0.95) + rng.normal(0, 3, 1000),
        lambda rng: fa.simulate.red_noise(1000, 5, rng=rng),
    ],
    ids=["autoregression", "with-errors", "steep"],
)
def test_noise_is_significant_one_time_in_twenty(rng, noise):
    results = [fa.wavelet_spectrum(noise(rng), per_octave=2) for _ in range(10)]
    clear = results[0].period[:, np.newaxis] <= results[0].cone
    passed = np.mean([each.significant for each in results], axis=0)
    assert passed[:8][clear[:8]].mean() == pytest.approx(0.05, abs=0.015)
    assert passed[8:][clear[8:]].mean() == pytest.approx(0.05, abs=0.035)
    assert np.mean([each.global_power > each.global_level for each in results]) < 0.08


def test_a_burst_is_found_at_its_time_and_period(rng):
    t = np.arange(12_000)
    y = rng.normal(size=len(t)) + 2 * np.sin(2 * np.pi * t / 50) * (abs(t - 5000) < 500)
    result = fa.wavelet_spectrum(y, workers=1)
    assert result.best_period == pytest.approx(50, rel=0.05)
    assert result.significant[result.period == result.best_period, 4600:5400].all()
    assert_array_equal(fa.wavelet_spectrum(y, workers=3).power, result.power)


def test_a_trend_changes_no_power(rng):
    y, line = rng.normal(size=300), np.linspace(0, 1, 300)
    plain, bent = (fa.wavelet_spectrum(y + size * line**2, background=white) for size in (0, 1e4))
    assert_allclose(bent.power, plain.power, atol=1e-8)
