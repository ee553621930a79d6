"""The bootstrap's statistics, one family a module.

Each family has two kernels, over all groups of a `Sample`:

``resample(sample, option, first, out)``
    fills ``out[g, r]`` with the statistic of resample ``first + r`` of group ``g``.
``jackknife(sample, option, estimate, left_out)``
    fills ``estimate[g]``, and ``left_out[row]`` with the statistic of the group's other rows,
    give or take one constant a group. It takes linear time, or n log n.
"""

from typing import NamedTuple

import numpy as np


class Sample(NamedTuple):
    """Group ``g`` is rows ``offsets[g]`` to ``offsets[g + 1]``: two or more, sorted by ``x``."""

    x: np.ndarray
    y: np.ndarray  # ``x`` again, for a statistic of one column
    offsets: np.ndarray
    keys: np.ndarray  # of each group's random streams


class Option(NamedTuple):
    """Which statistic of a family is meant, and the number that it takes, if any."""

    kind: int = 0
    value: float = 0.0
