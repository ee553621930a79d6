"""Kernel density estimates: K1 to K4."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload

BANDWIDTH = 0.05
GRID = np.linspace(-7, 7, 1024)
BINNED = "Its defaults. It does less: it bins the values, and is checked only to 1e-3 of the peak"
PLUG_IN = "Its defaults. It does less: a plug-in rule on binned values, not cross-validation"
RELATIVE = "Densities agree to a relative 1e-8, tails included"


def mixture(n):
    """Values from 0.7 N(0, 1) + 0.3 N(3, 0.3**2)."""

    def make(scale):
        rng = np.random.default_rng(0)
        size = n * scale
        narrow = rng.random(size) < 0.3
        return {"x": np.where(narrow, rng.normal(3, 0.3, size), rng.normal(0, 1, size))}

    return make


def normal_points(scale):
    return {"points": np.random.default_rng(0).normal(size=(20_000 * scale, 2))}


def scipy_on_grid(inputs):
    from scipy.stats import gaussian_kde

    x = inputs["x"]
    return lambda: gaussian_kde(x, BANDWIDTH / x.std(ddof=1))(GRID)


def kdepy_on_grid(inputs):
    from KDEpy import FFTKDE

    return lambda: FFTKDE(bw=BANDWIDTH).fit(inputs["x"]).evaluate(GRID)


def statsmodels_likelihood(inputs):
    from statsmodels.nonparametric.kernel_density import KDEMultivariate

    return lambda: KDEMultivariate(inputs["x"], "c", bw="cv_ml", rng=0).bw[0]


def kdepy_plug_in(inputs):
    from KDEpy.bw_selection import improved_sheather_jones

    column = inputs["x"][:, np.newaxis]
    return lambda: improved_sheather_jones(column)


def scipy_at_points(inputs):
    from scipy.stats import gaussian_kde

    points = np.ascontiguousarray(inputs["points"].T)
    return lambda: gaussian_kde(points, "scott")(points)


def same_density(ours, theirs):
    assert_allclose(ours, theirs, rtol=1e-8, atol=1e-300)  # below that, floats lose digits


def near_the_peak(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-3 * ours.max())


def same_bandwidth(ours, theirs):
    assert_allclose(ours.bandwidth, theirs, rtol=0.01)


def near_the_best_bandwidth(ours, theirs):
    """Both estimate 0.0324, where this mixture's asymptotic error is least; KDEpy gives 0.014."""
    assert_allclose(ours.bandwidth, 0.0324, rtol=0.15)
    assert 1 / 3 < theirs / ours.bandwidth < 3


WORKLOADS = [
    Workload(
        "K1",
        "Density of 10⁵ values at 1,024 points, bandwidth 0.05, relative error ≤ 1e-8",
        mixture(10**5),
        lambda inputs: fa.kde(inputs["x"], BANDWIDTH).pdf(GRID),
        (
            Peer("scipy", scipy_on_grid, same_density, target=300, note=RELATIVE),
            Peer("KDEpy (approximate)", kdepy_on_grid, near_the_peak, note=BINNED),
        ),
    ),
    Workload(
        "K2",
        "Likelihood cross-validation on 3,000 values",
        mixture(3000),
        lambda inputs: fa.kde(inputs["x"], "likelihood-cv"),
        (
            Peer(
                "statsmodels",
                statsmodels_likelihood,
                same_bandwidth,
                target=200,
                note="Its cv_ml. Bandwidths agree to 1%",
            ),
        ),
    ),
    Workload(
        "K3",
        "Least-squares cross-validation on 10⁶ values",
        mixture(10**6),
        lambda inputs: fa.kde(inputs["x"], "lscv"),
        (
            Peer(
                "KDEpy (plug-in rule)",
                kdepy_plug_in,
                near_the_best_bandwidth,
                target=0.5,
                note=PLUG_IN,
            ),
        ),
    ),
    Workload(
        "K4",
        "Density of 2×10⁴ 2-D points at themselves, Scott's bandwidth",
        normal_points,
        lambda inputs: fa.kde(inputs["points"], "scott").pdf(inputs["points"]),
        (Peer("scipy", scipy_at_points, same_density, target=30, note=RELATIVE),),
    ),
]
