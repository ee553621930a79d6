"""The delay between two light curves, and its error."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction, whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._core.seeds import MOST_RESAMPLES, draw_seeds
from fastastro._core.units import with_unit
from fastastro.timeseries.variability.interpolated import FEWEST_POINTS, Comparison, compare
from fastastro.timeseries.variability.pairs import read_lags
from fastastro.timeseries.variability.series import read_two_series

_STEPS_A_CHUNK = 2**21


@dataclass(frozen=True, eq=False, repr=False)
class TimeLag(PlottableResult):
    """The result of `time_lag`.

    Attributes
    ----------
    lag : float
        The centroid of the correlation's peak. It is positive if the other series follows.
    standard_error : float
        Half the width of the resamples' central 68.3%, which a few stray peaks do not inflate.
    interval : (float, float)
        Their central share, at ``confidence_level``.
    median : float
        Their median. If it is far from ``lag``, the correlation has rival peaks.
    peak_correlation : float
        The height of the peak.
    n_undefined : int
        Resamples without a positive correlation at any usable lag, which are left out.
    distribution : ndarray
        The centroid of each resample; NaN for those.
    """

    lag: Any
    standard_error: Any
    interval: tuple[Any, Any]
    confidence_level: float
    median: Any
    peak_correlation: float
    n_undefined: int
    distribution: Any = field(repr=False)

    _drawn_by = "variability.time_lag"

    def _columns(self) -> dict[str, Any]:
        return {
            "lag": self.lag,
            "standard_error": self.standard_error,
            "low": self.interval[0],
            "high": self.interval[1],
            "median": self.median,
            "peak_correlation": self.peak_correlation,
        }


class _Peak(NamedTuple):
    centroid: float
    height: float
    enclosed: bool  # whether the correlation falls below the threshold on both sides


def time_lag(
    t: Any,
    y: Any,
    dy: Any = None,
    *,
    other_t: Any = None,
    other_y: Any,
    other_dy: Any = None,
    lags: Any,
    threshold: float = 0.8,
    n_resamples: int = 999,
    confidence_level: float = 0.95,
    rng: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> TimeLag:
    """How long the other series follows the first, by flux randomisation and subset selection.

    The lag is positive if a feature comes later in ``other_y`` than in ``y``, as an emission line
    follows its continuum. It is the centroid of the highest peak of the interpolated
    cross-correlation, and its error comes from finding that anew in each resample.

    Parameters
    ----------
    t, y, dy : array_like
        Times in any order, values and errors. Without errors, no noise is added.
    other_t, other_y, other_dy : array_like
        The same for the second series. Without ``other_t`` it shares ``t``.
    lags : array_like
        The lags to try, about one cadence apart or less, and well past the peak on both sides.
    threshold : float
        The centroid is that of the peak above this share of its height.
    n_resamples : int
        How many times both series are resampled.
    confidence_level : float
        The level of the interval.
    rng : int or Generator, optional
        The seed.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or drops its row.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    TimeLag

    References
    ----------
    Gaskell & Peterson 1987, ApJS 65, 1; Peterson et al. 1998, PASP 110, 660.
    """
    threshold = fraction("threshold", threshold)
    level = fraction("confidence_level", confidence_level)
    n_resamples = whole_number("n_resamples", n_resamples, least=2, most=MOST_RESAMPLES)
    seed = int(draw_seeds(rng, 1)[0])
    series, other = read_two_series((t, y, dy), (other_t, other_y, other_dy), nan_policy)
    unit = series.time_unit
    comparison = compare(series, other, read_lags("lags", lags, unit))
    peak = _highest_peak(comparison, threshold)
    _check(peak)

    def centroids(span: tuple[int, int]) -> list[float]:
        generator = np.random.default_rng([seed, span[0]])
        resamples = (comparison.resampled(generator) for _ in range(*span))
        return [_highest_peak(resample, threshold).centroid for resample in resamples]

    steps = (len(series.t) + len(other.t)) * len(comparison.lags)
    chunks = spans(n_resamples, min(_STEPS_A_CHUNK // steps + 1, 256))
    distribution = np.concatenate(run_chunks(centroids, chunks, workers, "Resampling"))
    defined = distribution[np.isfinite(distribution)]
    if 2 * len(defined) <= n_resamples:
        raise InputError("y and other_y do not correlate in most resamples; give more points")
    shares = [0.5, 0.158655, 0.841345, (1 - level) / 2, (1 + level) / 2]
    # Weibull's positions: a further draw falls between these quantiles as often as they say.
    quantiles = np.quantile(defined, shares, method="weibull")
    median, below, above, low, high = with_unit(quantiles, unit)
    return TimeLag(
        lag=with_unit(peak.centroid, unit),
        standard_error=(above - below) / 2,
        interval=(low, high),
        confidence_level=level,
        median=median,
        peak_correlation=peak.height,
        n_undefined=n_resamples - len(defined),
        distribution=with_unit(distribution, unit),
    )


def _check(peak: _Peak) -> None:
    if math.isnan(peak.centroid):
        raise InputError(
            f"lags hold none where {FEWEST_POINTS} points overlap and correlate positively; check "
            "that both series share a clock, and are both fluxes or both magnitudes"
        )
    if not peak.enclosed:
        raise InputError(
            "lags end before the correlation has fallen from its peak, which would bias the lag; "
            "extend them, or raise threshold"
        )


def _highest_peak(comparison: Comparison, threshold: float) -> _Peak:
    """Join the lags by straight lines, and take the centroid of the peak's area above threshold.

    Unlike a mean over the lags that pass it, that moves smoothly with the data.
    """
    correlation = comparison.correlation()
    usable = np.isfinite(correlation)
    lag, correlation = comparison.lags[usable], correlation[usable]
    if not (correlation > 0).any():
        return _Peak(math.nan, math.nan, False)
    top = int(correlation.argmax())
    excess = correlation - threshold * correlation[top]
    below = np.flatnonzero(excess <= 0)
    left, right = below[below < top][-1:].tolist(), below[below > top][:1].tolist()
    span = slice(left[0] if left else 0, right[0] + 1 if right else None)
    centroid = _centroid(lag[span].tolist(), excess[span].tolist())
    return _Peak(centroid, float(correlation[top]), bool(left and right))


def _centroid(x: list[float], height: list[float]) -> float:
    """Of the area above zero, under a line through points of which only the ends may be below."""
    if len(x) == 1:
        return x[0]
    for end, inner in ((0, 1), (-1, -2)):
        if height[end] < 0:
            x[end] += (x[inner] - x[end]) * height[end] / (height[end] - height[inner])
            height[end] = 0.0
    area = moment = 0.0
    for x0, x1, h0, h1 in zip(x, x[1:], height, height[1:]):
        area += (x1 - x0) * (h0 + h1) / 2
        moment += (x1 - x0) * (h0 * (2 * x0 + x1) + h1 * (x0 + 2 * x1)) / 6
    return moment / area
