"""The partial autocorrelation function."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction
from fastastro._core.results import PlottableResult
from fastastro.timeseries.even.lags import read_last_lag
from fastastro.timeseries.even.reflection import MOST_LAGS, reflections
from fastastro.timeseries.even.series import read_series


@dataclass(frozen=True, eq=False, repr=False)
class PartialAutocorrelation(PlottableResult):
    """The result of `partial_autocorrelation`.

    Attributes
    ----------
    lag, correlation : ndarray
        From lag 0. The correlation is NaN at lags that the stretches between gaps do not reach,
        and after one that predicts the series exactly.
    band : ndarray
        Half the width of the band about zero, for an autoregression that ends before this lag.
    confidence_level : float
        Of the band, at each lag by itself.
    n : int
        The epochs used.
    """

    lag: Any
    correlation: np.ndarray
    band: np.ndarray
    confidence_level: float
    n: int

    _drawn_by = "even.partial_autocorrelation"

    def _columns(self) -> dict[str, Any]:
        return {"lag": self.lag, "correlation": self.correlation, "band": self.band}


def partial_autocorrelation(
    y: Any,
    *,
    t: Any = None,
    dt: Any = None,
    max_lag: Any = None,
    method: str = "burg",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> PartialAutocorrelation:
    """The correlation at each lag that the shorter lags do not explain.

    Parameters
    ----------
    y, t, dt, max_lag, confidence_level, nan_policy
        As in `autocorrelation`. There may be up to 10,000 lags.
    method : {"burg", "yule-walker"}
        Burg's method allows gaps. That of Yule and Walker, the default of R and statsmodels,
        does not, and is biased for smooth or nearly periodic series.

    Returns
    -------
    PartialAutocorrelation

    References
    ----------
    Quenouille 1949, J. R. Stat. Soc. B 11, 68; de Waele & Broersen 2000, IEEE Trans. Signal
    Process. 48, 2876.
    """
    confidence_level = fraction("confidence_level", confidence_level)
    series = read_series(y, t, dt, nan_policy, fewest=3)
    last = read_last_lag(max_lag, series)
    if last > MOST_LAGS:
        raise InputError(f"max_lag is {last:,} steps, over {MOST_LAGS:,}; bin the series first")
    found = reflections(series, series.standardised()[0], last, method)
    lags = np.arange(1, len(found.coefficients) + 1)
    products = found.n_products if method == "burg" else series.n
    correlation, band = np.full((2, last + 1), np.nan)
    correlation[0], correlation[lags] = 1, found.coefficients
    band[0], band[lags] = 0, special.ndtri(0.5 + confidence_level / 2) / np.sqrt(products)
    return PartialAutocorrelation(
        lag=series.clock.duration(np.arange(last + 1)),
        correlation=correlation,
        band=band,
        confidence_level=confidence_level,
        n=series.n,
    )
