"""Least squares: ordinary, weighted, reversed and clipped."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro.regression.fit import Fit, Settings, mean_scatter
from fastastro.regression.points import Points

_SINGULAR = 1e-12  # the least share of a column that the columns before it may leave
ROUNDING = 1e-13  # a residual that counts as none, for data of unit size


class Solution(NamedTuple):
    """``root @ root.T`` is the covariance of the coefficients if the weights are 1 / variance."""

    coefficients: np.ndarray
    root: np.ndarray

    @property
    def covariance(self) -> np.ndarray:
        return self.root @ self.root.T

    def variances(self, design: np.ndarray) -> np.ndarray:
        """Of the fitted value in each row. Times the row's weight, that is its leverage."""
        terms = design @ self.root
        return np.einsum("ij,ij->i", terms, terms)


def solve(design: np.ndarray, y: np.ndarray, precision: np.ndarray | float = 1.0) -> Solution:
    """Least squares with weights ``precision**2``, by QR, which does not square the condition."""
    p = design.shape[1]
    triangle = np.asarray(np.linalg.qr((np.vstack([design.T, y]) * precision).T, mode="r"))
    left = triangle[:p, :p]
    if len(left) < p or not (np.abs(left.diagonal()) > _SINGULAR * np.abs(left).max(axis=0)).all():
        raise InputError(
            f"x does not determine {p} coefficients, as too few distinct values of it carry "
            "weight; fit fewer, or give more rows"
        )
    root = np.linalg.inv(left)
    return Solution(root @ triangle[:p, p], root)


def ordinary(points: Points, settings: Settings) -> Fit:
    """Equal weights, and errors from the scatter."""
    return ordinary_fit(points.design(settings.degree), points.y)


def ordinary_fit(design: np.ndarray, y: np.ndarray) -> Fit:
    """The same for any design."""
    solution, dof = solve(design, y), len(y) - design.shape[1]
    variance = np.sum((y - design @ solution.coefficients) ** 2) / dof
    scatter = math.sqrt(variance), math.sqrt(variance / (2 * dof))
    return Fit(solution.coefficients, variance * solution.covariance, *scatter, dof)


def weighted(points: Points, settings: Settings) -> Fit:
    """Weights and errors from the error bars alone."""
    assert points.y_err is not None
    solution = solve(points.design(settings.degree), points.y, 1 / points.y_err)
    return Fit(solution.coefficients, solution.covariance)


def reverse(points: Points, settings: Settings) -> Fit:
    """Least squares of x on y, written as y on x."""
    if not np.ptp(points.y):
        raise InputError("y is constant, so x cannot be fitted to it; use method='ols'")
    swapped = Points(points.y, points.x, y_err=points.x_err)
    if points.x_err is not None and not points.x_err.all():
        raise InputError("x_err is zero in some rows, which 'reverse' cannot weigh; mask them")
    fit = (ordinary if points.x_err is None else weighted)(swapped, settings)
    offset, run = fit.coefficients
    if abs(run) * np.ptp(points.y) < ROUNDING:
        raise vertical()
    change = np.array([[-1 / run, offset / run**2], [0, -1 / run**2]])
    return fit._replace(
        coefficients=np.array([-offset / run, 1 / run]),
        covariance=change @ fit.covariance @ change.T,
        scatter=fit.scatter / abs(run),
        scatter_error=fit.scatter_error / abs(run),
    )


def clipped(points: Points, settings: Settings) -> Fit:
    """Fit, drop the rows beyond a number of standard deviations, and repeat until none goes."""
    design, precision = points.design(settings.degree), points.precision()
    kept = np.ones(len(design), bool)
    while (dof := np.count_nonzero(kept) - design.shape[1]) > 0:
        coefficients = solve(design[kept], points.y[kept], precision[kept]).coefficients
        residuals = points.y - design @ coefficients
        misses = np.abs(residuals * precision)
        deviation = max(math.sqrt(np.sum(misses[kept] ** 2) / dof), ROUNDING)
        beyond = kept & (misses > (settings.threshold or 3.0) * deviation)
        if not beyond.any():
            scatter = mean_scatter(residuals[kept], points.error_covariances()[2][kept])
            return Fit(coefficients, None, *scatter, outlier_probability=~kept)
        kept &= ~beyond
    raise InputError("threshold clips away nearly every row; raise it")


def vertical() -> InputError:
    """The error for a line that has no finite slope."""
    return InputError(
        "x and y are uncorrelated, which leaves this line vertical or undefined; "
        "use the default method"
    )
