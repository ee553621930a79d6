"""Turnbull's estimator for a sample with both upper and lower limits.

A sample is sorted in three parts a group: detections, upper limits and lower limits.
"""

from typing import NamedTuple

import numpy as np


class Cells(NamedTuple):
    """The places that can hold probability, ascending: group ``g`` has ``offsets[g : g + 2]``.

    A cell is a detected value, or the gap from a lower limit to an upper limit with nothing
    between. With ``F`` the probability up to and in a cell, the log-likelihood is the sum of
    ``detections * log(mass) + uppers * log(F) + lowers * log(1 - F)``.
    """

    offsets: np.ndarray
    time: np.ndarray  # of a gap, its middle, which is infinite beyond the outermost limit
    detections: np.ndarray
    uppers: np.ndarray  # the limits between this cell and the next
    lowers: np.ndarray
    mass: np.ndarray
    below: np.ndarray  # F
    above: np.ndarray  # 1 - F, kept apart so that it is exact in the upper tail


class Search(NamedTuple):
    """The state of the search for the masses: two numbers a group, and the rest one a cell."""

    barrier: np.ndarray
    settled: np.ndarray
    mass_pull: np.ndarray  # the dual variables, which tend to detections / mass, ...
    upper_pull: np.ndarray  # uppers / below ...
    lower_pull: np.ndarray  # and lowers / above
    mass_step: np.ndarray
    pull_step: np.ndarray
    below_step: np.ndarray


class Spread(NamedTuple):
    """The covariance of ``above``, which is a Markov chain along the cells."""

    variance: np.ndarray
    link: np.ndarray  # the slope of its regression on its value at the cell before
