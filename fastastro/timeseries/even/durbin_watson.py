"""The Durbin-Watson test for serial correlation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from fastastro._core import inputs
from fastastro._core.containers import table_columns
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, NanPolicy
from fastastro._core.options import one_of
from fastastro._core.results import PlottableResult
from fastastro.timeseries.even.ratio import log_beta_below, log_chance_negative
from fastastro.timeseries.even.series import Series, read_together

_MOST_EXACT = 500


@dataclass(frozen=True, eq=False, repr=False)
class DurbinWatsonResult(PlottableResult):
    """The result of `durbin_watson`.

    Attributes
    ----------
    statistic : float
        Near 2 for independent residuals, and towards 0 if neighbours are alike.
    pvalue, log_pvalue : float
        For independent Gaussian noise. The natural log stays finite when the p-value underflows.
    alternative : str
        The sign of the correlation tested for.
    n : int
        The epochs used.
    """

    statistic: float
    pvalue: float
    log_pvalue: float
    alternative: str
    n: int
    _neighbours: np.ndarray

    _drawn_by = "even.durbin_watson"

    def _columns(self) -> dict[str, Any]:
        return self._named("statistic", "pvalue", "log_pvalue", "n")


def durbin_watson(
    y: Any,
    regressors: Any = None,
    *,
    t: Any = None,
    dt: Any = None,
    alternative: str = "two-sided",
    nan_policy: NanPolicy = "raise",
) -> DurbinWatsonResult:
    """Test whether neighbouring residuals of a least-squares fit are correlated.

    The p-value is exact up to 500 points. Beyond that it comes from the beta distribution with
    the statistic's exact mean and variance.

    Parameters
    ----------
    y : array_like
        The series, or its residuals from the fit. Neighbours across a gap are not compared.
    regressors : array_like, optional
        The columns that were fitted, ``(n,)`` or ``(n, k)``. A constant is always fitted.
    t, dt, nan_policy
        As in `autocorrelation`.
    alternative : {"two-sided", "greater", "less"}
        "greater" tests for a positive correlation, and so for a small statistic.

    Returns
    -------
    DurbinWatsonResult

    References
    ----------
    Durbin & Watson 1950, Biometrika 37, 409; 1971, Biometrika 58, 1.
    """
    one_of("alternative", alternative, ("two-sided", "greater", "less"))
    columns = [inputs.numbers("y", y), *_regressor_columns(regressors)]
    series, *fitted = read_together(columns, t, dt, nan_policy, fewest=len(columns) + 3)
    basis = _basis(series, fitted)
    scores = series.standardised()[0][series.present]
    residuals = scores - basis @ (basis.T @ scores)
    if residuals.std() < 1e-13:
        raise InputError("regressors fit y exactly, so no residuals are left; leave y out of them")
    first = np.flatnonzero(np.diff(np.flatnonzero(series.present)) == 1)  # of each two neighbours
    if len(first) < 2:
        raise InputError("y has fewer than 2 pairs of neighbours between its gaps; bin it")

    n, neighbours = len(residuals), np.array([residuals[first], residuals[first + 1]])
    ratio = float(np.sum(np.diff(neighbours, axis=0) ** 2) / (residuals @ residuals))
    below, above = (_exact_tails if n <= _MOST_EXACT else _beta_tails)(ratio, basis, first)
    either = min(math.log(2) + min(below, above), 0.0)
    log_pvalue = {"greater": below, "less": above, "two-sided": either}[alternative]
    return DurbinWatsonResult(
        statistic=ratio * (n - 1) / len(first),
        pvalue=math.exp(log_pvalue),
        log_pvalue=log_pvalue,
        alternative=alternative,
        n=n,
        _neighbours=neighbours / residuals.std(),
    )


def _regressor_columns(regressors: Any) -> list[Column]:
    if regressors is None:
        return []
    if (parts := table_columns(regressors)) is not None:  # each may have a unit of its own
        return [inputs.numbers("regressors", part) for part in parts]
    table = inputs.points("regressors", regressors)
    return [Column(table.name, values, table.null) for values in table.values.T]


def _basis(series: Series, fitted: list[Series]) -> np.ndarray:
    """Orthonormal columns that span a constant and the regressors."""
    varying = [each for each in fitted if np.ptp(each.values[each.present])]
    columns = [each.standardised()[0][each.present] for each in varying]
    return linalg.orth(np.column_stack([np.ones(series.n), *columns]))


def _exact_tails(ratio: float, basis: np.ndarray, first: np.ndarray) -> tuple[float, float]:
    free = linalg.qr(basis)[0][:, basis.shape[1] :]
    steps = free[first + 1] - free[first]
    weights = linalg.eigvalsh(steps.T @ steps) - ratio
    return log_chance_negative(weights), log_chance_negative(-weights)


def _beta_tails(ratio: float, basis: np.ndarray, first: np.ndarray) -> tuple[float, float]:
    """The ratio is ``e'Ae / e'e``. Its moments need the traces of A and A² among the residuals."""
    steps = basis[first + 1] - basis[first]
    bends = np.zeros_like(basis)  # A times the basis
    bends[first + 1] += steps
    bends[first] -= steps
    trace = 2 * len(first) - np.sum(steps**2)
    of_square = 4 * len(first) + 2 * np.count_nonzero(np.diff(first) == 1)
    of_square += np.sum((steps.T @ steps) ** 2) - 2 * np.sum(bends**2)
    freedom = len(basis) - basis.shape[1]
    mean = trace / freedom
    variance = 2 * (of_square - trace * mean) / (freedom * (freedom + 2))
    size = mean * (4 - mean) / variance - 1
    a, b = size * mean / 4, size * (1 - mean / 4)
    return log_beta_below(a, b, ratio / 4), log_beta_below(b, a, 1 - ratio / 4)
