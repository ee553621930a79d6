"""`lomb_scargle` with harmonics and bands."""

import numpy as np
import pandas as pd
import pytest
from astropy.timeseries import LombScargle, LombScargleMultiband
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

import fastastro as fa

_rng = np.random.default_rng(0)
T, DY = _rng.uniform(0, 100, 90), _rng.uniform(0.05, 0.15, 90)
BAND = _rng.integers(3, size=90)
SAW = _rng.normal(T / 0.731 % 1, DY)
Y = SAW * (1 + BAND / 2) + 15 + BAND
FREQUENCY = np.linspace(0.02, 4, 4001)
SOME = slice(None, None, 80)


@pytest.mark.parametrize("normalization", ["standard", "model", "log", "psd"])
@pytest.mark.parametrize(("nterms", "dy"), [(2, DY), (3, None), (5, DY)])
def test_harmonics_agree_with_astropy(nterms, dy, normalization):
    options = {"nterms": nterms, "normalization": normalization}
    power = fa.lomb_scargle(T, SAW, dy, frequency=FREQUENCY, **options).power[SOME]
    expected = LombScargle(T, SAW, dy, **options).power(FREQUENCY[SOME], method="chi2")
    assert_allclose(power, expected, rtol=0, atol=1e-8 * expected.max())


@pytest.mark.parametrize("nterms", [1, 3])
@pytest.mark.parametrize("dy", [DY, None], ids=["weighted", "unweighted"])
@pytest.mark.parametrize("sparse", [[], [7], [7, 8, 8], [7, 7, 7, 8, 8, 8, 8]], ids=str)
def test_bands_agree_with_astropy(nterms, dy, sparse):
    bands = np.append(sparse, BAND[len(sparse) :])
    power = fa.lomb_scargle(T, Y, dy, frequency=FREQUENCY, nterms=nterms, bands=bands).power
    expected = LombScargleMultiband(T, Y, bands, dy, nterms_base=nterms).power(FREQUENCY[SOME])
    assert_allclose(power[SOME], expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("nterms", [1, 2])
def test_one_band_is_no_band(nterms):
    expected = fa.lomb_scargle(T, SAW, DY, frequency=FREQUENCY, nterms=nterms)
    result = fa.lomb_scargle(T, SAW, DY, frequency=FREQUENCY, nterms=nterms, bands=["g"] * 90)
    assert_array_equal(result.power, expected.power)


def test_labels_offsets_units_and_row_order_do_not_matter():
    expected = fa.lomb_scargle(T, Y, DY, nterms=2, bands=BAND, min_period=0.4)
    order, names = (
        _rng.permutation(90),
        pd.Series(np.array(["r", "g", "z"])[BAND], dtype="category"),
    )
    t, y = T + 2_460_000, (Y + 1e4 * BAND) * 1e-15
    result = fa.lomb_scargle(
        t[order], y[order], DY[order] * 1e-15, nterms=2, bands=names[order], min_period=0.4
    )
    assert_allclose(result.power[20:], expected.power[20:], rtol=0, atol=1e-7)
    assert result.best_period == pytest.approx(expected.best_period, rel=1e-9)


def test_a_row_without_a_band_is_dropped():
    bands = [None, *BAND[1:].tolist()]
    expected = fa.lomb_scargle(T[1:], Y[1:], frequency=FREQUENCY, bands=BAND[1:])
    assert_array_equal(
        fa.lomb_scargle(T, Y, frequency=FREQUENCY, bands=bands).power, expected.power
    )


def test_threads_do_not_change_a_bit():
    options = {"nterms": 2, "bands": BAND, "min_period": 0.01}
    one, three = (fa.lomb_scargle(T, Y, DY, **options, workers=count) for count in (1, 3))
    assert_array_equal(one.power, three.power)


def test_the_best_period_is_the_top_of_its_peak():
    result = fa.lomb_scargle(T, Y, DY, nterms=4, bands=BAND, min_period=0.4)
    assert np.diff(result.frequency).max() < 0.0501 / np.ptp(T)
    near = result.frequency[result.power.argmax() + np.array([-1, 0, 1])]
    power = LombScargleMultiband(T, Y, BAND, DY, nterms_base=4).power
    top = optimize.minimize_scalar(lambda f: -power([f]).item(), tuple(near), tol=1e-10)
    assert result.best_period == pytest.approx(1 / top.x, rel=1e-7)
    assert result.best_power == pytest.approx(-top.fun, abs=1e-10)
    peaks = result.peaks(4)
    assert peaks.period[0] == result.best_period
    assert (np.diff(peaks.power) < 0).all()


@pytest.mark.parametrize("model", [{"nterms": 3}, {"bands": BAND}], ids=["terms", "bands"])
def test_the_highest_peak_wins_even_if_the_grid_misses_its_top(model):
    limits = {"min_period": 0.5, "max_period": 10}
    for y in np.random.default_rng(0).normal(size=(20, len(T))):
        fine = fa.lomb_scargle(T, y, frequency=np.linspace(0.1, 2, 30_000), **model)
        assert fa.lomb_scargle(T, y, **limits, **model).best_power >= fine.best_power - 1e-9


def test_harmonics_find_an_eclipsing_binary_that_one_term_halves(data):
    columns = np.loadtxt(data / "lightcurves" / "linear_14752041.csv", delimiter=",", skiprows=1).T
    result = fa.lomb_scargle(*columns, nterms=6, min_period=0.2, max_period=2)
    assert result.best_period == pytest.approx(10**-0.1367462, rel=1e-5)  # VanderPlas 2018


def test_bands_find_published_periods(data):
    stars = pd.read_parquet(data / "lightcurves" / "s82_rrlyrae.parquet")
    published = pd.read_csv(data / "lightcurves" / "s82_rrlyrae_periods.csv")[:5]
    for name, period in zip(published["id"], published["period"]):
        star = stars[stars["id"] == name]
        options = {"nterms": 3, "bands": star["band"], "min_period": 0.2, "max_period": 1}
        result = fa.lomb_scargle(star["time"], star["mag"], star["mag_err"], **options)
        assert result.best_period == pytest.approx(period, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nterms": 0}, "nterms must be at least 1"),
        ({"nterms": 2.5}, "nterms must be a whole number"),
        ({"nterms": 21}, "nterms must be at most 20"),
        ({"nterms": 3, "t": np.arange(90) % 7}, "t has 7 different times.*lower nterms"),
        ({"bands": np.arange(90) // 3}, "t has 90 different times in its bands"),
        ({"bands": BAND[1:]}, "bands has 89 rows"),
        ({"bands": "g"}, "bands must be one-dimensional"),
        ({"bands": BAND, "y": BAND * 0.1}, "y is constant in each band"),
        ({"bands": BAND, "dy": 1e-200 * 1e200 ** np.sign(np.arange(90))}, "placeholders"),
        ({"t": np.arange(500), "y": np.arange(500), "dy": 1, "bands": np.arange(500) // 4}, "100;"),
        ({"t": [], "y": [], "dy": None, "bands": [], "nterms": 2}, "t has fewer than 4"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(fa.InputError, match=message):
        fa.lomb_scargle(**{"t": T, "y": Y, "dy": DY, "frequency": FREQUENCY, **changes})
