"""Undo rounding, whose steps a test would take for a real departure from a smooth distribution."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit, unit_power
from fastastro._kernels.distributions.distances import spread_levels
from fastastro.inference import significant

_NOISE = 1e-5  # of the spread; differences of rounded, single-precision values tie only so closely
_SLACK = 0.02  # of a step
_FEWEST_STEPS = 4
_HEAP = 4  # Poisson errors by which a heap stands above both its neighbours
_MOST_STEPS = 20  # in a gap that still tells the step


class Rounding(NamedTuple):
    """Values are recorded as ``origin`` plus whole steps. A ``step`` of 0 is no rounding.

    Or they keep some significant ``figures``, and ``step`` is that of a middling value.
    """

    step: float = 0.0
    origin: float = 0.0
    figures: int = 0

    def spread(self, samples: np.ndarray, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
        """Round each ascending sample, and space the values of each step evenly across it."""
        if not self.step:
            return samples
        levels = np.atleast_2d(np.rint(self._levels(samples)))
        spread_levels(levels, *self._levels(np.array([low, high], float)))
        return self._values(levels.reshape(samples.shape))

    def whole_steps(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bounds moved inwards to the edges of steps.

        How much of a step at a bound is in the sample depends on whether it was cut before or
        after rounding. The steps within are whole either way.
        """
        if not self.step:
            return low, high
        first = np.ceil(self._levels(low) + 0.5 - _SLACK) - 0.5
        last = np.floor(self._levels(high) + 0.5 + _SLACK) - 0.5
        return self._values(first), self._values(last)

    def _levels(self, values: np.ndarray) -> np.ndarray:
        """Places on an axis where each step is 1 wide, about a whole number."""
        if self.figures:
            return significant.levels(values, self.figures)
        return (values - self.origin) / self.step

    def _values(self, levels: np.ndarray) -> np.ndarray:
        if self.figures:
            return significant.values(levels, self.figures)
        return self.origin + self.step * levels


def undo_rounding(
    values: np.ndarray, resolution: Any, unit: Unit | None
) -> tuple[np.ndarray, Rounding]:
    """The rounding of the ascending ``values``, which are returned ready for `Rounding.spread`.

    Ties on no such grid, as after taking logarithms or joining catalogs, are spread here.
    """
    middle = values[len(values) // 2]
    if isinstance(resolution, str) and resolution == "auto":
        return _detect(values, middle)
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


def _detect(values: np.ndarray, middle: float) -> tuple[np.ndarray, Rounding]:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == len(values):
        return values, Rounding()
    heaped, coarse = _find_heaps(distinct, counts)
    step = _find_step(values)
    if coarse > 1.5 * step:
        heaps = _spaced(distinct, heaped, coarse / 2, coarse / 2)
        return np.sort(np.append(heaps, _spread_locally(distinct, counts - heaped))), Rounding()
    if figures := significant.find_figures(distinct, step):
        return values, Rounding(float(significant.steps(middle, figures)), figures=figures)
    return (values if step else _spread_locally(distinct, counts)), Rounding(step, middle)


def _find_step(values: np.ndarray) -> float:
    """The step of the even grid that tied values lie on, or 0."""
    gaps = np.diff(values)
    distinct = values[np.append(True, gaps > 0)]
    breaks = np.flatnonzero(gaps > _NOISE * np.ptp(np.quantile(distinct, [0.25, 0.75])))
    if len(breaks) < _FEWEST_STEPS:  # these are narrow peaks far apart, and not noisy ties
        breaks = np.flatnonzero(gaps)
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


def _find_heaps(distinct: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, float]:
    """How many rows at each value were rounded more coarsely than the rest, and to what step."""
    around = np.pad(counts, 1)
    most = np.maximum(around[:-2], around[2:])
    heaps = distinct[counts > most + _HEAP * np.sqrt(most)]
    if len(heaps) > _FEWEST_STEPS:
        step = float(np.quantile(np.diff(heaps), 0.5, method="lower"))
        levels = (distinct - heaps[np.argmax(np.diff(heaps) == step)]) / step
        on_grid = np.abs(levels - np.rint(levels)) < _SLACK / 10
        if np.isin(heaps, distinct[on_grid]).mean() > 0.75:  # a few heaps arise by chance
            return on_grid * np.maximum(counts - (around[:-2] + around[2:]) // 2, 0), step
    return np.zeros_like(counts), 0.0


def _spread_locally(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Ties reach halfway to their neighbours, if the gap is like one beside it.

    So a placeholder far from all stays a spike.
    """
    gaps = np.pad(np.diff(distinct), 1)
    reach = np.minimum(gaps[1:-1], 1.5 * np.maximum(gaps[:-2], gaps[2:])) / 2
    reach = np.pad(reach, 1, mode="edge")
    return _spaced(distinct, counts, reach[:-1] * (counts > 1), reach[1:] * (counts > 1))


def _spaced(distinct: np.ndarray, counts: np.ndarray, below: Any, above: Any) -> np.ndarray:
    """So many rows for each value, evenly from ``below`` it to ``above`` it."""
    if distinct[0] > 0:  # positive values stay so
        below = np.minimum(below, distinct / 2)
    first, count, low, high = np.repeat(
        [np.cumsum(counts) - counts, counts, distinct - below, distinct + above], counts, axis=1
    )
    return low + (high - low) * (np.arange(len(low)) - first + 0.5) / count
