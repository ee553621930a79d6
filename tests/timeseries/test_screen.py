"""The search in float32 finds the very summits that direct sums at every frequency do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro._kernels import nufft
from fastastro._kernels.jit import kernel
from fastastro._kernels.lomb_scargle import rough
from fastastro._kernels.periods.screen import Grids
from fastastro._kernels.periods.stars import Epochs
from fastastro.timeseries.curves import make_curve
from fastastro.timeseries.periods import screening
from fastastro.timeseries.periods.batch import Batch, offsets_of
from fastastro.timeseries.spectrum import Scratch
from tests.naive import timeseries as naive

pytestmark = pytest.mark.twin

TIMES = {
    "random": lambda rng, n: rng.uniform(0, 300, n),
    "nightly": lambda rng, n: 2_460_000 + rng.integers(0, 300, n) + rng.normal(0, 0.02, n),
    "whole days": lambda rng, n: rng.choice(max(n, 300), n, replace=False).astype(float),
    "clumps": lambda rng, n: np.arange(n) % 3 * 141.3 + rng.normal(0, 0.01, n),
    "one night and a straggler": lambda rng, n: np.append(rng.uniform(0, 0.3, n - 1), 300),
}
GRID = 5e-4 * np.arange(6001)


def band(rng, times, points, amplitude=0.0, unit=1.0):
    t, dy = TIMES[times](rng, points), rng.lognormal(0, 0.5, points)
    return t, unit * rng.normal(1e4 + amplitude * np.sin(2 * np.pi * 0.37 * t), dy), unit * dy


@pytest.fixture
def fallbacks(monkeypatch):
    """The stretches that were searched in float64."""
    seen, precise = [], screening._precise_summits

    def noted(batch, grids, stretch, *rest):
        seen.append(stretch)
        return precise(batch, grids, stretch, *rest)

    monkeypatch.setattr(screening, "_precise_summits", noted)
    return seen


def check_summits(bands, frequency, count=18, share=1 / 3, regular=True):
    offsets = offsets_of([len(t) for t, _, _ in bands]), np.array([0, len(bands)])
    batch = Batch(Epochs(*map(np.concatenate, zip(*bands)), *offsets))
    step = np.ptp(frequency) / (len(frequency) - 1) * regular
    limits = frequency[0], frequency[-1], len(frequency), step
    grids = Grids(*(np.array([each]) for each in limits), frequency)
    tops = screening.highest_summits(batch, grids, np.arange(1), Scratch(), count, share)
    found, height = tops.frequency[tops.height > -1], tops.height[tops.height > -1]

    spectra = [fa.lomb_scargle(*each, frequency=frequency, direct=True).power for each in bands]
    power = batch.stars.share @ spectra
    padded = np.pad(power, 1, constant_values=-1)
    summits = np.flatnonzero((power > padded[:-2]) & (power >= padded[2:]))
    best = np.sort(power[summits])[::-1][:count]
    assert_allclose(height, best[best >= share * best[0]], rtol=0, atol=1e-8)
    assert len(set(found)) == len(found)
    assert set(found) <= set(frequency[summits])
    assert_allclose(height, power[frequency.searchsorted(found)], rtol=0, atol=1e-8)


@pytest.mark.parametrize("times", TIMES)
@pytest.mark.parametrize("sizes", [[5], [15], [16], [17], [300], [1025], [40, 7, 90]])
@pytest.mark.parametrize(("amplitude", "unit"), [(0, 1e-15), (3, 1e40)])
def test_the_summits_are_those_of_direct_sums(times, sizes, amplitude, unit):
    rng = np.random.default_rng(sizes)
    bands = [band(rng, times, points, amplitude, unit) for points in sizes]
    check_summits(bands, GRID)
    check_summits(bands, GRID, 64, 1 - 2e-9)


@pytest.mark.parametrize("size", [2, 7, 8, 9, 63, 64, 65, 399, 400, 401, 1599, 1600, 1601, 6401])
@pytest.mark.parametrize("regular", [True, False])
def test_grids_of_sizes_around_a_vector_and_a_block(size, regular, fallbacks):
    bands = [band(np.random.default_rng(size), "random", 100)]
    check_summits(bands, 0.2 + 7e-4 * np.arange(size), regular=regular)
    assert not fallbacks


@pytest.mark.parametrize("times", ["random", "nightly", "whole days"])
def test_ordinary_stars_need_no_float64(times, fallbacks):
    check_summits([band(np.random.default_rng(1), times, 200)], GRID)
    assert not fallbacks


@pytest.mark.parametrize("size", [501, 30_001])
def test_a_flat_top_is_left_to_float64(size, fallbacks):
    bands = [band(np.random.default_rng(2), "random", 200, 3)]
    check_summits(bands, np.linspace(0.3699, 0.3701, size), 64, 0.8)
    assert fallbacks


@pytest.mark.parametrize("extra", [0, 1])
def test_a_long_curve_is_left_to_float64(extra, fallbacks):
    bands = [band(np.random.default_rng(3), "random", rough.MOST_POINTS + extra, 3)]
    check_summits(bands, GRID, 3)
    assert len(fallbacks) == extra


@pytest.mark.parametrize("most_points", [0, rough.MOST_POINTS])
def test_stretches_join_without_a_seam(monkeypatch, most_points):
    monkeypatch.setattr(screening, "_STRETCH_COST", 1.0)
    monkeypatch.setattr(screening, "ROW_COSTS", {16: 0})
    monkeypatch.setattr(rough, "MOST_POINTS", most_points)
    check_summits([band(np.random.default_rng(4), "random", 60)], GRID, 500, 0.01)


def test_of_exact_aliases_the_lowest_is_reported():
    t, y, dy = band(np.random.default_rng(5), "whole days", 200, 3)
    found = fa.find_periods(np.zeros(200, int), t, y, dy, frequency=GRID, refine=False)
    assert_array_equal(found.period, 1 / GRID[740])


@kernel(cached=False)
def run_rough(curve, first, step, work, power, exact, floors):
    rough.rough_power(curve, first, step, work, power)
    for at in range(len(power)):
        floors[0, at] = rough.lowered(np.float64(power[at]), work.error)
        floors[1, at] = rough.lowered(exact[at], work.error)


def rough_and_floors(curve, first, step, work, exact):
    power, floors = np.empty(len(exact), np.float32), np.empty((2, len(exact)))
    run_rough(curve, first, step, work, power, exact, floors)
    return power, floors


@pytest.mark.parametrize("rows", [16, 64, 1024])
@pytest.mark.parametrize("step", [1e-4, 3e-3, 0.7])
@pytest.mark.parametrize("times", ["random", "nightly", "one night and a straggler"])
def test_the_rough_power_keeps_its_bound(rows, step, times):
    data, work = band(np.random.default_rng(rows), times, 37, 2), rough.make_workspace(rows)
    frequency = 0.25 + step * np.arange(2 * work.plan.block + rough.ROUGH_LANES)
    exact = fa.lomb_scargle(*data, frequency=frequency, direct=True).power
    power, floors = rough_and_floors(make_curve(*data), 0.25, step, work, exact)
    sure = power >= 0
    assert (exact >= floors[0])[sure].all()
    assert (power >= floors[1])[sure].all()
    assert sure.any() or times != "random"
    assert not np.any(work.grid)


@pytest.mark.parametrize("rows", [16, 1024])
def test_every_point_is_transformed_within_the_rough_error(rows):
    """Rounding falls far short of its worst case, so the kernel's error is nearly all there is."""
    work, curve = rough.make_workspace(rows), make_curve(*np.random.default_rng(0).random((3, 4)))
    plan, k = work.plan, np.arange(work.plan.block) - work.plan.block // 2
    weight = np.eye(len(curve.t))[0]
    for x in [*np.linspace(-0.5, 0.5, 21) / plan.cells, -1e-20, 0.37, 1 - 1e-16, 2.5]:
        point = curve._replace(t=x * weight, weight=weight, earliest=nufft.ROUGH_REACH / plan.cells)
        rough_and_floors(point, float(k[0]), 1.0, work, np.zeros(plan.block))
        error = nufft.all_sums(plan, work.sums[1]) - naive.fourier_sums([x], [1.0], k)
        assert np.abs(error).max() < nufft._ROUGH_KERNEL_ERROR < work.error
