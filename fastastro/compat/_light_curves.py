"""What the drop-ins for light curves share: input that only the originals accept."""

from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro.timeseries import lomb_scargle


def power_at(
    frequency: np.ndarray,
    t: np.ndarray,
    y: np.ndarray,
    dy: np.ndarray | None,
    bands: np.ndarray | None = None,
    amplitude: bool = False,
    **options: Any,
) -> np.ndarray:
    """`lomb_scargle`'s power, or its complex amplitude at ``t = 0``, for a column of frequencies.

    As in the originals, a frequency may be negative, an infinite error is a weight of zero, and a
    NaN gives NaN. They are looked for only after a refusal, so that they cost other calls nothing.
    """
    try:
        result = lomb_scargle(
            t, y, dy, frequency=frequency, bands=bands, allow_perfect_fit=True, **options
        )
        return result.complex_amplitude(0.0) if amplitude else result.power
    except InputError:
        used = np.ones(len(t), bool) if dy is None else dy != np.inf
        is_finite = all(np.isfinite(each[used]).all() for each in (t, y, dy) if each is not None)
        negative, others = (np.isfinite(frequency) & s for s in (frequency < 0, frequency >= 0))
        if is_finite and used.all() and others.all() and len(frequency):
            raise
    found = np.full(len(frequency), np.nan, complex if amplitude else float)
    errors, labels = (None if each is None else each[used] for each in (dy, bands))
    for side in (negative, others):
        if is_finite and side.any():
            curve = t[used], y[used], errors, labels
            found[side] = power_at(abs(frequency[side]), *curve, amplitude, **options)
    found[negative] = found[negative].conj()
    return found


def weighted_mean(y: np.ndarray, dy: np.ndarray | None) -> float:
    """Measured from one of the values, so that constant ones leave exact zeros."""
    weight = np.ones(len(y)) if dy is None else dy**-2
    first = y.item(0)
    return first + float(weight.dot(y - first)) / (float(np.add.reduce(weight)) or 1)
