"""The product-limit estimator, in its textbook form: times, some of which are lower limits.

Upper limits are lower limits of the negated values.
"""

from typing import NamedTuple

import numpy as np


class Curves(NamedTuple):
    """Step functions, end to end: curve ``c`` is steps ``offsets[c]`` to ``offsets[c + 1]``.

    A curve opens with a step at minus infinity, and then has one for each distinct time. A curve
    without a detection has only that first step, filled with NaN. Turnbull's curves take this form
    too, and may open below 1.
    """

    offsets: np.ndarray
    time: np.ndarray
    at_risk: np.ndarray  # the rows at this time or later
    detections: np.ndarray  # those detected at this time
    survival: np.ndarray  # P(T > time)
    error: np.ndarray
    low: np.ndarray
    high: np.ndarray
