"""Densities and bandwidths, from every term of their sums."""

import numpy as np
from scipy import optimize, stats
from scipy.spatial.distance import pdist, squareform

from benchmarks.workload import Error, relative_error
from benchmarks.workloads.density import scipy_on_grid

FEW = 3000


def on_grid(inputs, run):
    exact = scipy_on_grid(inputs)()
    normal = exact > 1e-300  # below that, floats lose digits
    return relative_error(run(inputs)[normal], exact[normal])


def at_points(inputs, run):
    points = inputs["points"].T
    return relative_error(run(inputs)[:FEW], stats.gaussian_kde(points, "scott")(points[:, :FEW]))


def likelihood(squares, n, h):
    return n * np.log(h) - np.log(squareform(np.exp(-squares / (2 * h * h))).sum(axis=1)).sum()


def least_squares(squares, n, h):
    wide = np.exp(-squares / (4 * h * h))
    return ((n + 2 * wide.sum()) / (2**0.5 * n * n) - 4 * (wide @ wide) / (n * (n - 1))) / h


def of_bandwidth(score):
    def measure(inputs, run):
        x = inputs["x"][:FEW]
        ours, squares = run({"x": x}).bandwidth, pdist(x[:, None], "sqeuclidean")
        best = optimize.minimize_scalar(
            lambda h: score(squares, len(x), h),
            bounds=(ours / 2, ours * 2),
            options={"xatol": 1e-8},
        )
        return relative_error(ours, best.x)

    meaning = f"Relative, in the bandwidth of {FEW:,} values, against the best score over all pairs"
    return Error(meaning, measure, 0.01)


DIRECT = "Relative, in the density, against the direct sum"
ERRORS = {
    "K1": Error(DIRECT, on_grid, 1e-8),
    "K2": of_bandwidth(likelihood),
    "K3": of_bandwidth(least_squares),
    "K4": Error(DIRECT, at_points, 1e-8),
}
