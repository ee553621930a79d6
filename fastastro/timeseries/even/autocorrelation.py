"""The autocorrelation function."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction
from fastastro._core.results import PlottableResult
from fastastro.timeseries.even.lags import as_correlation, count_pairs, own_sums, read_last_lag
from fastastro.timeseries.even.series import read_series


@dataclass(frozen=True, eq=False, repr=False)
class Autocorrelation(PlottableResult):
    """The result of `autocorrelation`.

    Attributes
    ----------
    lag, correlation : ndarray
        From lag 0. The correlation is NaN where gaps leave no pair.
    band : ndarray
        Half the width of the band about zero, if all correlation ends before this lag (Bartlett).
    white_band : ndarray
        The same for white noise.
    n_pairs : ndarray
        The pairs of points at each lag.
    confidence_level : float
        Of the bands, at each lag by itself.
    n : int
        The epochs used.
    """

    lag: Any
    correlation: np.ndarray
    band: np.ndarray
    white_band: np.ndarray
    n_pairs: np.ndarray
    confidence_level: float
    n: int

    _drawn_by = "even.autocorrelation"

    def _columns(self) -> dict[str, Any]:
        return self._named("lag", "correlation", "band", "white_band", "n_pairs")


def autocorrelation(
    y: Any,
    *,
    t: Any = None,
    dt: Any = None,
    max_lag: Any = None,
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> Autocorrelation:
    """The autocorrelation function of an evenly sampled series, which may have gaps.

    Parameters
    ----------
    y : array_like
        The series. A masked row is a gap, and the others keep their places.
    t : array_like, Quantity or Time, optional
        Times on a regular grid, in any order. By default a row's position is its time.
    dt : float or Quantity, optional
        The step; by default that of ``t``, or 1.
    max_lag : float or Quantity, optional
        The longest lag, as a time. By default 10 log₁₀ n steps.
    confidence_level : float
        Of the bands.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or a gap.

    Returns
    -------
    Autocorrelation

    References
    ----------
    Bartlett 1946, Suppl. J. R. Stat. Soc. 8, 27; Parzen 1963, Sankhyā A 25, 383.
    """
    confidence_level = fraction("confidence_level", confidence_level)
    series = read_series(y, t, dt, nan_policy, fewest=3)
    last = read_last_lag(max_lag, series)
    lags, pairs = np.arange(last + 1), count_pairs(series.present, last)
    correlation = as_correlation(own_sums(series.standardised()[0], last), pairs, lags)
    correlation[0] = 1

    white = special.ndtri(0.5 + confidence_level / 2) / np.sqrt(pairs + lags)
    white[pairs == 0], white[0] = np.nan, 0
    earlier = np.concatenate([[0, 0], np.nancumsum(correlation[1:-1] ** 2)])
    return Autocorrelation(
        lag=series.clock.duration(lags),
        correlation=correlation,
        band=white * np.sqrt(1 + 2 * earlier),
        white_band=white,
        n_pairs=pairs,
        confidence_level=confidence_level,
        n=series.n,
    )
