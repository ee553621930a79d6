"""The Lomb-Scargle drop-ins: where they agree with the originals, and where they must not."""

import inspect
import subprocess
import sys

import astropy.units as u
import numpy as np
import polars as pl
import pytest
from astropy import timeseries as theirs
from astropy.table import MaskedColumn
from astropy.time import Time
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

import fastastro as fa
from fastastro.compat.astropy import LombScargle, LombScargleMultiband, register
from fastastro.compat.scipy import lombscargle
from tests.compat.versions import recent_astropy, recent_scipy

_, T, Y, DY, _ = fa.simulate.light_curves(1, epochs=(60, 60), baseline=50, rng=5)
T = np.round(T * 2**20) / 2**20  # so that a large offset is added exactly
BANDS = np.array(["g", "r", "i"])[np.arange(60) // 20]
Y = Y - Y.mean() + 3 + np.arange(60) // 20
FREQUENCY = np.linspace(0.05, 2, 400)
NORMALIZATIONS = ["standard", "model", "log", "psd"]


def scipy_power(t, y, frequency):
    return lombscargle(t, y, 2 * np.pi * frequency, normalize=True, floating_mean=True)


def multiband_power(method):
    return lambda t, y, f: LombScargleMultiband(t, y, np.zeros(len(t))).power(f, method)


def registered_power(t, y, frequency):
    register()
    return theirs.LombScargle(t, y).power(frequency, method="fastastro")


def single_power(method):
    return lambda t, y, frequency: LombScargle(t, y).power(frequency, method=method)


POWERS = {
    "scipy": scipy_power,
    "registered": registered_power,
    **{f"multiband {name}": multiband_power(name) for name in ("flexible", "fast")},
    **{name: single_power(name) for name in ("auto", "slow", "cython", "fast", "chi2", "fastchi2")},
}
each_power = pytest.mark.parametrize("power", POWERS.values(), ids=POWERS)


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


@recent_astropy
@recent_scipy
def test_signatures():
    assert parameters(lombscargle) == parameters(signal.lombscargle)
    for ours in (LombScargle, LombScargleMultiband):
        original = getattr(theirs, ours.__name__)
        for name, method in inspect.getmembers(original, callable):
            if name == "__init__" or not name.startswith("_"):
                assert parameters(getattr(ours, name)) == parameters(method), name


@pytest.mark.parametrize("normalize", [False, True, "amplitude"])
@pytest.mark.parametrize("floating_mean", [False, True])
@pytest.mark.parametrize("weights", [None, 7 * DY**-2])
def test_agrees_with_scipy(normalize, floating_mean, weights):
    options = {"normalize": normalize, "floating_mean": floating_mean, "weights": weights}
    for freqs in (np.linspace(-9, 9, 600), [0.3]):
        expected = signal.lombscargle(T, Y, freqs, **options)
        found = lombscargle(T, Y, freqs, **options)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert_allclose(found, expected, rtol=0, atol=1e-8 * abs(expected).max())


@pytest.mark.parametrize("normalization", NORMALIZATIONS)
@pytest.mark.parametrize("model", [(True, False, 1), (False, True, 1), (False, False, 2)])
@pytest.mark.parametrize("dy", [None, 0.3 * u.mJy, DY * u.Jy])
def test_agrees_with_astropy(normalization, model, dy):
    arguments = Time(60_000 + T, format="mjd"), Y * u.Jy, dy, *model, normalization
    ours, original = LombScargle(*arguments), theirs.LombScargle(*arguments)
    frequency = np.linspace(-0.1, 0.1, 24).reshape(4, 6) / u.h
    assert u.allclose(ours.power(frequency), original.power(frequency), rtol=1e-7)
    assert u.allclose(ours.model(ours.t, 1e-5 * u.Hz), original.model(ours.t, 1e-5 * u.Hz))
    assert u.allclose(ours.model_parameters(1 / u.d), original.model_parameters(1 / u.d))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"center_data": False},
        {"nterms_base": 0, "nterms_band": 2},
        {"nterms_base": 2, "nterms_band": 0, "reg_base": 0.01},
        {"reg_base": 3.0, "reg_band": 40.0, "regularize_by_trace": False},
        {"reg_base": 0.01, "reg_band": None},
        {"nterms_base": 21, "reg_base": 0.01},
    ],
)
def test_multiband_agrees_with_astropy(options):
    ours = LombScargleMultiband(T, Y, BANDS, DY, **options)
    original = theirs.LombScargleMultiband(T, Y, BANDS, DY, **options)
    assert_allclose(ours.power(FREQUENCY)[::20], original.power(FREQUENCY[::20]), rtol=0, atol=1e-8)
    assert_allclose(ours.model_parameters(0.7), original.model_parameters(0.7), rtol=0, atol=1e-7)


@each_power
@pytest.mark.parametrize("steps", [4, 4096])
def test_singular_frequencies(power, steps):
    found = power(np.arange(8), [1, 3, 2, 5, 4, 4, 0, 2], np.linspace(0, 1, steps + 1))
    assert_allclose(found[:: steps // 4], [0, 0.113208, 0.308176, 0.113208, 0], rtol=0, atol=1e-6)


@each_power
def test_clumped_times(power):
    rng = np.random.default_rng(0)
    found = power(np.r_[rng.uniform(0, 1e-5, 100), 1000], rng.normal(size=101), FREQUENCY)
    assert ((found >= 0) & (found <= 1)).all()


@each_power
def test_offsets_units_and_foreign_arrays(power):
    y = Y.astype(np.float32)
    expected = power(T, y.astype(float), FREQUENCY)
    assert_allclose(power(T + 2**31, 1e-15 * y.astype(float), FREQUENCY), expected, 0, 1e-8)
    assert_array_equal(power(T.astype(">f8"), y, FREQUENCY), expected)


@each_power
def test_constant_values_are_refused_and_nan_spreads(power):
    with pytest.raises(ValueError, match="constant"):
        power(T, np.full(60, 0.1), FREQUENCY)
    assert np.isnan(power(T, np.r_[np.nan, Y[1:]], FREQUENCY)).all()


MASK = np.arange(60) % 7 == 0
SPOILED = np.where(MASK, -999, Y)


@pytest.mark.parametrize("name", ["scipy", "auto", "multiband flexible", "multiband fast"])
@pytest.mark.parametrize(
    "y",
    [
        np.ma.array(SPOILED, mask=MASK),
        MaskedColumn(SPOILED, mask=MASK, unit="mag"),
        Masked(SPOILED * u.Jy, MASK),
        pl.Series(SPOILED).replace(-999, None),
    ],
    ids=type,
)
def test_masked_rows_are_absent(name, y):
    per = 1 if name == "scipy" else u.one
    found = POWERS[name](T * per, y, FREQUENCY)
    assert_array_equal(np.asarray(found), POWERS[name](T[~MASK], Y[~MASK], FREQUENCY))


def test_masked_times_are_absent():
    t = Time(np.ma.array(60_000 + T, mask=MASK), format="mjd")
    frequency, power = LombScargle(t, SPOILED, DY).autopower()
    expected = LombScargle(T[~MASK], Y[~MASK], DY[~MASK]).autopower()
    assert_allclose([frequency.value, power.value], expected, rtol=0, atol=1e-8)


def test_no_weight_is_deletion():
    expected = lombscargle(T[~MASK], Y[~MASK], FREQUENCY)
    assert_allclose(lombscargle(T, SPOILED, FREQUENCY, weights=~MASK), expected)
    expected = LombScargle(T[~MASK], Y[~MASK], DY[~MASK]).power(FREQUENCY)
    assert_allclose(LombScargle(T, SPOILED, np.where(MASK, np.inf, DY)).power(FREQUENCY), expected)


@pytest.mark.parametrize("error", [0, -1])
def test_bad_errors_are_refused(error):
    dy = np.r_[error, DY[1:]]
    with pytest.raises(ValueError, match="dy is zero or negative"):
        LombScargle(T, Y, dy).autopower()
    with pytest.raises(ValueError, match="dy is zero or negative"):
        LombScargleMultiband(T, Y, BANDS, dy).autopower("fast")


def test_one_error_or_band_stands_for_all():
    expected = LombScargle(T, Y, np.full(60, 0.1)).power(FREQUENCY, "psd")
    assert_array_equal(LombScargle(T, Y, 0.1).power(FREQUENCY, "psd"), expected)
    periodogram = LombScargleMultiband(T, Y, "g", 0.1)
    assert_array_equal(periodogram.power(FREQUENCY, normalization="psd"), expected)


def test_dates_have_no_unit_for_a_frequency():
    with pytest.raises(TypeError, match="datetime64"):
        LombScargle(np.arange(60).astype("datetime64[D]"), Y).power(FREQUENCY)


def test_attributes_and_grids_keep_their_type():
    columns = [each.astype(np.float32) for each in (T, Y, DY)]
    ours, original = LombScargle(*columns), theirs.LombScargle(*columns)
    for name in ("t", "y", "dy"):
        assert_array_equal(getattr(ours, name), getattr(original, name), strict=True)
    assert_array_equal(ours.autofrequency(), original.autofrequency(), strict=True)


def test_analytic_false_alarms_are_on_astropys_grid():
    for t in np.random.default_rng(0).uniform(0, 30, (40, 60)):
        ours, original = (each(t, Y) for each in (LombScargle, theirs.LombScargle))
        assert_allclose(ours.false_alarm_probability(0.4), original.false_alarm_probability(0.4))


def test_nothing_to_explain():
    assert not lombscargle(T, np.full(60, 0.1), FREQUENCY, floating_mean=True).any()
    assert not LombScargle(T, Y, nterms=0).power(FREQUENCY).any()
    assert LombScargle(T, Y).power([]).shape == (0,)


def test_models_of_singular_fits():
    t, y = np.arange(8) + 2_460_000.0, np.array([4.0, 0] * 4)
    assert_allclose(LombScargle(t, y).model(t, 0.5), y, atol=1e-7)
    assert_allclose(LombScargle(t, y).model(t + 0.3, 1.0), 2, atol=1e-7)
    assert_allclose(LombScargle(t[:2], y[:2]).model(t[:2], 0.3), y[:2], atol=1e-7)


def test_a_frequency_is_converted_for_the_design_matrix():
    periodogram = LombScargle(T * u.day, Y)
    assert_allclose(periodogram.design_matrix(1 / u.h), periodogram.design_matrix(24), atol=1e-9)


@recent_astropy
def test_method_keywords():
    periodogram, original = LombScargle(T, Y, DY), theirs.LombScargle(T, Y, DY)
    exact = original.power(FREQUENCY, method="cython")
    assert_allclose(periodogram.power(FREQUENCY, method_kwds={"use_fft": False}), exact, 0, 1e-13)
    rough = {"algorithm": "fasper", "trig_sum_kwds": {"oversampling": 2}}
    assert_allclose(periodogram.power(FREQUENCY, None, "fast", True, rough), exact, 0, 1e-9)
    fine = FREQUENCY, None, "fast", True, {"trig_sum_kwds": {"eps": 1e-14}}
    assert_allclose(periodogram.power(*fine), original.power(*fine), rtol=0, atol=1e-11)
    for method in ("cython", "fast", "fastastro"):
        with pytest.raises(TypeError, match="colour"):
            periodogram.power(FREQUENCY, method=method, method_kwds={"colour": 1})
    with pytest.raises(ValueError, match="invalid method"):
        periodogram.power(FREQUENCY, method="quick")


def test_a_rounded_grid_is_evened_only_on_request():
    periodogram, rounded = LombScargle(T, Y, DY), FREQUENCY.astype(np.float32)
    even = np.linspace(float(rounded[0]), float(rounded[-1]), 400)
    assert_array_equal(periodogram.power(rounded, None, "auto", True), periodogram.power(even))
    exact = theirs.LombScargle(T, Y, DY).power(rounded.astype(float), method="cython")
    assert_allclose(periodogram.power(rounded, method="fast"), exact, rtol=0, atol=1e-12)


@pytest.mark.parametrize("method", ["single", "naive", "davies", "baluev"])
def test_analytic_false_alarms_survive_an_offset(method):
    ours, original = LombScargle(T + 2**31, Y, DY), theirs.LombScargle(T, Y, DY)
    for name, value in (("false_alarm_probability", 0.4), ("false_alarm_level", 0.01)):
        assert_allclose(getattr(ours, name)(value, method), getattr(original, name)(value, method))


@recent_astropy
def test_the_bootstrap_draws_astropys_rows_and_is_never_zero():
    options = {"method": "bootstrap", "method_kwds": {"n_bootstraps": 39, "random_seed": 1}}
    power = np.linspace(0.1, 1, 30)
    reached = 39 * theirs.LombScargle(T, Y, DY).false_alarm_probability(power, **options)
    found = LombScargle(T, Y, DY).false_alarm_probability(power, **options)
    assert_allclose(found, (reached + 1) / 40)
    level = LombScargle(T, Y, DY).false_alarm_level([0.025, 0.5], **options)
    assert_allclose(LombScargle(T, Y, DY).false_alarm_probability(level, **options), [0.025, 0.5])
    register()
    options["method"] = "fastastro"
    assert_allclose(theirs.LombScargle(T, Y, DY).false_alarm_probability(power, **options), found)
    assert_allclose(theirs.LombScargle(T, Y, DY).false_alarm_level([0.025, 0.5], **options), level)


def test_registered_methods():
    register()
    register()
    original = theirs.LombScargle(T * u.day, Y, DY, nterms=2, normalization="psd")
    frequency, power = original.autopower("fastastro_chi2", {"workers": 1})
    assert u.allclose(power[9:], original.power(frequency[9:], method="chi2"), rtol=1e-6)
    assert original.power(1 / u.day, method="fastastro_chi2").shape == ()


def test_nothing_is_registered_at_import():
    script = (
        "from fastastro.compat.astropy import LombScargle, register\n"
        "from astropy import timeseries\n"
        "timeseries.LombScargle([0, 1, 3, 7], [1, 2, 0, 4]).autopower('fastastro')"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "invalid method: fastastro" in run.stderr


@pytest.mark.parametrize("normalization", NORMALIZATIONS)
def test_separate_bands_are_one_fit_with_nothing_shared(normalization):
    fast = LombScargleMultiband(T, Y, BANDS, DY, nterms_base=2).power
    joint = LombScargleMultiband(T, Y, BANDS, DY, nterms_base=0, nterms_band=2, reg_band=None).power
    expected = joint(FREQUENCY, normalization=normalization)
    assert_allclose(fast(FREQUENCY, "fast", normalization=normalization), expected, rtol=1e-7)
    assert_allclose(fast(FREQUENCY[7], "fast", normalization=normalization), expected[7])


@recent_astropy
def test_summed_bands_are_weighed_by_their_chi_square():
    alone = [theirs.LombScargle(T[b == BANDS], Y[b == BANDS], DY[b == BANDS]) for b in "gri"]
    weights = [np.sum(((each.y - each.offset()) / each.dy) ** 2) for each in alone]
    expected = np.average([each.power(FREQUENCY) for each in alone], 0, weights)
    assert_allclose(LombScargleMultiband(T, Y, BANDS, DY).power(FREQUENCY, "fast"), expected, 1e-6)


def test_each_band_is_modelled_about_its_own_mean():
    y = np.sin(T) + 10 * (BANDS == "r") + 20 * (BANDS == "i")
    periodogram = LombScargleMultiband(T, y, BANDS)
    expected = np.sin(T) + np.c_[[0, 20, 10]]
    assert_allclose(periodogram.model(T, 0.5 / np.pi), expected, rtol=0, atol=1e-3)
    assert_allclose(periodogram.model(T, 0.5 / np.pi, np.array(["r"])), expected[2:], 0, 1e-3)


def test_real_rr_lyrae_stars_in_five_bands(data):
    curves = pl.read_parquet(data / "lightcurves" / "s82_rrlyrae.parquet")
    published = pl.read_csv(data / "lightcurves" / "s82_rrlyrae_periods.csv").head(3)
    for star, period in published["id", "period"].rows():
        columns = curves.filter(id=star)["time", "mag", "band", "mag_err"].get_columns()
        frequency = 1 / period + 2e-5 * np.arange(-5000, 5001)
        ours = LombScargleMultiband(*columns)
        for method in ("flexible", "fast"):
            assert abs(ours.power(frequency, method).argmax() - 5000) <= 2
        original = theirs.LombScargleMultiband(*(each.to_numpy() for each in columns))
        assert_allclose(ours.power(frequency)[::500], original.power(frequency[::500]), 0, 1e-8)


def test_a_time_series_needs_no_uncertainties():
    series = theirs.TimeSeries(time=Time(60_000 + T, format="mjd"), data={"g": Y, "r": -Y})
    periodogram = LombScargleMultiband.from_timeseries(series, ["g", "r"])
    expected = LombScargle.from_timeseries(series, "g").power(FREQUENCY / u.day)
    assert u.allclose(periodogram.power(FREQUENCY / u.day, "fast"), expected, atol=1e-8)
