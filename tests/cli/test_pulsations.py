"""The pulsations command, on event files and on plain tables."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

import fastastro as fa
from tests.timeseries.events.mock import ORBITS, pulsed, steady

START, SPIN = 9e8, "--frequency 2.5 --fdot -1e-5"
TIMES = START + pulsed(np.random.default_rng(0), ORBITS, 1200, 2.5, -1e-5)
CLOCK = {"TIMEREF": "SOLARSYSTEM", "TIMESYS": "TDB", "MJDREFI": 50000, "MJDREFF": 0.00074}
EPOCH_MJD = "60416.667406666666666666667"  # START, on that clock


def write_events(t=TIMES, gti=START + ORBITS, unit="s", name="events.evt", **cards):
    """An event file whose first table is not the one of events."""
    events = fits.table_to_hdu(Table({"Time": t, "w": np.linspace(0.1, 1, len(t))}))
    events.name, events.columns["Time"].unit = "EVENTS", unit
    events.header.update(
        {key: value for key, value in (CLOCK | cards).items() if value is not None}
    )
    good = fits.table_to_hdu(Table(gti, names=["START", "STOP"]))
    good.name = "STDGTI03"
    fits.HDUList([fits.PrimaryHDU(), good, events]).writeto(name, overwrite=True)


@pytest.fixture(scope="module")
def expected():
    return fa.pulsation_test(TIMES, 2.5, fdot=-1e-5, epoch=START, gti=START + ORBITS)


FILES = {
    "plain": {},
    "timezero": {"t": TIMES - 500.25, "gti": START + ORBITS - 500.25, "TIMEZERO": 500.25},
    "split timezero": {"t": TIMES - START, "gti": ORBITS, "TIMEZERI": 9e8, "TIMEZERF": 0.0},
    "timeoffs": {"t": TIMES - 500.25, "gti": START + ORBITS - 500.25, "TIMEOFFS": 500.25},
    "trefpos": {"TIMEREF": None, "TREFPOS": "BARYCENT"},
    "one mjdref": {"MJDREFI": None, "MJDREFF": None, "MJDREF": 50000.00074},
    "days": {"t": TIMES / 86400, "gti": (START + ORBITS) / 86400, "unit": None, "TIMEUNIT": "d"},
}


@pytest.mark.parametrize("kind", FILES)
def test_the_header_sets_the_clock(fastastro, expected, kind):
    write_events(**FILES[kind])
    found = fastastro.json(f"pulsations events.evt {SPIN} --epoch-mjd {EPOCH_MJD} -o profile.csv")
    assert found["statistic"] == pytest.approx(expected.statistic, rel=1e-5)
    assert found["log10_pvalue"] == pytest.approx(expected.log_pvalue / np.log(10), rel=1e-5)
    assert (found["n"], found["barycentred"]) == (len(TIMES), "yes")
    np.testing.assert_allclose(Table.read("profile.csv")["counts"], expected.counts)


def test_a_search_prints_enough_digits_to_fold_again(fastastro):
    write_events(**FILES["timezero"])
    limits = "--min-frequency 2.4 --max-frequency 2.6 --min-fdot -2e-5 --max-fdot 0"
    printed = fastastro(f"pulsations events.evt {limits} --weight w --plot search.png")
    found = dict(line.split()[:2] for line in printed.splitlines())
    assert float(found["frequency"]) == pytest.approx(2.5 - 1e-5 * 472, abs=2e-4)
    assert Path("search.png").exists()
    seconds = (Fraction(found["epoch_mjd"]) - Fraction("50000.00074")) * 86400
    assert float(seconds) == pytest.approx(float(found["epoch"]), abs=1e-6)
    spin = " ".join(f"--{name} {found[name]}" for name in ("frequency", "fdot", "epoch"))
    again = fastastro.json(f"pulsations events.evt {spin} --weight w --statistic z2")
    assert again["statistic"] == pytest.approx(float(found["statistic"]))


def test_good_times_are_used_unless_ignored(fastastro):
    write_events(np.append(START + steady(np.random.default_rng(1), ORBITS, 1500), START + 70))
    found = fastastro.json("pulsations events.evt --frequency 0.01")
    assert (found["statistic"] > 1000, found["pvalue"] > 0.01, found["dropped"]) == (True, True, 1)
    assert fastastro.json("pulsations events.evt --frequency 0.01 --ignore-gti")["pvalue"] < 1e-9


def test_plain_tables(fastastro, expected):
    Table({"time": np.append(TIMES, np.nan), "mjd": np.append(TIMES / 86400, 0)}).write("t.csv")
    found = fastastro.json(f"pulsations t.csv {SPIN} --epoch 9e8")
    assert found["statistic"] == pytest.approx(expected.statistic)
    assert (found["dropped"], found["barycentred"]) == (1, "not stated")
    Table({"mjd": TIMES / 86400}).write("d.csv")
    days = fastastro.json(
        f"pulsations d.csv --time mjd --time-unit d {SPIN} --epoch {START / 86400}"
    )
    assert days["statistic"] == pytest.approx(expected.statistic, rel=1e-5)


def test_real_event_files(fastastro, data):
    nicer = data / "events" / "ngc300nicer_bary.evt"
    spin = "--frequency 0.050375 --fdot -2.745888834e-8 --epoch-mjd 58155.6650707"
    for options in (spin, "--phase pulse_phase"):
        found = fastastro.json(f"pulsations {{}} {options}", nicer)
        assert (found["statistic"], found["n"]) == (pytest.approx(216.6654, abs=1e-3), 2408)
    fermi = next((data / "events").glob("J0030*"))
    found = fastastro.json("pulsations {} --phase PULSE_PHASE --weight PSRJ0030+0451", fermi)
    assert found["statistic"] == pytest.approx(8188.43, abs=0.005)
    status, _, err = fastastro.run("pulsations {} --frequency 205.53", fermi)
    assert status == 2
    assert "not barycentred (TIMEREF = 'GEOCENTRIC')" in err


REFUSALS = [
    ({"TIMEREF": "LOCAL"}, "--frequency 1", "not barycentred (TIMEREF = 'LOCAL')"),
    ({"TIMEREF": None, "TIMESYS": "TT"}, "--frequency 1", "--allow-unbarycentred"),
    ({"TIMEDEL": 3.2}, "--frequency 1", "stay below 0.1562 Hz"),
    ({"TIMEDEL": 0.1}, "--min-frequency 1 --max-frequency 2 --statistic h", "TIMEDEL"),
    ({"MJDREFI": None, "MJDREFF": None}, "--frequency 1 --epoch-mjd 5e4", "needs an MJDREF"),
    ({"TIMEZERO": "soon"}, "--frequency 1", "TIMEZERO"),
    ({"unit": "keV"}, "--frequency 1", "no unit of time"),
    ({"gti": ORBITS}, "--frequency 1", "--ignore-gti"),
    ({}, "", "give --phase, --frequency, or"),
    ({}, SPIN, "need --epoch or --epoch-mjd"),
    ({}, f"{SPIN} --epoch 1 --epoch-mjd 1", "either --epoch or"),
    ({}, f"{SPIN} --epoch today", "--epoch takes one finite number"),
    ({}, "--phase w --frequency 1", "--frequency does not apply"),
    ({}, "--min-frequency 1", "--min-frequency and --max-frequency go together"),
    ({}, "--min-frequency 1 --max-frequency 2 --bins 8", "--bins does not apply"),
    ({}, "--frequency 1 --n-resamples 9", "--n-resamples applies to a search"),
]


@pytest.mark.parametrize(("cards", "options", "message"), REFUSALS)
def test_refusals(fastastro, cards, options, message):
    write_events(**cards)
    status, out, err = fastastro.run(f"pulsations events.evt {options}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_unbarycentred_times_on_request(fastastro):
    write_events(TIMEREF="LOCAL")
    found = fastastro.json("pulsations events.evt --frequency 1 --allow-unbarycentred")
    assert found["barycentred"] == "no"


def test_julian_dates_without_a_unit_are_days(fastastro):
    Table({"BJD_TDB": TIMES / 86400}).write("dates.csv")
    found = fastastro.json("pulsations dates.csv --time bjd_tdb --frequency 2.5")
    assert found["duration"] == pytest.approx(np.ptp(TIMES))
