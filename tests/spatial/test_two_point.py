from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import cdist, pdist

import fastastro as fa

FORMULAS = {
    "landy-szalay": lambda dd, dr, rr: (dd - 2 * dr + rr) / rr,
    "hamilton": lambda dd, dr, rr: dd * rr / dr**2 - 1,
    "davis-peebles": lambda dd, dr, rr: dd / dr - 1,
    "natural": lambda dd, dr, rr: dd / rr - 1,
}
EDGES = np.geomspace(1, 20, 6)
every_estimator = pytest.mark.parametrize("estimator", FORMULAS)


@pytest.fixture
def survey():
    rng = np.random.default_rng(1)
    return {
        "points": fa.simulate.clustered_points(400, 2, boxsize=60, rng=rng),
        "weights": rng.random(400),
        "randoms": rng.uniform(0, 60, (700, 2)),
        "random_weights": rng.random(700),
    }


def fraction(separations, products):
    return np.histogram(separations, EDGES, weights=products)[0] / products.sum()


@every_estimator
def test_agrees_with_histograms_of_scipy_distances(survey, estimator):
    d, wd, r, wr = survey.values()
    dd = fraction(pdist(d), np.outer(wd, wd)[np.triu_indices(len(d), 1)])
    dr = fraction(cdist(d, r), np.outer(wd, wr))
    rr = fraction(pdist(r), np.outer(wr, wr)[np.triu_indices(len(r), 1)])
    result = fa.two_point(edges=EDGES, estimator=estimator, **survey)
    assert_allclose(result.xi, FORMULAS[estimator](dd, dr, rr), rtol=1e-9)
    assert_allclose(result.dd, dd, rtol=1e-10)
    assert_allclose(result.dr, np.nan if estimator == "natural" else dr, rtol=1e-10)
    assert_allclose(result.rr, np.nan if estimator == "davis-peebles" else rr, rtol=1e-10)


@every_estimator
@pytest.mark.parametrize("kind", ["randoms", "box", "sky"])
def test_weight_zero_equals_deletion(survey, estimator, kind):
    def xi(points, weights, randoms, random_weights):
        options = {"edges": EDGES, "estimator": estimator, "weights": weights}
        if kind == "box":
            return fa.two_point(points, boxsize=60, **options).xi
        options["random_weights"] = random_weights
        if kind == "randoms":
            return fa.two_point(points, randoms=randoms, **options).xi
        ra, dec = randoms.T
        return fa.angular_two_point(*points.T, random_ra=ra, random_dec=dec, **options).xi

    survey["weights"][:50] = survey["random_weights"][:50] = 0
    assert_array_equal(xi(**survey), xi(**{name: rows[50:] for name, rows in survey.items()}))


@pytest.mark.parametrize("scale", [1e-200, 1e-15, 1e40, 1e200])
def test_the_scale_of_the_weights_does_not_matter(survey, scale):
    scaled = {**survey, "weights": survey["weights"] * scale}
    expected = fa.two_point(edges=EDGES, **survey).xi
    assert_allclose(fa.two_point(edges=EDGES, **scaled).xi, expected, rtol=1e-11)


def test_weights_one_two_three_are_normalised_by_eleven():
    result = fa.two_point([[0, 0], [1, 0], [0, 1]], [0.5, 1.2, 2], weights=[1, 2, 3], boxsize=10)
    assert_allclose(result.dd, [5 / 11, 6 / 11], rtol=1e-15)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_recovers_the_known_correlation_of_gaussian_clusters(dimensions):
    """Two members of a cluster are a normal vector of variance 2σ² an axis apart."""
    n, size, width, edges = 60_000, 20, 2.0, np.array([0, 1, 2, 4, 6])
    side = {2: 3000, 3: 500}[dimensions]
    points = fa.simulate.clustered_points(
        n, dimensions, width=width, boxsize=side, clustered_fraction=1, cluster_size=size, rng=2
    )
    shells = np.diff(edges**dimensions) * {2: np.pi, 3: 4 / 3 * np.pi}[dimensions]
    members = np.diff(stats.chi.cdf(edges, dimensions, scale=width * np.sqrt(2))) * size / n
    expected = members / (shells / side**dimensions)
    assert_allclose(fa.two_point(points, edges, boxsize=side).xi, expected, rtol=0.04)


@pytest.mark.parametrize("sides", [(10, 25), (10, 14, 30)])
def test_uniform_points_in_a_box_have_no_bias_even_when_few(sides):
    rng = np.random.default_rng(3)
    draws = rng.random((400, 20, len(sides))) * sides
    xi = np.array([fa.two_point(points, [0, 3, 5], boxsize=sides).xi for points in draws])
    assert (np.abs(xi.mean(axis=0)) < 3 * stats.sem(xi)).all()
    assert stats.sem(xi).max() < 1 / 20 / 2, "a normalisation by n² would go unseen"


@every_estimator
def test_given_randoms_in_a_box_approach_the_analytic_ones(estimator):
    rng = np.random.default_rng(4)
    points = fa.simulate.clustered_points(2000, 2, boxsize=60, rng=rng)
    options = {"edges": EDGES[:3], "boxsize": 60, "estimator": estimator}
    sampled = fa.two_point(points, randoms=rng.uniform(0, 60, (60_000, 2)), **options)
    assert_allclose(sampled.xi, fa.two_point(points, **options).xi, rtol=0.04)


@every_estimator
def test_a_bin_without_random_pairs_is_nan(estimator):
    points, randoms = [[0, 0], [0.1, 0], [3, 0]], [[0, 2], [3, 2], [0, 4]]
    xi = fa.two_point(points, [0, 1, 10], randoms=randoms, estimator=estimator).xi
    assert np.isnan(xi).tolist() == [True, False]


def test_2dflens_clusters_and_its_randoms_do_not(data):
    galaxies = pd.read_parquet(data / "galaxies" / "2dflens_galaxies.parquet")
    randoms = pd.read_parquet(data / "galaxies" / "2dflens_randoms.parquet")
    fake = randoms.sample(len(galaxies), random_state=1)
    rest = randoms.drop(fake.index)
    options = {"random_ra": rest.ra, "random_dec": rest.dec, "random_weights": rest.weight}
    real, null = (
        fa.angular_two_point(
            each.ra, each.dec, [0.02, 0.05, 0.1, 0.3], weights=each.weight, **options
        )
        for each in (galaxies, fake)
    )
    assert (np.diff(real.xi) < 0).all()
    assert (real.xi > 3 * np.abs(null.xi)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "randoms and boxsize are both missing"),
        ({"boxsize": 9, "estimator": "LS"}, "estimator must be one of"),
        ({"boxsize": 9, "random_weights": [1]}, "without randoms"),
        ({"boxsize": 1.5}, "half the shortest side"),
        ({"boxsize": 9, "weights": [1, 0]}, "points has 1 usable"),
        ({"randoms": [[0, 0]]}, "randoms has 1 usable"),
        ({"randoms": [[0, 0], [np.nan, 1]]}, "randoms is NaN"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(fa.InputError, match=message):
        fa.two_point([[0, 0], [1, 1]], [0, 1], **options)


@pytest.mark.parametrize(("xi", "scale"), [([-1.3, 0.4, 0], "linear"), ([90, 2, -0.01], "symlog")])
def test_negative_values_are_drawn_on_an_axis_with_round_ticks(xi, scale):
    result = fa.two_point([(0, 0), (1, 1)], [0.1, 1, 10, 100], boxsize=200)
    assert replace(result, xi=np.array(xi)).plot(Figure().subplots()).get_yscale() == scale
