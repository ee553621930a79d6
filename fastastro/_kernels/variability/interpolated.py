"""The correlation of one series with another that is joined by straight lines."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import kernel


class Curve(NamedTuple):
    """Points at different times, which ascend."""

    t: np.ndarray
    y: np.ndarray
    longest_step: float  # no line is drawn across a longer gap
    slack: float  # times this close are the same but for rounding


class Stretches(NamedTuple):
    """Stretches of time, and how often each counts. The last ends at infinity."""

    ends: np.ndarray
    weights: np.ndarray


@kernel
def interpolated_sums(
    curve: Curve, other: Curve, stretches: Stretches, lags: np.ndarray, sums: np.ndarray
) -> None:
    """Fill a row of ``sums`` for each lag with those of 1, a, a², b, b² and ab.

    Here ``a`` is a point of ``curve``, and ``b`` the other curve that much later. They weigh as
    the stretch that holds the time midway between them. That treats early and late alike, so no
    choice of weights skews the correlation of a curve with its own copy.
    """
    for number, lag in enumerate(lags):
        n = sum_a = sum_aa = sum_b = sum_bb = sum_ab = 0.0
        left = stretch = 0
        for row in range(np.searchsorted(curve.t, other.t[0] - lag - other.slack), len(curve.t)):
            time = curve.t[row] + lag
            if time - other.slack > other.t[-1]:
                break
            while other.t[left + 1] < time - other.slack:
                left += 1
            while stretches.ends[stretch] < time - lag / 2:
                stretch += 1
            since, step = time - other.t[left], other.t[left + 1] - other.t[left]
            if step > other.longest_step and other.slack < since < step - other.slack:
                continue
            share, weight = since / step, stretches.weights[stretch]
            a, b = curve.y[row], other.y[left] + share * (other.y[left + 1] - other.y[left])
            n += weight
            sum_a, sum_aa = sum_a + weight * a, sum_aa + weight * a * a
            sum_b, sum_bb = sum_b + weight * b, sum_bb + weight * b * b
            sum_ab += weight * a * b
        for column, total in enumerate((n, sum_a, sum_aa, sum_b, sum_bb, sum_ab)):
            sums[number, column] = total
