import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from tests.spatial.patterns.windows import WINDOWS, scattered, setting

SQUARE = ((0, 1), (0, 1))
RADII = [1.5, 0.2, 0.8, 50]


@pytest.mark.twin
@pytest.mark.parametrize("correction", ["none", "border", "translation", "isotropic"])
@pytest.mark.parametrize("name", ["rectangle", "star", "cuboid"])
def test_each_group_is_a_call_of_its_own(name, correction):
    labels = np.random.default_rng(0).permutation(np.repeat(np.arange(6), [2, 513, 7, 512, 33, 3]))
    points, window, _ = setting(name, len(labels))
    intensity, options = 20 + points[:, 0], {"window": window, "correction": correction}
    found = fa.ripley_k(points, RADII[:3], groups=labels, intensity=intensity, **options)
    for label, k in enumerate(found.k):
        rows = labels == label
        assert_array_equal(
            k, fa.ripley_k(points[rows], RADII[:3], intensity=intensity[rows], **options).k
        )


def test_many_groups_give_the_same_bits_on_any_threads():
    points, labels = 7 * np.random.default_rng(0).random((60_000, 2)), np.arange(60_000) % 2000
    one, three = (
        fa.ripley_k(points, RADII, window=((0, 10), (0, 7)), groups=labels, workers=workers).k
        for workers in (1, 3)
    )
    assert_array_equal(one, three)
    assert_allclose(one[-1], fa.ripley_k(points[1999::2000], RADII, window=((0, 10), (0, 7))).k)


def test_a_bad_group_gets_a_status():
    points = np.random.default_rng(0).random((9, 2))
    points[2, 0], points[8, 1] = np.nan, 1.5
    labels, intensity = list("aabbcddee"), [1, 1, 1, 1, 1, 0, 1, 1, 1]
    found = fa.ripley_k(
        points, [2], window=SQUARE, groups=labels, intensity=intensity, correction="none"
    )
    assert found.status.tolist() == [
        "ok",
        "NaN or infinite value",
        "fewer than 2 rows",
        "intensity not above zero",
        "point outside the window",
    ]
    assert_array_equal(found.k[:, 0], [1, np.nan, np.nan, np.nan, np.nan])


def test_each_group_may_have_its_own_window():
    windows = {name: fa.Polygon(WINDOWS[name]) for name in ("ell", "rectangle", "star")}
    patterns = [scattered(WINDOWS[name], 30) for name in windows]
    options = {"groups": np.repeat(list(windows), 30), "radii": RADII}
    found = fa.ripley_k(np.vstack(patterns), window=windows, **options)
    for k, points, window in zip(found.k, patterns, windows.values()):
        assert_allclose(k, fa.ripley_k(points, RADII, window=window).k, rtol=1e-13)
    assert_allclose(found.area, [window.area for window in windows.values()])
    assert type(found) is fa.RipleyK
    with pytest.raises(fa.InputError, match="window has no entry for group 'rectangle'"):
        fa.ripley_k(np.vstack(patterns), window={"ell": SQUARE}, **options)
    with pytest.raises(fa.InputError, match="for group 'star', window must be"):
        fa.ripley_k(np.vstack(patterns), window={**windows, "star": (0, 1)}, **options)


def test_groups_refuse_others_and_a_dict_of_windows_needs_groups():
    with pytest.raises(fa.InputError, match="window is a dict, which needs groups"):
        fa.ripley_k([(0, 0), (1, 1)], 1, window={1: SQUARE})
    with pytest.raises(fa.InputError, match="groups cannot go with others"):
        fa.ripley_k([(0, 0)], 1, window=SQUARE, groups=[1], others=[(0, 0)])


def test_the_plot_of_many_groups_is_their_median():
    found = fa.ripley_k(
        scattered(WINDOWS["ell"], 600), RADII, window=((0, 10),) * 2, groups=np.arange(600) % 9
    )
    ax = found.plot()
    assert_allclose(ax.lines[0].get_ydata(), np.median(found.l - RADII, axis=0)[[1, 2, 0]])
    plt.close(ax.figure)
