"""Structure functions of any order."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import positive
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_power, with_unit
from fastastro._kernels.simd import LANES
from fastastro._kernels.variability.lags import difference_sums
from fastastro.timeseries.variability.pairs import (
    cadence,
    forgiving,
    per_pair,
    read_lags,
    sum_pairs,
)
from fastastro.timeseries.variability.series import Series, read_series

_HIGHEST_ORDER = 20
_BINS_A_DECADE = 5


@dataclass(frozen=True, eq=False, repr=False)
class StructureFunction(PlottableResult):
    """The result of `structure_function`. An empty bin holds NaN.

    Attributes
    ----------
    edges : ndarray
        The bins, each ``[low, high)``.
    lag : ndarray
        The mean lag of each bin's pairs.
    value : ndarray
        The mean of ``|Δy| ** order`` with the noise taken out. It may scatter below zero.
    observed : ndarray
        The same with the noise left in.
    counts : ndarray
        The pairs in each bin.
    order : float
        The power.
    """

    edges: Any
    lag: Any
    value: Any
    observed: Any
    counts: np.ndarray
    order: float

    _drawn_by = "variability.structure_function"

    def _columns(self) -> dict[str, Any]:
        bins = {"low": self.edges[:-1], "high": self.edges[1:]}
        return bins | self._named("lag", "value", "observed", "counts")


def structure_function(
    t: Any,
    y: Any,
    dy: Any = None,
    *,
    edges: Any = None,
    order: float = 2,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> StructureFunction:
    """The mean of ``|y(t + lag) - y(t)| ** order``, in bins of lag. No root is taken.

    Parameters
    ----------
    t, y : array_like
        Times, in any order, and values.
    dy : array_like or float, optional
        Gaussian errors, whose effect is taken out. For an even order that is unbiased, whatever
        the source. For any other it is done in quadrature, which assumes Gaussian variations and
        errors of similar size.
    edges : array_like, optional
        Bins of lag, from zero or above. By default there are five a decade, from under half the
        cadence to the span of the data.
    order : float
        The power, above 0 and at most 20. Simonetti et al. call 2 the first-order function.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or drops its row.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    StructureFunction

    References
    ----------
    Simonetti, Cordes & Heeschen 1985, ApJ 296, 46; Kozłowski 2016, ApJ 826, 118.
    """
    order = positive("order", order)
    if order > _HIGHEST_ORDER:
        raise InputError(f"order must be at most {_HIGHEST_ORDER}; got {order:g}")
    series = read_series(inputs.times("t", t), y, dy, nan_policy)
    edges = (
        _default_edges(series.t) if edges is None else read_lags("edges", edges, series.time_unit)
    )
    if edges[0] < 0:
        raise InputError("edges starts below zero, but each pair counts once; start at 0 or above")
    scale, padded = _scaled(series, order)
    add_rows = partial(difference_sums, series.t, padded, order)
    sums = sum_pairs(add_rows, len(series.t), forgiving(edges, series.t), 4, workers)
    lag, observed, noise_term = per_pair(sums[1:], sums[0])
    value = observed if series.dy is None else _without_noise(observed, noise_term, order)
    unit = unit_power(series.unit, order)
    return StructureFunction(
        edges=with_unit(edges, series.time_unit),
        lag=with_unit(lag, series.time_unit),
        value=with_unit(value * scale**order, unit),
        observed=with_unit(observed * scale**order, unit),
        counts=sums[0].astype(np.int64),
        order=order,
    )


def _default_edges(t: np.ndarray) -> np.ndarray:
    """The cadence is in the middle of a bin, so no multiple of it is on an edge."""
    step = cadence(t)
    last = math.ceil(_BINS_A_DECADE * math.log10((t[-1] - t[0]) / step) + 0.5)
    return step * 10 ** ((np.arange(-2, last + 1) - 0.5) / _BINS_A_DECADE)


def _scaled(series: Series, order: float) -> tuple[float, np.ndarray]:
    """A power of two near the largest change or error, and the kernel's rows in that unit."""
    dy = np.zeros(len(series.t)) if series.dy is None else series.dy
    exponent = math.frexp(max(np.ptp(series.y), dy.max()))[1]
    if abs(exponent) * max(order, 1) > 900:
        raise InputError(f"y to the power {order:g} does not fit a float; rescale y to be near 1")
    scale = 2.0**exponent
    return scale, np.pad([series.t, series.y / scale, (dy / scale) ** 2], ((0, 0), (0, LANES)))


def _without_noise(observed: np.ndarray, noise_term: np.ndarray, order: float) -> np.ndarray:
    if order % 2 == 0:
        return noise_term
    normal_moment = 2 ** (order / 2) * math.gamma((order + 1) / 2) / math.sqrt(math.pi)
    square = observed ** (2 / order) - (normal_moment * noise_term) ** (2 / order)
    return np.sign(square) * np.abs(square) ** (order / 2)
