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
    if sample.patch_starts is not None:
        return _plant_patches(sample, workers)
    forest = Forest(build_tree(sample.points, workers), _ONE_ROOT)
    if sample.weights is None:
        return forest
    return forest.with_weights(in_tree_order(forest.tree, sample.weights))


def _plant_patches(sample: Sample, workers: int | None) -> Forest:
    """Each tree is copied into its place as soon as it is built, so that few are held twice."""
    patches = sample.patch_rows()
    n_leaves = np.array([max(-(-(rows.stop - rows.start) // LEAF_SIZE), 1) for rows in patches])
    first_leaves = np.append(0, n_leaves.cumsum())
    roots = np.append(0, (2 * n_leaves - 1).cumsum())
    n_points, n_axes = sample.points.shape
    whole = _blank(n_points, n_axes, int(first_leaves[-1]), int(roots[-1]))
    weights = NOTHING if sample.weights is None else aligned_zeros(whole.coordinates.shape[1])

    def grow(patch: int) -> None:
        rows, nodes = patches[patch], slice(roots[patch], roots[patch + 1])
        leaves = slice(first_leaves[patch], first_leaves[patch + 1])
        positions = slice(leaves.start * LEAF_SIZE, leaves.stop * LEAF_SIZE)
        tree = build_tree(sample.points[rows], 1)
        whole.coordinates[:, positions] = tree.coordinates
        whole.order[rows] = tree.order + rows.start
        whole.start[nodes] = tree.start + positions.start
        whole.stop[nodes] = tree.stop + positions.start
        whole.left[nodes] = np.where(tree.left, tree.left + nodes.start, 0)
        whole.right[nodes] = np.where(tree.right, tree.right + nodes.start, 0)
        whole.low[nodes], whole.high[nodes] = tree.low, tree.high
        whole.leaves[leaves] = tree.leaves + nodes.start
        if sample.weights is not None:
            weights[positions] = in_tree_order(tree, sample.weights[rows])

    run_chunks(grow, range(len(patches)), workers)
    forest = Forest(whole, roots[:-1])
    return forest.with_weights(weights) if len(weights) else forest


def _blank(n_points: int, n_axes: int, n_leaves: int, n_nodes: int) -> Tree:
    start, stop, left, right = np.empty((4, n_nodes), np.int64)
    low, high = np.empty((2, n_nodes, n_axes))
    order, leaves = np.empty(n_points, np.int64), np.empty(n_leaves, np.int64)
    coordinates = aligned_zeros((n_axes, n_leaves * LEAF_SIZE))
    return Tree(coordinates, order, start, stop, left, right, low, high, leaves)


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
