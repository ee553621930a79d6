import numpy as np

from tests.compat.portable import Job


def points(n):
    return np.random.default_rng(0).normal(size=(n, 2)) / 3


def half_of_scott(estimate):
    return estimate.scotts_factor() / 2


def gaussian_kde(n, bw_method):
    from fastastro.compat.scipy import gaussian_kde

    return gaussian_kde(points(n).T, bw_method, weights=np.arange(n))


def evaluate(estimate):
    return np.r_[estimate.logpdf(5 * points(30).T), estimate.covariance_factor()]


def kernel_density(n, **options):
    from fastastro.compat.sklearn import KernelDensity

    return KernelDensity(bandwidth=0.2, **options).fit(points(n), sample_weight=np.arange(n))


def score(model):
    return np.r_[model.score_samples(5 * points(30)), model.sample(3, random_state=0).ravel()]


def dbscan():
    from fastastro.compat.sklearn import DBSCAN

    return DBSCAN(0.05, metric="haversine").fit(points(500))


def refit(model):
    from sklearn.base import clone

    return np.r_[model.labels_, clone(model).fit_predict(points(300))]


JOBS = [
    Job("gaussian_kde, a constant factor", lambda: gaussian_kde(50, 0.3), evaluate),
    Job("gaussian_kde, a function", lambda: gaussian_kde(2000, half_of_scott), evaluate),
    Job("KernelDensity", lambda: kernel_density(2000), score),
    Job("KernelDensity, haversine", lambda: kernel_density(50, metric="haversine"), score),
    Job("DBSCAN", dbscan, refit),
]
