"""The median of each band."""

import numpy as np

from fastastro._kernels.jit import kernel
from fastastro._kernels.selection import select_pair

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's
_HALF = np.uint64(32)


@kernel
def run_medians(
    values: np.ndarray, offsets: np.ndarray, medians: np.ndarray, scratch: np.ndarray
) -> None:
    """The median of each run. They are shuffled, since selection is slow on a trend's values."""
    for run in range(len(medians)):
        part, state = values[offsets[run] : offsets[run + 1]], np.uint64(0)
        for index in range(len(part)):
            state = state * _MULTIPLIER + _INCREMENT
            other = ((state >> _HALF) * np.uint64(index + 1)) >> _HALF
            scratch[index] = scratch[other]
            scratch[other] = part[index]
        low, high = select_pair(scratch[: len(part)], (len(part) - 1) // 2, scratch)
        medians[run] = low if len(part) % 2 else 0.5 * low + 0.5 * high
