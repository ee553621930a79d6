"""Fit a mixture to the burn-in, for walkers to draw whole new positions from.

Such draws cross a curved distribution, or hop to a mode of another shape, in one move. They are
accepted by the Metropolis-Hastings rule, so a poor fit costs time and never biases the chain.
"""

import numpy as np

from fastastro._kernels.ensemble.mixture import COMPONENTS, Mixture

_ROUNDS = 6
_RIDGE = 1e-13  # keeps a covariance positive, in units of the whole sample's variances
_OVERALL_SHARE = 0.05


def no_mixture(d: int) -> Mixture:
    """A mixture of the right shape, for the plan that never draws from one."""
    return _packed(np.ones(1), np.zeros((1, d)), np.eye(d)[np.newaxis])


def fit_mixture(draws: np.ndarray, rng: np.random.Generator) -> Mixture:
    """Components by a few rounds of expectation-maximisation, and one more that spans them all."""
    n, d = draws.shape
    centre = draws.mean(axis=0)
    scale = np.maximum(np.abs(draws - centre).max(axis=0), 1e-300)
    z = np.ascontiguousarray(((draws - centre) / scale).T)
    _, overall_mean, overall_root = _components(z, np.ones((1, n)))
    count = int(np.clip(n // (d * (d + 20)), 1, COMPONENTS - 1))
    membership = _nearest_seed(np.linalg.solve(overall_root[0], z), count, rng)
    for _ in range(_ROUNDS):
        membership = _membership(z, *_components(z, membership))
    shares, means, roots = _components(z, membership)
    shares = np.append((1 - _OVERALL_SHARE) * shares, _OVERALL_SHARE)
    means, roots = np.vstack([means, overall_mean]), np.vstack([roots, 1.5 * overall_root])
    return _packed(shares, centre + scale * means, scale[:, np.newaxis] * roots)


def _nearest_seed(whitened: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Groups round seeds that are chosen as in k-means++, so that a far mode gets its own."""
    n = whitened.shape[1]
    distances, nearest = np.empty((count, n)), np.ones(n)
    for k in range(count):
        seed = np.searchsorted(np.cumsum(nearest), rng.random() * nearest.sum()).clip(max=n - 1)
        distances[k] = np.square(whitened - whitened[:, [seed]]).sum(axis=0)
        nearest = distances[: k + 1].min(axis=0)
    return (distances.argmin(axis=0) == np.arange(count)[:, np.newaxis]).astype(float)


def _components(z: np.ndarray, membership: np.ndarray) -> tuple[np.ndarray, ...]:
    """The share, mean and Cholesky factor of each group that has enough members for them."""
    d, sizes = len(z), membership.sum(axis=1)
    is_kept = sizes >= min(2 * d + 2, sizes.max())
    weights = membership[is_kept] / sizes[is_kept, np.newaxis]
    means = weights @ z.T
    offsets = z - means[:, :, np.newaxis]
    covariances = (offsets * weights[:, np.newaxis]) @ offsets.transpose(0, 2, 1)
    roots = np.linalg.cholesky(covariances + _RIDGE * np.eye(d))
    return sizes[is_kept] / sizes[is_kept].sum(), means, roots


def _membership(
    z: np.ndarray, shares: np.ndarray, means: np.ndarray, roots: np.ndarray
) -> np.ndarray:
    whitened = np.linalg.inv(roots) @ (z - means[:, :, np.newaxis])
    squared = np.einsum("kdn,kdn->kn", whitened, whitened)
    log_density = _log_heights(shares, roots)[:, np.newaxis] - 0.5 * squared
    density = np.exp(np.maximum(log_density - log_density.max(axis=0), -50))
    return density / density.sum(axis=0)


def _log_heights(shares: np.ndarray, roots: np.ndarray) -> np.ndarray:
    return np.log(shares) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)


def _packed(shares: np.ndarray, means: np.ndarray, roots: np.ndarray) -> Mixture:
    """One component a lane. Spare lanes split the last component among them."""
    lanes = np.minimum(np.arange(COMPONENTS), len(shares) - 1)
    shares = shares[lanes] / np.bincount(lanes)[lanes]
    means, roots = means[lanes], roots[lanes]
    # Inverting with a unit diagonal is accurate however much the parameters' scales differ.
    diagonal = np.diagonal(roots, axis1=1, axis2=2)
    inverses = np.linalg.inv(roots / diagonal[:, :, np.newaxis]) / diagonal[:, np.newaxis]
    return Mixture(
        np.append(np.cumsum(shares[:-1]), 1.0),
        _log_heights(shares, roots),
        *(np.moveaxis(each, 0, -1).copy() for each in (means, roots, inverses)),
    )
