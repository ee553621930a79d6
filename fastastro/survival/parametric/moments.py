"""The method of moments, for any of the distributions, under truncation or a completeness."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import logsumexp, softmax

from fastastro._core.errors import InputError
from fastastro.survival.parametric.completeness import completeness_grid
from fastastro.survival.parametric.data import Data, Grid
from fastastro.survival.parametric.distributions import Distribution

_LOG_STEP = 0.25


def match_moments(
    distribution: Distribution, data: Data, start: np.ndarray, strides: np.ndarray
) -> np.ndarray:
    """The parameters under which the values have the sample's first moments, one a parameter."""
    if not data.detected.all() or len(data.windows()[0]) > 1:
        raise InputError(
            "a sample with limits or per-row truncation has no moments to match; use .parameters"
        )
    grid = data.grid or _whole_range(data)
    orders = np.arange(1, len(start) + 1)[:, np.newaxis]
    centre, spread = data.y.mean(), data.y.std() or 1.0

    def moments(y: np.ndarray, log_weight: np.ndarray) -> np.ndarray:
        if distribution.is_log:  # the logs of the moments, which may span any range
            return logsumexp(orders * (y - centre) + log_weight, axis=1) - logsumexp(log_weight)
        return ((y - centre) / spread) ** orders @ softmax(log_weight)

    def misfit(shift: np.ndarray) -> np.ndarray:
        model = distribution.model(start + shift * strides, data.support)
        return moments(grid.y, model.log_density(grid.y) + np.log(grid.weight)) - observed

    observed = moments(data.y, np.zeros(len(data.y)))
    with np.errstate(all="ignore"):  # far from the data a density underflows
        found = least_squares(misfit, np.zeros(len(start)), xtol=1e-13, ftol=1e-13, gtol=1e-15)
    if not np.abs(found.fun).max() < 1e-8:
        raise InputError("no member of this distribution has the sample's moments; use .parameters")
    return start + found.x * strides


def _whole_range(data: Data) -> Grid:
    """An open end is followed far enough for a moment that only just exists."""
    grid = completeness_grid(np.ones_like, data.y, *data.support)
    if data.support[1] < np.inf:
        return grid
    beyond = np.ptp(grid.y) * np.exp(np.arange(-30, 20, _LOG_STEP))
    return Grid(
        np.append(grid.y, grid.y.max() + beyond), np.append(grid.weight, _LOG_STEP * beyond)
    )
