"""Rounded y, whose ties can hold a robust line still in every resample."""

import math

import numpy as np

from fastastro.regression.fit import Fit
from fastastro.regression.points import Points

_ON_THE_LINE = 1e-6  # of a step


def pinning_step(points: Points, fit: Fit) -> float:
    """The step to which y was rounded, if its ties pin the line; otherwise zero.

    Chance moves a median by about √n rows, so more than that must lie right on the line.
    """
    values, counts = np.unique_counts(points.y)
    gaps = np.diff(values[counts > 1])
    if not len(gaps):
        return 0.0
    step, n, p = float(np.quantile(gaps, 0.5, method="lower")), len(points.y), len(fit.coefficients)
    misses = np.abs(points.y - points.design(p - 1) @ fit.coefficients)
    n_on_line = np.count_nonzero(misses < _ON_THE_LINE * step)
    return step if max(p, math.sqrt(n)) < n_on_line < n else 0.0


def unrounded(points: Points, step: float | np.ndarray, generator: np.random.Generator) -> Points:
    """Each y anywhere within its step (Machado & Santos Silva 2005, JASA 100, 1226)."""
    return points._replace(y=points.y + step * generator.uniform(-0.5, 0.5, len(points.y)))
