"""Kernel density estimates as plain sums over all points."""

import itertools
from functools import cache

import numpy as np
from scipy.integrate import quad
from scipy.special import gamma, logsumexp

LOG_HEIGHTS = {
    "gaussian": lambda u: -(u**2) / 2,
    "exponential": lambda u: -u,
    "epanechnikov": lambda u: np.log(np.maximum(1 - u**2, 0)),
    "triangular": lambda u: np.log(np.maximum(1 - u, 0)),
    "boxcar": lambda u: np.log(1.0 * (u <= 1)),
    "cosine": lambda u: np.log(np.cos(np.pi / 2 * np.minimum(u, 1)) * (u < 1)),
}


def log_height(name, u):
    with np.errstate(divide="ignore"):
        return LOG_HEIGHTS[name](u)


@cache
def radial_moment(name, k):
    end = np.inf if name in ("gaussian", "exponential") else 1
    return quad(lambda u: u**k * np.exp(log_height(name, u)), 0, end, epsabs=0, epsrel=1e-13)[0]


def log_kernel_by_moments(name, distance, d, power):
    """As `log_kernel`, for a Minkowski distance, from the volume and variance of its unit ball."""
    volume = (2 * gamma(1 + 1 / power)) ** d / gamma(1 + d / power)
    on_surface = 1 / 3 * (d + 2) / d  # the variance of a coordinate there, for a cube
    if power < np.inf:
        on_surface = gamma(3 / power) * gamma(d / power) / gamma(1 / power) / gamma((d + 2) / power)
    scale = (on_surface * radial_moment(name, d + 1) / radial_moment(name, d - 1)) ** -0.5
    mass = d * volume * radial_moment(name, d - 1) * scale**d
    return log_height(name, distance / scale) - np.log(mass)


def log_kernel(name, distance, d, power=2):
    """The log density of a kernel with unit variance along each of ``d`` axes."""
    if power != 2 or name in ("cosine", "exponential"):
        return log_kernel_by_moments(name, distance, d, power)
    if name == "gaussian":
        return -(distance**2) / 2 - d / 2 * np.log(2 * np.pi)
    squared_radius, peak, degree = {
        "epanechnikov": (d + 4, (d + 2) / 2, 2),
        "triangular": ((d + 2) * (d + 3) / (d + 1), d + 1, 1),
        "boxcar": (d + 2, 1, None),
    }[name]
    ball = (np.pi * squared_radius) ** (d / 2) / gamma(d / 2 + 1)
    u = distance / np.sqrt(squared_radius)
    height = np.maximum(1 - u**degree, 0) if degree else 1.0 * (u <= 1)
    with np.errstate(divide="ignore"):
        return np.log(peak * height / ball)


def mirrored(points, bounds, repeats):
    """The points and each of their mirror images."""
    choices = []
    for x, (low, high) in zip(points.T, bounds):
        wall = high if low is None else low
        images = [x] if wall is None else [x, 2 * wall - x]
        if low is not None and high is not None:
            shifts = 2 * (high - low) * np.arange(-repeats, repeats + 1)
            images = [image + shift for image in images for shift in shifts]
        choices.append(images)
    return [np.column_stack(axes) for axes in itertools.product(*choices)]


def log_terms(places, points, covariance, kernel="gaussian", bounds=None, repeats=1, metric=2):
    """The log of each point's kernel, images included, at each place: ``(places, points)``."""
    root = np.linalg.cholesky(np.atleast_2d(covariance))
    d = len(root)
    places, points = np.reshape(places, (-1, d)), np.reshape(points, (-1, d))
    terms = np.full((len(places), len(points)), -np.inf)
    for images in mirrored(points, bounds or [(None, None)] * d, repeats):
        steps = (places[:, None] - images) @ np.linalg.inv(root).T
        distances = np.linalg.norm(steps, metric, axis=2)
        terms = np.logaddexp(terms, log_kernel(kernel, distances, d, metric))
    return terms - np.log(root.diagonal()).sum()


def logpdf(places, points, covariance, weights=None, **options):
    weights = np.ones(len(points)) if weights is None else weights
    terms = log_terms(places, points, covariance, **options)
    return logsumexp(terms + np.log(weights / weights.sum()), axis=1)


def arcs(ra, dec, other_ra, other_dec):
    """Degrees between each of some directions and each of others, by Vincenty's formula."""
    across = np.radians(np.subtract.outer(ra, other_ra))
    one, other = np.radians(dec)[:, None], np.radians(other_dec)
    north = np.cos(one) * np.sin(other) - np.sin(one) * np.cos(other) * np.cos(across)
    ahead = np.sin(one) * np.sin(other) + np.cos(one) * np.cos(other) * np.cos(across)
    return np.degrees(np.arctan2(np.hypot(np.cos(other) * np.sin(across), north), ahead))


def sky_logpdf(places, points, bandwidth, weights, kernel):
    """Per square degree. Places and points are pairs of RA and Dec."""

    def ring(angle):
        return 360 * np.sin(np.radians(angle)) * np.exp(log_kernel(kernel, angle / bandwidth, 2))

    edge = np.sqrt(2 * radial_moment(kernel, 1) / radial_moment(kernel, 3)) * bandwidth
    end = min(edge * (50 if kernel in ("gaussian", "exponential") else 1), 180)
    mass = quad(ring, 0, end, epsabs=0, epsrel=1e-11)[0]
    terms = log_kernel(kernel, arcs(*places, *points) / bandwidth, 2)
    return logsumexp(terms + np.log(weights / weights.sum() / mass), axis=1)


def _without_own(points, covariance, **options):
    terms = np.exp(log_terms(points, points, covariance, **options))
    np.fill_diagonal(terms, 0)
    return terms


def likelihood_score(points, covariance, weights, **options):
    left_out = _without_own(points, covariance, **options) @ weights / (weights.sum() - weights)
    return -np.average(np.log(left_out), weights=weights)


def least_squares_score(points, covariance, weights, axes, **options):
    """The squared density is integrated by the midpoint rule, between the edges in ``axes``."""
    middles = [(edges[1:] + edges[:-1]) / 2 for edges in axes]
    places = np.stack(np.meshgrid(*middles), axis=-1)
    cell = np.prod([edges[1] - edges[0] for edges in axes])
    square = cell * np.exp(2 * logpdf(places, points, covariance, weights, **options)).sum()
    pairs = weights @ _without_own(points, covariance, **options) @ weights
    return square - 2 * pairs / (weights.sum() ** 2 - weights @ weights)


def adaptive_logpdf(places, points, covariance, weights, **options):
    """Abramson's estimate, with the fixed one as its pilot."""
    pilot = logpdf(points, points, covariance, weights, **options)
    variances = np.exp(np.average(pilot, weights=weights) - pilot)
    terms = [log_terms(places, p, v * covariance, **options) for p, v in zip(points, variances)]
    return logsumexp(np.hstack(terms) + np.log(weights / weights.sum()), axis=1)


def deconvolved(grid, x, errors, weights, bandwidth, bounds=None):
    """Smoothed EM on a fine, even grid, with every row's own likelihood."""
    likelihoods = np.exp(-(((x[:, None] - grid) / errors[:, None]) ** 2) / 2)
    kernels = np.exp(log_terms(grid, grid, bandwidth**2, bounds=bounds))
    density = np.ones(len(grid))
    for _ in range(400):
        density = kernels @ (density * (weights / (likelihoods @ density) @ likelihoods))
    return density / weights.sum()
