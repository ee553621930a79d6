import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import angular_separation
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from tests.naive import spatial as naive

MAS = 1 / 3.6e6


def whole_sky(rng, n):
    return rng.uniform(-360, 720, n), np.degrees(np.arcsin(rng.uniform(-1, 1, n)))


@pytest.mark.twin
def test_agrees_with_astropy_over_the_whole_sky():
    ra, dec = whole_sky(np.random.default_rng(1), 1000)
    i, j = np.triu_indices(1000, 1)
    separations = np.degrees(angular_separation(*np.radians([ra[i], dec[i], ra[j], dec[j]])))
    edges = np.linspace(0, 180, 37)
    counts = fa.angular_pair_counts(ra, dec, edges).counts
    assert_array_equal(counts, np.histogram(separations, edges)[0])
    assert counts.sum() == len(i)


@pytest.mark.twin
@pytest.mark.parametrize("size", [10.0, 1000 * MAS])
def test_weighted_cross_counts_around_a_pole(size):
    rng = np.random.default_rng(2)
    sky, other = ((rng.uniform(0, 360, n), 90 - size * rng.random(n)) for n in (900, 500))
    weights = {"weights": rng.random(900), "other_weights": rng.random(500)}
    edges = size * np.geomspace(0.003, 1, 9)
    counts, weighted = naive.angular_pair_counts(sky, edges, other, **weights)
    result = fa.angular_pair_counts(*sky, edges, other_ra=other[0], other_dec=other[1], **weights)
    assert_array_equal(result.counts, counts)
    assert_allclose(result.weighted, weighted, rtol=1e-12)


@pytest.mark.parametrize(
    ("ra", "dec", "separation"),
    [
        ((359.9, 0.1), (0, 0), 0.2),
        ((-0.1, 0.1), (0, 0), 0.2),
        ((179.9, -179.9), (0, 0), 0.2),
        ((10, 190), (89.9, 89.9), 0.2),
        ((0, 77), (-90, -89.8), 0.2),
        ((0, 50), (90, -89), 179),
        ((123, 123), (45, 45 + MAS), MAS),
        ((360 - MAS / 2, MAS / 2), (0, 0), MAS),
        ((200, 200 + 2 * MAS), (60, 60), MAS),
    ],
)
def test_seams_poles_and_small_angles(ra, dec, separation):
    edges = separation * np.array([0.5, 1 - 1e-6, 1 + 1e-6, 1.005])
    assert fa.angular_pair_counts(ra, dec, edges).counts.tolist() == [0, 1, 0]


@pytest.mark.parametrize(("ra", "dec"), [((0, 123), (90, 90)), ((-10, 350), (5, 5))])
def test_one_direction_under_two_names(ra, dec):
    assert fa.angular_pair_counts(ra, dec, [0, 1e-30]).counts == [1]


def test_edges_keep_their_unit():
    result = fa.angular_pair_counts([10, 10], [20, 20 + MAS], [0.5, 2] * u.mas)
    assert result.counts == [1]
    assert result.edges.unit == u.mas
    assert result.edges.value.tolist() == [0.5, 2]
    assert fa.angular_pair_counts([0] * u.rad, [0] * u.rad, [0, 1]).edges.unit == u.deg


@pytest.mark.parametrize("cross", [False, True])
def test_2dflens_equals_brute_force(data, cross):
    galaxies = pd.read_parquet(data / "galaxies" / "2dflens_galaxies.parquet").astype(float)
    randoms = pd.read_parquet(data / "galaxies" / "2dflens_randoms.parquet").astype(float)[::15]
    sky, other = ((each.ra.to_numpy(), each.dec.to_numpy()) for each in (galaxies, randoms))
    edges = np.geomspace(0.003, 0.5, 16)
    options = {"other_ra": other[0], "other_dec": other[1]} if cross else {}
    counts, weighted = naive.angular_pair_counts(
        sky, edges, other if cross else None, galaxies.weight.to_numpy()
    )
    assert counts.sum() > 10**5
    assert_array_equal(fa.angular_pair_counts(*sky, edges, **options).counts, counts)
    result = fa.angular_pair_counts(*sky, edges, weights=galaxies.weight, **options)
    assert_array_equal(result.counts, counts)
    assert_allclose(result.weighted, weighted, rtol=1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edges": [0, 181]}, "over 180°"),
        ({"edges": [0, 1] * u.kpc}, "edges is in kpc"),
        ({"other_ra": [1]}, "other_ra and other_dec go together"),
        ({"other_weights": [1]}, "other_ra and other_dec go together"),
        ({"other_ra": [1], "other_dec": [100]}, "other_dec is beyond"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(fa.InputError, match=message):
        fa.angular_pair_counts(**{"ra": [0, 1], "dec": [0, 1], "edges": [0, 1], **options})


@pytest.mark.twin
@pytest.mark.parametrize("size", [1.0, 1e-4])
def test_mean_separations_agree_with_astropy(size, either_path):
    rng = np.random.default_rng(8)
    (ra, dec), weights = np.multiply(whole_sky(rng, 300), size), rng.random(300)
    i, j = np.triu_indices(300, 1)
    angles = np.degrees(angular_separation(*np.radians([ra[i], dec[i], ra[j], dec[j]])))
    edges, products = np.linspace(0, 180, 13) * size, weights[i] * weights[j]
    n, weight, plain, weighted = (
        np.histogram(angles, edges, weights=each)[0]
        for each in (None, products, angles, products * angles)
    )
    in_arcmin = (edges * u.deg).to(u.arcmin)
    result = fa.angular_pair_counts(ra, dec, in_arcmin, weights=weights, mean_separation=True)
    assert result.mean_separation.unit == u.arcmin
    assert_allclose(result.mean_separation.value, 60 * plain / n, rtol=1e-10)
    assert_allclose(result.weighted_mean_separation.value, 60 * weighted / weight, rtol=1e-10)
