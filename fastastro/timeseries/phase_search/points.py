"""Merge the bands of a light curve into one set of points to fold."""

import numpy as np

from fastastro._kernels.folding import LEVELS, Points
from fastastro._kernels.simd import LANES
from fastastro.timeseries.curves import CurveError, make_curve
from fastastro.timeseries.sample import Sample

# On the full range, one outlier would press all other values into a single level.
_CLIPPED_SHARE = 0.02
_NUDGE = 1e-7  # rounded values fall on the edges of levels, and must not flip with their unit


def points_to_fold(sample: Sample) -> Points:
    """The points, with each band shifted and scaled to a mean of 0 and a variance of 1."""
    t, value, weight = _standardised(sample)
    order = np.lexsort((value, t))
    t, value, weight = t[order], value[order], weight[order]
    low, high = np.quantile(value, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE])
    if low == high:
        low, high = value.min(), value.max()
    height = np.clip((value - low) / (high - low), 0, 1)
    return Points(
        t=np.pad(t - t[0], (0, LANES)),
        pairs=np.column_stack([weight, weight * value]),
        height=height,
        level=np.minimum(height * LEVELS + _NUDGE, LEVELS - 1).astype(np.int32),
    )


def _standardised(sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times, values and weights. A band that is constant, or too short to scale, is left out."""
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
        parts.append([sample.t[rows[used]], curve.signal[used] / weight, share * weight])
    t, value, weight = np.hstack(parts)
    return t, value, weight
