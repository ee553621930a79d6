"""The mean of measurements with errors, whose true values may scatter too."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.groups import NOT_FINITE, OK, grouped_rows
from fastastro._core.options import fraction
from fastastro._core.parallel import run_chunks, spans_by_cost
from fastastro._core.results import PlottableResult
from fastastro._core.tails import log_chi_square_tail
from fastastro._core.units import unit_power, with_unit

_MOST_STEPS = 100
_MOST_DRAWN = 300
_ROWS_A_CHUNK = 1 << 15
_BAD_ERROR = "zero or negative error"
_OVERFLOW = "values differ by too many errors for float64"


@dataclass(frozen=True, eq=False, repr=False)
class WeightedMeanResult(PlottableResult):
    """The result of `weighted_mean`: floats or, with groups, one value a group.

    Attributes
    ----------
    estimate, standard_error : float or ndarray
    interval : tuple
    scatter : float or ndarray
        The standard deviation of the true values; 0 if the errors explain all that is seen.
    scatter_interval : tuple
        It starts at 0 if no scatter is needed, and its high end is then an upper limit.
    statistic, pvalue, log_pvalue : float or ndarray
        The χ² about the mean with no scatter, on ``n - 1`` degrees of freedom, and its chance.
    confidence_level : float
    n : int or ndarray
    group : ndarray or None
    status : str or ndarray
    """

    estimate: Any
    standard_error: Any
    interval: tuple[Any, Any]
    scatter: Any
    scatter_interval: tuple[Any, Any]
    statistic: Any
    pvalue: Any
    log_pvalue: Any
    confidence_level: float
    n: Any
    group: np.ndarray | None
    status: Any
    _drawn: tuple[np.ndarray, np.ndarray]

    _drawn_by = "estimates.draw_weighted_mean"

    def _columns(self) -> dict[str, Any]:
        columns = {} if self.group is None else {"group": self.group}
        columns |= {"estimate": self.estimate, "standard_error": self.standard_error}
        columns |= dict(zip(("low", "high"), self.interval), scatter=self.scatter)
        columns |= dict(zip(("scatter_low", "scatter_high"), self.scatter_interval))
        return columns | self._named("statistic", "pvalue", "log_pvalue", "n", "status")


class Samples(NamedTuple):
    """Groups that follow one another, none of them empty."""

    x: np.ndarray
    variance: np.ndarray
    sizes: np.ndarray

    def total(self, terms: np.ndarray) -> np.ndarray:
        return np.add.reduceat(terms, np.cumsum(self.sizes) - self.sizes)

    def fit(self, extra: np.ndarray) -> tuple[np.ndarray, ...]:
        """With this ``extra`` variance: the mean, its weight, the χ², and how fast that falls."""
        weight = 1 / (self.variance + np.repeat(extra, self.sizes))
        total = self.total(weight)
        mean = self.total(weight * self.x) / total
        terms = weight * (self.x - np.repeat(mean, self.sizes)) ** 2
        return mean, total, self.total(terms), self.total(weight * terms)

    def extra_variance(self, target: np.ndarray) -> np.ndarray:
        """That which brings each χ² down to ``target``.

        One over χ² is concave and nearly straight, so Newton's method rises to it in a few steps.
        """
        extra = np.zeros(len(target))
        for _ in range(_MOST_STEPS):
            chi_square, fall = self.fit(extra)[2:]
            short = chi_square > target * (1 + 1e-13)
            if not short.any():
                break
            extra[short] += (
                (chi_square[short] / target[short] - 1) * chi_square[short] / fall[short]
            )
        return extra


def weighted_mean(
    values: Any,
    errors: Any,
    *,
    intrinsic_scatter: bool = True,
    groups: Any = None,
    confidence_level: float = 0.95,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> WeightedMeanResult:
    """The mean of measurements with errors, and the scatter that the errors do not explain.

    The scatter is added in quadrature to each error until the reduced χ² is 1.

    Parameters
    ----------
    values, errors : array_like
        The measurements, and their standard errors.
    intrinsic_scatter : bool
        False weighs by the errors alone, as for repeated measurements of one constant. The scatter
        is still reported.
    groups : array_like, optional
        One label a row, for one result a label.
    confidence_level : float
    nan_policy : {"raise", "omit"}
    workers : int, optional
        The number of threads; by default, one a core.

    Returns
    -------
    WeightedMeanResult

    References
    ----------
    Paule & Mandel 1982, J. Res. NBS 87, 377. Knapp & Hartung 2003, Stat. Med. 22, 2693.
    Viechtbauer 2007, Stat. Med. 26, 37.
    """
    level = fraction("confidence_level", confidence_level)
    column = inputs.numbers("values", values)
    spread = inputs.numbers("errors", errors).to(unit_power(column.unit, 1))
    if groups is None:
        labels, (x, error) = None, _one_sample(column, spread, nan_policy)
        sizes, status = np.array([len(x)]), np.array([OK])
    else:
        rows = grouped_rows(inputs.labels("groups", groups), column, spread, nan_policy=nan_policy)
        labels, x, error, sizes = rows.labels, rows.take(column), rows.take(spread), rows.sizes
        has_bad = np.diff(np.searchsorted(np.flatnonzero(error <= 0), rows.offsets)) > 0
        reasons = [NOT_FINITE, _BAD_ERROR, "fewer than 2 rows"]
        status = np.select([rows.spoiled, has_bad, sizes < 2], reasons, OK)
        x, error = (each[np.repeat(status == OK, sizes)] for each in (x, error))

    good = sizes[status == OK]
    offsets = np.append(0, np.cumsum(good))

    def solve(span: tuple[int, int]) -> np.ndarray:
        some = slice(offsets[span[0]], offsets[span[1]])
        return _solve(x[some], error[some], good[slice(*span)], level, intrinsic_scatter)

    found = np.full((9, len(sizes)), np.nan)
    parts = run_chunks(solve, spans_by_cost(good, _ROWS_A_CHUNK), workers, "Averaging")
    found[:, status == OK] = np.hstack([found[:, :0], *parts])
    overflowed = (status == OK) & ~np.isfinite(found).all(axis=0)
    if labels is None and overflowed[0]:
        raise InputError(f"{_OVERFLOW}; mask the placeholders among values or errors")
    status, found[:, overflowed] = np.where(overflowed, _OVERFLOW, status), np.nan
    columns = found[:, 0].tolist() if labels is None else found
    mean, low, high = (with_unit(each, column.unit) for each in columns[:3])
    standard_error, scatter, least, most = (with_unit(each, spread.unit) for each in columns[3:7])
    shown = slice(None, None, len(x) // _MOST_DRAWN + 1)
    return WeightedMeanResult(
        estimate=mean,
        standard_error=standard_error,
        interval=(low, high),
        scatter=scatter,
        scatter_interval=(least, most),
        statistic=columns[7],
        pvalue=np.exp(columns[8]),
        log_pvalue=columns[8],
        confidence_level=level,
        n=len(x) if labels is None else sizes,
        group=labels,
        status=OK if labels is None else status,
        _drawn=(x[shown].copy(), error[shown].copy()),
    )


def _one_sample(
    column: inputs.Column, spread: inputs.Column, nan_policy: inputs.NanPolicy
) -> tuple[np.ndarray, np.ndarray]:
    rows = inputs.usable_rows(column, spread, nan_policy=nan_policy)
    rows.refuse_huge(column)
    error = rows.take(spread)
    spread.refuse(rows.restore(error <= 0, False), "is zero or negative", "mask such rows")
    if len(rows) < 2:
        raise InputError(f"values has {len(rows)} usable rows; give at least 2")
    return rows.take(column), error


@np.errstate(all="ignore")  # a huge error is no weight, and the caller reports a huge value
def _solve(
    x: np.ndarray, error: np.ndarray, sizes: np.ndarray, level: float, with_scatter: bool
) -> np.ndarray:
    """The numbers of the result, one column a group. Each is solved in units of its best error."""
    starts = np.cumsum(sizes) - sizes
    origin, scale = np.minimum.reduceat(x, starts), np.minimum.reduceat(error, starts)
    unit = np.repeat(scale, sizes)
    samples = Samples((x - np.repeat(origin, sizes)) / unit, (error / unit) ** 2, sizes)
    dofs, which = np.unique(sizes - 1, return_inverse=True)
    tail = (1 - level) / 2
    targets = dofs, special.chdtri(dofs, tail), special.chdtri(dofs, 1 - tail)
    extras = np.array([samples.extra_variance(target[which]) for target in targets])
    chi_square = samples.fit(np.zeros(len(sizes)))[2]
    mean, weight = samples.fit(extras[0] * with_scatter)[:2]
    mean, standard_error = origin + scale * mean, scale / np.sqrt(weight)
    deviate = special.stdtrit(dofs, tail)[which] if with_scatter else special.ndtri(tail)
    log_pvalue = np.empty(len(sizes))
    for k, dof in enumerate(dofs):
        log_pvalue[which == k] = log_chi_square_tail(chi_square[which == k], dof)
    ends = mean + deviate * standard_error, mean - deviate * standard_error
    return np.vstack([mean, *ends, standard_error, scale * np.sqrt(extras), chi_square, log_pvalue])
