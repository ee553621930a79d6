"""A few components of many variables, such as the pixels of spectra, behind errors and gaps.

A row is ``mean + loadings @ factors``, with standard normal factors, plus a residual variance that
all variables share, plus its errors: probabilistic PCA (Tipping & Bishop 1999, JRSS B 61, 611) with
a weight for each value. The work is in matrix products, so it stays in NumPy.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import spans
from fastastro._kernels.deconvolution import LEAST_VARIANCE
from fastastro.multivariate.climbing import Effort, climb
from fastastro.multivariate.measurements import Measurements

MOST_COMPONENTS = 100
_EFFORT = Effort(tolerance=1e-8, max_iterations=600)
_CHUNK_SIZE = 2**19  # values


class LowRank(NamedTuple):
    """The model: ``loadings`` is ``(d, k)``, and ``residual`` a variance."""

    mean: np.ndarray
    loadings: np.ndarray
    residual: float


class _Factors(NamedTuple):
    """The posterior of some rows' factors, with each value's weight and what is left of it."""

    means: np.ndarray
    covariances: np.ndarray
    weights: np.ndarray
    left: np.ndarray


def _outer(vectors: np.ndarray) -> np.ndarray:
    return (vectors[:, :, None] * vectors[:, None, :]).reshape(len(vectors), -1)


def _factors(data: Measurements, model: LowRank) -> Iterator[tuple[Measurements, _Factors]]:
    d, k = model.loadings.shape
    products = _outer(model.loadings)
    for span in spans(len(data), _CHUNK_SIZE // max(d, k * k) + 1):
        part = data[slice(*span)]
        weights, offsets = 1 / (part.variances + model.residual), part.values - model.mean
        precisions = (weights @ products).reshape(-1, k, k) + np.eye(k)
        pulls = (weights * offsets) @ model.loadings
        means = np.linalg.solve(precisions, pulls[:, :, None])[:, :, 0]
        left = offsets - means @ model.loadings.T
        yield part, _Factors(means, np.linalg.inv(precisions), weights, left)


def true_values(data: Measurements, model: LowRank) -> np.ndarray:
    """The posterior mean of each row without its errors, and with its gaps filled."""
    parts = [
        part.values - found.left * (1 - model.residual * found.weights)
        for part, found in _factors(data, model)
    ]
    return np.concatenate([data.values[:0], *parts])


def _pack(model: LowRank) -> np.ndarray:
    root = np.sqrt(max(model.residual - LEAST_VARIANCE, 0))
    return np.append(np.column_stack([model.mean, model.loadings]), root)


def _unpack(point: np.ndarray, d: int) -> LowRank:
    columns = point[:-1].reshape(d, -1)
    return LowRank(columns[:, 0], columns[:, 1:], point[-1] ** 2 + LEAST_VARIANCE)


def _step(data: Measurements, point: np.ndarray) -> tuple[float, np.ndarray]:
    """Regress each variable on the factors, then absorb the factors' own mean and covariance.

    That last move (Liu, Rubin & Wu 1998, Biometrika 85, 755) saves most of plain EM's steps.
    """
    n, d = data.values.shape
    model = _unpack(point, d)
    size, products = model.loadings.shape[1] + 1, _outer(model.loadings)
    normal, right = np.zeros((d, size * size)), np.zeros((d, size))
    moments, deviance, misfit, weight = np.zeros((size, size)), 0.0, 0.0, 0.0
    for part, (means, covariances, weights, left) in _factors(data, model):
        design = np.column_stack([np.ones(len(part)), means])
        second = design[:, :, None] * design[:, None, :]
        second[:, 1:, 1:] += covariances
        normal += weights.T @ second.reshape(len(part), -1)
        right += (weights * part.values).T @ design
        moments += second.sum(axis=0) / n
        deviance += np.vdot(weights * left, left) + np.vdot(means, means)
        deviance -= np.log(weights[weights > 0]).sum() + np.linalg.slogdet(covariances)[1].sum()
        squares = left**2 + covariances.reshape(len(part), -1) @ products.T
        misfit, weight = misfit + np.vdot(weights**2, squares), weight + weights.sum()
    fitted = np.linalg.solve(normal.reshape(d, size, size), right[:, :, None])[:, :, 0]
    fitted = fitted @ np.linalg.cholesky(moments)
    # The residual variance is right when the weighted squares left over match the weights.
    moved = LowRank(fitted[:, 0], fitted[:, 1:], model.residual * misfit / weight)
    return -0.5 * deviance / n, _pack(moved)


def fit_low_rank(data: Measurements, k: int) -> tuple[LowRank, bool]:
    """The most likely model of centred data of about unit variance, and whether EM converged."""
    n, d = data.values.shape
    # Start from a few power iterations, with gaps and poor values drawn towards the mean.
    shrunk = data.values / (1 + data.variances)
    axes = np.random.default_rng(0).standard_normal((d, min(2 * k + 5, d)))
    for _ in range(4):
        axes = np.linalg.qr(shrunk.T @ (shrunk @ axes))[0]
    _, lengths, turn = np.linalg.svd(shrunk @ axes, full_matrices=False)
    start = LowRank(np.zeros(d), axes @ turn[:k].T * lengths[:k] / np.sqrt(n), 0.1)
    summit = climb(partial(_step, data), _pack(start), _EFFORT)
    return _unpack(summit.point, d), summit.converged
