"""Tests from arrival times: precision, kinds of time, and gaps."""

from fractions import Fraction

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from astropy.time import Time, TimeDelta

import fastastro as fa
from fastastro.timeseries.events.clock import Instants
from fastastro.timeseries.events.exposure import GoodTimes, apparent_good_times
from fastastro.timeseries.events.spin import Spin
from tests.naive import events as naive
from tests.timeseries.events.mock import ORBITS, WHOLE, assert_uniform, pulsed, steady

MILLISECOND = Spin(716.358431234567, -3.7e-10, 1.1e-20)
Z2 = {"statistic": "z2"}


@pytest.mark.twin
@pytest.mark.parametrize("epoch", [0.0, 0.1234567, 9.87654321e8, -2.2e9])
def test_no_phase_is_lost_at_mission_times(epoch):
    t = np.random.default_rng(0).uniform(2e8, 1e9, 203)
    exact = naive.phases(t, epoch, *MILLISECOND)
    error = MILLISECOND.phases(Instants(t).since(Instants(epoch))) - exact
    assert np.abs(error - np.rint(error)).max() < 1e-14
    got = fa.pulsation_test(t, **MILLISECOND._asdict(), epoch=epoch, **Z2)
    assert got.statistic == pytest.approx(naive.statistic("z2", 2, exact, np.ones(203)), rel=1e-10)


def test_dates_count_in_seconds_and_keep_their_nanoseconds():
    nanoseconds = np.random.default_rng(1).integers(0, 10**18, 150)
    exact = naive.phases([Fraction(int(n), 10**9) for n in nanoseconds], 0, *MILLISECOND)
    expected = naive.statistic("z2", 2, exact, np.ones(150))
    days, rest = np.divmod(nanoseconds, 86400 * 10**9)
    zero = Time(50000, format="mjd", scale="tdb")
    dates = Time(50000 + days, rest / 86400e9, format="mjd", scale="tdb")
    start = np.datetime64("1995-10-10T00:00:00.000000123")
    stamps = start + nanoseconds.astype("m8[ns]")
    for t, epoch in (
        (dates, zero),
        (dates, zero.tt),
        (stamps, start),
        (pd.Series(stamps), pd.Timestamp(start)),
    ):
        got = fa.pulsation_test(t, **MILLISECOND._asdict(), epoch=epoch, **Z2)
        assert got.statistic == pytest.approx(expected, rel=1e-5)


def test_quantities_and_other_units_give_the_same_answer():
    t = pulsed(np.random.default_rng(2), ORBITS, 400, 0.05, 1e-5)
    expected = fa.pulsation_test(t, 0.05, fdot=1e-5, epoch=7, gti=ORBITS, **Z2)
    zero = Time("2020-01-01")
    hertz = {"frequency": 50 * u.mHz, "fdot": 1e-5 * u.Hz / u.s}
    calls = [
        {"t": (t * u.s).to(u.day), **hertz, "epoch": 7 * u.s, "gti": ORBITS * u.s},
        {"t": TimeDelta(t * u.s), "frequency": 0.05, "fdot": 1e-5, "epoch": 7, "gti": ORBITS},
        {"t": zero + t * u.s, **hertz, "epoch": zero + 7 * u.s, "gti": zero + ORBITS * u.s},
        {"t": t + 1e9, "frequency": 0.05, "fdot": 1e-5, "epoch": 1e9 + 7, "gti": ORBITS + 1e9},
        *(
            {
                "t": t * k,
                "frequency": 0.05 / k,
                "fdot": 1e-5 / k**2,
                "epoch": 7 * k,
                "gti": ORBITS * k,
            }
            for k in (1e-15, 1e40)
        ),
    ]
    for call in calls:
        got = fa.pulsation_test(**call, **Z2)
        assert got.statistic == pytest.approx(expected.statistic)
        assert got.log_pvalue == pytest.approx(expected.log_pvalue)


def test_masked_dates_drop_their_rows():
    t = np.random.default_rng(3).integers(0, 10**6, 200)
    dates, stamps = Time("2020-01-01") + t * u.s, np.datetime64("2020-01-01") + t.astype("m8[s]")
    dates[0], stamps[0] = np.ma.masked, np.datetime64("NaT", "ns")
    for masked in (dates, stamps, stamps - stamps[1]):
        got = fa.pulsation_test(masked, 0.0123, **Z2)
        assert got.n == 199
        assert got.statistic == pytest.approx(fa.pulsation_test(t[1:], 0.0123, **Z2).statistic)


def test_nicer_photons_of_ngc_300(data):
    path = data / "events" / "ngc300nicer_bary.evt"
    events = Table.read(path, hdu="EVENTS", unit_parse_strict="silent")
    t = Time(56658, 0.000777592592592593, format="mjd", scale="tdb") + events["TIME"].quantity
    spin = {"frequency": 0.050375, "fdot": -2.745888834e-8}
    spin["epoch"] = Time(58155.6650707, format="mjd", scale="tdb")
    for given in ({"t": t, **spin}, {"phases": events["PULSE_PHASE"]}):
        result = fa.pulsation_test(**given)
        assert (result.statistic, result.harmonics) == (pytest.approx(216.6654, abs=1e-3), 2)
        rayleigh = fa.pulsation_test(**given, statistic="rayleigh")
        assert rayleigh.statistic == pytest.approx(208.672, abs=1e-3)


@pytest.mark.parametrize("spin", [Spin(0.0101), Spin(3e-4), Spin(0.02, 1e-5, -1e-8), Spin(0.3)])
def test_exposure_is_that_of_evenly_spread_times(spin):
    t = naive.live_times(ORBITS, 100_000)
    phase = np.sort((spin.frequency * t + spin.fdot * t**2 / 2 + spin.fddot * t**3 / 6) % 1)
    share = GoodTimes(*ORBITS.T).folded(spin).below(phase)
    assert np.abs(share - np.linspace(0, 1, len(t))).max() < 3e-4


@pytest.mark.parametrize(
    ("frequency", "gti", "name"), [(0.01, ORBITS, "h"), (0.01, ORBITS, "chi2"), (0.05, None, "z2")]
)
def test_gaps_do_not_pass_for_a_pulse(frequency, gti, name):
    rng = np.random.default_rng(4)
    options = {"gti": gti, "statistic": name}
    results = [
        fa.pulsation_test(steady(rng, ORBITS, 2000), frequency, **options) for _ in range(250)
    ]
    assert np.median([result.statistic for result in results]) > 30
    assert_uniform([result.pvalue for result in results])


def test_a_pulse_survives_the_correction():
    rng = np.random.default_rng(5)
    result = fa.pulsation_test(pulsed(rng, ORBITS, 3000, 0.01), 0.01, epoch=0, gti=ORBITS)
    assert result.pvalue < 1e-20
    assert np.count_nonzero(result.expected < 1e-6) == 8
    # The dark phases of a bright, narrow pulse are not gaps.
    narrow = 10 * (rng.integers(20, size=3000) + rng.normal(0, 0.01, 3000))
    assert fa.pulsation_test(narrow, 0.1).log_pvalue < -10_000


def test_gaps_are_found_between_short_snapshots_and_not_among_sparse_photons():
    rng = np.random.default_rng(6)
    snapshots = 1000.0 * np.arange(30)[:, np.newaxis] + [0, 5]
    assert len(apparent_good_times(steady(rng, snapshots, 300), 100).start) == 30
    assert len(apparent_good_times(steady(rng, WHOLE, 300), 1e-3).start) == 1
    assert len(apparent_good_times(np.floor(steady(rng, WHOLE, 30_000)), 1e-3).start) == 1


def test_good_times_may_overlap_and_select_the_photons():
    t = steady(np.random.default_rng(7), WHOLE, 1000)
    got = fa.pulsation_test(t, 0.01, gti=[[600, 750], [0, 300], [100, 200], [250, 420]], **Z2)
    inside = t[(t <= 420) | ((t >= 600) & (t <= 750))]
    expected = fa.pulsation_test(inside, 0.01, gti=[[0, 420], [600, 750]], **Z2)
    assert (got.n, got.pvalue) == (len(inside), pytest.approx(expected.pvalue))


T = np.arange(10.0)


@pytest.mark.parametrize("gti", [[[0, 1e5]], [[-9e4, -5e4], [-4e4, 100], [200, 300], [1e3, 1e6]]])
def test_good_times_that_outlast_the_photons_do_not_pass_for_a_pulse(gti):
    t = np.random.default_rng(0).uniform(0, 100, 3000)
    result = fa.pulsation_test(t, 0.025, gti=gti, **Z2)
    assert result.statistic > 50
    assert result.pvalue > 0.01


REFUSALS = {
    "t and frequency go together": {"t": T},
    "phases stands for": {"phases": T, "frequency": 1},
    "give it or them": {"phases": T, "fdot": 1 * u.Hz / u.s},
    "at least 2 photons": {"phases": [0.5]},
    "with weights above zero": {"phases": T, "weights": 0 * T},
    "one time alone": {"t": 0 * T, "frequency": 1},
    "frequency must be above zero": {"t": T, "frequency": 0},
    "frequency must be one number": {"t": T, "frequency": [1, 2]},
    "too many cycles": {"t": T, "frequency": 1e15},
    "1e.308 makes too many": {"t": T, "frequency": 1e308},
    "the epoch on their clock": {"t": T, "frequency": 1, "epoch": 1e300},
    "from 1 to inf": {"t": T, "frequency": 1, "fdot": 1e308, "epoch": 0},
    "from 1 to -inf": {"t": T, "frequency": 1, "fdot": 1e308, "fddot": -1e308, "epoch": -99},
    "weights is beyond": {"phases": T, "weights": 0 * T + 1e308},
    "gti reaches beyond": {"t": T, "frequency": 1, "gti": [-1e308, 1e308]},
    "epoch is needed": {"t": T, "frequency": 1, "fdot": 1e-9},
    "epoch must be one time": {"t": T, "frequency": 1, "epoch": T},
    "epoch is on the clock": {"t": T + 1e9, "frequency": 1, "fdot": -1e-8, "epoch": 58000},
    "give it as Time": {"t": Time("2020-01-01") + T * u.s, "frequency": 1, "epoch": 58000},
    "give it as numbers": {"t": T, "frequency": 1, "epoch": Time("2020-01-01")},
    "data have no unit": {"t": T, "frequency": 1 * u.Hz},
    "gti must have shape": {"t": T, "frequency": 1, "gti": [0, 1, 2]},
    "gti stops before": {"t": T, "frequency": 1, "gti": [[9, 0]]},
    "gti holds fewer": {"t": T, "frequency": 1, "gti": [[100, 200]]},
    "harmonics does not apply": {"phases": T, "statistic": "chi2", "harmonics": 3},
    "harmonics must be at most": {"phases": T, "harmonics": 101},
    "bins must be at least": {"phases": T, "bins": 1},
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message):
    with pytest.raises(fa.InputError, match=message):
        fa.pulsation_test(**REFUSALS[message])
