import inspect

import numpy as np
import pytest
import scipy.spatial
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro.compat.scipy import KDTree, cKDTree, count_neighbors

RADII = np.array([0, 0, 0.5, 1, 1, 2, 3, 5, 40, np.inf])


@pytest.mark.parametrize("n", [1, 20, 200, 700])
@pytest.mark.parametrize("dimensions", [1, 3, 5])
@pytest.mark.parametrize("box", ["none", "whole", "part"])
def test_equals_scipy_on_a_lattice(n, dimensions, box):
    rng = np.random.default_rng(n)
    boxsize = {"none": None, "whole": 8, "part": [0, *[8] * (dimensions - 1)]}[box]
    tree, other = (KDTree(rng.integers(0, 8, (n, dimensions)), boxsize=boxsize) for _ in "ab")
    w, v = rng.normal(size=(2, n))
    pairings = [(tree, each) for each in (None, w, list(w), (w, v), (None, v))]
    for partner, weights in [*pairings, (other, None), (other, (w, None)), (other, (w, v))]:
        for r, cumulative in (
            (RADII, False),
            (rng.permutation(RADII), True),
            (2, True),
            ([], True),
        ):
            given = (partner, r, 2, weights, cumulative)
            theirs = scipy.spatial.cKDTree.count_neighbors(tree, *given)
            ours = tree.count_neighbors(*given)
            assert type(ours) is type(theirs)
            assert np.shape(ours) == np.shape(theirs)
            assert_allclose(ours, theirs, rtol=1e-9)
            assert np.result_type(ours) == np.result_type(theirs)


@pytest.mark.parametrize("p", [1, 2, 3.5, np.inf])
@pytest.mark.parametrize("n", [10, 100])
def test_any_metric_and_no_pair_within_a_negative_radius(p, n):
    points = np.random.default_rng(1).random((n, 3))
    tree, radii = scipy.spatial.KDTree(points), np.array([-np.inf, -0.7, -0.1, 0, 0.4, 0.8])
    distances = np.linalg.norm(points[:, None] - points, p, axis=2).reshape(-1, 1)
    expected = (distances <= radii).sum(axis=0)
    assert_array_equal(count_neighbors(tree, tree, radii[::-1], p), expected[::-1])
    shells = count_neighbors(tree, tree, radii, p, cumulative=False)
    assert_array_equal(shells.cumsum(), expected)
    assert count_neighbors(tree, tree, -0.5, p) == 0


@pytest.mark.parametrize(("r", "by_scipy"), [(0.02, True), (0.6, False)])
def test_a_large_tree_is_not_built_again_for_a_glance_at_it(r, by_scipy):
    points = np.random.default_rng(2).random((20_000, 3))
    few, many, stages = KDTree(points[:30]), KDTree(points), []
    with fa.report_progress(lambda stage, *_: stages.append(stage)):
        found = [few.count_neighbors(many, r), many.count_neighbors(few, r)]
    assert found == [many.query_ball_point(points[:30], r, return_length=True).sum()] * 2
    assert bool(stages) != by_scipy


def test_more_radii_than_the_kernels_take():
    tree, radii = cKDTree(np.arange(5.0)[:, None]), np.linspace(0, 4, 20_001)
    assert tree.count_neighbors(tree, radii)[::5000].tolist() == [5, 13, 19, 23, 25]


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("n", [5, 50])
def test_a_masked_weight_drops_its_point(p, n):
    tree = KDTree(np.arange(n)[:, None])
    weights = np.ma.masked_equal([-999, *[2.0] * (n - 1)], -999)
    assert tree.count_neighbors(tree, 0, p, weights) == 4 * (n - 1)


def test_a_periodic_tree_wraps_the_points_of_an_open_one():
    tree, other = KDTree([[0.5]], boxsize=10), KDTree([[9.5], [29.5], [-15]])
    assert tree.count_neighbors(other, 1) == 2


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize(
    ("error", "options"),
    [
        (TypeError, {"other": np.eye(2)}),
        (ValueError, {"other": KDTree(np.eye(3))}),
        (ValueError, {"r": np.eye(2)}),
        (ValueError, {"r": [2, 1], "cumulative": False}),
        (ValueError, {"weights": [1, 1]}),
        (ValueError, {"weights": ([1, 1, 1], None)}),
    ],
)
def test_errors_are_of_scipys_types(error, options, p):
    for tree in (KDTree(np.eye(2)), scipy.spatial.KDTree(np.eye(2))):
        with pytest.raises(error):
            tree.count_neighbors(**{"other": KDTree(np.eye(2)), "r": 1, "p": p, **options})


@pytest.mark.parametrize("p", [1, 2])
def test_a_nan_radius_is_refused(p):
    with pytest.raises(ValueError, match="holds a NaN"):
        count_neighbors(KDTree([[0]]), KDTree([[0]]), [1, np.nan], p)


def test_the_classes_stand_in_for_scipys():
    assert issubclass(KDTree, scipy.spatial.KDTree)
    assert issubclass(KDTree, cKDTree)
    assert (KDTree([[0]]).leafsize, cKDTree([[0]]).leafsize) == (10, 16)
    ours, theirs = (
        [
            (each.name, each.default)
            for each in inspect.signature(tree.count_neighbors).parameters.values()
        ]
        for tree in (KDTree, scipy.spatial.KDTree)
    )
    assert ours == theirs


@pytest.mark.parametrize("r", [[0.3, 0.5], [2, 9], np.inf])
@pytest.mark.parametrize("cumulative", [False, True])
@pytest.mark.parametrize("odd", [None, 2.0, np.nan, np.inf])
def test_radii_that_hold_every_pair_and_weights_that_are_not_finite(r, cumulative, odd):
    rng = np.random.default_rng(0)
    tree = KDTree(rng.random((99, 3)))
    given = tree, r, 2, odd and np.r_[odd, rng.random(98)], cumulative
    ours, theirs = tree.count_neighbors(*given), scipy.spatial.KDTree.count_neighbors(tree, *given)
    assert type(ours) is type(theirs)
    assert_allclose(ours, theirs, strict=True)
