import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.simd.compress import compress
from fastastro._kernels.simd.saturate import narrow_unordered, saturated_difference

pytestmark = pytest.mark.twin


@kernel(cached=False)
def keep_positive(values, kept):
    end = 0
    for start in range(0, len(values), simd.LANES):
        some = simd.load(values, start)
        simd.store(kept, end, compress(some, some > 0))
        end += simd.count(some > 0)
    return end


@kernel(cached=False)
def narrow(values, amount, narrowed):
    simd.store(
        narrowed, 0, narrow_unordered(saturated_difference(simd.load(values, 0, 32), amount))
    )


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_compress_filters_in_order(dtype):
    values = np.random.default_rng(1).integers(-(2**50), 2**50, 8000).astype(dtype)
    kept = np.empty_like(values)
    assert_array_equal(kept[: keep_positive(values, kept)], values[values > 0])


@pytest.mark.parametrize(("wide", "half"), [(np.int32, np.int16), (np.int16, np.int8)])
@pytest.mark.parametrize("amount", [-5, 5])
def test_differences_and_narrowing_clip(wide, half, amount):
    ends, limits = np.iinfo(wide), np.iinfo(half)
    values = np.array([ends.min, ends.max, *np.linspace(-2, 2, 30) * limits.max], wide)
    narrowed = np.empty(32, half)
    narrow(values, amount, narrowed)
    expected = np.clip(values.astype(int) - amount, limits.min, limits.max)
    assert_array_equal(np.sort(narrowed), np.sort(expected))
