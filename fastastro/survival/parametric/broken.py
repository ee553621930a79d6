"""Two power laws that meet at a break: on a log axis, two exponentials."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import exprel

from fastastro._core.errors import InputError
from fastastro.survival.location_scale import NoMaximumError
from fastastro.survival.parametric.climbing import Unseen, climb
from fastastro.survival.parametric.data import Data, Model
from fastastro.survival.parametric.decay import Decay

_FEWEST = 5  # detections on each side; the likelihood has no bound as a break nears an end
_TRIALS = 33
_FINE = 0.02  # the last spacing of trial breaks, as a share of the spread over root n
_BARTLETT = (0.1, 0.1, 0.25)  # by simulation: the mean likelihood ratio's excess, per roughness


class Broken(NamedTuple):
    """The density is 1 at ``knee``, and falls at one rate ``below`` it and another ``above``."""

    below: Any
    above: Any
    knee: Any
    support: tuple[float, float]

    def log_density(self, y: np.ndarray) -> np.ndarray:
        return -np.where(y < self.knee, self.below, self.above) * (y - self.knee)

    def log_mass(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.logaddexp(*self._sides(low, high))

    def quantile(self, q: np.ndarray, low: Any, high: Any) -> np.ndarray:
        sides, knee = self._sides(low, high), np.clip(self.knee, low, high)
        below, above = np.exp(sides - np.logaddexp(*sides))
        first, second = (Decay(rate, self.knee, self.support) for rate in self[:2])
        with np.errstate(all="ignore"):  # each side is also asked about the other's share
            return np.where(
                (q < below) | (above == 0),
                first.quantile(q / below, low, knee),
                second.quantile(1 - (1 - q) / above, knee, high),
            )

    def _sides(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        low, high = low - self.knee, high - self.knee
        below = _log_mass(self.below, np.minimum(low, 0), np.minimum(high, 0))
        return np.array([below, _log_mass(self.above, np.maximum(low, 0), np.maximum(high, 0))])


@np.errstate(divide="ignore", invalid="ignore")
def _log_mass(rate: Any, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    width = high - low
    length = np.where(width < np.inf, width * exprel(-np.abs(rate) * width), 1 / np.abs(rate))
    return np.log(length) - rate * np.where(rate >= 0, low, high)


def broken_at(place: np.ndarray, support: tuple[float, float]) -> Broken:
    """The model of these two rates and this break."""
    return Broken(place[0], place[1], place[2], support)


class BrokenPeak:
    """The best rates and break. The likelihood has a kink at every row, so breaks are scanned."""

    def __init__(self, data: Data) -> None:
        self._y = np.sort(data.y[data.detected])
        if len(self._y) <= 2 * _FEWEST or self._y[_FEWEST] >= self._y[-_FEWEST - 1]:
            raise InputError(
                f"values has too few distinct detections for a break, which needs {_FEWEST} on "
                "each side; fit 'power-law'"
            )
        self._inner = self._y[_FEWEST - 1 : 1 - _FEWEST]
        self._centre, spread = self._y.mean(), self._y.std()
        self._sums = np.append(0, np.cumsum(self._y - self._centre))
        self._unseen, self._model_at = Unseen(data), partial(broken_at, support=data.support)
        self.strides = np.array([1 / spread, 1 / spread, spread])

        start = np.array([0.5 / spread, 1 / spread, self._centre])
        self.parameters, self.log_likelihood = self._scan(start)
        self.model: Model = self._model_at(self.parameters)
        self.covariance = np.linalg.inv(self._information(data))

    def profile(self, index: int, shift: float) -> float:
        """With Bartlett's correction, since the noise of the kinks lifts the peak too high."""
        drop = self.log_likelihood - self._held(index, shift)
        return self.log_likelihood - drop / (1 + _BARTLETT[index] * self._roughness())

    def _roughness(self) -> float:
        """About how far the kinks within an error of the break move the log-likelihood."""
        (below, above, knee), error = self.parameters, np.sqrt(self.covariance[2, 2])
        first, stop = np.searchsorted(self._y, [knee - error, knee + error])
        return float(abs(above - below) * error * np.sqrt((stop - first) / 2))

    def _held(self, index: int, shift: float) -> float:
        """With a rate held, breaks are tried again: closely near the best, and coarsely beyond."""
        start, axes = self.parameters + shift * np.identity(3)[index], np.diag(self.strides)
        if index == 2:
            return self._best(start, start[2:], axes[:2])[1]
        near = start[2] + np.sqrt(self.covariance[2, 2]) * np.linspace(-3, 3, 25)
        return self._best(start, np.append(near, self._spaced(7)), axes[[1 - index]])[1]

    def _spaced(self, count: int) -> np.ndarray:
        """Breaks evenly spaced in rank, and as many in value."""
        even = np.linspace(0, 1, count)
        return np.append(
            np.quantile(self._inner, even), self._inner[0] + even * np.ptp(self._inner)
        )

    def _best(
        self, start: np.ndarray, knees: np.ndarray, axes: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The highest place, and its height, that a climb at any of these breaks reaches."""
        knees = np.clip(knees, self._inner[0], self._inner[-1])
        starts = np.column_stack([np.tile(start[:2], (len(knees), 1)), knees])
        places, heights, _ = climb(self._heights, starts, axes)
        return places[heights.argmax()], float(heights.max())

    def _scan(self, place: np.ndarray) -> tuple[np.ndarray, float]:
        """Try breaks everywhere, and then ever closer about the best."""
        knees = np.unique(self._spaced(_TRIALS))
        while True:
            place, height = self._best(place, knees, np.diag(self.strides)[:2])
            best = np.searchsorted(knees, place[2])
            low, high = knees.take([best - 3, best + 3], mode="clip")
            if high - low < 6 * _FINE * self.strides[2] / np.sqrt(len(self._y)):
                return place, height
            rows = self._inner[(self._inner > low) & (self._inner < high)]
            rows = rows if len(rows) < _TRIALS else rows[:0]  # a peak is often at one of them
            knees = np.unique(np.concatenate([np.linspace(low, high, _TRIALS), rows, place[2:]]))

    def _heights(self, places: np.ndarray) -> np.ndarray:
        below, above, knee = places.T
        count, offset = np.searchsorted(self._y, knee), knee - self._centre
        lower = self._sums[count] - count * offset
        upper = self._sums[-1] - self._sums[count] - (len(self._y) - count) * offset
        return -below * lower - above * upper + self._unseen(self._model_at, places)

    def _information(self, data: Data) -> np.ndarray:
        """From the scatter of the rows' scores, since the kinks leave no curvature to measure."""
        steps = 1e-6 * np.diag(self.strides)
        moved = self.parameters + np.vstack([steps, -steps])
        model = self._model_at(moved.T[..., np.newaxis])
        logs = np.hstack([model.log_density(self._y), model.log_mass(*data.limit_ranges())])
        if len(data.windows()[0]) > 1:
            order = np.lexsort((np.where(data.detected, data.y, 0), ~data.detected))
            logs -= model.log_mass(data.low[order], data.high[order])
        information = np.cov((logs[:3] - logs[3:]) / 2e-6, bias=True) * len(data.y)
        if not (np.isfinite(information).all() and np.linalg.cond(information) < 1e14):
            raise NoMaximumError(
                "the likelihood has no maximum: the values show no break; fit 'power-law'"
            )
        return information / np.outer(self.strides, self.strides)
