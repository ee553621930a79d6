import numpy as np
import pytest
from astropy.timeseries import LombScargle
from numpy.testing import assert_allclose

import fastastro as fa

FREQUENCY = np.linspace(0.002, 3, 3000)


def curve(points, amplitude=1.0):
    options = {"epochs": (points, points), "baseline": 100, "periods": (1, 2)}
    return fa.simulate.light_curves(1, amplitude=amplitude, rng=points, **options)[1:4]


@pytest.mark.parametrize("points", [4, 5, 30, 500])
def test_it_agrees_with_astropy(points):
    result = fa.lomb_scargle(*curve(points), frequency=FREQUENCY)
    power = np.array([0, 0.01, 0.05, 0.3, 0.6, 0.9])
    expected = LombScargle(*curve(points)).false_alarm_probability(
        power, minimum_frequency=FREQUENCY[0], maximum_frequency=FREQUENCY[-1], samples_per_peak=1e7
    )
    assert_allclose(result.false_alarm_probability(power), expected, rtol=1e-6)


@pytest.mark.parametrize("normalization", ["model", "log", "psd"])
def test_it_is_the_same_in_every_normalization(normalization):
    standard = fa.lomb_scargle(*curve(60), frequency=FREQUENCY)
    other = fa.lomb_scargle(*curve(60), frequency=FREQUENCY, normalization=normalization)
    assert other.false_alarm_probability() == standard.false_alarm_probability()
    assert_allclose(
        other.false_alarm_probability(other.power), standard.false_alarm_probability(standard.power)
    )


def test_its_logarithm_outlives_underflow():
    result = fa.lomb_scargle(*curve(2000, amplitude=5), frequency=FREQUENCY)
    power = np.linspace(0.001, 0.999, 500)
    log = result.log_false_alarm_probability(power)
    assert np.isfinite(log).all()
    assert (np.diff(log[10:]) < 0).all()
    assert ((result.false_alarm_probability(power) > 0) == (log > -745.1)).all()
    # Far out it is proportional to sqrt(p) (1 - p)^((n - 4) / 2).
    shape = np.log(power) / 2 + 998 * np.log1p(-power)
    assert np.ptp((log - shape)[20:]) < 1e-3


@pytest.mark.parametrize("power", [-0.1, 1.1, np.nan])
def test_an_impossible_power_is_refused(power):
    with pytest.raises(fa.InputError, match="power"):
        fa.lomb_scargle(*curve(30), frequency=FREQUENCY).false_alarm_probability(power)


def test_noise_raises_false_alarms_at_nearly_the_stated_rate():
    stars = fa.simulate.light_curves(6000, epochs=(40, 120), baseline=100, amplitude=0, rng=0)
    found = fa.find_periods(*stars[:4], min_period=1, workers=1).false_alarm_probability
    for level in (0.01, 0.05, 0.2):
        expected = level * len(found)
        margin = 3 * np.sqrt(expected)
        assert 0.8 * expected - margin < (found < level).sum() < expected + margin
