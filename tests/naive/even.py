"""Slow and obvious versions of the methods for evenly sampled series. NaN marks a gap."""

import numpy as np
from scipy.signal import lfilter


def autoregressive(rng, n, *coefficients):
    """A series that has run for a while before its first point."""
    return lfilter([1], [1, *-np.array(coefficients)], rng.normal(size=n + 500))[500:]


def moving_average(y, width):
    distance = np.abs(np.subtract.outer(np.arange(len(y)), np.arange(len(y))))
    weights = np.clip(width / 2 + 0.5 - distance, 0, 1) * ~np.isnan(y)
    return np.array(
        [np.nan if np.isnan(own) else w @ np.nan_to_num(y) / w.sum() for own, w in zip(y, weights)]
    )


def morlet_power(y, scale, epoch):
    """Equation 2 of Torrence & Compo (1998)."""
    eta = (np.arange(len(y)) - epoch) / scale
    wavelet = np.pi**-0.25 * np.exp(6j * eta - eta**2 / 2) / np.sqrt(scale)
    return abs((y - y.mean()) @ wavelet.conj()) ** 2


def singular_spectrum(y, window, count):
    matrix = np.lib.stride_tricks.sliding_window_view(y - y.mean(), window).T
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    slot = np.add.outer(*map(np.arange, matrix.shape)).ravel()
    parts = (values[k] * np.outer(left[:, k], right[k]).ravel() for k in range(count))
    components = [np.bincount(slot, part) / np.bincount(slot) for part in parts]
    return values, np.array(components)
