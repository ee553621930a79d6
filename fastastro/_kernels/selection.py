"""Find order statistics without sorting."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.compress import compress


@helper
def select_pair(values: np.ndarray, rank: int, scratch: np.ndarray) -> tuple[float, float]:
    """``np.sort(values)[rank : rank + 2]``, in linear time if the values are in random order.

    None may be NaN. Each round counts the values on either side of a pivot, and packs the side
    that is wanted into ``scratch``, both without a branch.
    """
    ceiling = np.inf  # the least value that has been dropped from above
    while True:
        pivot = _pivot(values, rank)
        below = up_to = 0
        for i in range(len(values)):
            below += values[i] < pivot
            up_to += values[i] <= pivot
        if rank < below:
            ceiling = pivot
            _pack(values, pivot, False, scratch)
            values = scratch[:below]
        elif rank >= up_to:
            rank -= up_to
            _pack(values, pivot, True, scratch)
            values = scratch[: len(values) - up_to]
        elif rank + 1 < up_to:
            return pivot, pivot
        else:
            for value in values:
                larger = value if value > pivot else np.inf
                ceiling = larger if larger < ceiling else ceiling
            return pivot, ceiling


@helper(inline=True)
def _pivot(values: np.ndarray, rank: int) -> float:
    """Any value will do, but for a rank in a tail the extreme of a few drops more."""
    n = len(values)
    if n >= 16 and 8 * rank < n:
        return simd.smallest(simd.load(values, n - 8, 8))
    if n >= 16 and 8 * rank > 7 * n:
        return simd.largest(simd.load(values, n - 8, 8))
    return values[n - 1]


@helper(inline=True)
def _pack(values: np.ndarray, pivot: float, above: bool, kept: np.ndarray) -> None:
    """Copy the values on one side of the pivot to the front of ``kept``, which may be them."""
    count, whole = 0, len(values) - len(values) % LANES
    for start in range(0, whole, LANES):
        some = simd.load(values, start)
        wanted = some > pivot if above else some < pivot
        simd.store(kept, count, compress(some, wanted))
        count += simd.count(wanted)
    for value in values[whole:]:
        kept[count] = value
        count += value > pivot if above else value < pivot
