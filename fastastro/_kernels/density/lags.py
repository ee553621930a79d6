"""The histogram of all differences between points on a line, by way of a sparse regular grid."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.simd import LANES


@kernel
def spread_on_grid(
    x: np.ndarray, weights: np.ndarray, step: float, nodes: np.ndarray, node_weights: np.ndarray
) -> int:
    """Share each ascending point's weight between the two nearest multiples of ``step``.

    Only the nodes that get a share are listed, at most two a point, so gaps cost nothing. They are
    numbered in floats, which a far outlier cannot overflow. Gives their count.
    """
    count, point, scale = 0, 0, 1 / step
    while point < len(x):
        cell = np.floor(x[point] * scale)
        whole, upper = weights[point], weights[point] * (x[point] * scale - cell)
        point += 1
        while point < len(x) and x[point] * scale - cell < 1:
            whole += weights[point]
            upper += weights[point] * (x[point] * scale - cell)
            point += 1
        if count and nodes[count - 1] == cell:
            node_weights[count - 1] += whole - upper
        else:
            nodes[count], node_weights[count] = cell, whole - upper
            count += 1
        nodes[count], node_weights[count] = cell + 1, upper
        count += 1
    return count


@kernel(fastmath=("contract",))
def add_lags(
    nodes: np.ndarray, weights: np.ndarray, start: int, stop: int, histogram: np.ndarray
) -> None:
    """Add up, by lag, the products of these nodes' weights with their own and later ones.

    The number of lags is a multiple of `LANES`.
    """
    n_lags = len(histogram)
    for node in range(start, stop):
        last = node + n_lags - 1
        if last < len(nodes) and nodes[last] - nodes[node] == n_lags - 1:  # no gap in between
            for lag in range(0, n_lags, LANES):
                products = weights[node] * simd.load(weights, node + lag)
                simd.store(histogram, lag, simd.load(histogram, lag) + products)
            continue
        for other in range(node, min(last + 1, len(nodes))):
            distance = nodes[np.uint64(other)] - nodes[node]
            if not distance < n_lags:
                break
            histogram[np.uint64(np.int64(distance))] += weights[node] * weights[np.uint64(other)]
