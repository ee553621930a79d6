"""The normal equations of a regression around each point, with bisquare weights."""

from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.pairs.job import after
from fastastro._kernels.tree import LEAF_SIZE, Tree

_BUDGET = 5_000_000  # products of two leaves' columns: some tens of milliseconds


@kernel(fastmath=("contract",))
def sum_products(
    tree: Tree,
    columns: np.ndarray,
    radii: np.ndarray,
    first: int,
    by_lane: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Fill ``sums`` for the positions from ``first`` on, and give how many the budget did.

    ``sums[0, a, b, i]`` is ``Σ w column_a column_b``, and ``sums[1]`` the same with ``w²``. Every
    column but the first, which is all ones, is taken less the point's own value, so that nothing
    cancels later. ``by_lane`` is zeroed scratch, ``(q, q, 2, LEAF_SIZE)`` for ``q`` columns.
    """
    q, steps = len(columns), 0
    for done in range(sums.shape[3]):
        if steps > _BUDGET:
            return done
        position, node = first + done, 0
        reach = max(radii[position] ** 2, 1e-300)  # a radius of zero still holds its duplicates
        while node < len(tree.start):
            if _squared_to_box(tree, position, node) < reach:
                if tree.left[node]:
                    node += 1  # its first child
                    continue
                _add_leaf(tree, columns, position, tree.start[node], reach, by_lane)
                steps += q * q
            node = after(tree, node)
        for a in range(q):
            for b in range(a + 1):
                for power in range(2):
                    place = ((a * q + b) * 2 + power) * LEAF_SIZE
                    total = simd.total(simd.load(by_lane, place, LEAF_SIZE))
                    sums[power, a, b, done] = sums[power, b, a, done] = total
                    simd.store(by_lane, place, simd.splat(0.0, LEAF_SIZE))
    return sums.shape[3]


@helper(inline=True)
def _squared_to_box(tree: Tree, position: int, node: int) -> float:
    squared = 0.0
    for axis in range(len(tree.coordinates)):
        value = tree.coordinates[axis, position]
        squared += max(tree.low[node, axis] - value, value - tree.high[node, axis], 0.0) ** 2
    return squared


@helper(fastmath=("contract",), inline=True)
def _add_leaf(
    tree: Tree, columns: np.ndarray, position: int, start: int, reach: float, by_lane: np.ndarray
) -> None:
    squared = simd.splat(0.0, LEAF_SIZE)
    for axis in range(len(tree.coordinates)):
        step = _centred(tree.coordinates, axis, start, position)
        squared += step * step
    taper = simd.where(squared < reach, 1.0 - squared * (1.0 / reach), 0.0)
    weight = taper * taper
    for a in range(len(columns)):
        weighted = weight * _centred(columns, a, start, position) if a else weight
        for b in range(a + 1):
            product = weighted * _centred(columns, b, start, position) if b else weighted
            place = (a * len(columns) + b) * 2 * LEAF_SIZE
            simd.store(by_lane, place, simd.load(by_lane, place, LEAF_SIZE) + product)
            place += LEAF_SIZE
            simd.store(by_lane, place, simd.load(by_lane, place, LEAF_SIZE) + product * weight)


@helper(inline=True)
def _centred(table: np.ndarray, row: int, start: int, position: int) -> Any:
    return simd.load(table, row * table.shape[1] + start, LEAF_SIZE) - table[row, position]
