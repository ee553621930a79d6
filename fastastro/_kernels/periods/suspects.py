"""Pick from a rough spectrum the frequencies that must be fitted directly."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.lomb_scargle.rough import lowered

_RUN = 64  # nearly every run of this many values holds none, and is passed over whole
_TIED_SHARE = 1 - 1e-9


@helper
def list_unsure(rough: np.ndarray, indices: np.ndarray) -> int:
    """List the powers for which there is no bound, and return how many there are."""
    count = 0
    for run in range(0, len(rough), _RUN):
        if run + _RUN > len(rough) or simd.bits(simd.load(rough, run, _RUN) < 0):
            for index in range(run, min(run + _RUN, len(rough))):
                indices[count] = index
                count += rough[index] < 0
    return count


@helper
def list_suspects(
    rough: np.ndarray,
    own: tuple[int, int],
    error: float,
    share: float,
    found: np.ndarray,
    heights: np.ndarray,
    indices: np.ndarray,
) -> tuple[float, int]:
    """Guess a level that the wanted summits reach, and list all that could be a summit above it.

    They are sought in the span ``own``. Wanted are as many as ``heights`` holds, within ``share``
    of the highest. It returns the level and the list's length, and leaves ``heights`` empty again.
    """
    (start, stop), bar, least, count = own, 0.0, 0.0, 0
    for run in range(start, stop, _RUN):
        if run + _RUN > stop or simd.largest(simd.load(rough, run, _RUN)) >= least:
            for index in range(run, min(run + _RUN, stop)):
                height = np.float64(rough[np.uint64(index)])
                if height >= least:
                    indices[count], count = index, count + 1
                    if height >= bar and height >= _higher_neighbour(rough, index):
                        enter(found, heights, 0.0, height)
                        bar = max(heights[-1], share * heights[0])
                        least = lowered(lowered(bar, error), error)
    kept = 0
    for each in range(count):
        index = int(indices[each])
        if rough[index] >= least:
            indices[kept] = index
            kept += rough[index] >= lowered(lowered(_higher_neighbour(rough, index), error), error)
    for rank in range(len(heights)):
        heights[rank] = -1
    return lowered(bar, error), kept


@helper(inline=True)
def _higher_neighbour(rough: np.ndarray, index: int) -> np.float64:
    before, after = rough[index - (index > 0)], rough[index + (index + 1 < len(rough))]
    return np.float64(before if before > after else after)


@helper
def enter(found: np.ndarray, heights: np.ndarray, frequency: float, height: float) -> None:
    """Put a summit in its place among the highest. Of ties, the first stays ahead."""
    rank = len(heights)
    while rank and heights[rank - 1] < _TIED_SHARE * height:
        rank -= 1
        if rank + 1 < len(heights):
            found[rank + 1], heights[rank + 1] = found[rank], heights[rank]
    if rank < len(heights):
        found[rank], heights[rank] = frequency, height
