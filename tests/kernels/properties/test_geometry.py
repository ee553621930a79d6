import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro._core.sorting import sort_segments
from fastastro._core.tree import LEAF_SIZE, build_tree
from tests.kernels.properties.awkward import around
from tests.naive import ripley


@around(8, 32, 128)
def test_short_segments_are_sorted(case):
    values = case.moved(case.normal(3))
    expected = np.sort(values)
    sort_segments(values.ravel(), case.n * np.arange(4), workers=1)
    assert_array_equal(values, expected)


@around(LEAF_SIZE, 2 * LEAF_SIZE, 8 * LEAF_SIZE)
def test_a_tree_splits_its_points(case):
    points = case.moved(case.normal(3).T.copy())
    tree = build_tree(points, 1)
    held = [points[tree.order[start:stop]] for start, stop in zip(tree.start, tree.stop)]
    assert_array_equal(np.sort(tree.order), np.arange(case.n))
    assert_array_equal(
        [tree.low, tree.high], [[f(each, 0) for each in held] for f in (np.min, np.max)]
    )
    parent = np.flatnonzero(tree.left)
    axis = (tree.high - tree.low)[parent].argmax(axis=1)
    assert (tree.high[tree.left[parent], axis] <= tree.low[tree.right[parent], axis]).all()


@around(8, LEAF_SIZE)
def test_ripleys_k(case):
    points, radii = (
        case.on_lattice(case.rng.uniform(0, 8, (case.n, 2))),
        np.array([0, 0.25, 0.5, 1]),
    )
    square = np.array([(0, 0), (8, 0), (8, 8), (0, 8)])
    for corners in (square, np.vstack([square, [(-3, 5), (-1, 4), (-3, 3)]])):
        for correction in ("border", "translation", "isotropic"):
            expected = ripley.ripley_k(points, radii, corners, correction)
            window = fa.Polygon(case.moved(corners))
            got = fa.ripley_k(
                case.moved(points), radii * case.scale, window=window, correction=correction
            )
            assert_allclose(got.k / case.scale**2, expected, rtol=1e-7, err_msg=correction)


@around(128, 512)
def test_ripleys_k_on_either_side_of_its_short_cuts(case):
    points = case.on_lattice(case.rng.uniform(0, 8, (case.n, 2)))
    radii, offsets = np.array([0, 0.25, 1, 3]), abs(points - points[:, np.newaxis])
    weights = (1 - np.eye(case.n)) / np.prod(8 - np.minimum(offsets, 4), axis=-1)
    squares = np.sum(offsets**2, axis=-1)
    expected = [64**2 * weights[squares <= r * r].sum() / (case.n * (case.n - 1)) for r in radii]
    window = case.moved(np.array([(0, 8), (0, 8)]))
    got = fa.ripley_k(
        case.moved(points), radii * case.scale, window=window, correction="translation"
    )
    assert_allclose(got.k / case.scale**2, expected, rtol=1e-12)
