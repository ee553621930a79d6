"""Where EM starts: the likelihood of a mixture has many summits."""

from collections.abc import Iterator

import numpy as np

from fastastro._kernels.deconvolution import Components
from fastastro.multivariate.climbing import Effort
from fastastro.multivariate.deconvolution import Fit, fit_mixture, least_rows, posterior
from fastastro.multivariate.measurements import Measurements

_TRIAL = Effort(tolerance=1e-4, max_iterations=24)
_TRIAL_ROWS = 2000  # and more for many components
_TRIAL_ROWS_A_COMPONENT = 200
_GAIN = 1e-3  # in log likelihood per row: less may be only a longer climb of the same hill
_GAPS = 2  # components that are tried for a cut at a gap
_BLUR = 0.01  # the variance added to a first guess, so that it is never singular


def best_start(
    data: Measurements,
    k: int,
    smaller: Components | None,
    n_starts: int,
    rng: np.random.Generator,
    workers: int | None,
) -> Components:
    """The best of short climbs on a sample of the rows, improved by merging and splitting.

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
        starts.extend(_splits_at_gaps(data, smaller, workers))
    best = _best_trial(data, starts, workers)
    # EM cannot move a component from a cluster that has two to a pair of clusters that have one.
    for _ in range(k):
        starts = list(_splits_at_gaps(data, _merged(data, best.components, workers), workers))
        moved = _best_trial(data, starts, workers) if starts else best
        if moved.height <= best.height + _GAIN:
            break
        best = moved
    return best.components


def _best_trial(data: Measurements, starts: list[Components], workers: int | None) -> Fit:
    trials = (fit_mixture(data, start, _TRIAL, workers) for start in starts)
    return max(trials, key=lambda fit: fit.height)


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
    for parent in np.argsort(-components.log_weights)[:count]:
        variances, axes = np.linalg.eigh(components.covariances[parent])
        yield _split(components, parent, 0.7 * np.sqrt(variances[-1]) * axes[:, -1])


def _splits_at_gaps(
    data: Measurements, components: Components, workers: int | None
) -> Iterator[Components]:
    """The mixture with each of the components that look most like two cut between them.

    The gap between two clusters need not lie along their longest axis. Its direction is among the
    eigenvectors of the fourth moments, and there the kurtosis less the squared skewness, which is 3
    for a normal distribution, falls towards 1.
    """
    _, shares, values = posterior(data, components, workers)
    cuts = []
    for parent, (weights, covariance) in enumerate(zip(shares.T, components.covariances)):
        if (count := weights.sum()) < 2 * least_rows(len(covariance)):
            continue
        root, weights = np.linalg.cholesky(covariance), weights / count
        white = (values - weights @ values) @ np.linalg.inv(root).T
        axes = np.linalg.eigh((white.T * (weights * (white**2).sum(axis=1))) @ white)[1]
        along = white @ axes
        along /= np.sqrt(weights @ along**2 + _BLUR**2)
        squares = along**2
        shortfall = 3 - weights @ squares**2 + (weights @ (squares * along)) ** 2
        cuts.append((shortfall.max() * np.sqrt(count), parent, root @ axes[:, shortfall.argmax()]))
    for _, parent, axis in sorted(cuts, key=lambda cut: -cut[0])[:_GAPS]:
        yield _split(components, parent, 0.9 * axis)


def _merged(data: Measurements, components: Components, workers: int | None) -> Components:
    """The mixture with one component in place of the two that most share their rows."""
    shares = posterior(data, components, workers).shares + np.finfo(float).eps
    shares /= np.linalg.norm(shares, axis=0)
    first, second = divmod(int(np.triu(shares.T @ shares, 1).argmax()), shares.shape[1])
    log_weights, means, covariances = (each.copy() for each in components)
    log_weights[first] = np.logaddexp(log_weights[first], log_weights[second])
    share, step = np.exp(log_weights[second] - log_weights[first]), means[second] - means[first]
    means[first] += share * step
    covariances[first] *= 1 - share
    covariances[first] += share * (covariances[second] + (1 - share) * np.outer(step, step))
    return Components(*(np.delete(each, second, 0) for each in (log_weights, means, covariances)))


def _split(components: Components, parent: int, shift: np.ndarray) -> Components:
    """The mixture with two halves, ``±shift`` from its mean, in place of one component."""
    k = len(components.means)
    log_weights, means, covariances = (each[[*range(k), parent]] for each in components)
    log_weights[[parent, k]] -= np.log(2)
    means[[parent, k]] += [shift, -shift]
    covariances[[parent, k]] -= np.outer(shift, shift)
    return Components(log_weights, means, covariances)
