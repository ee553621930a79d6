"""Maximum likelihood with intrinsic scatter, where x is exact."""

import math

import numpy as np
from scipy import optimize

from fastastro._core.errors import InputError
from fastastro.regression.fit import Fit, Settings, root_with_error
from fastastro.regression.least_squares import ordinary_fit, solve
from fastastro.regression.points import Points
from fastastro.survival.families import NORMAL
from fastastro.survival.location_scale import fit_location_scale

_STEP = 4.0  # between the trial variances that bracket the peaks


def likelihood(points: Points, settings: Settings) -> Fit:
    """Normal scatter, with either error bars or limits."""
    design = points.design(settings.degree)
    if points.y_err is not None:
        return with_scatter(design, points.y, points.y_err)
    if points.is_limit.any():
        return _with_limits(design, points)
    return ordinary_fit(design, points.y)


def with_scatter(design: np.ndarray, y: np.ndarray, y_err: np.ndarray) -> Fit:
    """Weights of 1 / (error² + scatter²), the scatter being that of the restricted likelihood.

    That allows for the fitted coefficients, as n - p does in least squares (Harville 1977, JASA
    72, 320). Student's t, and a reduced chi-square above one, allow for the scatter being
    uncertain (Knapp & Hartung 2003, Stat. Med. 22, 2693).
    """
    dof = len(y) - design.shape[1]
    variance = _intrinsic_variance(design, y, y_err**2)
    weights = 1 / (y_err**2 + variance)
    solution = solve(design, y, np.sqrt(weights))
    reduced = weights @ (y - design @ solution.coefficients) ** 2 / dof
    free = weights * (1 - weights * solution.variances(design))
    error = math.sqrt(2 * dof / len(y)) / np.linalg.norm(free)
    covariance = max(reduced, 1) * solution.covariance
    return Fit(solution.coefficients, covariance, *root_with_error(variance, error), dof)


def _intrinsic_variance(design: np.ndarray, y: np.ndarray, variances: np.ndarray) -> float:
    """The highest peak of the restricted likelihood, which may have several."""

    def height_and_rise(extra: float) -> tuple[float, float]:
        weights = 1 / (variances + extra)
        solution = solve(design, y, np.sqrt(weights))
        squares = weights * (y - design @ solution.coefficients) ** 2
        volume = 2 * np.log(np.abs(solution.root.diagonal())).sum()
        leverage = weights * solution.variances(design)
        return np.log(weights).sum() - squares.sum() + volume, weights @ (squares + leverage - 1)

    def rise(extra: float) -> float:
        return height_and_rise(extra)[1]

    least = variances.min() / _STEP
    most = 2 * (ordinary_fit(design, y).scatter ** 2 + variances.max())  # beyond which it falls
    trials = np.append(0, np.geomspace(least, most, math.ceil(math.log(most / least, _STEP)) + 1))
    rising = np.array([rise(trial) > 0 for trial in trials])
    peaks = [] if rising[0] else [0.0]
    for i in np.flatnonzero(rising[:-1] & ~rising[1:]):
        peaks.append(optimize.brentq(rise, trials[i], trials[i + 1], xtol=1e-14 * trials[i + 1]))
    return max(peaks, key=lambda peak: height_and_rise(peak)[0])


def _with_limits(design: np.ndarray, points: Points) -> Fit:
    """Tobin's model, with the intervals of `fastastro.censored_regression`."""
    n_detections = np.count_nonzero(~points.is_limit)
    if (dof := n_detections - design.shape[1]) < 1:
        raise InputError("y has too few detections for a line and a scatter; give more")
    found = fit_location_scale(
        points.y, design, NORMAL, upper_limit=points.upper_limit, lower_limit=points.lower_limit
    )
    covariance = found.covariance[:-1, :-1]
    scatter = found.scale, found.scale * math.sqrt(found.covariance[-1, -1])
    wide = covariance * n_detections / dof
    return Fit(found.coefficients, covariance, *scatter, dof, wide_covariance=wide)
