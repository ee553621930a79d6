"""Mock red noise."""

from typing import Any

import numpy as np
from scipy import fft

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import positive, whole_number
from fastastro._core.units import unit_of, unit_power, with_unit

_LONGER = 10
_MOST_POINTS = 20_000_000


def red_noise(
    n: int,
    index: float = 2.0,
    *,
    dt: Any = 1.0,
    amplitude: Any = 1.0,
    pivot: Any = 1.0,
    floor: Any = 0.0,
    rng: Any = None,
) -> Any:
    """Gaussian noise with the one-sided spectrum ``amplitude * (f / pivot)**-index + floor``.

    The ``n`` points (up to 2e7) are ``dt`` apart and have zero mean. They are cut from a series ten
    times as long, so slow variations leak in as they do in real data. The arguments are those that
    `fit_red_noise` returns, and white noise of deviation σ is a ``floor`` of ``2 σ² dt``.

    References
    ----------
    Timmer & König 1995, A&A 300, 707.
    """
    n = whole_number("n", n, most=_MOST_POINTS)
    time_unit, power_unit = unit_of(dt), unit_of(amplitude)
    dt = positive("dt", inputs.setting("dt", dt, time_unit)[()])
    pivot = positive("pivot", inputs.setting("pivot", pivot, unit_power(time_unit, -1))[()])
    amplitude = _within("amplitude", inputs.setting("amplitude", amplitude, power_unit), 0, np.inf)
    floor = _within("floor", inputs.setting("floor", floor, power_unit), 0, np.inf)
    index = _within("index", inputs.setting("index", index), -10, 10)

    size = 2 * fft.next_fast_len(_LONGER * n // 2, real=True)
    power = amplitude * (fft.rfftfreq(size, dt)[1:] / pivot) ** -index + floor
    terms = np.random.default_rng(rng).standard_normal(size + 2).view(complex)
    terms[0] = 0
    terms[1:] *= np.sqrt(power * size / (4 * dt))
    terms[-1] *= np.sqrt(2)  # the Nyquist term is real, so one part carries all its power
    series = fft.irfft(terms, size)[:n]
    if power_unit is not None and time_unit is not None:
        power_unit /= time_unit
    return with_unit(series - series.mean(), unit_power(power_unit, 0.5))


def _within(name: str, value: np.ndarray, low: float, high: float) -> float:
    if value.ndim or not low <= value <= high:
        raise InputError(f"{name} must be one number from {low} to {high}; got {value}")
    return float(value)
