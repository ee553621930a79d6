from unittest.mock import patch

import astropy.units as u
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from tests.naive import spatial as naive

ODD_RADII = [-np.inf, -1, -0.0, 0, 1e-320, 1e-160, 1e-9, 1e160, 1e300, np.inf]


def assert_equals_brute_force(points, radii, **options):
    counts, weighted = naive.pairs_within(points, radii, **options)
    result = fa.pairs_within(points, radii, **options)
    assert_array_equal(result.counts, counts)
    assert_allclose(result.weighted, weighted, rtol=1e-12)


@pytest.mark.twin
@pytest.mark.parametrize("dimensions", [1, 2, 3, 4, 9])
@pytest.mark.parametrize("boxsize", [None, 8.0])
@pytest.mark.parametrize("lattice", [False, True])
def test_equals_brute_force(dimensions, boxsize, lattice, either_path):
    rng = np.random.default_rng(1)
    places = rng.uniform(0, 8, (500, dimensions))
    points, others = np.split(np.floor(places) if lattice else places, [300])
    radii = rng.permutation([*ODD_RADII, *np.sqrt(np.arange(40)), 2, 2, 7, 20])
    assert_equals_brute_force(points, radii, boxsize=boxsize)
    assert_equals_brute_force(points, radii[radii < 3], others=others, boxsize=boxsize)
    assert_equals_brute_force(points, radii, weights=rng.random(300), boxsize=boxsize)
    assert_equals_brute_force(points, [5], others=others, other_weights=rng.random(200))


@pytest.mark.twin
@given(
    n=st.integers(0, 150),
    radii=st.lists(st.sampled_from(ODD_RADII) | st.floats(0, 4), min_size=1, max_size=4),
    most_points=st.sampled_from([0, 512]),
)
def test_any_few_radii(n, radii, most_points):
    points = np.random.default_rng(n).integers(0, 6, (n, 2)) / 2
    with patch("fastastro._kernels.pairs.direct.MOST_POINTS", most_points):
        assert_equals_brute_force(points, radii)


def test_without_accumulating_a_pair_goes_to_the_smallest_radius_that_holds_it(either_path):
    points, weights = [[0, 0], [3, 0], [0, 4]], [1e20, 1, 1e-20]
    result = fa.pairs_within(points, [5, 3, 1, 3, 9], weights=weights, cumulative=False)
    assert result.counts.tolist() == [2, 1, 0, 0, 0]
    result = fa.pairs_within(points, [3, 4, 5], weights=weights, cumulative=False)
    assert result.weighted.tolist() == [1e20, 1, 1e-20]


def test_the_correlation_dimension_of_a_sheet_is_two():
    sheet = np.random.default_rng(2).random((20_000, 2)) @ [[1, 0, 1, 0], [0, 1, 0, 1]]
    result = fa.pairs_within(sheet, [0.005, 0.01, np.inf])
    assert_allclose(np.log2(result.counts[1] / result.counts[0]), 2, atol=0.05)
    assert result.counts[2] == result.total == 20_000 * 19_999 / 2


def test_units():
    radii = [999, 1001, np.inf] * u.pc
    result = fa.pairs_within([[0], [1]] * u.kpc, radii, weights=[2, 3] * u.Msun)
    assert_allclose(result.radii, radii)
    assert_array_equal(result.weighted, [0, 6, 6] * u.Msun**2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radii": []}, "radii must be a list"),
        ({"radii": np.zeros((2, 2))}, "radii must be a list"),
        ({"radii": np.arange(10_001.0)}, "radii must be a list of 1 to 10,000"),
        ({"radii": np.array([np.nan, np.inf])}, "radii holds"),
        ({"radii": [np.nan, np.inf]}, "radii holds"),
        ({"weights": np.array([1.0, -1.0])}, "weights is negative"),
        ({"weights": np.array([1, np.inf]), "signed_weights": True}, "weights is NaN"),
        ({"weights": np.ones(3)}, "weights has 3 rows"),
        ({"other_weights": np.ones(2)}, "without others"),
        ({"others": np.ones((2, 3))}, "others must have shape"),
        ({"others": np.full((2, 2), np.nan)}, "others is NaN"),
        ({"boxsize": np.array([3.0, 0.0])}, "boxsize must be"),
        ({"boxsize": np.ones(3)}, "boxsize must be"),
        ({"workers": 0}, "workers"),
    ],
)
def test_plain_arrays_are_checked_like_any_others(options, message):
    with pytest.raises(fa.InputError, match=message):
        fa.pairs_within(**{"points": np.eye(2), "radii": 1.0, **options})
