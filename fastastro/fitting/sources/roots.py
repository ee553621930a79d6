"""One root a row."""

from collections.abc import Callable

import numpy as np
from scipy.optimize.elementwise import find_root


def root_between(
    function: Callable[..., np.ndarray], first: np.ndarray, second: np.ndarray, *args: np.ndarray
) -> np.ndarray:
    """Where ``function(x, *args)`` crosses zero, or ``first`` where it does not."""
    bracket = np.minimum(first, second), np.maximum(first, second)
    found = find_root(function, bracket, args=args, tolerances={"xrtol": 1e-14})
    return np.where(found.status == -1, first, found.x)
