"""A sample's own distribution, with its bands, and its quantiles against those of another."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import fraction
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, with_unit, without_unit
from fastastro.inference.counts import clopper_pearson
from fastastro.survival.places import read_places, read_shares

_MOST_SHOWN = 500
_MOST_EXACT = 10_000  # rows; past them Massart's bound is wider than the exact band by under 0.2%


class Known(NamedTuple):
    """A distribution with nothing to fit."""

    cdf: Callable[[np.ndarray], np.ndarray]
    sf: Callable[[np.ndarray], np.ndarray]
    quantile: Callable[[np.ndarray], np.ndarray]


def read_known(name: str, distribution: Any) -> Known:
    """One of SciPy's continuous distributions, of the older kind or the newer."""
    for names in (("cdf", "sf", "ppf"), ("cdf", "ccdf", "icdf")):
        is_unset = callable(distribution)  # a family is called to give it parameters
        if all(hasattr(distribution, each) for each in (*names, "pdf")) and not is_unset:
            known = Known(*(getattr(distribution, each) for each in names))
            middle = known.quantile(np.array(0.5))
            if np.ndim(middle) == 0 and abs(known.cdf(middle) - 0.5) < 1e-4:
                return known
    raise InputError(
        f"{name} must be one continuous distribution with valid parameters, such as "
        f"scipy.stats.norm(0, 1); got a {type(distribution).__name__}"
    )


def shown_ranks(n: int) -> np.ndarray:
    """All ranks, or a few hundred that crowd towards the ends, where a Q-Q plot is read."""
    if n <= _MOST_SHOWN:
        return np.arange(n)
    reach = np.log(2 * n)
    return np.unique((n * special.expit(np.linspace(-reach, reach, _MOST_SHOWN))).astype(int))


@dataclass(frozen=True, eq=False, repr=False)
class QuantileComparison(PlottableResult):
    """The points of a Q-Q plot: every row, or a few hundred of a larger sample.

    Attributes
    ----------
    share : ndarray
        The middle of each row's step in the cdf.
    expected, observed : ndarray or Quantity
        The reference's quantile there, and the sample's.
    band : tuple
        ``(low, high)``, within which each observed quantile would lie at ``confidence_level`` if
        the two distributions were one. It is pointwise, so a few points stray by chance.
    confidence_level : float
    """

    share: np.ndarray
    expected: Any
    observed: Any
    band: tuple[Any, Any]
    confidence_level: float

    _drawn_by = "goodness.draw_quantiles"

    def _columns(self) -> dict[str, Any]:
        columns = {"share": self.share, "expected": self.expected, "observed": self.observed}
        return columns | {"low": self.band[0], "high": self.band[1]}


@dataclass(frozen=True, eq=False, repr=False)
class EmpiricalDistribution(PlottableResult):
    """The result of `empirical_distribution`.

    Attributes
    ----------
    value : ndarray or Quantity
        The distinct values, ascending.
    half_width : float
        Of the simultaneous band.
    confidence_level : float
    n : int
    """

    value: Any
    half_width: float
    confidence_level: float
    n: int
    _sorted: np.ndarray = field(repr=False)
    _unit: Unit | None

    _drawn_by = "goodness.draw_empirical"

    def cdf(self, x: Any) -> Any:
        """The share of the values at or below ``x``."""
        return self._count(x) / self.n

    def sf(self, x: Any) -> Any:
        """The share of the values above ``x``."""
        return (self.n - self._count(x)) / self.n

    def quantile(self, q: Any) -> Any:
        """The least value at which the cdf reaches ``q``."""
        found = np.quantile(self._sorted, read_shares(q), method="inverted_cdf")
        return with_unit(found, self._unit)

    def band(self, x: Any, *, simultaneous: bool = True) -> tuple[Any, Any]:
        """``(low, high)`` about ``cdf(x)``.

        Kolmogorov's simultaneous band holds the whole true curve at ``confidence_level``. The
        pointwise one, Clopper and Pearson's, holds it at any one ``x`` chosen beforehand.
        """
        if not simultaneous:
            return clopper_pearson(self._count(x), self.n, self.confidence_level)
        cdf = self.cdf(x)
        return np.maximum(cdf - self.half_width, 0), np.minimum(cdf + self.half_width, 1)

    def qq(self, reference: Any) -> QuantileComparison:
        """Its quantiles against those of a second sample, or of a SciPy distribution.

        For a distribution that is fitted to these values, use `distribution_test`.
        """
        ranks, tail = shown_ranks(self.n), (1 - self.confidence_level) / 2
        share = (ranks + 0.5) / self.n
        quantile: Callable[[np.ndarray], Any]
        if hasattr(reference, "pdf") or hasattr(reference, "pmf"):
            quantile, weight = read_known("reference", reference).quantile, 1.0
        else:
            if isinstance(reference, EmpiricalDistribution):
                reference = with_unit(reference._sorted, reference._unit)
            column = inputs.numbers("reference", reference).to(self._unit)
            other = _ascending(column, inputs.finite_rows(column))
            places = (np.arange(len(other)) + 0.5) / len(other)
            quantile = partial(np.interp, xp=places, fp=other)
            weight = len(other) / (len(other) + self.n)  # both samples scatter
        a, b = 1 + weight * ranks, 1 + weight * (self.n - 1 - ranks)
        ends = (quantile(special.betaincinv(a, b, q)) for q in (tail, 1 - tail))
        expected, observed, low, high = (
            with_unit(each, self._unit) for each in (quantile(share), self._sorted[ranks], *ends)
        )
        return QuantileComparison(share, expected, observed, (low, high), self.confidence_level)

    def _count(self, x: Any) -> Any:
        return np.searchsorted(self._sorted, read_places(x, self._unit), "right")

    def _columns(self) -> dict[str, Any]:
        x = without_unit(self.value)
        low, high = self.band(x)
        return {"value": self.value, "cdf": self.cdf(x), "low": low, "high": high}


def empirical_distribution(
    values: Any, *, confidence_level: float = 0.95, nan_policy: inputs.NanPolicy = "raise"
) -> EmpiricalDistribution:
    """The cdf of a sample, with a band that holds the whole true curve, and its Q-Q plots.

    Parameters
    ----------
    values : array_like
        Detections. With limits among them, use `kaplan_meier`.
    confidence_level : float
    nan_policy : {"raise", "omit"}

    Returns
    -------
    EmpiricalDistribution

    References
    ----------
    Kolmogorov 1933, Giorn. Ist. Ital. Attuari 4, 83. Massart 1990, Ann. Probab. 18, 1269.
    """
    level = fraction("confidence_level", confidence_level)
    column = inputs.numbers("values", values)
    ordered = _ascending(column, inputs.usable_rows(column, nan_policy=nan_policy))
    n = len(ordered)
    distinct = with_unit(ordered[np.append(True, ordered[1:] > ordered[:-1])], column.unit)
    return EmpiricalDistribution(distinct, _half_width(n, level), level, n, ordered, column.unit)


@lru_cache
def _half_width(n: int, level: float) -> float:
    if n > _MOST_EXACT:
        return float(np.sqrt(np.log(2 / (1 - level)) / (2 * n)))
    from scipy.stats import kstwo

    return float(kstwo.ppf(level, n))


def _ascending(column: inputs.Column, rows: inputs.Rows) -> np.ndarray:
    if not len(rows):
        raise InputError(f"{column.name} has no usable rows; give at least one")
    return np.sort(rows.take(column))
