"""Add the weights of a batch of pairs to the sums at each radius.

Indices are unsigned, which spares the test for a negative one.
"""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.ripley.job import ROOM, Batch, Bins
from fastastro._kernels.simd import LANES

UNEVENNESS = 1e-7  # in steps: how far radii may be from even, for a division to find the bin


@helper
def tally(bins: Bins, n_usable: int, batch: Batch, count: int, sums: np.ndarray) -> int:
    """Count the weights at the first ``n_usable`` radii, and give the steps taken.

    Each goes under the parabolas that cover it. If there are none it goes into its bin, and comes
    out again after the last usable one, for a running total.
    """
    indices = simd.stack_array(ROOM, np.int32)
    if not (bins.step and _divide(bins, batch.distances, count, indices)):
        _look_up(bins, batch.distances, count, indices)
    if bins.half_width:
        return _smooth(bins, batch, count, indices, sums[:n_usable])
    for pair in range(np.uint64(count)):
        sums[np.uint32(indices[pair])] += batch.weights[pair]
    if n_usable < len(bins.radii):
        leaving = 0.0
        for pair in range(np.uint64(count)):
            leaving += batch.weights[pair]
        sums[n_usable] -= leaving
    return count


@helper(inline=True)
def _divide(bins: Bins, distances: np.ndarray, count: int, indices: np.ndarray) -> bool:
    """Find the bins of even radii, unless a distance is too close to one of them to tell."""
    inverse, closest, before = 1 / bins.step, simd.splat(1.0), bins.radii[0] - bins.step
    lanes = simd.lane_numbers(np.float64)
    for pair in range(0, count, LANES):
        steps = simd.maximum((simd.load(distances, pair) - before) * inverse, 0.5)
        simd.store(indices, pair, simd.convert(steps, np.int32))
        gap = abs(steps - simd.rint(steps))
        closest = simd.minimum(simd.where(lanes < count - pair, gap, 1.0), closest)
    return simd.smallest(closest) > 2 * UNEVENNESS


@helper(inline=True)
def _look_up(bins: Bins, distances: np.ndarray, count: int, indices: np.ndarray) -> None:
    for pair in range(np.uint64(count)):
        distance = distances[pair]
        index = np.uint64(bins.first[np.uint64(np.int64(distance * bins.scale))])
        while bins.radii[index] < distance:
            index += np.uint64(1)
        indices[pair] = index


@helper(inline=True)
def _smooth(bins: Bins, batch: Batch, count: int, indices: np.ndarray, sums: np.ndarray) -> int:
    steps, inverse = count, 1 / bins.half_width
    for pair in range(np.uint64(count)):
        for index in range(np.uint64(indices[pair]), np.uint64(len(sums))):
            gap = (bins.radii[index] - batch.distances[pair]) * inverse
            if gap >= 2:
                break
            sums[index] += batch.weights[pair] * gap * (2 - gap)
            steps += 1
    return steps
