"""The discrete auto- and cross-correlation of unevenly sampled series."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.results import PlottableResult
from fastastro._core.units import with_unit
from fastastro.timeseries.variability.pairs import cadence, forgiving, per_pair, read_lags
from fastastro.timeseries.variability.products import mean_products, pearson, standardised
from fastastro.timeseries.variability.series import Series, read_series, read_two_series

_MOST_DEFAULT_BINS = 100  # on each side of zero


@dataclass(frozen=True, eq=False, repr=False)
class DiscreteCorrelation(PlottableResult):
    """The result of `discrete_correlation`. A bin with too few pairs holds NaN.

    Attributes
    ----------
    edges : ndarray
        The bins, each ``[low, high)``.
    lag : ndarray
        The mean lag of each bin's pairs.
    correlation, error : ndarray
        The correlation, and its standard error if the pairs were independent.
    counts : ndarray
        The pairs in each bin.
    normalization : str
        Which means and variances were used.
    """

    edges: Any
    lag: Any
    correlation: np.ndarray
    error: np.ndarray
    counts: np.ndarray
    normalization: str

    _drawn_by = "variability.correlation"

    def _columns(self) -> dict[str, Any]:
        names = ("lag", "correlation", "error", "counts")
        bins = {"low": self.edges[:-1], "high": self.edges[1:]}
        return bins | self._named(*names)


def discrete_correlation(
    t: Any,
    y: Any,
    dy: Any = None,
    *,
    other_t: Any = None,
    other_y: Any = None,
    other_dy: Any = None,
    edges: Any = None,
    normalization: str = "global",
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> DiscreteCorrelation:
    """The correlation of a series with itself or another, from pairs binned by lag.

    The lag of a pair is ``other_t - t``, so a peak at a positive lag means that the other series
    follows the first. No point is paired with itself.

    Parameters
    ----------
    t, y : array_like
        Times, in any order, and values.
    dy : array_like or float, optional
        Errors. Their mean square is taken off the global variance, so that noise does not dilute
        the correlation.
    other_t, other_y, other_dy : array_like, optional
        A second series, for the cross-correlation. Without ``other_t`` it shares ``t``.
    edges : array_like, optional
        Bins of lag. By default they are centred on multiples of the cadence, out to half the span
        of the data, and at most about 100 on a side.
    normalization : {"global", "local"}
        Use the means and variances of the whole series, as Edelson & Krolik do, or those of each
        bin's own pairs. The second is Pearson's r, lies within ±1, and makes no use of errors.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or drops its row.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    DiscreteCorrelation

    References
    ----------
    Edelson & Krolik 1988, ApJ 333, 646; Welsh 1999, PASP 111, 1347.
    """
    one_of("normalization", normalization, ("global", "local"))
    if other_t is None and other_y is None and other_dy is None:
        series = other = read_series(inputs.times("t", t), y, dy, nan_policy, fewest=3)
    else:
        series, other = read_two_series((t, y, dy), (other_t, other_y, other_dy), nan_policy)
    edges = (
        _default_edges(series, other)
        if edges is None
        else read_lags("edges", edges, series.time_unit)
    )
    first = standardised(series, series.t[0], "y")
    second = first if other is series else standardised(other, series.t[0], "other_y")
    products = mean_products(first, second, forgiving(edges, series.t, other.t), workers)
    counts = products.counts
    if normalization == "local":
        correlation = pearson(products.a, products.aa, products.b, products.bb, products.ab)
        correlation[counts <= 2] = np.nan
        error = np.sqrt(per_pair(1 - correlation**2, counts - 2))
    else:
        signal = math.sqrt(_true_variance(first, "dy") * _true_variance(second, "other_dy"))
        correlation = products.ab / signal
        scatter = np.sqrt(counts * np.maximum(products.aabb - products.ab**2, 0))
        error = per_pair(scatter, counts - 1) / signal
    return DiscreteCorrelation(
        edges=with_unit(edges, series.time_unit),
        lag=with_unit(products.lag, series.time_unit),
        correlation=correlation,
        error=error,
        counts=counts.astype(np.int64),
        normalization=normalization,
    )


def _default_edges(series: Series, other: Series) -> np.ndarray:
    step = max(cadence(series.t), cadence(other.t))
    steps = round((max(series.t[-1], other.t[-1]) - min(series.t[0], other.t[0])) / step) // 2
    steps_a_bin = math.ceil(steps / _MOST_DEFAULT_BINS) | 1  # odd, so that no edge is on a step
    side = max(steps // steps_a_bin, 1)
    edges = (np.arange(-side, side + 2) - 0.5) * (steps_a_bin * step)
    # Below zero, a series would meet the same pairs of its own again.
    return np.r_[0.0, edges[edges > 0]] if other is series else edges


def _true_variance(series: Series, name: str) -> float:
    """The share of a standardised series' variance that is not noise."""
    share = 1.0 if series.dy is None else 1 - float(np.mean(series.dy**2))
    if share <= 0:
        raise InputError(
            f"{name} explains all the scatter, which leaves no variability to correlate; "
            "leave it out, or use normalization='local'"
        )
    return share
