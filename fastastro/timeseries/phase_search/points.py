"""Merge the bands of a light curve into one set of points to fold."""

import math

import numpy as np

from fastastro._kernels.folding import LEVELS, Points
from fastastro._kernels.simd import LANES
from fastastro.timeseries.curves import CurveError, make_curve
from fastastro.timeseries.sample import Sample

# On the full range, one outlier would press all other values into a single level.
_CLIPPED_SHARE = 0.02
_VAGUE = 1e-3  # of the median weight; placeholders such as 99 ± 10 lie below, and may be many
_NUDGE = 1e-7  # rounded values fall on the edges of levels, and must not flip with their unit


def points_to_fold(sample: Sample) -> Points:
    """The points, with each band shifted and scaled to a mean of 0 and a variance of 1."""
    columns = _standardised(sample)
    t, value, weight, height = columns[:, np.lexsort((columns[1], columns[0]))]
    return Points(
        t=np.pad(t - t[0], (0, LANES)),
        pairs=np.column_stack([weight, weight * value]),
        height=np.ascontiguousarray(height),
        level=np.minimum(height * LEVELS + _NUDGE, LEVELS - 1).astype(np.int32),
    )


def _standardised(sample: Sample) -> np.ndarray:
    """Rows of times, values, weights and heights. A constant or very short band is left out."""
    bands, refusals = [], []
    for rows in sample.rows_by_band():
        dy = None if sample.dy is None else sample.dy[rows]
        try:
            bands.append((rows, make_curve(sample.t[rows], sample.y[rows], dy)))
        except CurveError as refusal:
            refusals.append(refusal)
    if not bands:
        raise refusals[0]
    # Scaling a band scales its errors too, so it then weighs in proportion to its χ².
    shares = np.array([curve.chi for _, curve in bands])
    shares = (shares / shares.max()) ** 2
    parts = []
    for (rows, curve), share in zip(bands, shares / shares.sum()):
        used = np.flatnonzero(curve.weight)
        weight = curve.weight[used]
        value, height = curve.signal[used] / weight, _height(sample.y[rows[used]], weight)
        parts.append([sample.t[rows[used]], value, share * weight, height])
    return np.hstack(parts)


def _height(y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """One band's values on a scale from 0 to 1, on which its extremes have no say."""
    measured = np.sort(y[weight >= _VAGUE * np.median(weight)])
    clipped = math.ceil(_CLIPPED_SHARE * len(measured))
    low, high = measured[clipped], measured[-1 - clipped]
    if low >= high:
        low, high = y.min(), y.max()
    return (np.clip(y, low, high) - low) / (high - low)
