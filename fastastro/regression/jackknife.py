"""Intervals that hold when a few rows carry the line, as they do if the scatter grows with x."""

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro.regression.bootstrap import Estimator, estimates, refits_a_chunk
from fastastro.regression.fit import Fit, Settings
from fastastro.regression.points import Points


def with_jackknife_intervals(
    estimator: Estimator, points: Points, settings: Settings, fit: Fit, most: int, workers: int
) -> Fit:
    """``fit`` with intervals from leaving out each row, or each of at ``most`` groups of rows.

    A row draws the line towards itself, which resamples cannot see: with 30 rows their 95%
    intervals may hold the truth in 90%. Leaving the row out shows it.
    """
    n, p = len(points.x), len(fit.coefficients)
    if n <= p + 1:
        return fit
    count = min(n, most)
    group = settings.generator.permutation(n) % count

    def refit(span: tuple[int, int]) -> np.ndarray:
        rests = (points.at(np.flatnonzero(group != k)) for k in range(*span))
        return np.array([estimates(estimator, rest, settings)[:p] for rest in rests])

    lines = np.concatenate(run_chunks(refit, spans(count, refits_a_chunk(n)), workers, "Jackknife"))
    wide = np.cov(lines.T, ddof=0) * (count - 1)
    return fit._replace(wide_covariance=wide, dof=min(degrees_of_freedom(lines), fit.dof))


def degrees_of_freedom(lines: np.ndarray) -> float:
    """Satterthwaite's: about the number of rows if all matter alike, and 1 if one outweighs all."""
    squares = (lines - lines.mean(axis=0)) ** 2
    totals = squares.sum(axis=0)
    shares = squares[:, totals > 0] / totals[totals > 0]
    return float(np.min(3 / np.sum(shares**2, axis=0) - 2, initial=np.inf))
