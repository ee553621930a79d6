import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import LANES

pytestmark = pytest.mark.twin


@helper(inline=True)
def cube(v):
    return v * v * v


def test_float_vectors_agree_with_numpy():
    @kernel(cached=False)
    def run(x, y, out):
        a, b = simd.load(x, 0, 8), simd.load(y, 0, 8)
        simd.store(out, 0, 2 * a - b / 3.0 + cube(-a))
        simd.store(out, 8, simd.where((a < b) & ~(a > 0.5), abs(a), 7))
        simd.store(out, 16, simd.minimum(a, b) + simd.maximum(a, 0))
        simd.store(out, 24, simd.fma(simd.sqrt(abs(a)), simd.floor(b), simd.rint(a)))
        a += simd.lane_numbers(np.float64, 8)
        simd.store(out, 32, simd.shuffle(a, b, (0, 8, 1, 9, 2, 10, 3, 11)))
        return simd.total(b), simd.smallest(b), simd.largest(b), b[2], simd.count(b > 0)

    x, y = np.random.default_rng(1).normal(size=(2, 8))
    out = np.empty((5, 8))
    assert_allclose(run(x, y, out), [y.sum(), y.min(), y.max(), y[2], (y > 0).sum()])
    expected = [
        2 * x - y / 3 - x**3,
        np.where((x < y) & ~(x > 0.5), abs(x), 7),
        np.minimum(x, y) + np.maximum(x, 0),
        np.sqrt(abs(x)) * np.floor(y) + np.rint(x),
        np.column_stack([x + np.arange(8), y]).ravel()[:8],
    ]
    assert_allclose(out, expected, rtol=1e-14)


def test_integer_vectors_agree_with_numpy():
    @kernel(cached=False)
    def run(keys, table, mixed, halves, picked):
        k = simd.load(keys, 0)
        simd.prefetch(table, 1000)
        simd.store(mixed, 0, (k ^ (k >> 30)) * np.uint64(0xBF58476D1CE4E5B9))
        simd.store(halves, 0, simd.reinterpret(k, np.uint32))
        scratch = simd.stack_array(LANES, np.float64)
        simd.store(scratch, 0, simd.gather(table, k & 7) * simd.splat(2.0))
        simd.store(picked, 0, simd.convert(simd.load(scratch, 0), np.float32))
        return simd.bits((k & 1) == 1)

    keys = np.random.default_rng(2).integers(2**64, size=LANES, dtype=np.uint64)
    table = np.arange(8.0) ** 2
    mixed, halves = np.empty_like(keys), np.empty(2 * LANES, np.uint32)
    picked = np.empty(LANES, np.float32)
    odd = run(keys, table, mixed, halves, picked)
    assert odd == sum(int(key & 1) << lane for lane, key in enumerate(keys))
    assert_array_equal(mixed, (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9))
    assert_array_equal(halves, keys.view(np.uint32))
    assert_array_equal(picked, 2 * table[keys & 7])


def test_bounds_checking_covers_the_whole_vector():
    @numba.njit(boundscheck=True)
    def run(x, start):
        return simd.total(simd.load(x, start))

    assert run(np.ones(LANES), 0) == LANES
    for start in (1, -1):
        with pytest.raises(IndexError):
            run(np.ones(LANES), start)


def test_aligned_zeros_start_on_a_cache_line():
    for shape in (1, 3, (5, 7)):
        array = simd.aligned_zeros(shape, np.float32)
        assert array.ctypes.data % 64 == 0
        assert_array_equal(array, np.zeros(shape))


def test_each_constant_keeps_its_own_width():
    @kernel(cached=False)
    def run(x):
        return (
            simd.total(simd.load(x, 0)),
            simd.total(simd.load(x, 0, 16)) + simd.total(simd.load(x, 0, 2)),
            simd.total(simd.splat(1.0, 32)) + simd.total(simd.splat(1.0, 2)),
            simd.total(simd.lane_numbers(np.int64, 4)) + simd.total(simd.lane_numbers(np.int64, 2)),
            len(simd.stack_array(100, np.int64)) + len(simd.stack_array(3, np.int64)),
        )

    assert run(np.ones(16)) == (LANES, 18, 34, 7, 103)


def test_masks_as_integers():
    @kernel(cached=False)
    def run(values, limit, kept):
        some = simd.load(values, 0, 32)
        within = simd.at_most(some, limit)
        simd.store(kept, 0, simd.where(simd.mask_of(within, 32), some, 0.0))
        return within, simd.size_of(within), simd.at_most(limit, some)

    values, kept = np.random.default_rng(1).integers(1, 6, 32) * 1.0, np.empty(32)
    values[[3, 30]] = np.nan, np.inf
    below, above = (int(mask @ 2 ** np.arange(32)) for mask in (values <= 3, values >= 3))
    assert run(values, 3.0, kept) == (below, below.bit_count(), above)
    assert_array_equal(kept, np.where(values <= 3, values, 0))
