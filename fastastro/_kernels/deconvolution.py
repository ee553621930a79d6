"""The expectation step for normal mixtures seen through noise that differs from point to point.

Each point and component have their own covariance ``T``, the sum of the two, to invert. The
matrices are too small for vectors to help within one, so each lane holds another point.

A row of ``noise`` is empty, or holds ``d`` variances or a ``d * d`` covariance. A gap is an
infinite variance: its pivot's reciprocal is zero, which takes its row and column out of ``T``.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.elementary import exp, log
from fastastro._kernels.simd.padded import WIDTH

LEAST_VARIANCE = 1e-10  # of a component in any direction, for data of unit variance
_NEGLIGIBLE = -300.0  # the log of a share that is set to zero, before it makes slow subnormals


class Components(NamedTuple):
    """A mixture of ``k`` normal distributions in ``d`` dimensions."""

    log_weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray


class Block(NamedTuple):
    """Scratch for `WIDTH` points, one in each lane. Matrices keep only their lower triangles."""

    point: np.ndarray
    noise: np.ndarray
    column: np.ndarray
    minus_inverse: np.ndarray  # of each component's T
    log_peak: np.ndarray  # of each component's weighted density
    pull: np.ndarray  # T⁻¹ (point - mean)
    share: np.ndarray  # the chance that the point belongs to each component


class Sums(NamedTuple):
    """By lane and component, the sums of share times 1, ``pull`` and ``pull pullᵀ - T⁻¹``."""

    shares: np.ndarray
    pulls: np.ndarray
    spreads: np.ndarray


def lanes(*shapes: tuple[int, ...]) -> list[np.ndarray]:
    """For Python: zeros of each shape, with one more axis for the lanes."""
    return [np.zeros((*shape, WIDTH)) for shape in shapes]


def new_block(k: int, d: int) -> Block:
    """For Python: the scratch that one thread needs."""
    return Block(*lanes((d,), (d, d), (d,), (k, d, d), (k,), (k, d), (k,)))


@helper(inline=True)
def _get(array: np.ndarray, slot: int) -> Any:
    return simd.load(array, slot * WIDTH, WIDTH)


@helper(inline=True)
def _put(array: np.ndarray, slot: int, vector: Any) -> None:
    simd.store(array, slot * WIDTH, vector)


@helper(inline=True)
def _lower(i: int, j: int, d: int) -> int:
    return max(i, j) * d + min(i, j)


@helper
def _read(points: np.ndarray, noise: np.ndarray, first: int, block: Block) -> None:
    """Turn the rows from ``first`` on into lanes. Past the end, the last row repeats."""
    n, d = points.shape
    rows = simd.minimum(simd.lane_numbers(np.int64, WIDTH) + first, n - 1)
    for i in range(d):
        _put(block.point, i, simd.gather(points, rows * d + i))
    width = noise.shape[1]
    stride = d + 1 if width == d else 1
    for entry in range(width):
        _put(block.noise, entry * stride, simd.gather(noise, rows * width + entry))


@helper(fastmath=("contract",))
def _sweep(matrix: np.ndarray, column: np.ndarray) -> Any:
    """Turn ``matrix`` into minus its inverse, and return the log determinant of 2π times it."""
    d = len(column)
    log_determinant = simd.splat(0.0, WIDTH)
    for p in range(d):
        pivot = simd.maximum(_get(matrix, p * d + p), LEAST_VARIANCE / 2)
        log_determinant += simd.where(pivot < 1e300, log(2 * math.pi * pivot), 0.0)
        reciprocal = 1.0 / pivot
        for i in range(d):
            _put(column, i, _get(matrix, _lower(i, p, d)))
        for i in range(d):
            factor = _get(column, i) * reciprocal
            for j in range(i + 1):
                _put(matrix, i * d + j, _get(matrix, i * d + j) - factor * _get(column, j))
        for i in range(d):
            _put(matrix, _lower(i, p, d), _get(column, i) * reciprocal)
        _put(matrix, p * d + p, -reciprocal)
    return log_determinant


@helper
def _invert(components: Components, block: Block) -> None:
    k, d = components.means.shape
    for c in range(k):
        matrix = block.minus_inverse[c]
        for i in range(d):
            for j in range(i + 1):
                total = _get(block.noise, i * d + j) + components.covariances[c, i, j]
                _put(matrix, i * d + j, total)
        _put(block.log_peak, c, components.log_weights[c] - 0.5 * _sweep(matrix, block.column))


@helper(fastmath=("contract",))
def _log_density(means: np.ndarray, c: int, block: Block) -> Any:
    """The log of component ``c``'s weighted density. Fills its ``pull``."""
    d = means.shape[1]
    for i in range(d):
        _put(block.column, i, means[c, i] - _get(block.point, i))
    matrix, log_density = block.minus_inverse[c], _get(block.log_peak, c)
    for i in range(d):
        pull = simd.splat(0.0, WIDTH)
        for j in range(d):
            pull += _get(matrix, _lower(i, j, d)) * _get(block.column, j)
        _put(block.pull, c * d + i, pull)
        log_density += 0.5 * pull * _get(block.column, i)
    return log_density


@helper
def _expect(
    points: np.ndarray, noise: np.ndarray, first: int, components: Components, block: Block
) -> Any:
    """The log likelihood of each point from ``first`` on. Fills ``share`` and ``pull``."""
    _read(points, noise, first, block)
    if first == 0 or noise.shape[1]:  # without noise, the first block's inverses serve all
        _invert(components, block)
    k = len(components.means)
    top, total = simd.splat(-np.inf, WIDTH), simd.splat(0.0, WIDTH)
    for c in range(k):
        _put(block.share, c, _log_density(components.means, c, block))
        top = simd.maximum(_get(block.share, c), top)
    for c in range(k):
        below = _get(block.share, c) - top
        _put(block.share, c, simd.where(below < _NEGLIGIBLE, 0.0, exp(below)))
        total += _get(block.share, c)
    inside = simd.lane_numbers(np.int64, WIDTH) + first < len(points)
    reciprocal = simd.where(inside, 1.0 / total, 0.0)
    for c in range(k):
        _put(block.share, c, _get(block.share, c) * reciprocal)
    return simd.where(inside, top + log(total), 0.0)


@kernel(fastmath=("contract",))
def accumulate(
    points: np.ndarray, noise: np.ndarray, components: Components, block: Block, sums: Sums
) -> float:
    """Add the points to ``sums``, and return their log likelihood."""
    k, d = components.means.shape
    log_likelihood = simd.splat(0.0, WIDTH)
    for first in range(0, len(points), WIDTH):
        log_likelihood += _expect(points, noise, first, components, block)
        for c in range(k):
            share = _get(block.share, c)
            _put(sums.shares, c, _get(sums.shares, c) + share)
            for i in range(c * d, c * d + d):
                pull = _get(block.pull, i)
                _put(sums.pulls, i, _get(sums.pulls, i) + share * pull)
                for j in range(i - c * d + 1):
                    slot = i * d + j
                    spread = pull * _get(block.pull, c * d + j) + _get(block.minus_inverse, slot)
                    _put(sums.spreads, slot, _get(sums.spreads, slot) + share * spread)
    return simd.total(log_likelihood)


class Posterior(NamedTuple):
    """For each point: its log likelihood, each component's share, and its expected true value."""

    log_likelihoods: np.ndarray
    shares: np.ndarray
    true_values: np.ndarray


@kernel
def describe(
    points: np.ndarray, noise: np.ndarray, components: Components, block: Block, out: Posterior
) -> None:
    """Fill ``out``, whose ``true_values`` start as zeros."""
    k, d = components.means.shape
    for first in range(0, len(points), WIDTH):
        log_likelihoods = _expect(points, noise, first, components, block)
        for lane in range(min(WIDTH, len(points) - first)):
            row = first + lane
            out.log_likelihoods[row] = log_likelihoods[lane]
            for c in range(k):
                out.shares[row, c] = block.share[c, lane]
                for i in range(d):
                    value = components.means[c, i]
                    for j in range(d):
                        value += components.covariances[c, i, j] * block.pull[c, j, lane]
                    out.true_values[row, i] += block.share[c, lane] * value
