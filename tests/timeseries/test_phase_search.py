import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import mutual_info_score

import fastastro as fa
from tests.naive import folding as naive

METHODS = ("aov", "pdm", "string-length", "conditional-entropy")
each_method = pytest.mark.parametrize("method", METHODS)


def sawtooth(n, seed, period=0.731, noise=0.1):
    rng = np.random.default_rng(seed)
    t, dy = rng.uniform(0, 100, n), noise * rng.uniform(0.5, 1.5, n)
    return t, rng.normal(t / period % 1, dy), dy


@pytest.mark.twin
@given(st.sampled_from([24, 25, 31, 255, 256, 257, 600]), st.integers(2, 12), st.integers(0, 99))
def test_each_statistic_equals_its_naive_twin(n, bins, seed):
    t, y, dy = sawtooth(n, seed)
    frequency, w = np.array([0.013, 1 / 0.731, 7.7]), dy**-2
    twins = {
        "aov": lambda f: naive.analysis_of_variance(t, y, w, f, bins),
        "pdm": lambda f: naive.phase_dispersion(t, y, w, f, bins, 3),
        "string-length": lambda f: naive.string_length(t, y, f),
        "conditional-entropy": lambda f: naive.conditional_entropy(t, y, f, bins),
    }
    for method, twin in twins.items():
        result = fa.phase_periodogram(t, y, dy, method=method, bins=bins, frequency=frequency)
        assert_allclose(result.power, list(map(twin, frequency)), rtol=1e-7, err_msg=method)


def test_variance_and_entropy_agree_with_scipy_and_scikit_learn():
    t, y, _ = sawtooth(300, 1)
    phase_bin = np.floor(naive.phase_of(t, 1.367) * 10)
    level = np.minimum(np.floor(naive.height_of(y) * 5), 4).astype(int)
    f_ratio = stats.f_oneway(*(y[phase_bin == each] for each in range(10))).statistic
    entropy = stats.entropy(np.bincount(level)) - mutual_info_score(level, phase_bin.astype(int))
    for method, expected in {"aov": f_ratio, "conditional-entropy": entropy}.items():
        result = fa.phase_periodogram(t, y, method=method, frequency=1.367)
        assert result.power == pytest.approx(expected, rel=1e-10)


def test_a_smooth_sinusoid_has_the_length_of_its_arc():
    # The arc of sin(2πφ) / 4 over one cycle is 1.4637. Clipping at 2% adds a part in a thousand.
    t = np.arange(2000) / 2000
    result = fa.phase_periodogram(t, np.sin(2 * np.pi * t), method="string-length", frequency=1)
    assert result.power == pytest.approx(1.4637, rel=2e-3)


def test_noise_has_a_dispersion_of_one_and_follows_the_f_distribution():
    rng = np.random.default_rng(2)
    t, dy = rng.uniform(0, 1000, 400), rng.uniform(0.5, 2, 400)
    curve, frequency = (t, rng.normal(0, dy), dy), rng.uniform(1, 1000, 2000)
    theta = fa.phase_periodogram(*curve, method="pdm", frequency=frequency).power
    assert theta.mean() == pytest.approx(1, abs=1e-3)
    ratio = fa.phase_periodogram(*curve, frequency=frequency).power
    assert stats.kstest(ratio, stats.f(9, 390).cdf).pvalue > 0.01


@each_method
def test_the_period_is_found_in_any_unit_and_despite_an_outlier(method):
    t, y, dy = sawtooth(150, 3)
    y[5], dy[5] = 99.0, 99.0
    result = fa.phase_periodogram(t, y, dy, method=method, min_period=0.3)
    assert result.best_period == pytest.approx(0.731, rel=5e-4)
    assert result.peaks(3).period[0] == result.best_period
    moved = fa.phase_periodogram(t + 2.46e6, 1e-15 * y, 1e-15 * dy, method=method, min_period=0.3)
    assert moved.best_period == pytest.approx(result.best_period, rel=1e-6)


@pytest.mark.parametrize("method", ["string-length", "conditional-entropy"])
@pytest.mark.parametrize("n_bands", [1, 2])
@pytest.mark.parametrize(
    ("n", "spoiled", "value", "error"),
    [(48, 1, -999, 0.05), (150, 1, 1e30, 0.05), (150, 15, 99, 10)],
)
def test_placeholders_do_not_flatten_the_curve(method, n_bands, n, spoiled, value, error):
    t, y, dy = sawtooth(n, 3, noise=0.05)
    y[:spoiled], dy[:spoiled] = value, error
    search = {"bands": np.arange(n) % n_bands, "min_period": 0.5, "max_period": 1}
    result = fa.phase_periodogram(t, y, dy, method=method, **search)
    assert result.best_period == pytest.approx(0.731, rel=2e-3)


@each_method
def test_bands_of_different_mean_and_amplitude_fold_together(method):
    t, y, dy = sawtooth(120, 4)
    band = np.append(np.arange(119) % 3, 3)  # the last has a single point
    scale, mean = np.array([1, 5, 0.2, 1])[band], np.array([15, 18, 12, 40])[band]
    result = fa.phase_periodogram(
        t, mean + scale * y, scale * dy, bands=band, method=method, min_period=0.3
    )
    assert result.best_period == pytest.approx(0.731, rel=5e-4)


@each_method
def test_even_sampling_gives_no_false_dip_where_all_phases_coincide(method):
    t = np.arange(200.0)
    y = np.sin(2 * np.pi * t / 8)
    result = fa.phase_periodogram(t, y, method=method, frequency=[0, 0.125, 0.5, 1])
    assert np.isfinite(result.power).all()
    assert result.best_period == 8


@each_method
def test_false_alarms_are_calibrated(method):
    rng, frequency = np.random.default_rng(6), np.linspace(0.1, 2, 50)
    chances = [
        fa.phase_periodogram(
            rng.uniform(0, 20, 30), rng.normal(size=30), method=method, frequency=frequency
        ).false_alarm_probability(n_resamples=9, rng=rng, workers=1)
        for _ in range(100)
    ]
    assert (
        stats.chisquare(np.bincount(np.rint(10 * np.array(chances)).astype(int))[1:]).pvalue > 0.01
    )


@each_method
def test_a_false_alarm_level_is_given_on_the_statistics_own_scale(method):
    result = fa.phase_periodogram(*sawtooth(60, 7), method=method, min_period=0.5)
    levels = [result.best_power, np.median(result.power)]
    assert result.false_alarm_probability(levels, n_resamples=19, rng=1).tolist() == [0.05, 1]


@each_method
def test_the_hipparcos_cepheid(method, data):
    star = pd.read_csv(data / "lightcurves/hipparcos_cepheid_hip54101.csv")
    result = fa.phase_periodogram(star.time, star.mag, star.mag_err, method=method, min_period=1)
    assert abs(1 / result.best_period - 0.060033386) * np.ptp(star.time) < 0.1  # cycles


@each_method
@pytest.mark.parametrize("search", [{"min_period": 0.5}, {"frequency": np.linspace(2, 1, 2000)}])
def test_a_survey_gets_each_stars_own_answer_or_a_status(method, search):
    stars = [sawtooth(80, 9), sawtooth(3, 10), sawtooth(12, 11), sawtooth(90, 12, period=0.9)]
    ids = np.repeat(np.arange(4), [80, 3, 12, 90])
    found = fa.find_periods(ids, *np.hstack(stars), method=method, refine=False, **search)
    assert (found.status == "ok").tolist() == [True, False, method == "string-length", True]
    assert np.isnan(found.period[found.status != "ok"]).all()
    assert np.isnan(found.period_error).all()
    for star in (0, 3):
        alone = fa.phase_periodogram(*stars[star], method=method, **search)
        expected = alone.best_period, alone.best_power
        assert (found.period[star], found.power[star]) == pytest.approx(expected, rel=1e-9)
    refined = fa.find_periods(ids, *np.hstack(stars), method=method, **search)
    usual = fa.find_periods(ids, *np.hstack(stars), **search)
    assert (abs(refined.period - usual.period) < usual.period_error)[[0, 3]].all()
    assert refined.status.tolist() == found.status.tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bins": 20}, "fewer bins"),
        ({"bins": 1}, "bins must"),
        ({"method": "fft"}, "'pdm'"),
        ({"y": np.ones(30)}, "y is constant"),
    ],
)
def test_refusals(change, cause):
    t, y, _ = sawtooth(30, 8)
    with pytest.raises(fa.InputError, match=cause):
        fa.phase_periodogram(**{"t": t, "y": y, **change})
