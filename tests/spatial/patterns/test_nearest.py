import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import fastastro as fa
from fastastro.spatial.patterns.nearest import neighbor_distances
from fastastro.spatial.patterns.window import window_shape
from tests.naive import ripley as naive
from tests.spatial.patterns.windows import WINDOWS, setting

SQUARE = ((0, 1), (0, 1))
every_correction = pytest.mark.parametrize("correction", ["kaplan-meier", "border", "none"])


def assert_like_the_twin(points, probes, radii, window, plain, correction):
    found = fa.nearest_neighbor_functions(
        points, radii, window=window, correction=correction, probes=probes
    )
    for got, places, rank in ((found.f, probes, 0), (found.g, points, 1)):
        distances = np.sort(cdist(places, points), axis=1)[:, rank]
        _, clearances = naive.size_and_clearances(places, plain)
        expected = [naive.nearest_distribution(distances, clearances, r, correction) for r in radii]
        assert_allclose(got, expected, rtol=1e-12)


@every_correction
@pytest.mark.parametrize("name", ["rectangle", "slit", "cuboid"])
def test_the_twin(name, correction):
    (points, window, plain), probes = setting(name, 60), setting(name, 90, rng=1)[0]
    assert_like_the_twin(points, probes, [0.9, 0, 0.3, 0.6], window, plain, correction)


@every_correction
def test_the_twin_where_distances_radii_and_clearances_tie(correction):
    points, probes = np.random.default_rng(0).integers(0, 7, (2, 50, 3)).astype(float)
    cube = [(0, 6)] * 3
    assert_like_the_twin(points, probes, [0, 1, 2**0.5, 2], cube, cube, correction)


@pytest.mark.parametrize(("dimensions", "ball"), [(2, np.pi), (3, 4 * np.pi / 3)])
def test_the_probes_measure_the_ball_around_a_point(dimensions, ball):
    points, radii = np.full((2, dimensions), 0.5), np.array([0.3, 0.5])
    options = {"window": ((0, 1),) * dimensions, "correction": "none", "probes": 50_000}
    found = fa.nearest_neighbor_functions(points, radii, **options)
    assert_allclose(found.f, ball * radii**dimensions, rtol=5e-3)
    assert_array_equal([found.g, found.j], [[1, 1], [0, 0]])


@pytest.mark.parametrize("correction", ["kaplan-meier", "border"])
@pytest.mark.parametrize("name", ["star", "cuboid"])
def test_random_points_follow_the_poisson_curve(name, correction):
    points, window, _ = setting(name, 60 * 400)
    options = {"window": window, "correction": correction, "probes": 500}
    radii = np.array([0.15, 0.3]) * (2 if name == "cuboid" else 1)
    found = [fa.nearest_neighbor_functions(each, radii, **options) for each in np.split(points, 60)]
    for function, expected in (("f", found[0].poisson), ("g", found[0].poisson), ("j", 1)):
        values = [getattr(each, function) for each in found]
        assert (
            np.abs(np.mean(values, axis=0) - expected) < 3.5 * np.std(values, axis=0) / 60**0.5
        ).all()


def test_what_the_window_cannot_tell_is_nan():
    points = [(0.1, 0.5), (0.8, 0.5)]
    for correction in ("kaplan-meier", "border"):
        found = fa.nearest_neighbor_functions(
            points, [0.15, 0.25, np.inf], window=SQUARE, correction=correction
        )
        assert_array_equal(found.g, [0, np.nan, np.nan])
    found = fa.nearest_neighbor_functions(points, [2], window=SQUARE, correction="none")
    assert_array_equal([found.f, found.g, found.j], [[1], [1], [np.nan]])


@pytest.mark.parametrize("name", ["slit", "cuboid"])
def test_patterns_laid_in_a_row_do_not_meet(name):
    points, window, _ = setting(name, 200 * 3 + 5)
    patterns, probes = points[5:].reshape(200, 3, -1), points[:5]
    found = neighbor_distances(patterns, 3, probes, window_shape(window, None, points.shape[1]), 1)
    assert_allclose(found, [cdist(probes, each).max(axis=1) for each in patterns], rtol=1e-10)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"probes": 1}, "probes must be at least 2"),
        ({"probes": 1e12}, "probes must be at most"),
        ({"probes": [(0, 0), (9, 9)]}, "probes is outside the window in row 1"),
        ({"probes": [(0, 0), (1, np.nan)]}, "probes is NaN"),
        ({"points": [(0, 0), (9, 9)]}, "points is outside the window in row 1"),
        ({"correction": "isotropic"}, "correction must be one of"),
        ({"window": fa.Polygon([(0, 0), (1, 1), (1, 1.0001)])}, "window fills .* rotate"),
    ],
)
def test_bad_arguments_are_named(bad, message):
    good = {"points": [(0, 0), (1, 1)], "radii": [0.1], "window": fa.Polygon(WINDOWS["ell"])}
    with pytest.raises(fa.InputError, match=message):
        fa.nearest_neighbor_functions(**{**good, **bad})
