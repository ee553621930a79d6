"""Walk the tree outwards from a leaf, and tell what lies within reach.

Boxes and points go through the same unfused arithmetic. Rounding is monotonic, so a box never
contradicts a point in it, and a pair at exactly ``eps`` is judged as scikit-learn judges it.
Powers other than 1, 2 and infinity round less kindly, and get an allowance instead.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd.elementary import exp, log
from fastastro._kernels.tree import LEAF_SIZE, Tree

_POWER_ROUNDING = 1e-13


class Reach(NamedTuple):
    """Points are neighbours if the parts of their distance, one an axis, are within ``limit``.

    ``sides`` is each axis's period, which is infinite in open space.
    """

    limit: float
    sides: np.ndarray
    periodic: bool
    power: float
    eps: float


def reach_of(eps: float, power: float, sides: np.ndarray) -> Reach:
    """For Python: a Minkowski distance of at most ``eps``, with no root to take."""
    limits = {1.0: eps, 2.0: eps * eps, np.inf: eps}
    periodic = bool(min(sides) < np.inf)
    return Reach(limits.get(power, 1 + _POWER_ROUNDING), sides, periodic, power, eps)


@helper(inline=True)
def is_plain(reach: Reach) -> bool:
    """Whether distances are Euclidean, and space is open."""
    return reach.power == 2.0 and not reach.periodic


@helper(inline=True)
def as_plain(reach: Reach) -> Reach:
    """A plain ``reach`` as constants, for a kernel to pass to a second copy of its walk.

    The compiler strips that copy of the other cases, and so can keep its sums in registers.
    """
    return Reach(reach.limit, reach.sides, False, 2.0, reach.eps)


@helper(inline=True)
def _add_part(reach: Reach, total: Any, gap: Any) -> Any:
    if reach.power == 2.0:
        return total + gap * gap
    if reach.power == 1.0:
        return total + abs(gap)
    if reach.power == np.inf:
        return simd.maximum(total, abs(gap))
    return total + _raised(abs(gap) / reach.eps, reach.power)


@helper
def _raised(fraction: Any, power: float) -> Any:
    """A power of the gap in units of ``eps``, in which it cannot overflow where it matters."""
    return exp(power * log(simd.minimum(simd.maximum(fraction, 1e-300), 2.0)))


@helper(inline=True)
def start_walk(tree: Tree, own: int, stack: np.ndarray) -> int:
    """Stack nodes that hold all the points, with the leaf ``own`` on top; give its depth."""
    node = depth = 0
    while node != own:
        left, right = tree.left[node], tree.right[node]
        stack[depth] = right if own < right else left
        node = left if own < right else right
        depth += 1
    stack[depth] = own
    return depth


@helper(inline=True)
def box_distances(tree: Tree, reach: Reach, one: int, other: int) -> tuple[float, float]:
    """Bounds on the sum of the parts, from any point of one node to any of another."""
    least = most = simd.splat(0.0, 1)
    for axis in range(len(reach.sides)):
        above = tree.low[np.uint64(one), axis] - tree.high[np.uint64(other), axis]
        below = tree.low[np.uint64(other), axis] - tree.high[np.uint64(one), axis]
        gap, span = max(above, below, 0.0), -min(above, below)
        side = reach.sides[axis]
        if reach.periodic and side < np.inf:
            gap, span = min(gap, side - span), min(span, side - gap)
        least = _add_part(reach, least, simd.splat(gap, 1))
        most = _add_part(reach, most, simd.splat(span, 1))
    return least[0], most[0]


@helper(inline=True)
def near_box(tree: Tree, reach: Reach, start: int, node: int) -> int:
    """The points of the leaf at position ``start`` that reach the box of ``node``."""
    total = simd.splat(0.0, LEAF_SIZE)
    for axis in range(len(reach.sides)):
        values = simd.load(tree.coordinates, axis * tree.coordinates.shape[1] + start, LEAF_SIZE)
        low, high = tree.low[np.uint64(node), axis], tree.high[np.uint64(node), axis]
        gap = values - simd.minimum(simd.maximum(values, low), high)
        if reach.periodic and reach.sides[axis] < np.inf:
            around = reach.sides[axis] + simd.minimum(values - high, low - values)
            gap = simd.minimum(around, abs(gap))
        total = _add_part(reach, total, gap)
    return simd.at_most(total, reach.limit)


@helper(inline=True)
def near_point(tree: Tree, reach: Reach, start: int, position: int) -> int:
    """The points of the leaf at position ``start`` that reach one point."""
    total = simd.splat(0.0, LEAF_SIZE)
    for axis in range(len(reach.sides)):
        values = simd.load(tree.coordinates, axis * tree.coordinates.shape[1] + start, LEAF_SIZE)
        gap = values - tree.coordinates[axis, np.uint64(position)]
        if reach.periodic and reach.sides[axis] < np.inf:
            gap = simd.minimum(reach.sides[axis] - abs(gap), abs(gap))
        total = _add_part(reach, total, gap)
    return simd.at_most(total, reach.limit)
