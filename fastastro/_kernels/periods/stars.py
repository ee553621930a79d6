"""A batch of stars, each with one light curve a band."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.curve import Curve, diagnose, standardise

# Without their entry points for Python, which take long to compile.
_diagnose, _standardise = helper(diagnose.py_func), helper(standardise.py_func)


class Epochs(NamedTuple):
    """Rows, star after star and band after band."""

    t: np.ndarray
    y: np.ndarray
    dy: np.ndarray
    first_row: np.ndarray  # of each band, and then the end
    first_band: np.ndarray  # of each star, and then the end


class Stars(NamedTuple):
    """The same, with each band packed as a `Curve`."""

    first_band: np.ndarray
    n_points: np.ndarray  # each band's points, without its padding
    share: np.ndarray  # each band's part of its star's χ² about the means
    start: np.ndarray  # where each band begins in `points`, and then the end
    points: np.ndarray  # for each band, the three arrays of its curve
    numbers: np.ndarray  # for each band, the five numbers of its curve


@helper(inline=True)
def curve_of(stars: Stars, band: int) -> Curve:
    """One band, as the periodogram's kernels take it."""
    arrays, numbers = stars.points[stars.start[band] : stars.start[band + 1]], stars.numbers[band]
    size = len(arrays) // 3
    t, weight, signal = arrays[:size], arrays[size : 2 * size], arrays[2 * size :]
    earliest, baseline, spread = numbers[0], numbers[1], numbers[2]
    return Curve(t, weight, signal, earliest, baseline, spread, numbers[3], numbers[4], True)


@kernel
def pack_bands(epochs: Epochs, stars: Stars, usable: np.ndarray) -> None:
    """Standardise each band into ``stars``, and mark those in which a period can be sought."""
    for band in range(len(usable)):
        rows = slice(epochs.first_row[band], epochs.first_row[band + 1])
        t, y, dy = epochs.t[rows], epochs.y[rows], epochs.dy[rows]
        if not _diagnose(t, y, dy):
            room = stars.points[stars.start[band] : stars.start[band + 1]]
            numbers = _standardise(t, y, dy, room.reshape((3, len(room) // 3)))
            for column, number in enumerate(numbers):
                stars.numbers[band, column] = number
            curve = curve_of(stars, band)
            usable[band] = math.isfinite(curve.signal[0]) and 0 < curve.spread < math.inf
