import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import cKDTree

from fastastro._core.neighbors import kth_distance, nearest
from fastastro._core.tree import build_tree
from tests.naive import cluster as naive


@pytest.mark.twin
@given(
    n=st.integers(0, 300),
    m=st.none() | st.integers(0, 100),
    dimensions=st.integers(1, 6),
    k=st.sampled_from([1, 2, 7, 15, 16, 32, 33, 120]),
    levels=st.sampled_from([1, 4, 2**40]),
    periodic=st.booleans(),
)
def test_neighbours_are_those_of_a_stable_sort(n, m, dimensions, k, levels, periodic):
    drawn = np.random.default_rng(n).integers(levels, size=(n + (m or 0), dimensions)) / levels
    points, queries = drawn[:n], None if m is None else drawn[n:]
    sides = np.ones(dimensions) if periodic else None
    tree = build_tree(points, None)
    distances, rows = naive.nearest(points, k, queries, sides)
    found = nearest(tree, k, queries, sides=sides)
    assert_array_equal(found[0], distances)
    assert_array_equal(found[1], rows)
    assert_array_equal(kth_distance(tree, k, queries, sides=sides), distances[:, -1])


@pytest.mark.parametrize("boxsize", [None, 1.0])
def test_threads_agree_with_scipy(boxsize):
    points, queries = np.random.default_rng(1).random((2, 40_000, 3))
    sides = None if boxsize is None else np.full(3, boxsize)
    distances, rows = nearest(build_tree(points, 3), 4, queries, sides=sides, workers=3)
    expected = cKDTree(points, boxsize=boxsize).query(queries, 4)
    assert_allclose(distances, expected[0], rtol=1e-12)
    assert_array_equal(rows, expected[1])


def test_a_neighbour_at_exactly_the_limit_is_within_it():
    points = np.random.default_rng(2).random((200, 3))
    tree = build_tree(points, None)
    distances, rows = nearest(tree, 3)
    for within in distances[:30, 1]:
        found = nearest(tree, 3, within=within)
        assert_array_equal(found[0], np.where(distances <= within, distances, np.inf))
        assert_array_equal(found[1], np.where(distances <= within, rows, -1))


def test_identical_points_are_not_all_compared():
    distances, rows = nearest(build_tree(np.ones((200_000, 2)), None), 2)
    assert not distances.any()
    assert_array_equal(rows[:4], [[1, 2], [0, 2], [0, 1], [0, 1]])


@pytest.mark.twin
@pytest.mark.parametrize("k", [95, 96, 599, 600])
def test_the_distance_to_a_far_neighbour(k):
    points = np.random.default_rng(3).random((600, 2))
    assert_array_equal(
        kth_distance(build_tree(points, None), k), naive.nearest(points, k)[0][:, -1]
    )
