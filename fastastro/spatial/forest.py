"""The trees of a sample: one for each of its patches, laid end to end in the arrays of one."""

from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree, in_tree_order
from fastastro._kernels.simd import aligned_zeros
from fastastro.spatial.samples import NOTHING, Sample

_ONE_ROOT = np.zeros(1, np.int64)


class Forest(NamedTuple):
    """The trees, with any weights in tree order and the sum of those in each node."""

    tree: Tree
    roots: np.ndarray
    weights: np.ndarray = NOTHING
    node_weights: np.ndarray = NOTHING

    @property
    def size(self) -> int:
        """The number of points."""
        return len(self.tree.order)

    def with_weights(self, ordered: np.ndarray) -> "Forest":
        """The forest with weights that are in tree order, and zero in the padding."""
        in_leaves = np.append(ordered.reshape(-1, LEAF_SIZE).sum(axis=1), 0.0)
        # Each node is summed afresh: a difference of running sums would lose light nodes.
        ranges = np.column_stack([self.tree.start, self.tree.stop + LEAF_SIZE - 1]) // LEAF_SIZE
        in_nodes = np.add.reduceat(in_leaves, ranges.ravel())[::2].copy()
        return self._replace(weights=ordered, node_weights=in_nodes)

    def weighted(self) -> "Forest":
        """The forest with weights, which are 1 if it had none."""
        if len(self.weights):
            return self
        return self.with_weights((self.tree.coordinates[0] < np.inf).astype(float))

    def depths(self) -> np.ndarray:
        """Each position's distance from the origin."""
        x, y, z = self.tree.coordinates
        return np.sqrt(x * x + y * y + z * z)


def plant(sample: Sample, workers: int | None) -> Forest:
    """The forest of a sample, which is one tree if it has no patches."""
    if sample.patch_starts is None:
        tree, weights = _grow(sample, slice(None), workers)
        forest = Forest(tree, _ONE_ROOT)
    else:
        grown = run_chunks(lambda rows: _grow(sample, rows, 1), sample.patch_rows(), workers)
        forest = _joined([tree for tree, _ in grown], sample.patch_starts)
        weights = np.concatenate([weights for _, weights in grown])
    return forest.with_weights(weights) if len(weights) else forest


def _grow(sample: Sample, rows: slice, workers: int | None) -> tuple[Tree, np.ndarray]:
    tree = build_tree(sample.points[rows], workers)
    return tree, NOTHING if sample.weights is None else in_tree_order(tree, sample.weights[rows])


def _joined(trees: list[Tree], first_rows: np.ndarray) -> Forest:
    parts = Tree(*zip(*trees))
    roots = np.cumsum([0] + [len(tree.start) for tree in trees])
    positions = np.cumsum([0] + [tree.coordinates.shape[1] for tree in trees])
    coordinates = aligned_zeros((len(trees[0].coordinates), int(positions[-1])))

    def shifted(arrays: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        return np.concatenate([each + shift for each, shift in zip(arrays, shifts)])

    has_children = np.concatenate(parts.left) > 0
    tree = Tree(
        np.concatenate(parts.coordinates, axis=1, out=coordinates),
        shifted(parts.order, first_rows),
        shifted(parts.start, positions),
        shifted(parts.stop, positions),
        shifted(parts.left, roots) * has_children,
        shifted(parts.right, roots) * has_children,
        np.concatenate(parts.low),
        np.concatenate(parts.high),
        shifted(parts.leaves, roots),
    )
    return Forest(tree, roots[:-1])


def patches_in_reach(first: Forest, second: Forest, sides: np.ndarray, reach: float) -> np.ndarray:
    """Whether each patch of one forest and each of another may hold a pair within ``reach``.

    The steps are those of the kernels' `node_bounds`, so the rounding is too.
    """
    if len(first.roots) == 1:
        return np.ones((1, 1), bool)
    (a, i), (b, j) = (
        (each.tree, np.flatnonzero(each.tree.stop[each.roots] > each.tree.start[each.roots]))
        for each in (first, second)
    )
    one, other = first.roots[i, np.newaxis], second.roots[j]
    nearest = np.zeros((len(i), len(j)))
    for axis, side in enumerate(sides):
        ahead = b.low[other, axis] - a.high[one, axis]
        behind = a.low[one, axis] - b.high[other, axis]
        gap = np.maximum(np.maximum(ahead, behind), 0)
        nearest += np.minimum(gap, side + np.minimum(ahead, behind)) ** 2
    in_reach = np.zeros((len(first.roots), len(second.roots)), bool)
    in_reach[np.ix_(i, j)] = nearest < reach
    return in_reach
