"""The Morlet wavelet spectrum."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import fft, special

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction, whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_power, with_unit
from fastastro.timeseries.even.background import Spectrum, fitted_background, given_background
from fastastro.timeseries.even.series import Series, read_series
from fastastro.timeseries.even.whittle import cosines, without_trends

_OMEGA = 6.0
_PERIOD_A_SCALE = 4 * math.pi / (_OMEGA + math.sqrt(2 + _OMEGA**2))
_EDGE_A_SCALE = math.sqrt(2)  # the power from an edge falls by e² in this many scales
_DECORRELATION = 2.32  # scales between independent powers (Torrence & Compo's γ)
_REACH = 9.0  # the Gaussian is below rounding this many widths from its centre
_MOST_VALUES = 500_000_000


@dataclass(frozen=True, eq=False, repr=False)
class WaveletSpectrum(PlottableResult):
    """The result of `wavelet_spectrum`. Its table has one row a period.

    Attributes
    ----------
    t, period : ndarray
        The epochs in order, and the Fourier period of each scale.
    power : ndarray
        ``(periods, epochs)``, in the unit of the variance, which is its mean for white noise.
    cone : ndarray
        The cone of influence: the longest period at each epoch that the ends do not affect.
    background, level : ndarray
        At each period, the mean power of the noise, and what it stays below at one epoch.
    global_power, global_level : ndarray
        The mean power over the epochs clear of the cone, and what that of the noise stays below.
    best_period : float
        The peak of the global power that is highest relative to its level.
    confidence_level : float
        Of the levels, at each period by itself.
    """

    t: Any
    period: Any
    power: Any = field(repr=False)
    cone: Any = field(repr=False)
    background: Any = field(repr=False)
    level: Any = field(repr=False)
    global_power: Any
    global_level: Any
    best_period: Any
    confidence_level: float

    _drawn_by = "even.wavelet"

    @property
    def significant(self) -> np.ndarray:
        """Where the power is above its level and clear of the cone."""
        return (self.power > self.level[:, np.newaxis]) & (self.period[:, np.newaxis] <= self.cone)

    def _columns(self) -> dict[str, Any]:
        return self._named("period", "global_power", "global_level", "background", "level")


def wavelet_spectrum(
    y: Any,
    *,
    t: Any = None,
    dt: Any = None,
    min_period: Any = None,
    max_period: Any = None,
    per_octave: int = 8,
    background: Callable[[Any], Any] | None = None,
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> WaveletSpectrum:
    """Power against time and period, by the Morlet wavelet (ω₀ = 6), tested against red noise.

    Parameters
    ----------
    y, t, dt, nan_policy
        As in `autocorrelation`, but the series may have no gaps.
    min_period, max_period : float or Quantity, optional
        By default from 2.07 steps to the longest that clears the cone, 0.365 of the span.
    per_octave : int
        Periods to each factor of two. Periods times epochs may be up to 5e8.
    background : callable, optional
        The noise's one-sided power spectrum as a function of frequency, such as the ``spectrum``
        of `fit_red_noise` or `autoregression`. By default a first-order autoregression or a power
        law is fitted, whichever is the likelier, with a white floor.
    confidence_level : float
        Of the levels.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    WaveletSpectrum

    References
    ----------
    Torrence & Compo 1998, Bull. Am. Meteorol. Soc. 79, 61.
    """
    confidence_level = fraction("confidence_level", confidence_level)
    series = read_series(y, t, dt, nan_policy, fewest=16)
    series.refuse_gaps("a wavelet", "transform each unbroken stretch, or bin more coarsely")
    scales = _scales(series, min_period, max_period, whole_number("per_octave", per_octave))
    scores, _, deviation = series.standardised()
    terms = cosines(scores, np.arange(1, len(scores)))
    if background is None:
        spectrum = fitted_background(terms)
    else:
        spectrum = given_background(background, series, deviation)
    noise = deviation * deviation * _mean_power(scales, spectrum)
    # The wavelet is blind to a line and a parabola, but not to the kinks that mirroring gives them.
    scores = without_trends(scores, terms, spectrum(np.exp(terms.log_frequency)))
    power = _power(scores * deviation, scales, workers)

    epochs = np.arange(len(scores))
    margins = np.minimum(np.ceil(_EDGE_A_SCALE * scales), (len(scores) - 1) // 2).astype(int)
    mean = np.array([row[edge : len(row) - edge].mean() for row, edge in zip(power, margins)])
    freedom = 2 * np.hypot(1, (len(scores) - 2 * margins) / (_DECORRELATION * scales))
    global_level = noise * special.chdtri(freedom, 1 - confidence_level) / freedom
    period, unit = series.clock.duration(_PERIOD_A_SCALE * scales), unit_power(series.unit, 2)
    return WaveletSpectrum(
        t=series.clock.time(epochs),
        period=period,
        power=with_unit(power, unit),
        cone=series.clock.duration(
            np.minimum(epochs, epochs[::-1]) * _PERIOD_A_SCALE / _EDGE_A_SCALE
        ),
        background=with_unit(noise, unit),
        level=with_unit(-math.log1p(-confidence_level) * noise, unit),
        global_power=with_unit(mean, unit),
        global_level=with_unit(global_level, unit),
        best_period=period[_best(mean, global_level)],
        confidence_level=confidence_level,
    )


def _best(power: np.ndarray, level: np.ndarray) -> int:
    padded = np.pad(power, 1)
    return int(np.argmax(power / level * (power >= padded[:-2]) * (power >= padded[2:])))


def _scales(series: Series, min_period: Any, max_period: Any, per_octave: int) -> np.ndarray:
    """The scales, in steps."""
    clock, n = series.clock, len(series.values)
    longest = (n - 1) // 2 / _EDGE_A_SCALE * _PERIOD_A_SCALE
    low = 2 * _PERIOD_A_SCALE if min_period is None else clock.steps("min_period", min_period)
    high = longest if max_period is None else min(clock.steps("max_period", max_period), longest)
    if not 2 - 1e-6 <= low <= high:
        raise InputError(
            f"min_period and max_period must rise, between two steps ({clock.duration(2):.6g}) and "
            f"the longest period clear of the ends ({clock.duration(longest):.6g}); change them"
        )
    count = int(per_octave * math.log2(high / low) + 1e-9) + 1
    if count * n > _MOST_VALUES:
        raise InputError(
            f"y and its {count:,} periods make over {_MOST_VALUES:,} powers; bin it, narrow the "
            "periods or lower per_octave"
        )
    return low / _PERIOD_A_SCALE * 2 ** (np.arange(count) / per_octave)


def _morlet(scale: Any, cycles: np.ndarray) -> np.ndarray:
    """The wavelet's transform at positive frequencies, of unit energy."""
    return np.sqrt(2 * math.sqrt(math.pi) * scale) * np.exp(
        -0.5 * (2 * math.pi * scale * cycles - _OMEGA) ** 2
    )


def _power(values: np.ndarray, scales: np.ndarray, workers: int | None) -> np.ndarray:
    power = np.empty((len(scales), len(values)))
    short = np.searchsorted(scales, len(values) / 50)  # most scales need little padding
    for rows, stage in ((slice(short), "Short periods"), (slice(short, None), "Long periods")):
        if len(scales[rows]):
            _fill(power[rows], values, scales[rows], workers, stage)
    return power


def _fill(
    power: np.ndarray, values: np.ndarray, scales: np.ndarray, workers: int | None, stage: str
) -> None:
    n, fade = len(values), len(values) // 8
    margin = math.ceil(6 * scales[-1]) + fade
    size = fft.next_fast_len(n + 2 * margin)
    transform, cycles = fft.rfft(_extended(values, margin, fade), size), fft.rfftfreq(size)

    def fill_rows(span: tuple[int, int]) -> None:
        for row in range(*span):
            top = np.searchsorted(cycles, (_OMEGA + _REACH) / (2 * math.pi * scales[row]))
            filtered = transform[:top] * _morlet(scales[row], cycles[:top])
            wave = fft.ifft(filtered, size)[margin : margin + n]
            power[row] = wave.real**2 + wave.imag**2

    run_chunks(fill_rows, spans(len(scales), 1 + 500_000 // size), workers, stage)


def _extended(values: np.ndarray, margin: int, fade: int) -> np.ndarray:
    """The series mirrored at its ends, then faded out. A jump would spill power past the cone."""
    extended = np.pad(values, margin, "symmetric")
    ramp = np.sin(np.linspace(0, np.pi / 2, fade)) ** 2
    extended[:fade] *= ramp
    extended[-fade:] *= ramp[::-1]
    return extended


def _mean_power(scales: np.ndarray, spectrum: Spectrum) -> np.ndarray:
    """The spectrum averaged over each wavelet's band, which the Nyquist frequency may cut short."""
    scales = scales[:, np.newaxis]
    low, high = (np.minimum((_OMEGA + side) / (2 * math.pi * scales), 0.5) for side in (-4, 4))
    cycles = low + (high - low) * (np.arange(256) + 0.5) / 256
    power = spectrum(cycles.ravel()).reshape(cycles.shape)
    return np.mean((high - low) * _morlet(scales, cycles) ** 2 * power, axis=1)
