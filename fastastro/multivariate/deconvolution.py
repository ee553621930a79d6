"""EM for a normal mixture behind known noise, on data of unit variance.

Bovy, Hogg & Roweis 2011, Annals of Applied Statistics 5, 1657.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels import deconvolution as kernels
from fastastro._kernels.deconvolution import LEAST_VARIANCE, Components, Posterior, Sums
from fastastro.multivariate.climbing import Effort, climb
from fastastro.multivariate.measurements import Measurements

MOST_VARIABLES = 64
_CHUNK_COST = 2**23  # in multiplications: a few milliseconds
_MOST_CHUNKS = 64  # at a time, for each holds its sums
_EMPTY = 1e-100  # rows, for a component that has none


class Expectation(NamedTuple):
    """The log likelihood per row and, for each component, the kernel's `Sums` over its rows."""

    height: float
    counts: np.ndarray
    pulls: np.ndarray
    spreads: np.ndarray


class Fit(NamedTuple):
    """A mixture, its log likelihood per row, and which components share a pooled covariance."""

    components: Components
    height: float
    pooled: np.ndarray
    n_iterations: int
    converged: bool


def _chunks(data: Measurements, k: int) -> list[tuple[int, int]]:
    d = data.values.shape[1]
    cost = k * ((d + 4) ** 2 * (2 if data.is_exact else d))
    return spans(len(data), max(_CHUNK_COST // cost, 64))


def expect(data: Measurements, components: Components, workers: int | None) -> Expectation:
    """The expectation step, which is also the gradient of the log likelihood."""
    k, d = components.means.shape

    def add_up(span: tuple[int, int]) -> list:
        part, sums = data[slice(*span)], Sums(*kernels.lanes((k,), (k, d), (k, d, d)))
        block = kernels.new_block(k, d)
        log_likelihood = kernels.accumulate(part.values, part.noise, components, block, sums)
        return [log_likelihood, *(each.sum(axis=-1) for each in sums)]

    chunks, totals = _chunks(data, k), [0.0] * 4
    for start, stop in spans(len(chunks), _MOST_CHUNKS):
        totals = list(map(sum, zip(totals, *run_chunks(add_up, chunks[start:stop], workers))))
    log_likelihood, counts, pulls, lower = map(np.asarray, totals)
    spreads = lower + lower.mT * (1 - np.eye(d))
    return Expectation(float(log_likelihood) / len(data), counts, pulls, spreads)


def posterior(data: Measurements, components: Components, workers: int | None) -> Posterior:
    """What the mixture says of each row."""
    n, (k, d) = len(data), components.means.shape
    out = Posterior(np.zeros(n), np.zeros((n, k)), np.zeros((n, d)))

    def fill(span: tuple[int, int]) -> None:
        rows = slice(*span)
        part, share = data[rows], Posterior(*(each[rows] for each in out))
        kernels.describe(part.values, part.noise, components, kernels.new_block(k, d), share)

    run_chunks(fill, _chunks(data, k), workers)
    return out


def square_roots(covariances: np.ndarray) -> np.ndarray:
    """The symmetric roots of what the covariances have above `LEAST_VARIANCE`."""
    variances, axes = np.linalg.eigh(covariances)
    return (axes * np.sqrt(np.maximum(variances - LEAST_VARIANCE, 0))[:, None, :]) @ axes.mT


def from_roots(log_weights: np.ndarray, means: np.ndarray, roots: np.ndarray) -> Components:
    """A valid mixture, whatever the numbers."""
    covariances, axes = roots @ roots.mT, np.arange(means.shape[1])
    # The second term keeps a vast covariance positive definite despite rounding.
    covariances[:, axes, axes] += LEAST_VARIANCE + 1e-13 * covariances[:, axes, axes]
    return Components(log_weights - np.logaddexp.reduce(log_weights), means.copy(), covariances)


def _pack(components: Components) -> np.ndarray:
    """One row a component, in terms that stay valid when they are extrapolated."""
    log_weights, means, covariances = components
    return np.column_stack([log_weights, means, square_roots(covariances).reshape(len(means), -1)])


def _unpack(point: np.ndarray, d: int) -> Components:
    return from_roots(point[:, 0], point[:, 1 : d + 1], point[:, d + 1 :].reshape(-1, d, d))


def _pool(components: Components, pooled: np.ndarray) -> Components:
    """The mixture with the mean covariance of all components in place of those ``pooled``."""
    if not pooled.any():
        return components
    mean = np.average(components.covariances, axis=0, weights=np.exp(components.log_weights))
    return components._replace(
        covariances=np.where(pooled[:, None, None], mean, components.covariances)
    )


def _step(
    data: Measurements, pooled: np.ndarray, workers: int | None, point: np.ndarray
) -> tuple[float, np.ndarray]:
    _, means, covariances = components = _unpack(point, data.values.shape[1])
    height, counts, pulls, spreads = expect(data, components, workers)
    if not (np.isfinite(height) and np.isfinite(spreads).all()):
        return -np.inf, point
    # The sums leave out the factors of the covariance, which are the same for every row. They are
    # applied one root at a time: whole, their rounding would swamp a thin direction.
    counts, roots = np.maximum(counts, _EMPTY), np.linalg.cholesky(covariances)
    pull = roots.mT @ pulls[:, :, None] / counts[:, None, None]
    change = roots.mT @ spreads @ roots / counts[:, None, None] - pull * pull.mT
    covariances = covariances + roots @ ((change + change.mT) / 2) @ roots.mT
    moved = Components(np.log(counts / len(data)), means + (roots @ pull)[:, :, 0], covariances)
    return height, _pack(_pool(moved, pooled))


def deconvolve(data: Measurements, start: Components, effort: Effort, workers: int | None) -> Fit:
    """Climb from ``start``, with every covariance free."""
    return _climb(data, start, np.zeros(len(start.means), bool), effort, workers)


def _climb(
    data: Measurements, start: Components, pooled: np.ndarray, effort: Effort, workers: int | None
) -> Fit:
    summit = climb(partial(_step, data, pooled, workers), _pack(_pool(start, pooled)), effort)
    components = _unpack(summit.point, data.values.shape[1])
    return Fit(components, summit.height, pooled, summit.n_iterations, summit.converged)


def fit_mixture(data: Measurements, start: Components, effort: Effort, workers: int | None) -> Fit:
    """Climb from ``start``, and keep components from shrinking onto a few or equal points.

    The likelihood has no bound there. Such a component gets the pooled covariance, and the climb
    goes on. If that is singular too, the fit's height is minus infinity.
    """
    k, d = start.means.shape
    fit = deconvolve(data, start, effort, workers)
    while True:
        _, counts, _, spreads = expect(data, fit.components, workers)
        # About the number of rows that would have the component thinner than it may be.
        collapsed = -LEAST_VARIANCE * np.trace(spreads, axis1=1, axis2=2) > 0.1
        pooled = fit.pooled | collapsed | ((counts < least_rows(d)) & (k > 1))
        if (pooled == fit.pooled).all():
            return fit._replace(height=-np.inf) if collapsed.any() else fit
        again = _climb(data, fit.components, pooled, effort, workers)
        fit = again._replace(n_iterations=fit.n_iterations + again.n_iterations)


def least_rows(d: int) -> int:
    """The rows that a component needs for a covariance of its own.

    With barely more than ``d + 1``, some lie near a plane by chance, and BIC would count them.
    """
    return 3 * (d + 1)
