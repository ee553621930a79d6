"""How many Gaussians the true x needs, and where they lie."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.ensemble.line import LEAST_X_WIDTH, MOST_GAUSSIANS

_ROUNDS = 40
_MOST_POINTS = 5000
_LEAST_POINTS_EACH = 10
_LEAST_VARIANCE = (2 * LEAST_X_WIDTH) ** 2


class Gaussians(NamedTuple):
    """A mixture, in order of the means."""

    mean: np.ndarray
    variance: np.ndarray
    share: np.ndarray


def fit_true_x(x: np.ndarray, x_err: np.ndarray) -> Gaussians:
    """The mixture that the Bayesian information criterion prefers, for sorted ``x``."""
    step = len(x) // _MOST_POINTS + 1
    x, noise = x[::step], np.square(x_err[::step])
    counts = range(1, min(max(len(x) // _LEAST_POINTS_EACH, 1), MOST_GAUSSIANS) + 1)
    fits = [_deconvolve(x, noise, guess) for count in counts for guess in _guesses(x, count)]
    # A Gaussian must earn more than the criterion asks, or the sampler finds it barely defined.
    price = 1.5 * np.log(len(x)) + 2
    return max(fits, key=lambda fit: fit[0] - price * len(fit[1].mean))[1]


def _guesses(x: np.ndarray, count: int) -> list[Gaussians]:
    """Groups of equal size, and groups between the widest gaps."""
    splits = [np.array_split(x, count)]
    if count > 1:
        splits.append(np.split(x, np.sort(np.argsort(-np.diff(x), kind="stable")[: count - 1]) + 1))
    return [
        Gaussians(*np.transpose([(g.mean(), g.var() + 0.01, len(g) / len(x)) for g in groups]))
        for groups in splits
    ]


def _deconvolve(x: np.ndarray, noise: np.ndarray, guess: Gaussians) -> tuple[float, Gaussians]:
    """Extreme deconvolution (Bovy, Hogg & Roweis 2011): the log-likelihood and the mixture."""
    mean, variance, share = (each[:, np.newaxis] for each in guess)
    for _ in range(_ROUNDS):
        total, offset = variance + noise, x - mean
        log_density = np.log(share) - 0.5 * (np.log(total) + offset * offset / total)
        top = log_density.max(axis=0)
        density = np.exp(np.maximum(log_density - top, -100))
        membership = density / density.sum(axis=0)
        size = membership.sum(axis=1, keepdims=True)
        weight, pull = membership / size, variance / total
        shift = (weight * pull * offset).sum(axis=1, keepdims=True)
        variance = (weight * ((pull * offset - shift) ** 2 + pull * noise)).sum(1, keepdims=True)
        mean, variance, share = mean + shift, np.maximum(variance, _LEAST_VARIANCE), size / len(x)
    order = np.argsort(mean[:, 0])
    fitted = Gaussians(mean[order, 0], variance[order, 0], share[order, 0])
    return float(np.sum(top + np.log(density.sum(axis=0)))), fitted
