"""The terms that a density estimate adds up, a vector at a time."""

import math
from typing import Any, NamedTuple

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd.elementary import rough_exp2

WIDE = 16  # lanes in several registers, whose chains of multiplications then overlap
NEGLIGIBLE = 4e-9  # the share of a Gaussian sum that may be left out
# The fast Gaussian sums are off by less than 3e-14 of the total weight. That is 3e-9 of a sum of at
# least this share of it; a smaller sum is taken point by point.
TRUSTED = 1e-5
_HALF_LOG2_E = 0.5 / math.log(2)


class Compact(NamedTuple):
    """The kernel ``1 - linear * u - quadratic * u**2``, out to ``u = distance / radius = 1``."""

    radius: float
    linear: float
    quadratic: float


@helper(inline=True)
def gaussian(squared: Any, offset: float) -> Any:
    """``exp(-(squared - offset) / 2)``. An offset keeps a sum of far points from underflowing."""
    return rough_exp2((offset - squared) * _HALF_LOG2_E)


@helper(inline=True)
def compact(kernel: Compact, squared: Any) -> Any:
    """The kernel's height at ``u**2 = squared``."""
    height = 1.0 - kernel.quadratic * squared
    if kernel.linear:
        height -= kernel.linear * simd.sqrt(squared)
    return simd.where(squared <= 1.0, height, 0.0)
