"""Source fits by general optimisers over the whole image, and intervals by brute force."""

import numpy as np
from scipy import optimize, special, stats


def placed(psf, shape, y, x):
    """The PSF about a pixel, cut to the image."""
    rows, columns = psf.shape
    canvas = np.zeros((shape[0] + rows - 1, shape[1] + columns - 1))
    canvas[y : y + rows, x : x + columns] = psf / psf.sum()
    return canvas[rows // 2 :, columns // 2 :][: shape[0], : shape[1]]


def fit(counts, source, background, is_free):
    """TS and flux, from flat arrays of the usable pixels, by expectation-maximisation."""

    def log_likelihood(mean):
        return np.sum(special.xlogy(counts, mean) - mean)

    null = background * (counts.sum() / background.sum() if is_free else 1)
    flux, factor = 1 / source.sum(), 1.0
    for _ in range(20_000):
        ratio = counts / (flux * source + factor * null)
        flux, before = flux * (ratio @ source) / source.sum(), flux
        factor *= ratio @ null / null.sum() if is_free else 1
        if abs(flux - before) * source.sum() < 1e-10:
            break
    return 2 * (log_likelihood(flux * source + factor * null) - log_likelihood(null)), flux


def feldman_cousins(n, background, level, signals):
    """The least and greatest of the ``signals`` whose acceptance set holds ``n``."""
    k = np.arange(int(3 * (signals.max() + background)) + 30)
    log_chance = stats.poisson.logpmf(k, signals[:, None] + background)
    ratio = log_chance - stats.poisson.logpmf(k, np.maximum(k, background))
    better = np.sum(np.exp(log_chance) * (ratio > ratio[:, [n]] + 1e-12), axis=1)
    return signals[better < level][[0, -1]]


def flat_prior(n, n_off, alpha, level):
    """The shortest interval and the upper limit, with the background integrated on a grid."""
    signal = np.linspace(0, 3 * n + 30, 8001)
    off = np.linspace(0, 3 * n_off + 40, 401)
    joint = stats.poisson.pmf(n, signal[:, None] + alpha * off) * stats.poisson.pmf(n_off, off)
    density = np.trapezoid(joint, axis=1)
    below = np.append(0, np.cumsum(density[1:] + density[:-1]))
    below /= below[-1]

    def ends(first):
        return np.interp([first, first + level], below, signal)

    widths = optimize.minimize_scalar(lambda q: np.ptp(ends(q)), bounds=(0, 1 - level))
    return *ends(widths.x), np.interp(level, below, signal)
