"""Share rows with limits among the cells of a grid, until the shares agree with the result.

A row lies in a box, whose edges are in units of cells and need not be whole. The probability of a
box comes from a cumulative table at its four corners, and so costs the same at any size.
"""

import numpy as np

from fastastro._kernels.jit import helper, kernel


@helper(inline=True)
def _locate(table: np.ndarray, u: float, v: float) -> tuple[int, int, float, float]:
    i, j = min(int(u), table.shape[0] - 2), min(int(v), table.shape[1] - 2)
    return i, j, u - i, v - j


@helper(inline=True)
def _read(table: np.ndarray, u: float, v: float) -> float:
    i, j, s, t = _locate(table, u, v)
    near = table[i, j] * (1 - t) + table[i, j + 1] * t
    return near * (1 - s) + (table[i + 1, j] * (1 - t) + table[i + 1, j + 1] * t) * s


@helper(inline=True)
def _write(table: np.ndarray, u: float, v: float, amount: float) -> None:
    """The transpose of `_read`."""
    i, j, s, t = _locate(table, u, v)
    table[i, j] += amount * (1 - s) * (1 - t)
    table[i, j + 1] += amount * (1 - s) * t
    table[i + 1, j] += amount * s * (1 - t)
    table[i + 1, j + 1] += amount * s * t


@kernel
def redistribute(
    boxes: np.ndarray, detections: np.ndarray, rounds: int, tables: np.ndarray, counts: np.ndarray
) -> None:
    """Improve ``counts``, the rows in each cell, by so many rounds of expectation-maximisation.

    A box is (left, right, bottom, top, rows in it). ``tables`` is scratch: two grids of corners,
    zero on entry.
    """
    below, claims = tables[0], tables[1]
    width, height = counts.shape
    for _ in range(rounds):
        for i in range(width):
            column = 0.0
            for j in range(height):
                column += counts[i, j]
                below[i + 1, j + 1] = below[i, j + 1] + column
                claims[i + 1, j + 1] = 0
        for box in range(len(boxes)):
            left, right, bottom, top = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
            inside = _read(below, right, top) - _read(below, left, top)
            inside -= _read(below, right, bottom) - _read(below, left, bottom)
            claim = boxes[box, 4] / inside
            _write(claims, right, top, claim)
            _write(claims, left, top, -claim)
            _write(claims, right, bottom, -claim)
            _write(claims, left, bottom, claim)
        for i in range(width, 0, -1):
            column = 0.0
            for j in range(height, 0, -1):
                column += claims[i, j]
                claims[i, j] = column + (claims[i + 1, j] if i < width else 0.0)
                shared = counts[i - 1, j - 1] * max(claims[i, j], 0.0)
                counts[i - 1, j - 1] = detections[i - 1, j - 1] + shared
