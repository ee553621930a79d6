"""SciPy's k-d trees, counting their neighbours with `fastastro.pairs_within`."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.spatial import KDTree as _KDTree
from scipy.spatial import cKDTree as _Tree

from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro.compat._masks import mask_of
from fastastro.spatial.samples import MOST_BINS
from fastastro.spatial.within import pairs_within

_FEW_POINTS = 32  # so few that counting each pair twice is quicker than adding the self-pairs
_STEPS_A_SEARCH, _STEPS_A_BUILT_POINT = 200, 6  # a step is the time that SciPy takes over a pair


def count_neighbors(
    tree: Any, other: Any, r: Any, p: float = 2.0, weights: Any = None, cumulative: bool = True
) -> Any:
    """`scipy.spatial.KDTree.count_neighbors` as a function, for any two of SciPy's trees.

    Ordered pairs at a distance of at most ``r`` count, a point's with itself included. Other
    metrics than ``p=2``, more than 10,000 radii, and a few points' short reach into a large tree
    are left to SciPy.
    """
    if not (isinstance(tree, _Tree) and isinstance(other, _Tree)):
        raise TypeError("tree and other must be k-d trees; build them with KDTree(points)")
    if tree.m != other.m:
        raise InputError(f"other has {other.m} dimensions but this tree has {tree.m}; match them")
    given = np.asarray(r, float)
    if given.ndim > 1:
        raise InputError(f"r must be a radius or a list of them; got shape {given.shape}")
    radii = given if given.ndim else given.reshape(1)
    if not cumulative and np.count_nonzero(radii[1:] < radii[:-1]):
        raise InputError("r must be non-decreasing unless cumulative is true; sort it")
    if not isinstance(weights, tuple):
        if weights is not None and other is not tree:
            raise InputError("weights must be a tuple when the trees differ; give one for each")
        weights = weights, weights
    found = None
    if p == 2 and 0 < len(radii) <= MOST_BINS and not _is_a_glance(tree, other, radii):
        # SciPy has an answer, or an error of its own, for the weights that we refuse, such as NaN.
        with suppress(InputError):
            found = _count(tree, other, radii, weights, cumulative)
    if found is None:
        found = _count_with_scipy(tree, other, radii, p, weights, cumulative)
    if given.ndim:
        return found
    return found.item() if found.dtype.kind == "i" else found[0]


def _is_a_glance(tree: Any, other: Any, radii: np.ndarray) -> bool:
    """Whether a few points see so little of a large tree that building ours would take longer."""
    few, many = (tree, other) if tree.n < other.n else (other, tree)
    if few.n * _STEPS_A_SEARCH >= many.n * _STEPS_A_BUILT_POINT:
        return False
    if (tree.boxsize is None) != (other.boxsize is None):
        return False  # SciPy would not wrap the points
    width = 2 * max(float(radii.max()), 0.0)
    share = math.prod(width / side for side in (many.maxes - many.mins).tolist() if side > width)
    return few.n * (_STEPS_A_SEARCH + share * many.n) < many.n * _STEPS_A_BUILT_POINT


def _count(
    tree: Any, other: Any, radii: np.ndarray, weights: tuple, cumulative: bool
) -> np.ndarray:
    own, others_own = weights
    if tree.n > _FEW_POINTS and radii.item(radii.argmin()) > _span(tree, other):
        return _every_pair(tree, other, len(radii), weights, cumulative)
    sides, others = tree.boxsize, other.data
    if sides is not None:
        if np.count_nonzero(sides > 0) < len(sides):
            sides = np.where(sides > 0, sides, np.inf)  # SciPy leaves an axis of no length open
        if other is not tree and other.boxsize is None:
            others = np.where(sides < np.inf, others % sides, others)
    halved = other is tree and own is others_own and tree.n > _FEW_POINTS and _is_whole(own)
    found = pairs_within(
        tree.data,
        radii,
        others=None if halved else others,
        weights=own,
        other_weights=None if halved else others_own,
        signed_weights=True,
        boxsize=sides,
        cumulative=cumulative,
    )
    pairs = found.counts if own is None and others_own is None else np.asarray(found.weighted)
    if not halved:
        return pairs
    holds_zero = radii >= 0
    if not cumulative:
        holds_zero[holds_zero.argmax() + 1 :] = False
    return 2 * pairs + holds_zero * (tree.n if own is None else np.square(own, dtype=float).sum())


def _span(tree: Any, other: Any) -> float:
    """The diagonal of the box that holds both trees, and a little for rounding."""
    ends = zip(tree.mins.tolist(), other.mins.tolist(), tree.maxes.tolist(), other.maxes.tolist())
    return math.hypot(*(max(each) - min(each) for each in ends)) * (1 + 1e-12)


def _every_pair(tree: Any, other: Any, size: int, weights: tuple, cumulative: bool) -> np.ndarray:
    """The counts at radii that all hold every pair, which need no search."""
    total = 1
    for n, each in zip((tree.n, other.n), map(_zero_if_masked, weights)):
        if each is not None and each.shape != (n,):
            raise InputError(f"weights must hold one number for each of {n:,} points")
        total *= n if each is None else np.add.reduce(each, dtype=float)
    found = np.full(size, total)
    if not cumulative:
        found[1:] = 0
    return found


def _is_whole(weights: Any) -> bool:
    """Whether weights are of a kind that can have no masked row."""
    return weights is None or type(weights) is np.ndarray


def _zero_if_masked(weights: Any) -> Any:
    if _is_whole(weights):
        return weights
    mask = mask_of(weights)
    return np.where(False if mask is None else mask, 0, unpack("weights", weights).values)


def _count_with_scipy(
    tree: Any, other: Any, radii: np.ndarray, p: float, weights: tuple, cumulative: bool
) -> np.ndarray:
    """SciPy's own count, but not at negative radii, which it takes for positive ones or worse."""
    weights = tuple(map(_zero_if_masked, weights))
    wanted = radii >= 0
    if np.count_nonzero(wanted) == len(radii):
        return _Tree.count_neighbors(tree, other, radii, p, weights, cumulative)
    if np.isnan(radii).any():
        raise InputError("r holds a NaN; give numbers")
    some = _Tree.count_neighbors(tree, other, radii[wanted], p, weights, cumulative)
    found = np.zeros(len(radii), some.dtype)
    found[wanted] = some
    return found


class cKDTree(_Tree):
    """`scipy.spatial.cKDTree`, with a quicker `count_neighbors`."""

    def count_neighbors(
        self, other: Any, r: Any, p: float = 2.0, weights: Any = None, cumulative: bool = True
    ) -> Any:
        """The pairs of a point of this tree and one of ``other`` that are within ``r``."""
        return count_neighbors(self, other, r, p, weights, cumulative)


class KDTree(_KDTree, cKDTree):
    """`scipy.spatial.KDTree`, with a quicker `count_neighbors`."""

    count_neighbors = cKDTree.count_neighbors
