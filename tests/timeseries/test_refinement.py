import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastastro as fa

NIGHTS = 150


def sinusoid(phase):
    return np.sin(2 * np.pi * phase)


def sawtooth(phase):
    return np.interp(phase % 1, [0, 0.15, 1], [-1, 1, -1])


def eclipses(width):
    def shape(phase):
        first, second = (np.exp(-0.5 * ((phase % 1 - at) / width) ** 2) for at in (0.25, 0.75))
        return 2 * first + second

    return shape


def observe(shape, points, amplitude, stars=100, strays=0.0, n_bands=1):
    """Arguments for stars seen within a few hours of midnight, and their periods."""
    rng, size = np.random.default_rng(points), (stars, points)
    t = rng.integers(NIGHTS, size=size) + rng.uniform(-0.15, 0.15, size)
    period, dy = np.geomspace(0.53, 5.3, stars), rng.uniform(0.5, 1.5, size)
    bands = np.tile(np.arange(points) % n_bands, (stars, 1))
    signal = shape(t / period[:, None] + rng.random((stars, 1)) + 0.3 * bands)
    y = rng.normal(amplitude * signal + 100 * bands, dy)
    y += (rng.random(size) < strays) * rng.normal(0, 3 * amplitude, size)
    columns = {"ids": np.indices(size)[0], "t": t, "y": y, "dy": dy, "bands": bands}
    limits = {"min_period": 0.2, "max_period": 20, "workers": 1}
    return {name: column.ravel() for name, column in columns.items()} | limits, period


def matches(found, period):
    return abs(1 / found - 1 / period) < 0.5 / NIGHTS


@pytest.mark.parametrize(
    ("points", "amplitude"), [(200, 2), (40, 5), (25, 100), (60, 1e4), (60, 1e15)]
)
def test_a_sinusoid_keeps_its_own_period(points, amplitude):
    survey, period = observe(sinusoid, points, amplitude, stars=300)
    found = fa.find_periods(**survey)
    assert matches(found.period, period).all()
    assert np.mean(found.n_harmonics == 1) > 0.95


def test_a_sinusoid_at_the_limit_of_detection_is_not_doubled():
    survey, period = observe(sinusoid, 40, 1.2, stars=300)
    found, top = fa.find_periods(**survey), fa.find_periods(**survey, refine=False)
    assert not matches(found.period, 2 * period).any()
    assert 0.9 > matches(top.period, period).mean() < matches(found.period, period).mean() + 0.04


@pytest.mark.parametrize(
    ("shape", "points", "strays", "unrefined"),
    [
        (sawtooth, 25, 0, 0.95),
        (sawtooth, 80, 0.05, 0.95),
        (eclipses(0.06), 80, 0, 0.05),
        (eclipses(0.06), 120, 0.03, 0.05),
        (eclipses(0.02), 400, 0, 0.05),
    ],
    ids=["sawtooth", "sawtooth with strays", "eclipses", "eclipses with strays", "narrow eclipses"],
)
def test_other_shapes_get_their_period_where_the_top_peak_fails(shape, points, strays, unrefined):
    survey, period = observe(shape, points, 20, strays=strays)
    assert matches(fa.find_periods(**survey, refine=False).period, period).mean() < unrefined
    assert matches(fa.find_periods(**survey).period, period).mean() > 0.95


def test_a_binary_is_found_from_an_alias_when_its_half_period_is_not_searched():
    survey, period = observe(eclipses(0.07), 150, 20)
    survey["min_period"], short = 0.5, period < 0.95
    assert matches(fa.find_periods(**survey).period, period)[short].mean() > 0.9


@pytest.mark.parametrize(
    ("shape", "points", "n_bands", "understated"),
    [
        (sinusoid, 30, 1, 1),
        (sinusoid, 90, 3, 5),
        (sawtooth, 100, 1, 0.2),
        (eclipses(0.06), 150, 1, 1),
    ],
    ids=["sinusoid", "bands", "sawtooth", "eclipses"],
)
def test_the_error_covers_the_period(shape, points, n_bands, understated):
    survey, period = observe(shape, points, 8, stars=400, n_bands=n_bands)
    found = fa.find_periods(**survey | {"dy": survey["dy"] / understated, "min_period": 0.25})
    miss = abs(found.period - period) / found.period_error
    assert np.mean(miss < 1) == pytest.approx(0.68, abs=0.07)
    assert np.mean(miss < 1.96) == pytest.approx(0.95, abs=0.04)


def rr_lyrae(phase):
    corners = [0, 0.06, 0.12, 0.2, 0.5, 0.8, 0.9, 1], [0, 0.6, 1, 0.85, 0.3, 0.1, 0.15, 0]
    return np.interp(phase % 1, *corners)


def steep_eclipse(phase):
    return np.interp(phase % 1, [0, 0.02, 0.12, 0.14, 1], [0, 1, 1, 0, 0])


@pytest.mark.parametrize(
    ("shape", "visits", "n_bands", "noise"),
    [
        (lambda phase: phase % 1, 80, 1, 0.1),
        (steep_eclipse, 80, 1, 0.1),
        (rr_lyrae, 80, 1, 0.01),
        (rr_lyrae, 40, 5, 0.02),
    ],
    ids=["sheer jump", "steep eclipse", "precise RR Lyrae", "bands observed together"],
)
def test_the_error_covers_the_period_where_the_series_misfits(shape, visits, n_bands, noise):
    rng, size = np.random.default_rng(visits), (200, visits, n_bands)
    ids, _, bands = np.indices(size).reshape(3, -1)
    t = rng.uniform(0, 100, size[:2]).repeat(n_bands) + 0.001 * bands
    dy = noise * rng.uniform(0.5, 1.5, len(t))
    y = rng.normal(shape(t / 0.731 + rng.random(200)[ids]), dy)
    found = fa.find_periods(ids, t, y, dy, bands=bands, min_period=0.5, max_period=1)
    miss = abs(found.period - 0.731)
    miss = (miss / found.period_error)[miss < 0.003]
    assert len(miss) > 180
    assert np.mean(miss < 1.96) > 0.88
    assert np.mean(miss < 1) < 0.85


def test_the_error_of_a_jump_shrinks_as_the_points_grow_dense():
    t = np.random.default_rng(0).uniform(0, 30, 19_000)
    y = np.random.default_rng(1).normal(t / 0.731 % 1, 0.1)
    ids = np.arange(len(t)) >= 1000
    sparse, dense = fa.find_periods(ids.astype(int), t, y, min_period=0.5).period_error
    assert 3 < sparse / dense < 18  # between the root of the points and their number


def test_the_error_of_a_sinusoid_is_the_textbooks():
    """Montgomery & O'Donoghue's (1999) σ(f) = √(6 / n) σ / (π A T)."""
    t = np.linspace(0, 100, 4000)
    y = np.random.default_rng(0).normal(2 * np.sin(2 * np.pi * t / 3), 0.5)
    found = fa.find_periods(np.zeros(len(t), int), t, y, min_period=1)
    expected = np.sqrt(6 / len(t)) * 0.5 / (np.pi * 2 * 100)
    assert found.period_error[0] / 3**2 == pytest.approx(expected, rel=0.03)


def test_a_wrong_period_has_low_odds_and_often_the_right_runner_up():
    survey, period = observe(sinusoid, 20, 3, stars=400)
    found = fa.find_periods(**survey)
    wrong = ~matches(found.period, period)
    assert wrong.sum() > 15
    assert matches(found.runner_up, period)[wrong].mean() > 0.4
    assert 0.2 < wrong[found.log_odds < 1].mean() < 0.6  # stated: between 0.27 and 0.5
    assert wrong[found.log_odds > 4].mean() < 0.02
    assert not matches(found.runner_up, found.period).any()


def test_sparse_bands_find_together_what_none_finds_alone():
    survey, period = observe(sinusoid, 42, 8, n_bands=6)
    assert matches(fa.find_periods(**survey).period, period).mean() > 0.95
    survey["y"] = np.ma.array(survey["y"], mask=survey["bands"] > 0)
    assert matches(fa.find_periods(**survey).period, period).mean() < 0.5


def test_a_few_wild_values_and_errors_do_no_harm():
    survey, period = observe(sawtooth, 80, 8)
    survey["y"][::80], survey["dy"][1::80] = -999, 1e-4
    survey["y"][2::80], survey["dy"][2::80] = 999, 1e200
    assert matches(fa.find_periods(**survey).period, period).mean() > 0.97


@pytest.mark.parametrize(("scale", "offset"), [(1e-15, 0), (1e40, 0), (-1, 1e6)])
@pytest.mark.parametrize("errors", [True, False])
def test_the_unit_of_the_values_does_not_matter(scale, offset, errors):
    survey, _ = observe(sawtooth, 60, 8, stars=5, strays=0.03, n_bands=2)
    dy = survey.pop("dy")
    before = fa.find_periods(**survey, dy=dy if errors else None)
    survey["y"] = survey["y"] * scale + offset
    after = fa.find_periods(**survey, dy=dy * abs(scale) if errors else None)
    assert_allclose([after.period, after.period_error], [before.period, before.period_error], 1e-6)


def test_each_band_may_have_its_own_unit():
    survey, _ = observe(sawtooth, 80, 8, stars=5, n_bands=2)
    del survey["dy"]
    before = fa.find_periods(**survey)
    after = fa.find_periods(**survey | {"y": survey["y"] * 1e6 ** survey["bands"]})
    assert_allclose([after.period, after.period_error], [before.period, before.period_error], 1e-6)


def published_share(data, name, periods, query, **options):
    epochs = pd.read_parquet(data / "lightcurves" / f"{name}.parquet").query(query)
    published = pd.read_csv(data / "lightcurves" / f"{name}_periods.csv", index_col="id").period
    columns, limits = epochs[["id", "time", "mag", "mag_err"]], ("min_period", "max_period")
    options |= dict(zip(limits, periods))
    found = fa.find_periods(*(columns[name] for name in columns), bands=epochs.band, **options)
    assert found.status.tolist() == ["ok"] * len(published)
    return np.mean(abs(found.period / published[found.id] - 1) < 1e-4)


@pytest.mark.parametrize(("refine", "share"), [(True, 0.94), (False, 0.77)])
def test_most_stripe_82_periods_are_the_published_ones(data, refine, share):
    assert published_share(data, "s82_rrlyrae", (0.2, 1.25), "mag_err > 0", refine=refine) >= share


def test_most_ztf_binaries_get_their_listed_period(data):
    assert published_share(data, "ztf_eclipsing", (0.1, 100), "catflags == 0 and mag_err > 0") > 0.6


@pytest.mark.parametrize(
    ("name", "period", "tolerance"),
    [
        ("linear_11375941", 2.58014 / 24, 1.5e-5),
        ("linear_14752041", 10**-0.1367462, 1e-5),
        ("hipparcos_cepheid_hip54101", 1 / 0.060033386, 1e-3),
        ("hipparcos_delta_scuti_hip103684", 1 / 14.88558646, 1e-5),
    ],
)
def test_the_defaults_give_published_periods(data, name, period, tolerance):
    t, y, dy = pd.read_csv(data / "lightcurves" / f"{name}.csv").to_numpy().T
    found = fa.find_periods(np.zeros(len(t), int), t, y, dy)
    assert found.period[0] == pytest.approx(period, rel=tolerance)
