"""Models that the tests of likelihood fits share."""

import numpy as np


def constant(x, level):
    return level


def line(x, intercept, slope):
    return intercept + slope * x


def power_law(x, norm, index):
    return norm * x**-index


def bump(x, level, height, centre, width):
    return level + height * np.exp(-0.5 * ((x - centre) / width) ** 2)


def values(result):
    return np.array(list(result.parameters.values()))


def errors(result):
    return np.array(list(result.errors.values()))
