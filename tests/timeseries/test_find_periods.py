import tracemalloc

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa

STARS = fa.simulate.light_curves(20, epochs=(30, 200), baseline=300, amplitude=3, rng=0)
SEARCHES = {
    "automatic": {},
    "limits": {"min_period": 0.1, "max_period": 30},
    "regular": {"frequency": np.linspace(0.01, 6, 10_000)},
    "irregular": {"frequency": np.geomspace(0.01, 6, 3000)},
}


@pytest.mark.parametrize("search", SEARCHES)
def test_each_star_gets_the_answer_of_lomb_scargle(search):
    found = fa.find_periods(*STARS[:4], **SEARCHES[search])
    for star in range(0, 20, 3):
        alone = fa.lomb_scargle(
            *(each[STARS.ids == star] for each in STARS[1:4]), **SEARCHES[search]
        )
        assert (found.period[star], found.power[star]) == (alone.best_period, alone.best_power)
        assert found.n_points[star] == alone.n_points
        assert_allclose(found.false_alarm_probability[star], alone.false_alarm_probability())


def test_simulated_periods_are_recovered_with_their_unit():
    table = fa.find_periods(STARS.ids, STARS.t * u.day, STARS.y, STARS.dy).to_table()
    assert table.colnames == [
        "id",
        "period",
        "power",
        "false_alarm_probability",
        "n_points",
        "status",
    ]
    assert_allclose(1 / table["period"].to_value(u.day), 1 / STARS.period, rtol=0, atol=0.2 / 300)


def test_a_bad_star_gets_a_status_and_stops_no_other():
    ids, t, y, dy = (column.copy() for column in STARS[:4])
    y[ids == 1] = 17.3
    dy[np.flatnonzero(ids == 2)[5]] = 0
    dy[np.flatnonzero(ids == 3)[5]] = -1
    t[ids == 4] = 100
    y[np.flatnonzero(ids == 5)[5]] = np.nan
    t[np.flatnonzero(ids == 6)[5]] = 1e12
    t[ids == 7] *= 1e-6
    masked = (ids == 8) | ((ids == 9) & (np.cumsum(ids == 9) > 3))
    found = fa.find_periods(ids, t, np.ma.array(y, mask=masked), dy, min_period=0.1)
    assert found.status[:10].tolist() == [
        "ok",
        "constant values",
        "zero or negative error",
        "zero or negative error",
        "too few points",
        "NaN or infinite value",
        "too many frequencies",
        "no periods in range",
        "too few points",
        "too few points",
    ]
    assert found.n_points[8:10].tolist() == [0, 3]
    bad = found.status != "ok"
    assert np.isnan([found.period[bad], found.power[bad], found.false_alarm_probability[bad]]).all()
    assert_array_equal(found.period[~bad], fa.find_periods(*STARS[:4], min_period=0.1).period[~bad])


def test_a_fine_grid_finds_no_higher_peak_in_stripe_82(data):
    """A few early epochs carry the baseline, which makes some peaks lopsided or double."""
    epochs = pd.read_parquet(data / "lightcurves" / "s82_rrlyrae.parquet").query("band == 'g'")
    columns = epochs.id, epochs.time, epochs.mag, epochs.mag_err
    polished = fa.find_periods(*columns, min_period=0.25, max_period=1)
    fine = fa.find_periods(*columns, frequency=np.linspace(1, 4, 400_000))
    assert (polished.power > fine.power - 1e-8).all()


def with_long_star(points, baseline, period):
    rng = np.random.default_rng(0)
    t = rng.uniform(0, baseline, points)
    long = np.full(points, 20), t, rng.normal(np.sin(2 * np.pi * t / period)), np.ones(points)
    return [np.append(*pair) for pair in zip(STARS[:4], long)]


def test_a_long_spectrum_is_never_held_whole():
    columns = with_long_star(200, baseline=400_000, period=0.13)  # 2e7 frequencies, or 160 MB
    fa.find_periods(*STARS[:4], min_period=10)
    tracemalloc.start()
    found = fa.find_periods(*columns, min_period=0.1, workers=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.period[20] == pytest.approx(0.13, rel=1e-7)
    assert peak < 120e6


def test_a_long_curve_is_the_same_on_any_number_of_threads():
    columns = with_long_star(100_000, baseline=40_000, period=0.13)
    one, three = (fa.find_periods(*columns, min_period=0.1, workers=n) for n in (1, 3))
    assert one.period[20] == pytest.approx(0.13, rel=1e-7)
    assert_array_equal([one.period, one.power], [three.period, three.power])


@pytest.mark.parametrize(
    ("limits", "share"), [({}, 0.70), ({"min_period": 0.2, "max_period": 1.2}, 0.77)]
)
def test_most_stripe_82_periods_are_the_published_ones(data, limits, share):
    epochs = pd.read_parquet(data / "lightcurves" / "s82_rrlyrae.parquet").query("band == 'g'")
    published = pd.read_csv(data / "lightcurves" / "s82_rrlyrae_periods.csv", index_col="id")
    found = fa.find_periods(epochs.id, epochs.time, epochs.mag, epochs.mag_err, **limits)
    assert found.status.tolist() == ["ok"] * 322
    # In most of the rest, a daily or yearly alias is truly the highest peak.
    assert np.mean(abs(found.period / published.period[found.id] - 1) < 1e-4) > share
