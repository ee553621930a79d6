"""What a fit is given, and what it gives back."""

from typing import Any, NamedTuple, Protocol

import numpy as np


class Grid(NamedTuple):
    """A rule for integrating a density times the completeness: sum ``weight * density(y)``."""

    y: np.ndarray
    weight: np.ndarray


class Data(NamedTuple):
    """Checked rows, on the axis that the model is simple on: the values, or their logarithms."""

    y: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    low: np.ndarray
    high: np.ndarray
    grid: Grid | None = None  # if there is one, it covers the truncation too

    @property
    def detected(self) -> np.ndarray:
        """Which rows are no limit."""
        return ~(self.upper | self.lower)

    @property
    def support(self) -> tuple[float, float]:
        """The widest range in which a row could have been seen."""
        return float(self.low.min()), float(self.high.max())

    def limit_ranges(self) -> tuple[np.ndarray, np.ndarray]:
        """The ends between which each limit's true value lies."""
        limit = ~self.detected
        low, high = np.where(self.upper, self.low, self.y), np.where(self.lower, self.high, self.y)
        return low[limit], high[limit]

    def windows(self) -> tuple[np.ndarray, np.ndarray, int]:
        """The ends of each truncation, and how many rows each stands for."""
        if (self.low == self.low[0]).all() and (self.high == self.high[0]).all():
            return self.low[:1], self.high[:1], len(self.y)
        return self.low, self.high, 1


def detections(y: np.ndarray, low: Any, high: Any) -> Data:
    """Rows with no limits among them."""
    no = np.zeros(len(y), bool)
    return Data(y, no, no, np.broadcast_to(low, len(y)), np.broadcast_to(high, len(y)))


class Model(Protocol):
    """A fitted population, on the axis of `Data`."""

    @property
    def support(self) -> tuple[float, float]:
        """The range that holds all of it."""

    def log_density(self, y: np.ndarray) -> np.ndarray:
        """Its log density, but for a constant."""

    def log_mass(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The log of the integral of that density from each ``low`` to a greater ``high``."""

    def quantile(self, q: np.ndarray, low: Any, high: Any) -> np.ndarray:
        """The place below which lies the share ``q`` of what is between ``low`` and ``high``."""


class Peak(Protocol):
    """A likelihood's maximum, in parameters that may take any real value."""

    model: Model
    parameters: np.ndarray
    covariance: np.ndarray
    strides: np.ndarray  # how far each parameter can move before the model is quite another
    log_likelihood: float

    def profile(self, index: int, shift: float) -> float:
        """The greatest log-likelihood with one parameter held ``shift`` from its best value."""


def share(model: Model, start: Any, stop: Any, low: Any, high: Any) -> np.ndarray:
    """Of what lies from ``low`` to ``high``, the share from ``start`` to ``stop``."""
    start, stop = np.broadcast_arrays(np.clip(start, low, high), np.clip(stop, low, high))
    logs, some = np.full(start.shape, -np.inf), start < stop
    with np.errstate(over="ignore", divide="ignore"):
        logs[some] = model.log_mass(start[some], stop[some])
        whole = model.log_mass(np.atleast_1d(low), np.atleast_1d(high))
    return np.asarray(np.exp(logs - whole.reshape(np.shape(low))))
