"""Tell data that were stored in single precision, as the columns of most FITS tables are.

Their rounding splits ties far wider than that of float64. The values tell it, not the dtype, which
a pipeline may have changed since.
"""

import numpy as np


def were_single(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Which groups, none of them empty, hold values that were rounded to float32."""
    starts = offsets[:-1]
    if not _fit_single(values[starts]).any():
        return np.zeros(len(starts), bool)
    # Counts and half-day dates fit too, but lost nothing.
    is_exact = (np.rint(8 * values.clip(-(2**24), 2**24)) / 8) == values
    all_in_group = np.logical_and.reduceat
    return np.asarray(all_in_group(_fit_single(values), starts) & ~all_in_group(is_exact, starts))


def _fit_single(values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.asarray(values.astype(np.float32) == values)
