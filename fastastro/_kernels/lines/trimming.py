"""The concentration steps of least trimmed squares."""

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.selection import select_pair


@kernel
def concentrate(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    kept: int,
    steps: int,
    scratch: np.ndarray,
    lines: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Refit each ``(intercept, slope)`` to its ``kept`` nearest rows, while that lowers its loss.

    The loss is the weighted sum of squares of those rows before the last refit, or infinite if
    they share one x. ``scratch`` has two rows, each a vector longer than the data.
    """
    n = len(x)
    squares = scratch[0, :n]
    for k in range(len(lines)):
        losses[k] = np.inf
        for _ in range(steps):
            for i in range(n):
                squares[i] = weights[i] * (y[i] - lines[k, 0] - lines[k, 1] * x[i]) ** 2
            loss = _trim(squares, weights, kept, scratch[1])
            intercept, slope = _least_squares(x, y, squares)
            if not (loss < losses[k] and np.isfinite(slope)):
                break
            lines[k, 0], lines[k, 1], losses[k] = intercept, slope, loss


@helper
def _trim(squares: np.ndarray, weights: np.ndarray, kept: int, scratch: np.ndarray) -> float:
    """Sum the least squares, and replace each by its row's weight if it is one of them, or by 0."""
    n = len(squares)
    for i in range(n):  # rows ascend in x, and selection is slow on values that are in order
        scratch[i] = squares[i]
    for i in range(n - 1, 0, -1):
        other = (np.uint64(i * 2654435761 & 0xFFFFFFFF) * np.uint64(i + 1)) >> np.uint64(32)
        scratch[i], scratch[other] = scratch[other], scratch[i]
    greatest = select_pair(scratch[:n], kept - 1, scratch)[0]
    ties, loss = kept, 0.0
    for i in range(n):
        ties -= squares[i] < greatest
    for i in range(n):
        tied = (squares[i] == greatest) & (ties > 0)
        inside = (squares[i] < greatest) | tied
        ties -= tied
        loss += min(squares[i], greatest) * inside
        squares[i] = weights[i] * inside
    return loss


@helper(fastmath=("reassoc",))
def _least_squares(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    total = x_sum = y_sum = xx = xy = 0.0
    for i in range(len(x)):
        total += weights[i]
        x_sum += weights[i] * x[i]
        y_sum += weights[i] * y[i]
    x_mean, y_mean = x_sum / total, y_sum / total
    for i in range(len(x)):
        xx += weights[i] * (x[i] - x_mean) ** 2
        xy += weights[i] * (x[i] - x_mean) * (y[i] - y_mean)
    slope = xy / xx if xx > 1e-28 * total * x_mean**2 else np.nan
    return y_mean - slope * x_mean, slope
