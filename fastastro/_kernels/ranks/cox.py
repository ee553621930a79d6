"""Cox's partial likelihood, with its gradient and information, in one pass."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel

_HEADROOM = 30.0  # how far a predictor may pass the reference before the sums are rescaled


class Rows(NamedTuple):
    """Rows by descending time. ``design`` opens with a column of ones."""

    time: np.ndarray
    detected: np.ndarray
    design: np.ndarray


@helper(inline=True, fastmath=("contract",))
def _add_moments(moments: np.ndarray, z: np.ndarray, weight: float) -> None:
    for a in range(len(z)):
        for b in range(a + 1):
            moments[a, b] += weight * z[a] * z[b]


@helper(inline=True)
def _rescale(moments: np.ndarray, factor: float) -> None:
    for a in range(len(moments)):
        for b in range(a + 1):
            moments[a, b] *= factor


@helper(inline=True, fastmath=("contract",))
def _add_detection(at_risk: np.ndarray, tied: np.ndarray, gone: float, out: np.ndarray) -> float:
    """Add the mean and covariance of the rows at risk, less a share of the tied, to ``out``."""
    total = at_risk[0, 0] - gone * tied[0, 0]
    inverse = 1 / total
    for a in range(1, len(out)):
        mean = (at_risk[a, 0] - gone * tied[a, 0]) * inverse
        out[a, 0] -= mean
        for b in range(1, a + 1):
            other = at_risk[b, 0] - gone * tied[b, 0]
            out[a, b] += (at_risk[a, b] - gone * tied[a, b] - mean * other) * inverse
    return math.log(total)


@kernel(fastmath=("contract",))
def partial_likelihood(rows: Rows, predictor: np.ndarray, efron: bool, sums: np.ndarray) -> float:
    """The log-likelihood. ``sums`` is ``(3, p + 1, p + 1)``, and zero on entry.

    It leaves in the lower triangle of ``sums[0]`` the gradient, as the first column, and then the
    information. Hazards are kept relative to a recent large one, so that none overflows and no set
    of rows at risk underflows.
    """
    time, detected, design = rows
    out, at_risk, tied = sums[0], sums[1], sums[2]
    log_likelihood, reference, start = 0.0, predictor[0], 0
    while start < len(time):
        stop, detections = start, 0
        while stop < len(time) and time[stop] == time[start]:
            if predictor[stop] > reference + _HEADROOM:
                _rescale(at_risk, math.exp(reference - predictor[stop]))
                reference = predictor[stop]
            detections += detected[stop]
            stop += 1
        shared = efron and detections > 1
        for row in range(start, stop):
            hazard = math.exp(predictor[row] - reference)
            _add_moments(at_risk, design[row], hazard)
            if detected[row]:
                log_likelihood += predictor[row] - reference
                for a in range(1, len(out)):
                    out[a, 0] += design[row, a]
                if shared:
                    _add_moments(tied, design[row], hazard)
        for done in range(detections):
            log_likelihood -= _add_detection(at_risk, tied, done / detections, out)
        if shared:
            _rescale(tied, 0.0)
        start = stop
    return log_likelihood
