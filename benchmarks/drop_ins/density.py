"""gaussian_kde, KernelDensity and DBSCAN: each race builds the object and then uses it."""

import numpy as np

import fastastro as fa
from benchmarks.drop_in import Races
from benchmarks.workloads.cluster import MIN_SAMPLES
from benchmarks.workloads.density import BANDWIDTH, GRID


def normal(n, d):
    return np.random.default_rng(0).normal(size=(n, d))


def small_gaussian_kde(d):
    def calls(n):
        from scipy import stats

        from fastastro.compat.scipy import gaussian_kde

        columns = normal(n, d).T.copy()
        return lambda: gaussian_kde(columns)(columns), lambda: stats.gaussian_kde(columns)(columns)

    return calls


def gaussian_kde_on_grid(inputs):
    from fastastro.compat.scipy import gaussian_kde

    x = inputs["x"]
    factor = BANDWIDTH / x.std(ddof=1)
    return lambda: gaussian_kde(x, factor)(GRID), lambda: fa.kde(x, BANDWIDTH).pdf(GRID)


def gaussian_kde_at_points(inputs):
    from fastastro.compat.scipy import gaussian_kde

    points = inputs["points"]
    columns = points.T.copy()
    return lambda: gaussian_kde(columns)(columns), lambda: fa.kde(points, "scott").pdf(points)


def small_kernel_density(**options):
    def calls(n):
        from sklearn import neighbors

        from fastastro.compat.sklearn import KernelDensity

        points = normal(n, 2) / 4
        return tuple(
            lambda kind=kind: kind(bandwidth=0.1, **options).fit(points).score_samples(points)
            for kind in (KernelDensity, neighbors.KernelDensity)
        )

    return calls


def kernel_density(points, bandwidth, places):
    from fastastro.compat.sklearn import KernelDensity

    return (
        lambda: KernelDensity(bandwidth=bandwidth).fit(points).score_samples(places),
        lambda: fa.kde(points, bandwidth).logpdf(places),
    )


def kernel_density_on_grid(inputs):
    return kernel_density(inputs["x"][:, np.newaxis], BANDWIDTH, GRID[:, np.newaxis])


def kernel_density_at_points(inputs):
    points = inputs["points"]
    return kernel_density(points, len(points) ** (-1 / 6), points)


def small_dbscan(metric):
    def calls(n):
        from sklearn import cluster

        from fastastro.compat.sklearn import DBSCAN

        points = normal(n, 2) / 4
        return tuple(
            lambda kind=kind: kind(n**-0.5, min_samples=3, metric=metric).fit_predict(points)
            for kind in (DBSCAN, cluster.DBSCAN)
        )

    return calls


def large_dbscan(inputs):
    from fastastro.compat.sklearn import DBSCAN

    points, eps = inputs["points"], float(inputs["eps"])
    return (
        lambda: DBSCAN(eps, min_samples=MIN_SAMPLES).fit_predict(points),
        lambda: fa.dbscan(points, eps, MIN_SAMPLES).labels,
    )


RACES = [
    Races("gaussian_kde, 1-D", small_gaussian_kde(1), {"K1": gaussian_kde_on_grid}),
    Races("gaussian_kde, 2-D", small_gaussian_kde(2), {"K4": gaussian_kde_at_points}),
    Races(
        "KernelDensity",
        small_kernel_density(),
        {"K1": kernel_density_on_grid, "K4": kernel_density_at_points},
    ),
    Races("KernelDensity, epanechnikov", small_kernel_density(kernel="epanechnikov")),
    Races("KernelDensity, haversine", small_kernel_density(metric="haversine")),
    Races(
        "DBSCAN",
        small_dbscan("euclidean"),
        dict.fromkeys(("D1-3d", "D1-2d", "D2"), large_dbscan),
        rtol=0,
    ),
    Races("DBSCAN, haversine", small_dbscan("haversine"), rtol=0),
]
