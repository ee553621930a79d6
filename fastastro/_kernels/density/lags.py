"""The histogram of all differences between points on a line, by way of a sparse regular grid."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel

LAGS_AT_ONCE = 32  # whose sums stay in registers
_SPARSE = 12  # steps a node, beyond which it is quicker to take the pairs one by one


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


@kernel
def add_lags(
    nodes: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    window: np.ndarray,
    histogram: np.ndarray,
) -> None:
    """Add up, by lag, the products of these nodes' weights with their own and later ones.

    The number of lags is a multiple of `LAGS_AT_ONCE`, and ``window`` is scratch for twice as many.
    Each round takes the nodes in the first half of a window, whose partners all lie within it.
    """
    n_lags, middle, end = len(histogram), start, start
    while start < stop:
        while middle < stop and nodes[middle] - nodes[start] < n_lags:
            middle += 1
        while end < len(nodes) and nodes[end] - nodes[start] < len(window):
            end += 1
        if _SPARSE * (end - start) < len(window):
            _add_pairs(nodes[start:end], weights[start:end], middle - start, histogram)
        else:
            _add_window(nodes[start:end], weights[start:end], middle - start, window, histogram)
        start = middle


@helper(fastmath=("contract",))
def _add_pairs(nodes: np.ndarray, weights: np.ndarray, count: int, histogram: np.ndarray) -> None:
    for node in range(count):
        for other in range(node, len(nodes)):
            lag = nodes[np.uint64(other)] - nodes[node]
            if not lag < len(histogram):
                break
            histogram[np.uint64(np.int64(lag))] += weights[node] * weights[np.uint64(other)]


@helper(fastmath=("contract",))
def _add_window(
    nodes: np.ndarray, weights: np.ndarray, count: int, window: np.ndarray, histogram: np.ndarray
) -> None:
    """Lay the nodes out with zeros in their gaps, so that a node's partners load as vectors."""
    for step in range(len(window)):
        window[step] = 0.0
    for node in range(len(nodes)):
        window[np.int64(nodes[node] - nodes[0])] += weights[node]
    for lag in range(0, len(histogram), LAGS_AT_ONCE):
        sums = simd.load(histogram, lag, LAGS_AT_ONCE)
        for node in range(count):
            partners = simd.load(window, np.int64(nodes[node] - nodes[0]) + lag, LAGS_AT_ONCE)
            sums += weights[node] * partners
        simd.store(histogram, lag, sums)
