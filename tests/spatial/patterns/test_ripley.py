from itertools import product

import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pytest
from astropy.stats import RipleysKEstimator
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

import fastastro as fa
from fastastro.spatial.patterns import ripley_sums
from tests.naive import ripley as naive
from tests.spatial.patterns.windows import WINDOWS, scattered

SQUARE = ((0, 1), (0, 1))
CORRECTIONS = ("none", "border", "translation", "isotropic")  # those that take any window
RADII = np.array([0.0, 0.3, 1.1, 1.9, 2.9])
every_correction = pytest.mark.parametrize("correction", CORRECTIONS)


def k(points, radii, window=SQUARE, correction="isotropic", **options):
    window = window if isinstance(window, tuple) else fa.Polygon(window)
    return fa.ripley_k(points, radii, window=window, correction=correction, **options).k


@pytest.mark.twin
@every_correction
@pytest.mark.parametrize("inclusive", [True, False])
def test_the_twin_on_a_lattice_in_a_rectangle(correction, inclusive, either_path):
    points = np.random.default_rng(0).integers(0, (11, 8), (30, 2))
    points = np.vstack([points, [(0, 0), (0, 0), (3, 7), (3, 7)]])
    radii = np.array([2, 0, 1, 5, 3, 2, 5**0.5])
    expected = naive.ripley_k(points, radii, WINDOWS["rectangle"], correction, inclusive)
    found = k(points, radii, ((0, 10), (0, 7)), correction, inclusive=inclusive)
    assert_allclose(found, expected, rtol=1e-7)


@pytest.mark.twin
@pytest.mark.parametrize("correction", ["translation", "isotropic"])
def test_allow_bias_carries_on_past_the_limit(correction, either_path):
    points, radii = scattered(WINDOWS["rectangle"], 30), np.array([1, 7.5, 11, np.inf])
    expected = naive.ripley_k(points, radii, WINDOWS["rectangle"], correction)
    found = k(points, radii, ((0, 10), (0, 7)), correction, allow_bias=True)
    assert_allclose(found, expected, rtol=1e-10)


@pytest.mark.twin
@pytest.mark.parametrize("sides", [(10, 7), (7, 10)])
@pytest.mark.parametrize("distance", [0, 3, 7, 8.5, 10, 11.9])
def test_ohsers_weight_is_the_translation_area_averaged_over_bearings(sides, distance, either_path):
    def shared(bearing):
        return np.maximum(sides - distance * np.array([np.cos(bearing), np.sin(bearing)]), 0).prod()

    kinks = np.minimum(np.divide(sides, distance or 1), 1)
    breaks = [np.arccos(kinks[0]), np.arcsin(kinks[1])]
    mean = quad(shared, 0, np.pi / 2, points=breaks, epsabs=0)[0] / (np.pi / 2)
    points = [(0, 0), np.multiply(sides, distance / np.hypot(*sides))]
    found = k(points, [12, 12.3], ((0, sides[0]), (0, sides[1])), "ohser")
    assert_allclose(found, [70**2 / mean, np.nan], rtol=1e-9)


def test_ohser_needs_a_rectangle():
    points = scattered(WINDOWS["rectangle"], 20)
    expected = k(points, RADII, ((0, 10), (0, 7)), "ohser")
    assert_allclose(k(points, RADII, WINDOWS["rectangle"], "ohser"), expected, rtol=1e-13)
    with pytest.raises(fa.InputError, match=r"correction 'ohser' needs a rect.*translation"):
        k(points, RADII, WINDOWS["triangle"], "ohser")


def test_a_point_outside_a_rectangle_is_named(either_path):
    with pytest.raises(fa.InputError, match="points is outside the window in row 1"):
        k([(0.5, 0.5), (0.5, 1.01), (0, 0)], 0.1)


@pytest.mark.twin
@every_correction
@pytest.mark.parametrize("name", WINDOWS)
def test_the_twin(name, correction):
    points = scattered(WINDOWS[name], 40)
    points[1] = points[0]
    expected = naive.ripley_k(points, RADII, WINDOWS[name], correction)
    assert_allclose(k(points, RADII, WINDOWS[name], correction), expected, rtol=1e-11)
    assert_allclose(k(points, RADII, WINDOWS[name][::-1], correction), expected, rtol=1e-11)


@pytest.mark.twin
@every_correction
@pytest.mark.parametrize("name", WINDOWS)
def test_the_twin_on_corners_and_edges(name, correction):
    corners = np.array(WINDOWS[name], float)
    on_edges = corners + 0.3 * (np.roll(corners, -1, axis=0) - corners)
    points = np.vstack([corners, on_edges, corners[:4], on_edges[:2], scattered(corners, 5)])
    expected = naive.ripley_k(points, RADII, corners, correction)
    assert_allclose(k(points, RADII, corners, correction), expected, rtol=1e-9)


@pytest.mark.twin
@given(spokes=st.lists(st.integers(3, 7), min_size=4, max_size=9), seed=st.integers(0, 99))
def test_the_twin_on_lattices_where_circles_touch_edges_and_shifts_align_them(spokes, seed):
    turn = np.linspace(0, 2 * np.pi, len(spokes), endpoint=False)
    corners = np.round(spokes * np.array([np.cos(turn), np.sin(turn)])).T
    lattice = np.random.default_rng(seed).permutation(np.mgrid[-7:8, -7:8].reshape(2, -1).T)
    points, radii = lattice[fa.Polygon(corners).contains(lattice)][:12], np.array([1, 2, 2.9])
    for correction in ("isotropic", "translation"):
        expected = naive.ripley_k(points, radii, corners, correction)
        assert_allclose(k(points, radii, corners, correction), expected, rtol=1e-7)


@pytest.mark.twin
@every_correction
def test_many_neighbours_and_a_rectangle_with_spare_corners(correction):
    points, radii = np.random.default_rng(0).random((1500, 2)), np.linspace(0, 0.6, 13)
    spare = [(0, 0), (0.3, 0), (1, 0), (1, 0.6), (1, 1), (0.5, 1), (0, 1)]
    expected = k(points, radii, SQUARE, correction)
    assert_allclose(k(points, radii, spare, correction), expected, rtol=1e-11)


@pytest.mark.twin
@given(
    n=st.integers(2, 300),
    step=st.sampled_from([1.0, 0.1]),
    squares=st.lists(st.integers(0, 300), min_size=1, max_size=30),
)
def test_radii_are_inclusive_and_in_any_order(n, step, squares):
    points, radii = np.random.default_rng(n).integers(0, 11, (n, 2)) * step, np.sqrt(squares) * step
    close = (pdist(points)[:, None] <= radii).sum(axis=0)
    assert_allclose(k(points, radii, ((0, 10),) * 2, "none"), 200 * close / (n * (n - 1)), 1e-14)


def test_a_large_sample_counts_as_scipy_does():
    points = fa.simulate.clustered_points(100_000, 2, width=0.002, boxsize=1, rng=0)
    radii, tree = np.geomspace(1e-6, 0.005, 30), cKDTree(points)
    expected = (tree.count_neighbors(tree, radii) - 100_000) / (100_000 * 99_999)
    assert_allclose(k(points, radii, correction="none"), expected, rtol=1e-14)


def test_translation_is_astropys():
    points, radii = scattered(WINDOWS["rectangle"], 300), np.linspace(0, 6.9, 20)
    estimator = RipleysKEstimator(70, x_min=0, x_max=10, y_min=0, y_max=7)
    expected = estimator(points, radii, mode="translation")
    assert_allclose(k(points, radii, ((0, 10), (0, 7)), "translation"), expected, rtol=1e-12)


def test_each_point_of_a_pair_has_its_own_circle(either_path):
    points = [(0.05, 0.5), (0.25, 0.5)]
    assert_allclose([k(points, 0.3), k(points[::-1], 0.3)], 1.361429, rtol=1e-6)


@pytest.mark.parametrize(
    ("place", "weight"), [((2, 2), 1), ((5, 0), 2), ((0, 0), 4), ((4, 4), 4 / 3)]
)
def test_coincident_points_get_the_weight_of_a_vanishing_circle(place, weight):
    assert_allclose(k([place] * 3, 0, WINDOWS["ell"]), 64 * weight, rtol=1e-14)
    assert_allclose(k([place] * 3, [0, 1], WINDOWS["ell"]), 64 * weight, rtol=1e-14)


@pytest.mark.parametrize(
    ("name", "correction"),
    [
        *product(["rectangle", "star"], ["border", "translation", "isotropic"]),
        ("rectangle", "ohser"),
    ],
)
def test_random_points_give_pi_r_squared_on_average(name, correction):
    window, radii = fa.Polygon(WINDOWS[name]), np.array([0.5, 1, 1.5])
    samples = scattered(WINDOWS[name], 400 * 80).reshape(400, 80, 2)
    found = [fa.ripley_k(each, radii, window=window, correction=correction).k for each in samples]
    error = np.std(found, axis=0) / np.sqrt(400)
    assert (np.abs(np.mean(found, axis=0) - np.pi * radii**2) < 3.5 * error).all()


@pytest.mark.parametrize(
    ("correction", "last", "undefined"),
    [("isotropic", 2.499, 2.5), ("translation", 2.999, 3), ("border", 1.25, 1.251)],
)
def test_radii_past_a_correction_are_nan(correction, last, undefined, either_path):
    points, window = [(0, 0), (4, 3), (4, 0), (2, 1.25)], ((0, 4), (0, 3))
    result = fa.ripley_k(points, [undefined, last, 1e300], window=window, correction=correction)
    assert np.isnan(result.k).tolist() == np.isnan(result.l).tolist() == [True, False, True]
    assert np.isnan(k(points, undefined, window, correction)).all()


def test_translation_ends_where_a_thin_ell_can_clear_itself():
    ell = [(0, 0), (10, 0), (10, 1), (1, 1), (1, 10), (0, 10)]
    found = k(scattered(ell, 50), [1.39, 2**0.5, 5], ell, "translation")
    assert np.isnan(found).tolist() == [False, True, True]


def test_without_correction_k_runs_from_nothing_to_the_area(either_path):
    points, window = [(0, 0), (4, 3), (4, 0)], ((0, 4), (0, 3))
    assert k(points, [0, 1e-320, 1e-160, 5, 1e300], window, "none").tolist() == [0, 0, 0, 12, 12]
    for radius in (0, 1e-320, 1e-160):
        assert k(points, radius, window, "none") == 0


@every_correction
@pytest.mark.parametrize(("scale", "offset"), [(1e-15, 0), (1e40, 0), (1, 2_460_000)])
def test_a_polygon_in_other_units(correction, scale, offset):
    corners, points = np.array(WINDOWS["star"]), scattered(WINDOWS["star"], 200)
    moved = k((points + offset) * scale, RADII * scale, (corners + offset) * scale, correction)
    assert_allclose(moved / scale**2, k(points, RADII, corners, correction), rtol=1e-8)


def test_a_polygon_with_a_unit():
    corners, points = np.array(WINDOWS["ell"]), scattered(WINDOWS["ell"], 50)
    result = fa.ripley_k(points * u.deg, RADII * u.deg, window=fa.Polygon(corners * 60 * u.arcmin))
    assert_allclose(result.k.to_value(u.deg**2), k(points, RADII, corners), rtol=1e-12)
    with pytest.raises(fa.InputError, match="window"):
        fa.ripley_k(points, RADII, window=fa.Polygon(corners * u.deg))


def test_work_that_is_cut_short_and_resumed_gives_the_same_bits_on_any_threads():
    turn = np.linspace(0, 2 * np.pi, 1500, endpoint=False)
    disc = np.column_stack([np.cos(turn), np.sin(turn)])
    points, radii, totals = scattered(disc, 1000), np.array([0.2, 0.9]), []
    with fa.report_progress(lambda stage, done, total: totals.append(total)):
        found = k(points, radii, disc, workers=1)
    assert len(totals) > 2  # the first round has two chunks
    assert_array_equal(k(points, radii, disc, workers=3), found)
    assert_allclose(found, np.pi * radii**2, rtol=0.02)


def test_points_outside_are_named_by_their_input_row():
    points = np.ma.masked_equal([(-9, -9), (1, 1), (2, 2), (5, 5)], -9)
    with pytest.raises(fa.InputError, match="points is outside the window in row 3"):
        k(points, 1, WINDOWS["ell"])


@pytest.mark.parametrize(
    "bad",
    [
        *({"radii": radii} for radii in ([], [-1, 1], [np.nan], [[1, 2]], None)),
        *({"points": points} for points in ([(0, 0)], [0, 1], np.zeros((5, 4)))),
        *({"window": window} for window in (None, (0, 1), ((0, 0), (1, 1)), WINDOWS["ell"])),
        {"window": ((0, np.inf), (0, 1))},
        {"correction": "ripley"},
    ],
    ids=lambda bad: str(bad)[:30],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(fa.InputError, match=next(iter(bad))):
        fa.ripley_k(**{"points": [(0, 0), (1, 1)], "radii": [0.1], "window": SQUARE, **bad})


def test_the_plot_is_l_less_r_in_order_of_radius():
    points = scattered(WINDOWS["rectangle"], 50) * u.pc
    result = fa.ripley_k(points, [2, 1], window=((0, 10), (0, 7)))
    ax = result.plot()
    assert_allclose(ax.lines[0].get_ydata(), result.l.value[::-1] - [1, 2])
    assert ax.get_xlabel() == "radius r [pc]"
    plt.close(ax.figure)


@pytest.mark.twin
@pytest.mark.parametrize("n_parts", [2, 7, 150])
def test_cutting_a_center_s_neighbours_into_parts_loses_no_pair(monkeypatch, n_parts):
    window = fa.Polygon([(-1, -1), (3, -1), (-1, 4)])
    points = np.random.default_rng(0).random((100, 2))
    whole = fa.ripley_k(points, [0.1, 0.9], window=window, correction="translation")
    monkeypatch.setattr(ripley_sums, "_parts_a_center", lambda *_: n_parts)
    cut = fa.ripley_k(points, [0.1, 0.9], window=window, correction="translation")
    np.testing.assert_allclose(cut.k, whole.k, rtol=1e-13)
