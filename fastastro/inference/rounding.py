"""Undo rounding, whose steps a test would take for a real departure from a smooth distribution."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit, unit_power
from fastastro._kernels.distributions.distances import spread_levels

_NOISE = 1e-5  # of the spread; differences of rounded, single-precision values tie only so closely
_SLACK = 0.02  # of a step
_FEWEST_STEPS = 4
_MOST_STEPS = 20  # in a gap that still tells the step


class Rounding(NamedTuple):
    """Values are recorded as ``origin`` plus whole steps. A ``step`` of 0 is no rounding."""

    step: float = 0.0
    origin: float = 0.0

    def spread(self, samples: np.ndarray, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
        """Round each ascending sample, and space the values of each step evenly across it."""
        if not self.step:
            return samples
        levels = np.atleast_2d(np.rint((samples - self.origin) / self.step))
        spread_levels(levels, *(float(end - self.origin) / self.step for end in (low, high)))
        return self.origin + self.step * levels.reshape(samples.shape)

    def whole_steps(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bounds moved inwards to the edges of steps.

        How much of a step at a bound is in the sample depends on whether it was cut before or
        after rounding. The steps within are whole either way.
        """
        if not self.step:
            return low, high
        first = np.ceil((low - self.origin) / self.step + 0.5 - _SLACK) - 0.5
        last = np.floor((high - self.origin) / self.step + 0.5 + _SLACK) - 0.5
        return self.origin + self.step * first, self.origin + self.step * last


def undo_rounding(
    values: np.ndarray, resolution: Any, unit: Unit | None
) -> tuple[np.ndarray, Rounding]:
    """The rounding of the ascending ``values``, which are returned ready for `Rounding.spread`.

    Ties on no even grid, as after taking logarithms, are spread over the least gap nearby.
    """
    middle = values[len(values) // 2]
    if isinstance(resolution, str) and resolution == "auto":
        step = _find_step(values)
        return (values if step else _spread_locally(values)), Rounding(step, middle)
    given = inputs.setting("resolution", resolution, unit_power(unit, 1))
    if given.ndim or given < 0 or 0 < given < 1e-14 * np.ptp(values):
        raise InputError(
            f"resolution must be 'auto', 0 or the step of rounding, such as 0.01; got {resolution}"
        )
    if given > np.ptp(values) * (0.5 + _SLACK):
        raise InputError(f"resolution is over half the range of the values; got {resolution}")
    return values, Rounding(float(given), middle)


def refuse_few(name: str, ascending: np.ndarray, fewest: int) -> None:
    """Raise unless there are enough rows, and three distinct values among them."""
    if len(ascending) < fewest:
        raise InputError(f"{name} has {len(ascending)} usable rows; give at least {fewest}")
    if np.count_nonzero(np.diff(ascending)) < 2:
        raise InputError(
            f"{name} is constant, or takes two values only; give a continuous quantity"
        )


def _find_step(values: np.ndarray) -> float:
    """The step of the even grid that tied values lie on, or 0."""
    gaps = np.diff(values)
    distinct = values[np.append(True, gaps > 0)]
    breaks = np.flatnonzero(gaps > _NOISE * np.ptp(np.quantile(distinct, [0.25, 0.75])))
    if len(breaks) < _FEWEST_STEPS:  # these are narrow peaks far apart, and not noisy ties
        breaks = np.flatnonzero(gaps)
    if len(distinct) == len(values):
        return 0.0
    gaps, counts = gaps[breaks], np.diff(breaks, prepend=-1, append=len(gaps))
    for parts in (1, 2, 3):  # in a small sample, no two values need be neighbours
        step = gaps.min() / parts
        short = gaps[gaps < _MOST_STEPS * step]
        step = short.sum() / np.rint(short / step).sum()
        fits = np.abs(short / step - np.rint(short / step)).max() < _SLACK
        # Heaps with empty steps on both sides were rounded more coarsely than the rest.
        is_apart = np.pad(gaps > 1.5 * step, 1, constant_values=True)
        heaps = np.count_nonzero((counts >= 4) & is_apart[1:] & is_apart[:-1])
        if fits and 2 * len(short) > len(gaps) and heaps < 3 + 0.01 * len(gaps):
            return float(step)
    return 0.0


def _spread_locally(values: np.ndarray) -> np.ndarray:
    distinct, first, counts = np.unique(values, return_index=True, return_counts=True)
    if len(distinct) == len(values):
        return values
    gaps = np.pad(np.diff(distinct), 2, constant_values=np.inf)
    width = sliding_window_view(gaps, 4).min(axis=1)  # so a placeholder far from all stays a spike
    if distinct[0] > 0:  # positive values stay so
        width[0] = min(width[0], distinct[0])
    place = (np.arange(len(values)) - np.repeat(first, counts) + 0.5) / np.repeat(counts, counts)
    return values + np.repeat(width, counts) * (place - 0.5)
