import numpy as np

from fastastro.compat import corrfunc
from fastastro.compat.astropy import RipleysKEstimator
from fastastro.compat.scipy import KDTree, cKDTree, count_neighbors
from tests.compat.portable import Job

POINTS = np.random.default_rng(1).random((700, 3))
EDGES = np.linspace(0, 0.3, 7)


def count_in_tree(tree):
    return tree.count_neighbors(tree, EDGES)


def count_by_function(function):
    return function(KDTree(POINTS), KDTree(POINTS[:50]), EDGES)


def ripley(estimator):
    return estimator.Lfunction(POINTS[:, :2], EDGES, mode="ripley")


def count_in_box(function):
    return function(1, 2, EDGES, *POINTS.T, boxsize=1.0, output_ravg=True)


def correlate(function):
    return function(1.0, 2, EDGES, *POINTS.T)


def count_on_sky(function):
    return function(1, 2, EDGES, *POINTS.T[:2])


def count_by_mu(function):
    return function(1, 2, EDGES, 1.0, 3, *POINTS.T, boxsize=1.0)


def count_by_pi(function):
    return function(1, 2, 2.0, 10 * EDGES, *(10 * POINTS.T), boxsize=10.0)


def project(function):
    return function(1.0, 0.2, 2, EDGES, *POINTS.T)


def count_by_mu_on_sky(function):
    return function(1, 1, 2, 1.0, 3, 10 * EDGES, *POINTS.T[:2], 3000 + 500 * POINTS[:, 2])


def count_by_pi_on_sky(function):
    return function(1, 2, 2, 2.0, 10 * EDGES, *POINTS.T[:2], 3000 + 500 * POINTS[:, 2])


JOBS = [
    Job("KDTree", lambda: KDTree(POINTS, boxsize=1), count_in_tree),
    Job("cKDTree", lambda: cKDTree(POINTS[:99]), count_in_tree),
    Job("count_neighbors", lambda: count_neighbors, count_by_function),
    Job("RipleysKEstimator", lambda: RipleysKEstimator(1, 1, 1, 0, 0), ripley),
    Job("DD", lambda: corrfunc.DD, count_in_box),
    Job("xi", lambda: corrfunc.xi, correlate),
    Job("DDtheta_mocks", lambda: corrfunc.DDtheta_mocks, count_on_sky),
    Job("DDsmu", lambda: corrfunc.DDsmu, count_by_mu),
    Job("DDrppi", lambda: corrfunc.DDrppi, count_by_pi),
    Job("wp", lambda: corrfunc.wp, project),
    Job("DDsmu_mocks", lambda: corrfunc.DDsmu_mocks, count_by_mu_on_sky),
    Job("DDrppi_mocks", lambda: corrfunc.DDrppi_mocks, count_by_pi_on_sky),
]
