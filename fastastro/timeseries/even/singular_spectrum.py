"""Singular spectrum analysis."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import fft, linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import whole_number
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_power, with_unit
from fastastro.timeseries.even.series import Series, read_series

_WIDEST_DENSE = 400
_MOST_COMPONENTS = 1000
_MOST_VALUES = 200_000_000


@dataclass(frozen=True, eq=False, repr=False)
class SingularSpectrum(PlottableResult):
    """The result of `singular_spectrum`, strongest component first.

    Attributes
    ----------
    singular_value : ndarray
        Of the trajectory matrix of the series less its mean. An oscillation gives two alike.
    variance_fraction : ndarray
        Each component's share of that matrix's sum of squares.
    period : ndarray
        Where each component's periodogram peaks. Beyond the window, it marks a trend.
    components : ndarray
        ``(components, rows)``: each one's part of the series, in the input's order.
    t : ndarray
        Each row's time on the grid.
    mean, window : float
        What was subtracted, and the window as a time.
    """

    singular_value: Any
    variance_fraction: np.ndarray
    period: Any
    components: Any = field(repr=False)
    t: Any = field(repr=False)
    mean: Any
    window: Any

    _drawn_by = "even.singular_spectrum"

    def reconstruct(self, components: Any = None) -> Any:
        """The mean plus the components with these numbers (from 0), or all that were found."""
        count = len(self.components)
        numbers = range(count) if components is None else np.ravel(components).tolist()
        chosen = {whole_number("components", each, least=0, most=count - 1) for each in numbers}
        return self.mean + self.components[sorted(chosen)].sum(axis=0)

    def _columns(self) -> dict[str, Any]:
        return {
            "component": np.arange(len(self.period)),
            "singular_value": self.singular_value,
            "variance_fraction": self.variance_fraction,
            "period": self.period,
        }


class _Trajectory:
    """The matrix whose row i is the series from slot i on. Its products are convolutions."""

    def __init__(self, scores: np.ndarray, window: int) -> None:
        self.scores, self.window, self.n = scores, window, len(scores)
        self.size = fft.next_fast_len(self.n, real=True)
        self.transform = fft.rfft(scores, self.size)
        slots = np.arange(1, self.n + 1)
        self.copies = np.minimum(np.minimum(slots, slots[::-1]), window)  # of each value

    def times(self, vector: np.ndarray) -> np.ndarray:
        """The matrix or its transpose, whichever fits, times ``vector``."""
        sums = fft.irfft(self.transform * fft.rfft(vector, self.size).conj(), self.size)
        return sums[: self.n - len(vector) + 1]

    def lag_products(self) -> np.ndarray:
        """The upper triangle of the matrix times its transpose. Each row follows from the last."""
        length = self.n - self.window + 1
        leaving, entering = self.scores[: self.window - 1], self.scores[length:]
        products = np.zeros((self.window, self.window))
        products[0] = self.times(self.scores[:length])
        for row in range(self.window - 1):
            change = entering[row] * entering[row:] - leaving[row] * leaving[row:]
            products[row + 1, row + 1 :] = products[row, row:-1] + change
        return products

    def patterns(self, count: int) -> np.ndarray:
        """The leading left singular vectors, as rows."""
        if self.window <= max(_WIDEST_DENSE, 4 * count):
            top = (self.window - count, self.window - 1)
            return linalg.eigh(self.lag_products(), lower=False, subset_by_index=top)[1].T[::-1]
        shape = (self.window, self.window)
        products = LinearOperator(shape, lambda v: self.times(self.times(v.ravel())), dtype=float)
        start = np.random.default_rng(0).standard_normal(self.window)  # the same bits every time
        return eigsh(products, count, v0=start, tol=1e-12)[1].T[::-1]

    def component(self, pattern: np.ndarray) -> tuple[float, np.ndarray]:
        """A pattern's singular value, and its part of the matrix averaged back into a series."""
        weights = self.times(pattern)
        sums = fft.irfft(fft.rfft(pattern, self.size) * fft.rfft(weights, self.size), self.size)
        return float(np.linalg.norm(weights)), sums[: self.n] / self.copies


def singular_spectrum(
    y: Any,
    window: Any = None,
    *,
    t: Any = None,
    dt: Any = None,
    n_components: int | None = None,
    nan_policy: NanPolicy = "raise",
) -> SingularSpectrum:
    """Split a series into trend, oscillations and noise, with no model for any of them.

    The trajectory matrix is never formed, so memory grows only as points times components.

    Parameters
    ----------
    y, t, dt, nan_policy
        As in `autocorrelation`, but the series may have no gaps.
    window : float or Quantity, optional
        A time longer than the periods sought, up to half of the series, which is the default.
    n_components : int, optional
        How many to find: 10 by default, and at most 1,000 and the window's steps.

    Returns
    -------
    SingularSpectrum

    References
    ----------
    Broomhead & King 1986, Physica D 20, 217; Korobeynikov 2010, Stat. Interface 3, 357.
    """
    series = read_series(y, t, dt, nan_policy, fewest=4)
    series.refuse_gaps("singular spectrum analysis", "take each unbroken stretch, or bin it")
    steps = _window_steps(window, series)
    most = max(min(steps, _MOST_COMPONENTS, _MOST_VALUES // series.rows.total), 1)
    count = min(10, most) if n_components is None else n_components
    count = whole_number("n_components", count, most=most)
    scores, mean, deviation = series.standardised()

    trajectory = _Trajectory(scores, steps)
    values, periods = np.empty((2, count))
    components = np.empty((count, series.rows.total))
    for number, pattern in enumerate(trajectory.patterns(count)):
        values[number], component = trajectory.component(pattern)
        periods[number] = _peak_period(component)
        components[number] = series.per_row(deviation * component)
    unit = unit_power(series.unit, 1)
    return SingularSpectrum(
        singular_value=with_unit(deviation * values, unit),
        variance_fraction=values**2 / (trajectory.copies @ scores**2),
        period=series.clock.duration(periods),
        components=with_unit(components, unit),
        t=series.clock.time(series.per_row(np.arange(len(scores)))),
        mean=with_unit(mean, series.unit),
        window=series.clock.duration(steps),
    )


def _window_steps(window: Any, series: Series) -> int:
    half, clock = (len(series.values) + 1) // 2, series.clock
    steps = half if window is None else clock.steps("window", window)
    if not 1.5 < steps < half + 0.5:
        raise InputError(
            f"window is a time, and must lie between two steps ({clock.duration(2):.6g}) and half "
            f"of the series ({clock.duration(half):.6g}); got {window}"
        )
    return round(steps)


def _peak_period(component: np.ndarray) -> float:
    size = fft.next_fast_len(4 * len(component), real=True)
    return size / (1 + int(np.abs(fft.rfft(component - component.mean(), size)[1:]).argmax()))
