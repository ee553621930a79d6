"""Load the end of an array that cannot be padded."""

from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

# The same on every CPU, so that a sum adds its terms in one order, and gives the same bits.
WIDTH = 8


@helper(inline=True)
def load_padded(values: np.ndarray, start: int, fill: float) -> Any:
    """`WIDTH` values from ``start`` on, with ``fill`` in the lanes that lie past the end."""
    if start + WIDTH <= len(values):
        return simd.load(values, start, WIDTH)
    rows = simd.lane_numbers(np.int64, WIDTH) + start
    inside = simd.gather(values, simd.minimum(rows, len(values) - 1))
    return simd.where(rows < len(values), inside, fill)
