"""The costs of k-medoids, from distances that are computed as they are needed.

Centres come as ``(blocks, d, WIDE)``, one in each lane. ``power`` is 1, 2 or infinity.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel

WIDE = 16  # lanes in several registers, whose chains of additions then overlap


class Nearest(NamedTuple):
    """Each point's nearest medoid, its distance, and the distance of the next nearest."""

    medoid: np.ndarray
    first: np.ndarray
    second: np.ndarray


@helper(inline=True, fastmath=("contract",))
def _distances(points: np.ndarray, row: int, centres: np.ndarray, power: float) -> Any:
    total = simd.splat(0.0, WIDE)
    for axis in range(points.shape[1]):
        step = simd.load(centres, axis * WIDE, WIDE) - points[row, axis]
        if power == 2:
            total += step * step
        elif power == 1:
            total += abs(step)
        else:
            total = simd.maximum(total, abs(step))
    return simd.sqrt(total) if power == 2 else total


@kernel
def find_nearest(
    points: np.ndarray, medoids: np.ndarray, count: int, power: float, out: Nearest
) -> None:
    """Fill ``out`` for the first ``count`` of ``medoids``."""
    distances = simd.stack_array(WIDE, np.float64)
    for row in range(len(points)):
        medoid, first, second = 0, np.inf, np.inf
        for block in range(len(medoids)):
            simd.store(distances, 0, _distances(points, row, medoids[block], power))
            for lane in range(min(WIDE, count - block * WIDE)):
                distance = distances[lane]
                medoid = block * WIDE + lane if distance < first else medoid
                first, second = min(first, distance), min(second, max(first, distance))
        out.medoid[row], out.first[row], out.second[row] = medoid, first, second


@kernel
def add_costs(
    points: np.ndarray, candidates: np.ndarray, power: float, nearest: Nearest, costs: np.ndarray
) -> None:
    """Add the points' distances to ``costs``, of shape ``(blocks, k + 1, WIDE)``.

    Its last row gets their total once a candidate has joined the medoids, and row ``m`` what is
    added to that if medoid ``m`` then leaves. So one distance serves all ``k`` swaps (Schubert &
    Rousseeuw 2021, Information Systems 101, 101804).
    """
    for block in range(len(candidates)):
        centres, cost = candidates[block], costs[block]
        joined = simd.splat(0.0, WIDE)
        for row in range(len(points)):
            distance = _distances(points, row, centres, power)
            kept = simd.minimum(distance, nearest.first[row])
            joined += kept
            slot = nearest.medoid[row] * WIDE
            loss = simd.minimum(distance, nearest.second[row]) - kept
            simd.store(cost, slot, simd.load(cost, slot, WIDE) + loss)
        slot = (len(cost) - 1) * WIDE
        simd.store(cost, slot, simd.load(cost, slot, WIDE) + joined)
