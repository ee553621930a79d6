"""The vector logarithm and exponential against NumPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_max_ulp

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.simd import elementary

pytestmark = pytest.mark.twin


@kernel(cached=False)
def apply(function, values):
    for start in range(0, len(values), simd.LANES):
        simd.store(values, start, function(simd.load(values, start)))


def test_log():
    rng = np.random.default_rng(0)
    x = np.concatenate([10 ** rng.uniform(-307, 308, 4000), 1 + rng.normal(size=4000) ** 9 / 1e6])
    expected = np.log(x)
    apply(elementary.log, x)
    assert_array_max_ulp(x, expected, 4)


def test_exp():
    x = np.concatenate([np.linspace(-708, 708, 7998), [-np.inf, np.inf]])
    expected = np.exp(np.clip(x, -708, 708))
    apply(elementary.exp, x)
    assert_array_max_ulp(x, expected, 4)


def test_rough_exp2():
    x = np.append(np.linspace(-1000, 1000, 7999) * 0.9999, -np.inf)
    expected = np.exp2(np.maximum(x, -1000))
    apply(elementary.rough_exp2, x)
    assert_allclose(x, expected, rtol=2e-10)
