"""Mock photons, and a check of p-values."""

import numpy as np
from scipy.stats import binom

WHOLE = np.array([[0, 1000.0]])
ORBITS = 100.0 * np.arange(10)[:, np.newaxis] + [0, 45]


def steady(rng, gti, count):
    length = np.diff(gti)[:, 0]
    interval = rng.choice(len(gti), count, p=length / length.sum())
    return gti[interval, 0] + length[interval] * rng.random(count)


def pulsed(rng, gti, count, frequency, fdot=0.0, amplitude=0.5):
    t = steady(rng, gti, 2 * count)
    rate = 1 + amplitude * np.cos(2 * np.pi * (frequency + fdot * t / 2) * t)
    return t[2 * rng.random(len(t)) < rate]


def assert_uniform(pvalues, levels=(0.3, 0.1, 0.02)):
    for level in levels:
        low, high = binom.interval(0.999, len(pvalues), level)
        assert low <= np.count_nonzero(np.less(pvalues, level)) <= high, level
