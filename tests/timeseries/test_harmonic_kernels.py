"""The kernels for harmonics and bands, against exact arithmetic and against each other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import fastastro as fa
from fastastro._kernels import nufft
from fastastro._kernels.lomb_scargle.unrolled import MOST_UNROLLED
from fastastro.timeseries import harmonic_spectrum
from tests.naive import timeseries_harmonics as naive

pytestmark = pytest.mark.twin

_rng = np.random.default_rng(1)
N = 18
MODELS = {"terms": (3, None), "bands": (1, np.arange(N) % 3), "both": (2, np.arange(N) // 7)}
NEAR = np.array([1e-2, 1e-5, 1e-9])
NEARLY_SINGULAR = {
    "zero frequency": (_rng.random(N), [0.2, 0, *NEAR]),
    "a third of the sampling": (np.arange(N) * 1.0, 1 / 3 - NEAR),
    "Nyquist": (np.arange(N) * 1.0, [0.25, 0.5, *(0.5 - NEAR[:2])]),
    "alias of zero": (np.arange(N) * 1.0, [3, *(3 + NEAR)]),
    "nightly": (_rng.choice(900, N, replace=False) + _rng.normal(0, 0.02, N), [0.5, 1, 1.0001, 2]),
    "clump": (np.append(_rng.uniform(-1e-3, 1e-3, N - 1), 1000), [1e-4, 0.0123, 1, 7.7]),
    "two clumps": (_rng.uniform(0, 1e-2, N) + 100 * (np.arange(N) % 2), [0.0123, 1, 7.7]),
    "repeated": (np.repeat(_rng.random(N), [1, 2, 0] * 6), [0.1, 5]),
}


def noisy_curve(size):
    return fa.simulate.light_curves(1, epochs=(size, size), rng=0)[1:4]


def both_ways(t, y, dy, frequency, **model):
    """The power at a few frequencies: summed directly, and each at the start of a regular grid."""
    grids = [start + 1e-3 * np.arange(3000) for start in frequency]
    yield [fa.lomb_scargle(t, y, dy, frequency=each, **model).power for each in frequency]
    yield [fa.lomb_scargle(t, y, dy, frequency=grid, **model).power[0] for grid in grids]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("case", NEARLY_SINGULAR)
def test_nearly_singular_fits_are_exact(case, model):
    (t, frequency), (nterms, bands) = NEARLY_SINGULAR[case], MODELS[model]
    _, y, dy = noisy_curve(N)
    expected = naive.exact_power(t, y, dy, frequency, nterms, bands)
    for power in both_ways(t, y, dy, frequency, nterms=nterms, bands=bands):
        assert_allclose(power, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("heavy", "ratio"), [(1, 1e-3), (2, 1e-6), (5, 1e-4), (12, 1e-30)])
def test_dominant_weights_are_exact(heavy, ratio, model):
    (t, y, dy), (nterms, bands) = noisy_curve(N), MODELS[model]
    t += 2_460_000
    dy[:heavy] *= ratio
    expected = naive.exact_power(t, y, dy, [0.01, 4.3], nterms, bands)
    for power in both_ways(t, y, dy, [0.01, 4.3], nterms=nterms, bands=bands):
        assert_allclose(power, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize(("nterms", "bands"), [(2, None), (6, None), (3, np.arange(48) // 20)])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.1, 0), (0.1, 2_460_000.3), (86400, 1e9)])
def test_columns_that_differ_by_rounding_alone_are_dropped(nterms, bands, scale, offset):
    """At every twenty-fourth of the sampling rate, the times fall on a few phases."""
    _, y, dy = noisy_curve(48)
    options = {"nterms": nterms, "bands": bands}
    expected = fa.lomb_scargle(np.arange(48) * 24, y, dy, frequency=np.arange(25) / 576, **options)
    frequency = np.linspace(0, 1, 2401) / scale
    power = fa.lomb_scargle(np.arange(48) * scale + offset, y, dy, frequency=frequency, **options)
    assert_allclose(power.power[::100], expected.power, rtol=0, atol=1e-6)
    if bands is None:  # with two phases, the fit is the mean of each
        halves = [np.average(y[k::2], weights=dy[k::2] ** -2) for k in (0, 1)]
        left, whole = (y - np.tile(halves, 24)) / dy, (y - np.average(y, weights=dy**-2)) / dy
        assert power.power[1200] == pytest.approx(1 - left @ left / (whole @ whole), abs=1e-6)
        assert power.power[2400] < 1e-20


@given(
    st.integers(0, 2**32), st.integers(1, 6), st.integers(1, 5), st.floats(0, 3), st.floats(-5, -1)
)
def test_transforms_agree_with_direct_sums(seed, nterms, n_bands, scatter, log_jitter):
    rng = np.random.default_rng(seed)
    points = 3 * n_bands + 2 * nterms + rng.integers(30)
    t = rng.choice(500, points, replace=False) + rng.normal(0, 10**log_jitter, points)
    dy = np.exp(rng.normal(0, scatter, points))
    y = rng.normal(np.sin(t), dy)
    options = {"nterms": nterms, "bands": rng.integers(n_bands, size=points)}
    frequency, order = np.linspace(0, 2, 801), rng.permutation(801)
    regular = fa.lomb_scargle(t, y, dy, frequency=frequency, **options).power
    direct = fa.lomb_scargle(t, y, dy, frequency=frequency[order], **options).power
    assert_allclose(regular[order], direct, rtol=0, atol=1e-8)
    assert 0 <= regular.min() <= regular.max() <= 1


@pytest.mark.parametrize("bands", [None, np.arange(60) % 2])
def test_the_most_terms_are_exact(bands):
    data = noisy_curve(60)
    expected = naive.exact_power(*data, [3e-4, 0.7], 20, bands)
    for power in both_ways(*data, [3e-4, 0.7], nterms=20, bands=bands):
        assert_allclose(power, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("nterms", range(2, MOST_UNROLLED + 2))
@pytest.mark.parametrize("points", [14, 200])
def test_unrolled_sizes_and_the_next_agree_with_direct_sums(points, nterms):
    data, frequency = noisy_curve(points), np.linspace(0, 3, 7001)
    power = fa.lomb_scargle(*data, frequency=frequency, nterms=nterms).power
    some = np.append(np.arange(0, 7001, 7), 17)
    direct = fa.lomb_scargle(*data, frequency=frequency[some], nterms=nterms).power
    assert_allclose(power[some], direct, rtol=0, atol=1e-9)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
@pytest.mark.parametrize("points", [101, 2 * nufft.TILE + 3])
def test_bands_may_straddle_tiles_parts_and_blocks(points, order, monkeypatch):
    monkeypatch.setattr(harmonic_spectrum, "_PART_COST", 1)
    monkeypatch.setattr(harmonic_spectrum, "_MOST_BYTES", 1)
    data, frequency = noisy_curve(points), np.linspace(0.1, 0.7, 5001)[order]
    options = {"nterms": 2, "bands": np.arange(points) % 5 // 2}
    power = fa.lomb_scargle(*data, frequency=frequency, **options).power
    some = np.append(np.arange(0, 5001, 100), 17)
    direct = fa.lomb_scargle(*data, frequency=frequency[some], **options).power
    assert_allclose(power[some], direct, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "frequency",
    [np.linspace(0, 3, 20_001), np.linspace(3, 0, 3001), np.geomspace(1e-4, 3, 201)],
    ids=["regular", "descending", "irregular"],
)
@pytest.mark.parametrize("points", [37, nufft.TILE + 3])
def test_the_window_is_the_direct_sum(points, frequency):
    t, _, dy = noisy_curve(points)
    power = fa.window_function(t, dy, frequency=frequency).power
    assert_allclose(power[::50], naive.window(t, dy, frequency[::50]), rtol=0, atol=1e-9)
