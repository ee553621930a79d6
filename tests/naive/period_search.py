"""Slow twins of the period search's kernels. A star is a list of ``(t, y, dy)``, one a band."""

import numpy as np


def residuals(t, y, dy, frequency, terms):
    phase = 2 * np.pi * frequency * np.outer(t, np.arange(1, terms + 1))
    design = np.column_stack([np.ones(len(t)), np.cos(phase), np.sin(phase)])
    return y - design @ np.linalg.lstsq(design / dy[:, None], y / dy)[0]


def chi2(t, y, dy, frequency, terms):
    return np.sum((residuals(t, y, dy, frequency, terms) / dy) ** 2)


def supported(band, terms):
    points = len(band[0])
    return min(terms, max(points // 8, min((points - 2) // 3, 4), 1))


def log_evidence(star, frequency, most_terms):
    """One value for each length of series, from one term on."""
    points, total = sum(len(t) for t, _, _ in star), sum(chi2(*band, 0, 0) for band in star)
    scores = []
    for terms in range(1, most_terms + 1):
        left = sum(chi2(*band, frequency, supported(band, terms)) for band in star) / total
        fitted = sum(2 * supported(band, terms) for band in star)
        freedom = points - len(star) - fitted
        g = max((1 - left) / fitted / (left / freedom), points / len(star)) - 1
        factor = freedom / 2 * np.log1p(g) - (points - len(star)) / 2 * np.log1p(g * left)
        scores.append(factor - np.log(100) * (terms > 1))
    return np.array(scores)


def window(star, frequency):
    powers = [
        abs(np.average(np.exp(2j * np.pi * frequency * t), weights=dy**-2)) ** 2
        for t, _, dy in star
    ]
    return np.average(powers, weights=[len(t) for t, _, _ in star])
