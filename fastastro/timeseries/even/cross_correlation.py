"""The cross-correlation function, and what two unrelated red series would give."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from fastastro._core import inputs
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction
from fastastro._core.results import PlottableResult
from fastastro.timeseries.even import lags as lagged
from fastastro.timeseries.even.coincidence import as_if_gaussian
from fastastro.timeseries.even.series import read_together


@dataclass(frozen=True, eq=False, repr=False)
class CrossCorrelation(PlottableResult):
    """The result of `cross_correlation`.

    Attributes
    ----------
    lag, correlation : ndarray
        At a positive lag, ``y`` follows ``x``. The correlation is NaN where gaps leave no pair.
    band : ndarray
        Half the width of the band about zero for unrelated series, each as red as these are.
    n_pairs : ndarray
        The pairs of points at each lag.
    best_lag, best_correlation : float
        Where the correlation is furthest from zero.
    false_alarm_probability : float
        The chance that unrelated series, as red and as prone to flares, get as far from zero at
        any of these lags.
    confidence_level : float
        Of the band, at each lag by itself.
    n : int
        The epochs used.
    """

    lag: Any
    correlation: np.ndarray
    band: np.ndarray
    n_pairs: np.ndarray
    best_lag: Any
    best_correlation: float
    false_alarm_probability: float
    confidence_level: float
    n: int

    _drawn_by = "even.cross_correlation"

    def _columns(self) -> dict[str, Any]:
        return self._named("lag", "correlation", "band", "n_pairs")


class _Chance(NamedTuple):
    """The correlation of unrelated series. Its square is Beta(1/2, ``freedom`` / 2) at lag 0."""

    freedom: float
    smoothness: float  # its own correlation from one lag to the next

    def limit(self, confidence_level: float) -> float:
        return float(np.sqrt(special.betaincinv(0.5, self.freedom / 2, confidence_level)))

    def beyond_anywhere(self, limits: np.ndarray) -> float:
        """The chance of passing any of the limits, from the expected number of crossings."""
        each = special.betaincc(0.5, self.freedom / 2, np.minimum(limits**2, 1))
        slope = np.sqrt((1 - self.smoothness) / (1 + self.smoothness))
        crossings = 4 * special.owens_t(special.ndtri(each[1:] / 2), slope).sum()
        return float(each[0] - (1 - each[0]) * np.expm1(-crossings))


def cross_correlation(
    x: Any,
    y: Any,
    *,
    t: Any = None,
    dt: Any = None,
    max_lag: Any = None,
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> CrossCorrelation:
    """The correlation of ``x`` with ``y`` at a later time, and a band that allows for red noise.

    Parameters
    ----------
    x, y : array_like
        Two series on the same epochs. A row that is masked in either is a gap in both.
    t, dt, max_lag, confidence_level, nan_policy
        As in `autocorrelation`. Lags run from ``-max_lag`` to ``max_lag``.

    Returns
    -------
    CrossCorrelation

    References
    ----------
    Bartlett 1935, J. R. Stat. Soc. 98, 536; Clifford, Richardson & Hémon 1989, Biometrics 45, 123.
    """
    confidence_level = fraction("confidence_level", confidence_level)
    columns = [inputs.numbers("x", x), inputs.numbers("y", y)]
    series, other = read_together(columns, t, dt, nan_policy, fewest=4)
    last = lagged.read_last_lag(max_lag, series)
    x, y = series.standardised()[0], other.standardised()[0]
    all_pairs = lagged.count_pairs(series.present, len(x) - 1)
    lags = np.arange(-last, last + 1)
    pairs = all_pairs[np.abs(lags)]
    correlation = lagged.as_correlation(lagged.lagged_sums(x, y, last), pairs, lags)

    chance = _chance(x, y, all_pairs)
    scatter = np.sqrt(series.n * pairs) / (pairs + np.abs(lags))  # relative to lag 0
    scatter[pairs == 0] = np.nan
    best = np.nanargmax(np.abs(correlation))
    size = as_if_gaussian(correlation[best], x[series.present], y[series.present])
    return CrossCorrelation(
        lag=series.clock.duration(lags),
        correlation=correlation,
        band=np.minimum(chance.limit(confidence_level) * scatter, 1),
        n_pairs=pairs,
        best_lag=series.clock.duration(lags[best]),
        best_correlation=float(correlation[best]),
        false_alarm_probability=chance.beyond_anywhere(size / scatter[pairs > 0]),
        confidence_level=confidence_level,
        n=series.n,
    )


def _chance(x: np.ndarray, y: np.ndarray, pairs: np.ndarray) -> _Chance:
    """Bartlett's variance, the sum over all lags of the product of the two autocorrelations."""
    n, last = pairs[0], len(x) - 1
    weight = 1 / np.sqrt(np.maximum(pairs, 1))
    x, y = (lagged.own_sums(scores, last) * weight for scores in (x, y))
    total = 2 * (x @ y) - x[0] * y[0]
    shifted = x[1:] @ y[:-1] + x[:-1] @ y[1:]
    if total <= n:  # never claim more freedom than white noise has
        return _Chance(n - 2, 0.0)
    return _Chance(max(n**2 / total - 1, 0.5), float(np.clip(shifted / total, 0, 1)))
