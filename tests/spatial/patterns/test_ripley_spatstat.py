"""K of the Shapley galaxies against R's spatstat (spatstat.explore 3.0.6), from::

    g <- read.csv("Shapley_galaxy.csv"); w <- read.csv("Shapley_window.csv")
    survey <- ppp(g$R.A., g$Dec., window = owin(poly = list(x = w$ra, y = w$dec)))
    notched <- survey[owin(poly = list(x = c(193, 202, 203, 205, 214, 215, 204, 194),
                                       y = c(-36, -37, -32, -37, -35, -28, -29.5, -28)))]
    box <- survey[owin(c(198, 206) + 1e-5, c(-34, -29) - 1e-5)]
    r <- seq(0, 2, by = 0.5)

with X each of the three patterns in turn. The values at r = 0 are left out. The box is off the
catalog's grid because a point exactly r from the boundary is a centre here, but not in spatstat.
"""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastastro as fa
from tests.naive import ripley as naive

RADII = [0.5, 1, 1.5, 2]

# Kest(X, r = r, correction = c("none", "isotropic"))
NONE = {
    "survey": [3.746018485861, 9.927958209655, 17.146497230095, 24.786495373930],
    "notched": [3.320513276863, 8.620173777385, 14.337022499198, 20.626186278381],
    "box": [2.733414144851, 7.163618119108, 12.01744457598, 17.39237142423],
}
ISOTROPIC = {
    "survey": [3.755037418976, 10.122363031886, 18.092449750659, 26.816630380241],
    "notched": [3.447629358413, 9.284410512627, 15.966870118338, 23.973223694112],
    "box": [2.748964587781, 7.289766866664, 12.52016956608, 19.04919722663],
}
# Kest(X, r = r, correction = "border"). Asked for beside others, it depends on the step of r.
BORDER = {
    "survey": [3.893735401349, 10.09840227245, 17.26108102718, 27.13868680733],
    "notched": [3.225537581210, 7.174930682533, 9.071135431004, 13.54989650310],
    "box": [3.121062865628, 9.506302757203, 17.26479686756, 24.14344726418],
}
# Kest(X, r = r, correction = "translation"), which draws a polygon on 128 by 128 pixels
TRANSLATION = {
    "survey": [3.849067272862, 10.461707765388, 18.563496044672, 27.602173678890],
    "notched": [3.462952603100, 9.333656220198, 16.112130695061, 24.166935498560],
    "box": [2.914523852910, 8.093031088914, 14.44665151640, 22.51049080122],
}
# X <- X[seq(1, X$n, by = 40)]; p <- closepairs(X, 2, twice = FALSE)
# w <- edge.Trans(dx = p$dx, dy = p$dy, W = Window(X), paired = TRUE, exact = TRUE)
# sapply(r, function(s) 2 * sum(w[p$d <= s])) * area(X) / (X$n * (X$n - 1))
EXACT_TRANSLATION = {
    "survey": [3.260514914870, 9.569736666596, 17.433527436108, 25.400012855815],
    "notched": [2.802429509765, 7.382537630868, 13.972450315533, 22.307708649634],
}


@pytest.fixture(scope="module")
def patterns(data):
    galaxies = pd.read_csv(data / "msma" / "Shapley_galaxy.csv")[["R.A.", "Dec."]]
    x, y = [193, 202, 203, 205, 214, 215, 204, 194], [-36, -37, -32, -37, -35, -28, -29.5, -28]
    notched = fa.Polygon(np.column_stack([x, y]))
    box = ((198.00001, 206.00001), (-34.00001, -29.00001))
    in_box = galaxies["R.A."].between(*box[0]) & galaxies["Dec."].between(*box[1])
    return {
        "survey": (galaxies, fa.Polygon(pd.read_csv(data / "msma" / "Shapley_window.csv"))),
        "notched": (galaxies[notched.contains(galaxies)], notched),
        "box": (galaxies[in_box], box),
    }


def k(pattern, correction, every=1):
    points, window = pattern
    return fa.ripley_k(points[::every], RADII, window=window, correction=correction).k


@pytest.mark.parametrize("name", NONE)
def test_none(patterns, name):
    assert_allclose(k(patterns[name], "none"), NONE[name], rtol=1e-11)


@pytest.mark.parametrize("name", ISOTROPIC)
def test_isotropic(patterns, name):
    expected = np.array(ISOTROPIC[name])
    if name == "survey":
        # One circle passes 4e-7 from a corner, and edge.Ripley gives it the wrong weight.
        galaxies, window = patterns[name]
        corners, center = list(window.vertices @ [1, 1j]), complex(*galaxies.iloc[1407])
        error = 1.704776059036892 - 1 / naive.circle_fraction(corners, center, 1.9963996033109237)
        expected[3] -= error * window.area / (4215 * 4214)
    assert_allclose(k(patterns[name], "isotropic"), expected, rtol=1e-11)


@pytest.mark.parametrize("name", BORDER)
def test_border(patterns, name):
    n = len(patterns[name][0])  # for this correction alone spatstat divides by n, not n - 1
    assert_allclose(k(patterns[name], "border") * (n - 1) / n, BORDER[name], rtol=1e-11)


@pytest.mark.parametrize("name", TRANSLATION)
def test_translation(patterns, name):
    pixel_error = 1e-11 if name == "box" else 2e-3
    assert_allclose(k(patterns[name], "translation"), TRANSLATION[name], rtol=pixel_error)


@pytest.mark.parametrize("name", EXACT_TRANSLATION)
def test_translation_without_pixels(patterns, name):
    assert_allclose(k(patterns[name], "translation", 40), EXACT_TRANSLATION[name], rtol=1e-11)
