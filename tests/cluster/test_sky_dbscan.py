import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.cluster import DBSCAN

import fastastro as fa


def haversine_labels(ra, dec, eps, min_samples, weights=None):
    model = DBSCAN(np.radians(eps), min_samples=min_samples, metric="haversine")
    return model.fit(np.radians(np.column_stack([dec, ra])), sample_weight=weights).labels_


@pytest.mark.parametrize(("eps", "min_samples"), [(3, 3), (5, 6), (40, 260), (150, 1880)])
def test_the_whole_sky_is_scikit_learns_haversine(eps, min_samples):
    rng = np.random.default_rng(0)
    ra, dec = rng.uniform(-180, 360, 2000), np.degrees(np.arcsin(rng.uniform(-1, 1, 2000)))
    result = fa.sky_dbscan(ra, dec, eps, min_samples)
    assert 0 < result.core.sum() < 2000
    assert_array_equal(result.labels, haversine_labels(ra, dec, eps, min_samples))


def test_weighted_galaxies_across_ra_zero(data):
    galaxies = pd.read_parquet(data / "galaxies" / "2dflens_galaxies.parquet")
    ra, dec, weights = (galaxies[name].to_numpy(float) for name in ("ra", "dec", "weight"))
    weights = weights / weights.mean()
    result = fa.sky_dbscan(ra, dec, 6 * u.arcmin, 5, weights=weights)
    assert result.n_clusters > 100
    assert_array_equal(result.labels, haversine_labels(ra, dec, 0.1, 5, weights))


@pytest.mark.parametrize(
    ("ra", "dec", "separation"),
    [
        ([359.9, 0.1], [0, 0], 0.2),
        ([-0.1, 720.1], [0, 0], 0.2),
        ([0, 180], [89.9, 89.9], 0.2),
        ([17, 250], [-90, -89.8], 0.2),
        ([123, 123], [45, 45 + 1 / 3.6e6], 1 / 3.6e6),
        ([0, 180], [20, -20], 180),
    ],
)
def test_seams_poles_and_a_milliarcsecond(ra, dec, separation):
    assert fa.sky_dbscan(ra, dec, separation, 2).n_clusters == 1
    assert fa.sky_dbscan(ra, dec, separation * 0.9999, 2).n_clusters == 0


@pytest.mark.parametrize("step", [1.0, 0.1, 1 / 3600])
def test_eps_is_inclusive_along_a_grid(step):
    line = np.arange(80) * step
    for ra, dec in [(line, 0 * line), (line + 280, 0 * line), (0 * line + 301, line)]:
        assert fa.sky_dbscan(ra, dec, step, 3).core[1:-1].all()


@pytest.mark.parametrize("eps", [0, 181, 1 * u.pc, [1, 2] * u.deg])
def test_eps_must_be_one_angle(eps):
    with pytest.raises(fa.InputError, match="eps"):
        fa.sky_dbscan([0, 1], [0, 1], eps)


def test_a_field_across_ra_zero_is_drawn_in_one_piece_with_east_to_the_left():
    ax = fa.sky_dbscan([359, 359.5, 0.5, 1], [0, 1, 0, 1], 2, 2).plot()
    left, right = ax.get_xlim()
    assert 0 < left - right < 3
    assert ax.xaxis.get_major_formatter()(-1, None) == "359"
    plt.close(ax.figure)
