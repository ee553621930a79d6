"""The Shapley galaxies against R's spatstat (spatstat.explore 3.0.6) and survival, from::

    g <- read.csv("Shapley_galaxy.csv"); w <- read.csv("Shapley_window.csv")
    X <- ppp(g$R.A., g$Dec., window = owin(poly = list(x = w$ra, y = w$dec)))
    k <- with(g, R.A. > 198 & R.A. < 206 & Dec. > -34 & Dec. < -29 & Vel > 10000 & Vel < 17000)
    Y <- pp3(g$R.A.[k], g$Dec.[k], g$Vel[k] / 1000, box3(c(198, 206), c(-34, -29), c(10, 17)))
    fast <- g$Vel > 12000; lambda <- exp(-((X$x - 202)^2 + (X$y + 31)^2) / 100)
    r <- seq(0, 1.6016, length = 5); s <- seq(0, 0.4004, length = 4001)

Functions of r are listed from its second value on, and those of s at SHORT.
"""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastastro as fa

RADII = 0.4004 * np.arange(1, 5)
SHORT = 0.4004 / np.array([8, 4, 2, 1])
BOX = np.array([(198, 206), (-34, -29), (10, 17)])


@pytest.fixture(scope="module")
def galaxies(data):
    return pd.read_csv(data / "msma" / "Shapley_galaxy.csv")[["R.A.", "Dec.", "Vel"]].to_numpy()


@pytest.fixture(scope="module")
def window(data):
    return fa.Polygon(pd.read_csv(data / "msma" / "Shapley_window.csv"))


@pytest.fixture(scope="module")
def sky(galaxies):
    return galaxies[:, :2]


@pytest.fixture(scope="module")
def space(galaxies):
    points = galaxies / [1, 1, 1000]
    return points[((points > BOX[:, 0]) & (points < BOX[:, 1])).all(axis=1)]


def test_cross_k(galaxies, sky, window):
    # Kcross(X %mark% factor(fast), "FALSE", "TRUE", r = r, correction = "isotropic")
    fast, expected = (
        galaxies[:, 2] > 12000,
        [0.7275726361584, 2.52910093141, 5.393594199857, 9.679200657394],
    )
    assert_allclose(
        fa.ripley_k(sky[~fast], RADII, window=window, others=sky[fast]).k, expected, 1e-11
    )


def test_inhomogeneous_k(galaxies, sky, window):
    fast, intensity = galaxies[:, 2] > 12000, np.exp(-((sky - [202, -31]) ** 2).sum(axis=1) / 100)
    share = 1 / (intensity * window.area)  # spatstat takes the intensity's scale on trust
    # Kinhom(X, lambda, r = r, correction = "isotropic", renormalise = FALSE)
    expected = [2076.842404203, 5677.13338613, 10437.01270283, 15789.82221018]
    k = fa.ripley_k(sky, RADII, window=window, intensity=intensity).k
    assert_allclose(k * (share.sum() ** 2 - share @ share), expected, 1e-11)
    # Kcross.inhom(X %mark% factor(fast), "FALSE", "TRUE", lambda[!fast], lambda[fast], r = r,
    #              correction = "isotropic")
    expected = [101.933366094, 373.2080819105, 816.5966219681, 1444.446765915]
    second = {"others": sky[fast], "other_intensity": intensity[fast]}
    k = fa.ripley_k(sky[~fast], RADII, window=window, intensity=intensity[~fast], **second).k
    assert_allclose(k * share[fast].sum() * share[~fast].sum(), expected, 1e-11)


def test_pair_correlation(sky, window):
    g = fa.pair_correlation(sky, RADII, window=window).g
    # pcf(X, r = seq(0, 1.6016, length = 2001), correction = "isotropic"), which bins the pairs
    assert_allclose(g[:3], [4.002093227205, 2.601125834968, 2.085173545592], 5e-4)
    # p <- closepairs(X, 1.8); e <- edge.Ripley(X[p$i], matrix(p$d))
    # b <- 0.15 / sqrt(5 * intensity(X))
    # sum(e * dkernel(p$d, "epanechnikov", r[i], b)) / (2 * pi * r[i]) * area(X) / (X$n * (X$n - 1))
    assert_allclose(g, [4.000967194201, 2.600413526462, 2.084631024319, 1.676356217369], 1e-11)


@pytest.mark.parametrize(
    ("correction", "k", "g"),
    [  # K3est(Y, rmax = 1.6016, nrval = 5), and pcf3est likewise with delta = 0.05
        (
            "isotropic",
            [3.610749327259, 17.62477636012, 41.58290761475, 72.23777605202],
            [10.4479549285, 6.041479603552, 3.763351948799, 2.585278853487],
        ),
        (
            "translation",
            [3.844771327396, 19.95316831528, 49.82070820463, 90.89722200686],
            [11.42585320147, 7.215803059111, 4.868826502825, 3.571645167965],
        ),
    ],
)
def test_k_and_pair_correlation_in_space(space, correction, k, g):
    scale = 1 - 1 / len(space)  # in three dimensions spatstat divides by n²
    options = {"window": BOX, "correction": correction}
    assert_allclose(fa.ripley_k(space, RADII, **options).k * scale, k, 1e-11)
    # It also divides each pair by its own shell, not the sum by the kernel's mean shell.
    found = fa.pair_correlation(space, RADII, bandwidth=0.05 / 5**0.5, **options).g
    assert_allclose(found * scale, g, 3e-3)


@pytest.mark.parametrize(
    ("correction", "expected"),
    [  # Gest(X, r = s, correction = c("none", "rs"))
        ("none", [0.4782918149466, 0.6906287069988, 0.9032028469751, 0.9900355871886]),
        ("border", [0.4782918149466, 0.6909004514136, 0.9054966248795, 0.9923494570582]),
        # d <- nndist(X); b <- bdist.points(X)
        # survfit(Surv(pmin(d, b), d <= b) ~ 1, timefix = FALSE)
        ("kaplan-meier", [0.4782918149466, 0.6906441371766, 0.9041914397898, 0.9918490619338]),
    ],
)
def test_g(sky, window, correction, expected):
    found = fa.nearest_neighbor_functions(
        sky, SHORT, window=window, correction=correction, probes=2
    )
    assert_allclose(found.g, expected, 1e-11)


def test_f_and_j_as_far_as_pixels_and_probes_allow(sky, window):
    # spatstat.options(npixel = 1024); Fest(X, r = s, correction = "km"), and Jest likewise
    found = fa.nearest_neighbor_functions(sky, SHORT, window=window, probes=300_000)
    assert_allclose(
        found.f, [0.1049171890558, 0.2992256909905, 0.6573731565112, 0.9392854825827], 5e-3
    )
    assert_allclose(
        found.j, [0.5828602434037, 0.4414488774588, 0.2796342780548, 0.134252544054], 5e-3
    )


def test_f_and_g_in_space(space):
    probes = BOX[:, 0] + np.mgrid[1:80, 1:50, 1:70].reshape(3, -1).T / 10
    found = fa.nearest_neighbor_functions(
        space, SHORT, window=BOX, correction="border", probes=probes
    )
    # G3est(Y, rmax = 0.4004, nrval = 4001)$rs
    assert_allclose(
        found.g, [0.1274509803922, 0.3294329432943, 0.7010968921389, 0.9129186602871], 1e-11
    )
    # F3est only approximates distances. With P the probes and b their distances to the boundary:
    # d <- nncross(P, Y, what = "dist"); mean(d[b >= s[i]] <= s[i])
    assert_allclose(
        found.f, [0.002096600885814, 0.01590692571956, 0.08799088319088, 0.3551199238614], 1e-11
    )


def test_clark_evans(sky, window):
    found = fa.clark_evans_test(sky, window=window, alternative="clustered", n_resamples=19, rng=0)
    assert found.statistic == pytest.approx(0.7334153535644, 1e-11)  # clarkevans(X, "none")
    assert found.pvalue == pytest.approx(1 / 20)


def test_clark_evans_beside_donnellys_correction(sky):
    # B <- X[owin(c(198, 206), c(-34, -29))]; clarkevans(B[seq(1, B$n, by = 20)])
    inside = sky[((sky >= BOX[:2, 0]) & (sky <= BOX[:2, 1])).all(axis=1)]
    found = fa.clark_evans_test(inside[::20], window=BOX[:2], rng=0)
    assert found.statistic == pytest.approx(0.9872895796856, 1e-11)
    assert found.statistic / found.expected == pytest.approx(0.9389494883392, 5e-3)


@pytest.mark.parametrize(("k", "expected"), [(1, 1.37903684013), (3, 2.194251183286)])
def test_pollard(sky, window, k, expected):
    # P <- as.ppp(expand.grid(196:210 + 0.5, -35:-30 + 0.5), W = Window(X)); m <- P$n
    # v <- nncross(P, X, k = k, what = "dist")^2
    # 12 * k^2 * m * (m * log(mean(v)) - sum(log(v))) / ((6 * k * m + m + 1) * (m - 1))
    probes = np.mgrid[196:211, -35:-29].reshape(2, -1).T + 0.5
    found = fa.pollard_test(sky, window=window, k=k, probes=probes, n_resamples=2, rng=0)
    assert found.statistic == pytest.approx(expected, 1e-11)
