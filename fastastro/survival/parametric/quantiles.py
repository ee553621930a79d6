"""Invert the cdf of a model whose log density is concave."""

import numpy as np

from fastastro.survival.parametric.data import Model

_MOST_STEPS = 500


def concave_quantile(
    model: Model, q: np.ndarray, low: np.ndarray, high: np.ndarray, centre: float, scale: float
) -> np.ndarray:
    """Newton's method on the log of the nearer tail, which is concave too, and so cannot cycle."""
    q, low, high = np.broadcast_arrays(q, low, high)
    shape, (q, low, high) = q.shape, (q.ravel(), low.ravel(), high.ravel())
    inset = np.minimum(scale, (high - low) / 2)
    y = np.where(q <= 0, low, np.where(q >= 1, high, np.clip(centre, low + inset, high - inset)))
    rows = np.flatnonzero((q > 0) & (q < 1))
    target = np.log(np.minimum(q, 1 - q)[rows]) + model.log_mass(low[rows], high[rows])
    for _ in range(_MOST_STEPS):
        if not len(rows):
            break
        here, is_low = y[rows], q[rows] < 0.5
        least, most = low[rows], high[rows]
        with np.errstate(all="ignore"):  # within rounding of an end, a tail is empty
            tail = model.log_mass(np.where(is_low, least, here), np.where(is_low, here, most))
            step = (target - tail) * np.exp(tail - model.log_density(here))
        step = np.clip(np.nan_to_num(np.where(is_low, step, -step)), -2 * scale, 2 * scale)
        y[rows] = np.clip(here + step, here + 0.9 * (least - here), here + 0.9 * (most - here))
        # The error after a step is about its square, in units of the distance to an end.
        room = np.minimum(scale, np.minimum(here - least, most - here))
        moving = np.abs(y[rows] - here) > np.maximum(1e-6 * room, 4 * np.spacing(np.abs(here)))
        rows, target = rows[moving], target[moving]
    return y.reshape(shape)
