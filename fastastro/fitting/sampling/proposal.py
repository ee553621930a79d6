"""Fit a mixture to the burn-in, for walkers to draw whole new positions from.

Such draws cross a curved distribution, or hop to a mode of another shape, in one move. They are
accepted by the Metropolis-Hastings rule, so a poor fit costs time and never biases the chain.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.ensemble.mixture import (
    COMPONENTS,
    DEGREES_OF_FREEDOM,
    Mixture,
    add_moments,
)

_ROUNDS = 6
_RIDGE = 1e-14  # keeps a covariance positive, in units of the square of the draws' range
_OVERALL_SHARE, _OVERALL_WIDENING = 0.05, 1.5


class _Components(NamedTuple):
    share: np.ndarray
    centre: np.ndarray
    root: np.ndarray  # the Cholesky factors of the scale matrices


def no_mixture(d: int) -> Mixture:
    """A mixture of the right shape, for the plan that never draws from one."""
    return _packed(_Components(np.ones(1), np.zeros((1, d)), np.eye(d)[np.newaxis]))


def fit_mixture(draws: np.ndarray, rng: np.random.Generator) -> Mixture:
    """Components by a few rounds of expectation-maximisation, and one more that spans them all."""
    n, d = draws.shape
    columns = draws.T.copy()
    origin = columns.mean(axis=1)
    columns -= origin[:, np.newaxis]
    scale = np.maximum(np.abs(columns).max(axis=1), 1e-300)
    columns /= scale[:, np.newaxis]
    overall = np.linalg.cholesky(
        np.einsum("in,jn->ij", columns, columns) / n + d * _RIDGE * np.eye(d)
    )
    count = int(np.clip(4 * n // (d * d * (d + 10)), 1, COMPONENTS - 1))
    z = columns.T.copy()
    seeds = z[_far_apart(np.einsum("ij,jn->in", np.linalg.inv(overall), columns), count, rng)]
    parts = _Components(np.full(count, 1 / count), seeds, np.tile(overall / 2, (count, 1, 1)))
    for _ in range(_ROUNDS if count > 1 else 2):
        parts = _refitted(parts, z)
    shares = np.append((1 - _OVERALL_SHARE) * parts.share, _OVERALL_SHARE)
    centres = origin + scale * np.vstack([parts.centre, np.zeros(d)])
    roots = scale[:, np.newaxis] * np.vstack([parts.root, [_OVERALL_WIDENING * overall]])
    return _packed(_Components(shares, centres, roots))


def _far_apart(whitened: np.ndarray, count: int, rng: np.random.Generator) -> list[int]:
    """Columns chosen as in k-means++, so that a distant mode gets a component of its own."""
    n = whitened.shape[1]
    chosen, nearest = [int(rng.integers(n))], np.full(n, np.inf)
    for chance in rng.random(count - 1):
        offsets = whitened - whitened[:, chosen[-1], np.newaxis]
        nearest = np.minimum(nearest, np.einsum("in,in->n", offsets, offsets))
        cumulative = np.cumsum(nearest)
        chosen.append(int(np.searchsorted(cumulative, chance * cumulative[-1])))
    return chosen


def _refitted(parts: _Components, z: np.ndarray) -> _Components:
    """One round, which drops the components that have too few members to be measured."""
    count, d = parts.centre.shape
    sizes, moments = np.zeros(COMPONENTS), np.zeros((d + 1, d + 1, COMPONENTS))
    add_moments(_packed(parts), z, sizes, moments)
    kept = np.flatnonzero(sizes[:count] >= min(2 * d + 2, sizes.max()))
    sizes, moments = sizes[kept], moments.transpose(2, 0, 1)[kept]
    sums = moments[:, d, :d]
    shift = sums / moments[:, d, d:]
    scatter = moments[:, :d, :d] - shift[:, :, np.newaxis] * sums[:, np.newaxis]
    # The sum of the weights leads to the same fit as the size would, and far sooner.
    scales = scatter / moments[:, d:, d:] + d * _RIDGE * np.eye(d)
    return _Components(sizes / sizes.sum(), parts.centre[kept] + shift, np.linalg.cholesky(scales))


def _packed(parts: _Components) -> Mixture:
    """One component a lane. Spare lanes are never drawn from, and have no density."""
    count, d = parts.centre.shape
    diagonal = parts.root.diagonal(axis1=1, axis2=2)
    log_height = np.log(parts.share) - np.log(diagonal).sum(axis=1)
    cumulative_share, depth = np.ones(COMPONENTS), np.full(COMPONENTS, np.inf)
    cumulative_share[: count - 1] = np.cumsum(parts.share[:-1])
    depth[:count] = np.exp((log_height.max() - log_height) * 2 / (DEGREES_OF_FREEDOM + d))
    # Inverting with a unit diagonal is accurate however much the parameters' scales differ.
    inverse = np.linalg.inv(parts.root / diagonal[:, :, np.newaxis]) / diagonal[:, np.newaxis]
    lanes = np.minimum(np.arange(COMPONENTS), count - 1)
    roots = (each[lanes].transpose(1, 2, 0).copy() for each in (parts.root, inverse))
    return Mixture(cumulative_share, depth, parts.centre[lanes].T.copy(), *roots)
