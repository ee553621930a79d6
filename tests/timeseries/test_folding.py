"""The fitted model, folding and the window function."""

import pickle
from fractions import Fraction

import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from astropy.time import Time, TimeDelta
from astropy.timeseries import LombScargle, LombScargleMultiband, TimeSeries
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa

_rng = np.random.default_rng(0)
PERIOD = 0.731
T, DY = _rng.uniform(0, 100, 90), _rng.uniform(0.05, 0.15, 90)
BAND = _rng.integers(3, size=90)
NAMES = np.array(["g", "i", "r"])[BAND]
Y = _rng.normal(T / PERIOD % 1, DY) * (1 + BAND / 2) + 15 + BAND
LATER = np.linspace(-50, 150, 31)


def fit(t=T, y=Y, dy=DY, *, period=PERIOD, epoch=None, **model):
    return fa.lomb_scargle(t, y, dy, frequency=1, **model).fit(period, epoch=epoch)


@pytest.mark.parametrize("nterms", [1, 4])
def test_the_model_agrees_with_astropy(nterms):
    expected = LombScargle(T, Y, DY, nterms=nterms).model(LATER, 1 / PERIOD)
    assert_allclose(fit(nterms=nterms).predict(LATER), expected, rtol=1e-11)


@pytest.mark.parametrize("nterms", [1, 3])
@pytest.mark.parametrize("sparse", [[], [7, 8, 8]], ids=str)
def test_the_multiband_model_agrees_with_astropy(nterms, sparse):
    bands = np.append(sparse, BAND[len(sparse) :]).astype(int)
    labels, index = np.unique(bands, return_inverse=True)
    means = np.bincount(index, Y / DY**2) / np.bincount(index, DY**-2)
    # Astropy's model adds the mean of a row where it should add that of a band, so give it none.
    theirs = LombScargleMultiband(T, Y - means[index], bands, DY, nterms_base=nterms)
    expected = theirs.model(LATER, 1 / PERIOD) + means[:, np.newaxis]
    result = fit(nterms=nterms, bands=bands)
    assert_allclose(result.predict(LATER, labels[:, np.newaxis]), expected, rtol=1e-9)
    assert result.status.tolist() == ["ok"] * 3 + ["too few points"] * len(set(sparse))
    for numbers in (result.mean, result.amplitude.sum(axis=1), result.phase.sum(axis=1)):
        assert_array_equal(np.isfinite(numbers), result.status == "ok")


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-15, 2_460_000), (1e40, 0)])
def test_amplitudes_and_phases_are_those_put_in(scale, offset):
    amplitude, phase, x = np.array([0.5, 0.3, 0.2]), np.array([0.1, 0.15, 0.95]), (T - 7) / PERIOD
    y = BAND + 1 + amplitude[BAND] * np.cos(2 * np.pi * (x - phase[BAND]))
    y += 0.1 * np.cos(2 * np.pi * (2 * x - 0.7))
    result = fit(T + offset, y * scale, nterms=2, bands=NAMES, epoch=offset + 7)
    assert result.band.tolist() == ["g", "i", "r"]
    assert_allclose(result.mean / scale, [1, 2, 3], atol=1e-4)  # the ridge moves them a little
    assert_allclose(result.amplitude / scale, np.column_stack([amplitude, [0.1] * 3]), atol=1e-4)
    assert_allclose(result.phase, np.column_stack([phase, [0.7] * 3]), atol=1e-4)
    table = result.to_table()
    assert table.colnames == ["band", "harmonic", "amplitude", "phase", "mean", "status"]
    assert tuple(table[2])[:4] == ("i", 1, result.amplitude[1, 0], result.phase[1, 0])


@pytest.mark.parametrize("points", [90, 40_000])
def test_the_best_fit_explains_the_best_power(points):
    _, t, y, dy, _ = fa.simulate.light_curves(1, epochs=(points, points), baseline=100, rng=1)
    result = fa.lomb_scargle(t, y, dy, nterms=2, frequency=[0.2, 0.3])
    model, whole = result.fit(), np.sum(((y - np.average(y, weights=dy**-2)) / dy) ** 2)
    assert (model.period, model.epoch, model.status) == (result.best_period, t.min(), "ok")
    assert 1 - model.chi_square / whole == pytest.approx(result.best_power, abs=1e-12)
    assert model.chi_square == pytest.approx(np.sum(((y - model.predict(t)) / dy) ** 2))
    assert result.fit(nterms=5).amplitude.shape == (5,)


@pytest.mark.parametrize(("step", "start"), [(1, 0), (0.1, 2_460_000.3)])
@pytest.mark.parametrize("nterms", [1, 2])
def test_a_singular_fit_has_no_wild_amplitude(step, start, nterms):
    t, y = np.arange(8) * step + start, [1, 3, 2, 5, 4, 4, 0, 2]
    nyquist, alias = (fit(t, y, None, period=k * step, nterms=nterms) for k in (2, 1))
    assert_allclose(nyquist.predict(t), [1.75, 3.5] * 4, rtol=1e-6)
    assert_allclose(nyquist.amplitude, [0.875, 0][:nterms], atol=1e-6)
    assert_allclose(alias.amplitude, 0, atol=1e-6)


def as_time(days):
    return Time(60000, days, format="mjd", scale="tai")


def as_datetime(days):
    return np.datetime64("2024-01-01") + np.rint(days * 86400e9).astype("timedelta64[ns]")


KINDS = {
    "Time": as_time,
    "TimeDelta": lambda days: TimeDelta(days, format="jd"),
    "datetime64": as_datetime,
    "Quantity": lambda days: days * u.day,
}


@pytest.mark.parametrize("kind", KINDS)
def test_later_times_are_on_the_same_axis(kind):
    convert, expected = KINDS[kind], fit(nterms=2, epoch=7)
    result = fit(convert(T), nterms=2, epoch=convert(np.float64(7)))
    assert_allclose(result.phase, expected.phase, rtol=1e-9)
    grid = LATER[1:].reshape(5, 6)
    assert_allclose(result.predict(convert(grid)), expected.predict(grid), rtol=1e-9)
    assert result.predict(result.epoch) == pytest.approx(expected.at_phase(0), rel=1e-9)
    folded = fa.fold(convert(T), Y, period=PERIOD)
    assert_array_equal(
        fa.fold(convert(T), Y, period=PERIOD, epoch=folded.epoch).cycle, folded.cycle
    )


def test_other_scales_and_containers_of_time_are_converted():
    expected = fit().predict(LATER)
    assert_allclose(fit(as_time(T)).predict(as_time(LATER).tt), expected, rtol=1e-9)
    assert_allclose(fit(T * u.day).predict(LATER * 24 * u.hour), expected, rtol=1e-9)
    dated, dates = fit(pd.Series(as_datetime(T))), pd.Series(as_datetime(LATER))
    assert_allclose(dated.predict(dates), expected, rtol=1e-9)
    assert dated.predict(dates[3]) == pytest.approx(expected[3], rel=1e-9)


def test_a_fit_carries_units_pickles_and_draws():
    options = {"period": PERIOD * 24 * u.hour, "nterms": 2, "bands": NAMES}
    result = pickle.loads(pickle.dumps(fit(as_time(T), Y * u.ABmag, 100 * u.mmag, **options)))
    assert (result.period.unit, result.mean.unit, result.amplitude.unit) == (u.day, u.ABmag, u.mag)
    assert result.predict(as_time(3), "g").unit == u.ABmag
    assert result.to_table()["mean"].unit == u.ABmag
    ax = result.plot()
    assert ax.yaxis_inverted()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["g", "i", "r"]
    assert_allclose(ax.lines[-1].get_ydata(), result.at_phase(ax.lines[-1].get_xdata(), "r").value)
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit(as_time(T)).predict(60001.0), "t is given as numbers but .* Time"),
        (lambda: fit().predict(as_time(T)), "t is given as Time but .* numbers"),
        (lambda: fit(epoch=[1, 2]), "epoch must be one time"),
        (lambda: fit(period=0), "period must be one number above zero"),
        (lambda: fit(period=1e-20), "period 1e-20 makes too many cycles"),
        (lambda: fit().predict([1, np.nan]), "t holds a masked, NaN"),
        (lambda: fit().predict(1, "g"), "bands is given"),
        (lambda: fit(bands=NAMES).predict(1), r"bands must name .* \['g', 'i', 'r'\]"),
        (lambda: fit(bands=NAMES).predict(1, "z"), "bands must name"),
        (lambda: fit(bands=BAND).predict([1, 2], [None, 1]), "bands must name"),
        (lambda: fit(bands=NAMES).predict(LATER, NAMES), "bands has shape"),
        (lambda: fa.lomb_scargle(T, Y, frequency=0).fit(), "period is infinite"),
        (lambda: fa.lomb_scargle(T[:6], Y[:6]).fit(nterms=3), "t has 6 different times"),
        (lambda: fa.window_function(T, -DY), "dy is zero or negative"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(fa.InputError, match=message):
        call()


def test_folding_agrees_with_astropy():
    epoch = as_time(33.3)
    result = fa.fold(as_time(T), Y, period=TimeDelta(PERIOD, format="jd"), epoch=epoch)
    expected = TimeSeries(time=as_time(T)).fold(PERIOD * u.day, epoch, normalize_phase=True)
    assert_allclose(result.phase, expected["time"].value % 1, rtol=0, atol=1e-12)
    assert_allclose((result.cycle + result.phase) * PERIOD + 33.3, T, rtol=1e-12)


def test_phases_keep_their_digits_and_stay_below_one():
    t, period = 2_460_000 + T, 1e-7 * PERIOD
    expected = [(Fraction(time) - 2_460_000) / Fraction(period) % 1 for time in t]
    phase = fa.fold(t, Y, period=period, epoch=2_460_000).phase
    assert_allclose(phase, np.array(expected, float), rtol=1e-15)
    edge = fa.fold([-1e-20, 0, 1], [1, 2, 3], period=1, epoch=0)
    assert (edge.phase.tolist(), edge.cycle.tolist()) == ([0, 0, 0], [0, 0, 1])


def test_an_epoch_may_lie_centuries_before_dates_in_nanoseconds():
    epoch = np.datetime64("1596-08-13")
    result = fa.fold(as_datetime(T), Y, period=332, epoch=epoch)
    days = (np.datetime64("2024-01-01") - epoch).astype(int) + T
    assert_allclose(result.cycle + result.phase, days / 332, rtol=1e-13)
    assert abs(result.epoch - epoch) < np.timedelta64(10, "us")


def test_a_dropped_row_keeps_its_place():
    result = fa.fold([0.5, 1, 2], [None, 5, 6], 0.1, period=0.8, bands=["g", "g", "r"])
    assert_allclose(result.phase, [np.nan, 0, 0.25])
    assert result.to_table().colnames == ["phase", "cycle", "y", "dy", "band"]
    plt.close(result.plot().figure)


def test_the_window_of_even_sampling_is_the_dirichlet_kernel():
    result = fa.window_function(2_460_000 + np.arange(40.0))
    f = result.frequency[:-1]
    assert_allclose(result.power[:-1], (np.sinc(40 * f) / np.sinc(f)) ** 2, rtol=0, atol=1e-9)
    assert (result.frequency[-1], result.power[-1]) == pytest.approx((1, 1))
    assert fa.window_function(T, frequency=0).power == 1


def test_the_window_of_a_nightly_survey_peaks_at_a_day(data):
    t = np.loadtxt(data / "lightcurves" / "linear_11375941.csv", delimiter=",", skiprows=1)[:, 0]
    result = fa.window_function(t, min_period=0.1, max_period=10)
    assert result.frequency[result.power.argmax()] == pytest.approx(1, abs=0.003)
