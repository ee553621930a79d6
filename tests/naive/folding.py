"""The statistics of a folded curve at one frequency, straight from their papers."""

import numpy as np


def phase_of(t, frequency):
    return (t - t.min()) * frequency % 1


def height_of(y):
    clipped = int(np.ceil(0.02 * len(y)))
    low, *_, high = np.sort(y)[clipped:-clipped]
    return np.clip((y - low) / (high - low), 0, 1)


def squares(y, w):
    return np.sum(w * (y - np.average(y, weights=w)) ** 2)


def phase_dispersion(t, y, w, frequency, bins, covers):
    """Stellingwerf's theta."""
    within = freedom = 0
    for cover in range(covers):
        index = np.floor((phase_of(t, frequency) - cover / (bins * covers)) % 1 * bins)
        for each in np.unique(index):
            within += squares(y[index == each], w[index == each])
            freedom += np.sum(index == each) - 1
    return within / freedom / (squares(y, w) / (len(y) - 1))


def analysis_of_variance(t, y, w, frequency, bins):
    index = np.floor(phase_of(t, frequency) * bins)
    filled = np.unique(index)
    within = sum(squares(y[index == each], w[index == each]) for each in filled)
    return (squares(y, w) - within) / (len(filled) - 1) / (within / (len(y) - len(filled)))


def string_length(t, y, frequency):
    order = np.lexsort((y, phase_of(t, frequency)))
    phase, value = phase_of(t, frequency)[order], height_of(y)[order] / 2
    return np.hypot(np.diff(phase, append=phase[0] + 1), np.diff(value, append=value[0])).sum()


def conditional_entropy(t, y, frequency, bins):
    joint = np.histogram2d(phase_of(t, frequency), 5 * height_of(y), (bins, 5), ((0, 1), (0, 5)))[0]
    joint /= len(t)
    return sum(p * np.log(row.sum() / p) for row in joint for p in row if p)
