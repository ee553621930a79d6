"""Phases in exact arithmetic, and the statistics of photons as their papers write them."""

from fractions import Fraction

import numpy as np


def phases(t, epoch, frequency, fdot=0.0, fddot=0.0):
    f, fd, fdd = map(Fraction, (frequency, fdot, fddot))
    elapsed = (Fraction(each) - Fraction(epoch) for each in t)
    return np.array([float((f * dt + fd * dt**2 / 2 + fdd * dt**3 / 6) % 1) for dt in elapsed])


def sums(phase, weights, harmonics):
    """Σ w exp(2πikφ) for each harmonic, over the last axis."""
    k = np.arange(1, harmonics + 1)
    return np.einsum("j,...jk->...k", weights, np.exp(2j * np.pi * phase[..., np.newaxis] * k))


def z2_series(phase, weights, harmonics):
    power = np.abs(sums(phase, weights, harmonics)) ** 2
    return 2 * np.cumsum(power, axis=-1) / np.sum(weights**2)


def statistic(name, size, phase, weights):
    if name == "chi2":
        inside = np.floor(phase * size)[..., np.newaxis] == np.arange(size)
        counts = np.einsum("j,...jk->...k", weights, inside)
        return np.sum((counts - weights.sum() / size) ** 2, axis=-1) / (np.sum(weights**2) / size)
    z2 = z2_series(phase, weights, size)
    return np.max(z2 - 4 * np.arange(size), axis=-1) if name == "h" else z2[..., -1]


def live_times(gti, count):
    """Times that cover the intervals evenly."""
    share = np.diff(gti)[:, 0] / np.diff(gti).sum()
    parts = [np.linspace(*edges, 2 * round(count * part) + 1) for edges, part in zip(gti, share)]
    return np.concatenate([part[1::2] for part in parts])


def h_tail(h, harmonics):
    """The sum in equation 5 of Kerr (2011), by its recursion and in exact arithmetic."""
    h, integrals, factorial = Fraction(h), [], [1]
    for n in range(harmonics):
        factorial.append(factorial[-1] * (n + 1))
        earlier = sum(
            integrals[n - j] * Fraction((4 * j) ** j, factorial[j]) for j in range(1, n + 1)
        )
        integrals.append((h + 4 * n) ** n / factorial[n] - earlier)
    return np.exp(-float(h) / 2) * sum(
        float(i) * (np.exp(-2) / 2) ** n for n, i in enumerate(integrals)
    )
