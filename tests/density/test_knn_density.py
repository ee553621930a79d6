import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from numpy.testing import assert_allclose
from scipy.spatial import KDTree

import fastastro as fa


@pytest.mark.parametrize(("d", "ball"), [(1, 2), (2, np.pi), (3, 4 * np.pi / 3), (4, np.pi**2 / 2)])
def test_the_distances_are_scipys(data, d, ball):
    colors = pd.read_csv(data / "msma" / "SDSS_ptsrc_train.csv").to_numpy()[:600, :d]
    result, tree = fa.knn_density(colors, 12), KDTree(colors)
    radii = tree.query(colors, [13])[0][:, 0]
    assert_allclose(result.distance, radii)
    assert_allclose(result.density, 11 / (ball * radii**d))
    places = colors[:9] + 0.01
    assert_allclose(result.at(places), 11 / (ball * tree.query(places, [12])[0][:, 0] ** d))


@pytest.mark.parametrize("d", [1, 2, 3])
def test_random_points_in_a_box_have_their_density_and_the_stated_error(d):
    rng = np.random.default_rng(0)
    result = fa.knn_density(rng.uniform(0, 2, (20_000, d)), 8, boxsize=2)
    for density in (result.density, result.at(rng.uniform(1, 3, (20_000, d)))):
        assert density.mean() == pytest.approx(20_000 / 2**d, rel=0.012)
        assert density.std() / density.mean() == pytest.approx(result.relative_error, rel=0.07)


def test_the_whole_sky_has_no_bias_even_in_wide_caps():
    rng = np.random.default_rng(0)
    ra, dec = rng.uniform(-180, 180, 400), np.degrees(np.arcsin(rng.uniform(-1, 1, 400)))
    result = fa.sky_knn_density(ra, dec, 200)
    assert result.density.mean() == pytest.approx(399 / 41252.96, rel=0.01)
    assert result.at(0, 90) == pytest.approx(400 / 41252.96, rel=0.15)


def test_astropy_finds_the_same_neighbours_in_the_shapley_supercluster(data):
    ra, dec = pd.read_csv(data / "msma" / "Shapley_galaxy.csv").to_numpy().T[:2] * u.deg
    galaxies = SkyCoord(ra, dec)
    _, separation, _ = galaxies.match_to_catalog_sky(galaxies, nthneighbor=11)
    result = fa.sky_knn_density(ra, dec)
    assert_allclose(result.distance.to_value(u.deg), separation.deg, rtol=1e-9)
    caps = 4 * np.pi * np.sin(separation / 2) ** 2 * u.sr
    assert u.allclose(result.density, 9 / caps, rtol=1e-9)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_squares_stay_in_range(scale):
    assert_allclose(fa.knn_density(np.array([0, 1, 3]) * scale, 2).distance / scale, [3, 2, 3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 1}, "k must be at least 2"),
        ({"k": 5}, "points has 5 usable rows, too few"),
        ({"points": [0, 1, 1, 1, 2]}, "same place.*first in row 1"),
        ({"points": np.eye(5), "boxsize": 2}, "half of boxsize"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(fa.InputError, match=message):
        fa.knn_density(**{"points": np.arange(5), "k": 2} | arguments)
