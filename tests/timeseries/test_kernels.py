"""Each kernel against its naive twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro._kernels import fft, nufft, simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.lomb_scargle.regular import make_workspace, regular_power
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine
from fastastro.timeseries import spectrum
from fastastro.timeseries.curves import make_curve
from fastastro.timeseries.peaks import summits
from tests.naive import timeseries as naive

pytestmark = pytest.mark.twin


def noisy_curve(size, seed=0):
    return fa.simulate.light_curves(1, epochs=(size, size), rng=seed)[1:4]


@kernel(cached=False)
def run_phase(frequency, t, out):
    versine, sine = versine_and_sine(frequency, simd.load(t, 0))
    simd.store(out, 0, versine)
    simd.store(out, LANES, sine)


@kernel(cached=False)
def run_fft(tables, terms, used, out):
    fft.transform(tables, terms, used, out)


@kernel(cached=False)
def run_nufft(plan, x, strengths, footprints, grid, sums, out):
    used = nufft.place(plan, x, 0.0, 1.0, footprints)
    nufft.spread(footprints, len(x), strengths, grid)
    nufft.transform(plan, grid, used, sums)
    for at in range(0, plan.block, LANES):
        real, imag = nufft.sum_at(plan, sums, at)
        simd.store(out.real, nufft.output_at(plan, at), real)
        simd.store(out.imag, nufft.output_at(plan, at), imag)


@given(st.floats(1e-9, 1e3), st.floats(1e-3, 1e4))
def test_phases_keep_their_digits_after_many_cycles(frequency, time):
    out = np.empty((2, LANES))
    run_phase(frequency, np.full(LANES, -time), out)
    cos, sin = naive.cos_and_sin(frequency, -time)
    assert_allclose(out[:, 0], [float(1 - cos), float(sin)], rtol=1e-13, atol=2e-15)


@pytest.mark.parametrize("rows", [16, 64, 1024, 4096])
@pytest.mark.parametrize("filled", [0.01, 0.2, 0.6, 1])
def test_the_transform_agrees_with_numpy(rows, filled):
    size = rows * LANES
    used = min(int(filled * size) + 1, size)
    terms = np.zeros((2, size))
    terms[:, :used] = np.random.default_rng(rows).normal(size=(2, used))
    tables, starts = fft.make_tables(rows)
    out = np.empty(2 * size)
    run_fft(tables, fft.Terms(*terms), used, out)
    at = (starts[:, np.newaxis] + np.arange(LANES)).ravel()
    expected = size * np.fft.ifft(terms[0] + 1j * terms[1])
    assert_allclose(out[at] + 1j * out[at + LANES], expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize("rows", [16, 256])
def test_every_point_is_transformed_within_the_stated_error(rows):
    plan = nufft.make_plan(rows)
    grid, out = nufft.make_grid(plan), fft.Terms(*np.empty((2, plan.block)))
    scratch = nufft.make_footprints(), grid, nufft.make_sums(plan)
    k = np.arange(plan.block) - plan.block // 2
    across_a_cell = np.linspace(-0.5, 0.5, 21) / plan.cells
    for x in [*across_a_cell, -1e-20, 0.37, 1 - 1e-16, 2.5]:
        run_nufft(plan, np.array([x]), fft.Terms(np.array([0.6]), np.array([0.8])), *scratch, out)
        error = out.real + 1j * out.imag - naive.fourier_sums([x], [0.6 + 0.8j], k)
        assert np.abs(error).max() < nufft.ERROR
        assert not np.any(grid)


@pytest.mark.parametrize("rows", [16, 64, 256, 1024, 4096])
@pytest.mark.parametrize("points", [37, 2 * nufft.TILE + 3])
def test_every_size_of_block_gives_the_least_squares_power(rows, points):
    data = noisy_curve(points)
    power = np.empty(2 * nufft.block_size(rows) + LANES)
    assert not regular_power(make_curve(*data), 0.3, 1e-4, make_workspace(rows), power)
    checked = np.linspace(0, len(power) - 1, 41).astype(int)
    assert_allclose(power[checked], naive.power(*data, 0.3 + 1e-4 * checked), rtol=0, atol=1e-9)


def test_a_very_long_curve_is_spread_in_parts():
    data, frequency = noisy_curve(spectrum._PART + 5), np.linspace(0.1, 0.3, 2001)
    power = fa.lomb_scargle(*data, frequency=frequency).power
    assert_allclose(power[::1000], naive.power(*data, frequency[::1000]), rtol=0, atol=1e-10)


GRIDS = {
    "linspace": np.linspace(0.001, 3, 3001),
    "arange": np.arange(0.01, 0.3, 1e-4),
    "descending": np.linspace(3, 0.001, 3001),
    "coarse": np.linspace(0.1, 300, 3001),
    "narrow": np.linspace(1, 1 + 1e-9, 3001),
    "logarithmic": np.geomspace(0.001, 3, 3001),
    "float32": np.linspace(0.001, 3, 3001).astype(np.float32).astype(float),
    "one-astray": np.linspace(0.001, 3, 3001) + 1e-8 * (np.arange(3001) == 1500),
    "repeated": np.full(100, 0.7),
    "single": np.array([0.7]),
}


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("points", [5, 101])
def test_any_grid_gives_the_least_squares_power(grid, points):
    data, frequency = noisy_curve(points), GRIDS[grid]
    result = fa.lomb_scargle(*data, frequency=frequency)
    assert_array_equal(result.frequency, frequency)
    assert_allclose(result.power[::20], naive.power(*data, frequency[::20]), rtol=0, atol=1e-8)
    regular = grid in ("linspace", "arange", "descending", "coarse", "narrow")
    assert bool(result._scan.grid.step) == regular


NEAR = 10.0 ** -np.arange(2, 14, 2)
_rng = np.random.default_rng(1)
NEARLY_SINGULAR = {
    "zero frequency": (_rng.random(12), NEAR),
    "Nyquist": (np.arange(12.0), 0.5 - NEAR),
    "alias of zero": (np.arange(12.0), 3 + NEAR),
    "clump": (np.append(_rng.uniform(-1e-5, 1e-5, 11), 1000), [1e-4, 0.0123, 0.5, 1, 7.7]),
    "two clumps": (_rng.uniform(0, 1e-4, 12) + 100 * (np.arange(12) % 2), [1e-4, 0.0123, 1, 7.7]),
}


@pytest.mark.parametrize("case", NEARLY_SINGULAR)
def test_nearly_singular_fits_are_exact(case):
    t, frequency = NEARLY_SINGULAR[case]
    _, y, dy = noisy_curve(len(t))
    expected = naive.exact_power(t, y, dy, frequency)
    assert_allclose(fa.lomb_scargle(t, y, dy, frequency=frequency).power, expected, 0, 1e-9)
    for start, power in zip(frequency, expected):  # and at the start of a long regular grid
        regular = fa.lomb_scargle(t, y, dy, frequency=start + 1e-3 * np.arange(2000))
        assert regular.power[0] == pytest.approx(power, abs=1e-8)


@pytest.mark.parametrize("heavy", [1, 2])
@pytest.mark.parametrize("ratio", [1e-3, 1e-6])
def test_dominant_weights_are_exact(heavy, ratio):
    t, y, dy = noisy_curve(12)
    t += 2_460_000
    dy[:heavy] *= ratio
    frequency = np.linspace(0.01, 5, 2001)
    power = fa.lomb_scargle(t, y, dy, frequency=frequency).power
    assert_allclose(power[::500], naive.exact_power(t, y, dy, frequency[::500]), rtol=0, atol=1e-8)


@given(st.integers(0, 2**32), st.integers(4, 40), st.floats(0, 3), st.floats(-5, -1))
def test_transforms_agree_with_direct_sums(seed, points, scatter, log_jitter):
    rng = np.random.default_rng(seed)
    t = rng.choice(500, points, replace=False) + rng.normal(0, 10**log_jitter, points)
    dy = np.exp(rng.normal(0, scatter, points))
    y = rng.normal(np.sin(t), dy)
    frequency, order = np.linspace(0, 2, 4001), rng.permutation(4001)
    regular = fa.lomb_scargle(t, y, dy, frequency=frequency).power
    direct = fa.lomb_scargle(t, y, dy, frequency=frequency[order]).power
    assert_allclose(regular[order], direct, rtol=0, atol=1e-8)
    assert regular.min() >= 0
    assert regular.max() <= 1


@given(st.lists(st.integers(0, 9), min_size=1, max_size=200), st.sampled_from([0.0, 0.7, 1.0]))
def test_summits_are_the_high_local_maxima(heights, share):
    for power in (heights, heights * 100):  # the longer has more than the first buffer holds
        assert summits(np.array(power, float), share).tolist() == naive.summits(power, share)
