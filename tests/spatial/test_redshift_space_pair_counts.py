from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from astropy.cosmology import FlatLambdaCDM
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro._kernels.pairs.rulers import LINEAR, LOGARITHMIC, STEPS, ruler_of
from fastastro.spatial import comoving_positions
from tests.naive import spatial as naive

_rng = np.random.default_rng(1)
POINTS = fa.simulate.clustered_points(500, width=2, boxsize=40, rng=_rng)
OTHERS = _rng.uniform(0, 40, (300, 3))
WEIGHTS, OTHER_WEIGHTS = _rng.lognormal(size=500), _rng.lognormal(size=300)
LATTICE = np.indices((7, 7, 7)).reshape(3, -1).T.astype(float)
BINS = {
    "even": (np.linspace(0, 15, 16), np.linspace(0, 1, 31)),
    "inner": (np.linspace(3, 12, 4), np.linspace(0.2, 0.8, 3)),
    "logarithmic": (np.geomspace(0.3, 15, 12), np.geomspace(0.05, 1, 5)),
    "uneven": (np.linspace(0, 3.8, 25) ** 2, np.linspace(0, 1, 30) ** 1.5),
}


def assert_equals_twin(points, edges, second, cylinder, line_of_sight, **options):
    found = fa.redshift_space_pair_counts(
        points,
        edges,
        **{"pi_edges" if cylinder else "mu_edges": second},
        line_of_sight=line_of_sight,
        mean_separation=True,
        **options,
    )
    counts, weighted, separation, weighted_separation = naive.redshift_space_sums(
        points, edges, second, cylinder, line_of_sight, **options
    )
    assert_array_equal(found.counts, counts)
    assert_allclose(found.weighted, weighted, rtol=1e-12)
    assert_allclose(np.nan_to_num(found.mean_separation) * counts, separation, rtol=1e-9)
    means = np.nan_to_num(found.weighted_mean_separation)
    assert_allclose(means * weighted, weighted_separation, rtol=1e-9)


@pytest.mark.twin
@pytest.mark.parametrize("bins", BINS)
@pytest.mark.parametrize("cylinder", [False, True])
@pytest.mark.parametrize("line_of_sight", ["x", "y", "z", "midpoint", "bisector"])
def test_equals_trying_every_pair(bins, cylinder, line_of_sight):
    edges, second = BINS[bins]
    given = (edges, second * 18 if cylinder else second, cylinder, line_of_sight)
    box = {"boxsize": np.array([40.0, 41, np.inf])} if line_of_sight in "xyz" else {}
    assert_equals_twin(POINTS, *given, weights=WEIGHTS, **box)
    assert_equals_twin(POINTS[:99], *given, weights=WEIGHTS[:99], **box)
    assert_equals_twin(POINTS[:50] - 15, *given, others=OTHERS[:70] - 15, weights=WEIGHTS[:50])
    assert_equals_twin(POINTS - 15, *given, others=OTHERS - 15, other_weights=OTHER_WEIGHTS)


@pytest.mark.twin
@pytest.mark.parametrize("line_of_sight", ["midpoint", "bisector"])
@pytest.mark.parametrize("distance", [0, 60, 3000])
def test_long_thin_cylinders_lose_no_pair(line_of_sight, distance):
    points = np.random.default_rng(2).normal(0, [3, 3, 25], (900, 3)) + np.eye(3)[2] * distance
    assert_equals_twin(points, [0, 0.5, 1], [0, 30, 80], True, line_of_sight)


@pytest.mark.twin
@pytest.mark.parametrize("edges", [[0, 1, 2, 3], [1, 2, 4], [0, 1, 3]])
@pytest.mark.parametrize("boxsize", [None, 8.0])
def test_a_lattice_on_the_edges(edges, boxsize):
    assert_equals_twin(LATTICE, edges, edges, True, "y", boxsize=boxsize)
    assert_equals_twin(LATTICE, edges, [0, 0.25, 0.5, 0.75, 1], False, "z", boxsize=boxsize)


@pytest.mark.twin
@pytest.mark.parametrize("edges", [np.linspace(0, 7, 301), np.geomspace(1e-5, 7, 60)])
def test_pairs_a_hair_from_each_edge(edges):
    offsets = np.geomspace(1e-12, 1e-4, 17)
    lengths = np.outer(edges[1:], 1 + np.concatenate([offsets, -offsets])).ravel()
    for direction in np.eye(3)[[0, 2]]:
        others = np.outer(lengths, direction)
        bins = (edges, [0, 1]) if direction[0] else ([0, 1], edges)
        assert_equals_twin(np.zeros((1, 3)), *bins, True, "z", others=others)


@pytest.mark.twin
@given(
    st.lists(st.tuples(*[st.integers(0, 9)] * 3), max_size=70),
    st.lists(st.integers(0, 5), min_size=2, max_size=5, unique=True),
    st.booleans(),
    st.sampled_from([0, 100]),
)
def test_any_small_catalog(points, edges, cylinder, most_points):
    edges = np.sort(edges) * 1.0
    second = edges if cylinder else edges / 8
    points = np.reshape(points, (-1, 3)) * 1.0
    with patch("fastastro._kernels.pairs.direct_grid.MOST_POINTS", most_points):
        assert_equals_twin(points, edges, second, cylinder, "x", boxsize=10)


def test_usual_edges_need_no_search():
    kinds = [ruler_of(each**2) for each in (np.linspace(0, 1, 241), np.geomspace(0.01, 80, 49))]
    assert [ruler.kind for ruler in kinds] == [LINEAR, LOGARITHMIC]
    assert all(ruler.doubt < STEPS / 1000 for ruler in kinds)


@pytest.mark.parametrize("line_of_sight", ["z", "midpoint", "bisector"])
def test_bins_of_mu_add_up_to_the_isotropic_count(line_of_sight):
    """With coincident points, a pair along the line of sight, and two through the observer."""
    awkward = [[0, 0, 5], [0, 0, 5], [0, 0, 7], [0, 0, -5], [0, 0, 0], [0, 0, 0], [0, 0, 1e-20]]
    points, edges = np.vstack([POINTS - 20, awkward]), np.linspace(0, 12, 5)
    found = fa.redshift_space_pair_counts(
        points, edges, mu_edges=np.linspace(0, 1, 8), line_of_sight=line_of_sight
    )
    assert_array_equal(found.counts.sum(axis=1), fa.pair_counts(points, edges).counts)


@pytest.mark.parametrize("first_edge", [0, 1e-25])
def test_the_angle_of_a_very_close_pair(first_edge, either_path):
    points = [[0, 0, 0], [0.8e-22, 0, 0.6e-22]]
    found = fa.redshift_space_pair_counts(
        points, [first_edge, 1], mu_edges=[0, 1 / 3, 2 / 3, 1], line_of_sight="z"
    )
    assert found.counts.tolist() == [[0, 1, 0]]


def test_2dflens_counts_equal_corrfuncs(data):
    """Corrfunc 2.5.3, with the distances of ``FlatLambdaCDM(100, 0.31).comoving_distance``::

    DDsmu_mocks(1, 1, 1, 1.0, 3, [1, 10, 40], ra, dec, distance, is_comoving_dist=True)
    DDrppi_mocks(0, 1, 1, 40.0, [0.1, 2, 20], ra, dec, distance, weight, *randoms,
                 is_comoving_dist=True, weight_type="pair_product")  # summed to 20 and to 40
    """
    galaxies, randoms = (
        pd.read_parquet(data / "galaxies" / f"2dflens_{name}.parquet")
        for name in ("galaxies", "randoms")
    )
    points, others = (
        comoving_positions(each.ra, each.dec, each.redshift, cosmology=FlatLambdaCDM(100, 0.31))
        for each in (galaxies, randoms)
    )
    found = fa.redshift_space_pair_counts(
        points, [1, 10, 40], mu_edges=np.linspace(0, 1, 4), line_of_sight="midpoint"
    )
    assert (2 * found.counts).tolist() == [[6662, 6724, 7968], [121242, 122856, 133654]]
    found = fa.redshift_space_pair_counts(
        points,
        [0.1, 2, 20],
        pi_edges=[0, 20, 40],
        line_of_sight="midpoint",
        others=others,
        weights=galaxies.weight,
        other_weights=randoms.weight,
    )
    assert found.counts.tolist() == [[4392, 4222], [357526, 355398]]
    assert_allclose(
        found.weighted, [[419.6603831, 409.64722525], [36673.5706622, 36168.8366635]], rtol=1e-10
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mu_edges": None}, "give either mu_edges"),
        ({"pi_edges": [0, 1]}, "give either mu_edges"),
        ({"mu_edges": [-1, 0, 1]}, "cosines from 0 to 1"),
        ({"mu_edges": 10}, "cosines from 0 to 1"),
        ({"mu_edges": [0, 1, 0.5]}, "mu_edges must start at zero or above and increase"),
        ({"line_of_sight": "los"}, "line_of_sight must be one of"),
        ({"line_of_sight": "midpoint", "boxsize": 40}, "needs an observer"),
        ({"boxsize": [40, 40, 9]}, "edges reach 5.0, past half"),
        ({"mu_edges": None, "pi_edges": [0, 30], "boxsize": [90, 90, 50]}, "pi_edges reach 30"),
        ({"mu_edges": np.linspace(0, 1, 1001), "edges": np.arange(200)}, "199,000 bins"),
        ({"points": POINTS[:, :2]}, r"shape \(n, 3\)"),
    ],
)
def test_bad_input(options, message):
    usual = {"points": POINTS, "edges": [0, 5], "mu_edges": [0, 1], "line_of_sight": "z"}
    with pytest.raises(fa.InputError, match=message):
        fa.redshift_space_pair_counts(**usual | options)
