"""Where EM starts: the likelihood of a mixture has many summits."""

from collections.abc import Iterator

import numpy as np

from fastastro._kernels.deconvolution import Components
from fastastro.multivariate.climbing import Effort
from fastastro.multivariate.deconvolution import fit_mixture
from fastastro.multivariate.measurements import Measurements

_TRIAL = Effort(tolerance=1e-4, max_iterations=24)
_TRIAL_ROWS = 2000  # and more for many components
_TRIAL_ROWS_A_COMPONENT = 200
_BLUR = 0.01  # the variance added to a first guess, so that it is never singular


def best_start(
    data: Measurements,
    k: int,
    smaller: Components | None,
    n_starts: int,
    rng: np.random.Generator,
    workers: int | None,
) -> Components:
    """The best of short climbs on a sample of the rows.

    They set out from random partitions, and from ``smaller``, a fit with one component fewer.
    """
    size = max(_TRIAL_ROWS, _TRIAL_ROWS_A_COMPONENT * k)
    if len(data) > size:
        data = data[rng.choice(len(data), size, replace=False)]
    if k == 1:
        return _from_partition(data.values, np.zeros(len(data), int), 1)
    starts = [_from_partition(data.values, _partition(data, k, rng), k) for _ in range(n_starts)]
    if smaller is not None:
        starts.extend(_splits(smaller, n_starts))
    trials = [fit_mixture(data, start, _TRIAL, workers) for start in starts]
    return max(trials, key=lambda fit: fit.height).components


def _partition(data: Measurements, k: int, rng: np.random.Generator) -> np.ndarray:
    """The cells of seeds, each drawn in proportion to its distance from the earlier ones.

    The square of the distance, as in k-means++, would favour outliers more.
    """
    weights = 1 / (1 + data.variances)  # a gap or a poor value says little of where a row lies
    labels, distances = np.zeros(len(data), int), np.full(len(data), np.inf)
    for label in range(k):
        chances = distances / distances.sum() if label and distances.any() else None
        seed = data.values[rng.choice(len(data), p=chances)]
        to_seed = np.sqrt(np.sum(weights * (data.values - seed) ** 2, axis=1))
        labels[to_seed < distances] = label
        distances = np.minimum(distances, to_seed)
    return labels


def _from_partition(values: np.ndarray, labels: np.ndarray, k: int) -> Components:
    cells = [values[labels == label] for label in range(k)]
    sizes = np.array([max(len(cell), 1) for cell in cells])
    means = np.array([cell.sum(axis=0) for cell in cells]) / sizes[:, None]
    scatters = np.array([(cell - mean).T @ (cell - mean) for cell, mean in zip(cells, means)])
    pooled = scatters.sum(axis=0) / len(values)
    blur = _BLUR * np.diag(np.diag(pooled) + _BLUR**2)
    covariances = (scatters + pooled) / (sizes + 1)[:, None, None] + blur
    return Components(np.log(sizes / sizes.sum()), means, covariances)


def _splits(components: Components, count: int) -> Iterator[Components]:
    """The mixture with each of its ``count`` heaviest components cut across its longest axis."""
    k = len(components.means)
    for parent in np.argsort(-components.log_weights)[:count]:
        log_weights, means, covariances = (each[[*range(k), parent]] for each in components)
        variances, axes = np.linalg.eigh(covariances[parent])
        shift = 0.7 * np.sqrt(variances[-1]) * axes[:, -1]
        log_weights[[parent, k]] -= np.log(2)
        means[[parent, k]] += [shift, -shift]
        covariances[[parent, k]] -= np.outer(shift, shift)
        yield Components(log_weights, means, covariances)
