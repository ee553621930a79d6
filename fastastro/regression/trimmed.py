"""Least trimmed squares (Rousseeuw & Van Driessen 2006, Data Min. Knowl. Discov. 12, 29)."""

import math

import numpy as np

from fastastro._core.errors import InputError
from fastastro._kernels.lines.trimming import concentrate
from fastastro.regression.fit import MEDIAN_DEVIATION, Fit, Settings, median_scatter
from fastastro.regression.least_squares import ROUNDING
from fastastro.regression.points import Points

_STARTS, _FINALISTS = 2000, 50
_RESAMPLE_STARTS, _RESAMPLE_FINALISTS = 60, 3
_SCREENING_ROWS = 1000
_FINAL_ROWS = 500_000  # over all the finalists
_MOST_STEPS = 1000
_FAR = 3.0  # standard deviations, for a row to be marked as an outlier


def trimmed(points: Points, settings: Settings) -> Fit:
    """Least squares of the rows that it suits best, just over half of them by default."""
    line = trimmed_line(points, settings)
    misses = np.abs(points.y - points.design() @ line) * points.precision()
    far = misses > _FAR * max(np.median(misses) / MEDIAN_DEVIATION, ROUNDING)
    return Fit(line, None, *median_scatter(points.at(~far), line), outlier_probability=far)


def trimmed_line(points: Points, settings: Settings) -> np.ndarray:
    """Improve lines through many pairs a little, on some rows, and the best of them to the end."""
    n = len(points.x)
    starts, finalists = _STARTS, min(_FINALISTS, _FINAL_ROWS // n + 1)
    if settings.is_resample:
        starts, finalists = _RESAMPLE_STARTS, _RESAMPLE_FINALISTS
    generator = np.random.default_rng(0)  # the search is part of the estimator, whatever the seed
    some = points.at(generator.choice(n, _SCREENING_ROWS, False)) if n > _SCREENING_ROWS else points
    lines = _improved(some, _through_pairs(points, starts, generator), settings.keep, 3)
    return _improved(points, lines[:finalists], settings.keep, _MOST_STEPS)[0]


def _through_pairs(points: Points, count: int, generator: np.random.Generator) -> np.ndarray:
    """Lines through all the pairs if they are few, or else through ``count`` at random."""
    x, y, n = points.x, points.y, len(points.x)
    if n * (n - 1) <= 2 * count:
        first, second = np.triu_indices(n, 1)
    else:
        first, second = generator.integers(n, size=(2, count))
    apart = x[first] != x[second]
    first, second = np.append(first[apart], 0), np.append(second[apart], n - 1)
    slopes = (y[second] - y[first]) / (x[second] - x[first])
    return np.column_stack([y[first] - slopes * x[first], slopes])


def _improved(points: Points, lines: np.ndarray, keep: float | None, steps: int) -> np.ndarray:
    """The lines after some steps of trimming and fitting, the best first."""
    n, losses = len(points.x), np.empty(len(lines))
    kept = max((n + 3) // 2, math.floor((keep or 0) * n + 1e-9))
    weights, scratch = points.precision() ** 2, np.empty((2, n + 16))
    concentrate(points.x, points.y, weights, kept, steps, scratch, lines, losses)
    if not np.isfinite(losses).any():
        raise InputError("x has one value in most rows, so trimming leaves no slope; raise keep")
    return lines[np.argsort(losses, kind="stable")]
