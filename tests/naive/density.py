"""Kernel density estimates as plain sums over all points."""

import itertools

import numpy as np
from scipy.special import gamma, logsumexp


def log_kernel(name, distance, d):
    """The log density of a kernel with unit variance along each of ``d`` axes."""
    if name == "gaussian":
        return -(distance**2) / 2 - d / 2 * np.log(2 * np.pi)
    squared_radius, peak, power = {
        "epanechnikov": (d + 4, (d + 2) / 2, 2),
        "triangular": ((d + 2) * (d + 3) / (d + 1), d + 1, 1),
        "boxcar": (d + 2, 1, None),
    }[name]
    ball = (np.pi * squared_radius) ** (d / 2) / gamma(d / 2 + 1)
    u = distance / np.sqrt(squared_radius)
    height = np.maximum(1 - u**power, 0) if power else 1.0 * (u <= 1)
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


def log_terms(places, points, covariance, kernel="gaussian", bounds=None, repeats=1):
    """The log of each point's kernel, images included, at each place: ``(places, points)``."""
    root = np.linalg.cholesky(np.atleast_2d(covariance))
    d = len(root)
    places, points = np.reshape(places, (-1, d)), np.reshape(points, (-1, d))
    terms = np.full((len(places), len(points)), -np.inf)
    for images in mirrored(points, bounds or [(None, None)] * d, repeats):
        steps = (places[:, None] - images) @ np.linalg.inv(root).T
        terms = np.logaddexp(terms, log_kernel(kernel, np.linalg.norm(steps, axis=2), d))
    return terms - np.log(root.diagonal()).sum()


def logpdf(places, points, covariance, weights=None, **options):
    weights = np.ones(len(points)) if weights is None else weights
    terms = log_terms(places, points, covariance, **options)
    return logsumexp(terms + np.log(weights / weights.sum()), axis=1)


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
