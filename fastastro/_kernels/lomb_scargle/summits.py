"""Find the high local maxima of a spectrum in one pass."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel

_RUN = 32  # nearly every run of this many values is too low, and is passed over whole


@kernel
def find_summits(power: np.ndarray, share: float, indices: np.ndarray) -> int:
    """List the local maxima that reach ``share`` of the highest, and return how many there are.

    An end of the spectrum can be one, and a plateau counts at its start. If ``indices`` proves too
    short, the answer is -1.
    """
    size, found, top = len(power), 0, 0.0
    for start in range(0, size, _RUN):
        if start + _RUN <= size and simd.largest(simd.load(power, start, _RUN)) < share * top:
            continue
        for index in range(start, min(start + _RUN, size)):
            height = power[index]
            rises = index == 0 or height > power[index - 1]
            if height >= share * top and rises and height >= power[min(index + 1, size - 1)]:
                if found == len(indices):
                    return -1
                indices[found], top = index, max(top, height)
                found += 1
    kept = 0
    for each in range(found):
        indices[kept] = indices[each]
        kept += power[indices[each]] >= share * top
    return kept
