"""Kaplan-Meier estimates of residuals, for many samples at once: one sample a row."""

from typing import NamedTuple

import numpy as np

_NUDGE = 1e-9  # of the data's spread: a limit lies beyond a detection that it ties with


class Residuals(NamedTuple):
    """Ascending times, and the probability at each. The last takes all that is left."""

    order: np.ndarray
    time: np.ndarray
    detected: np.ndarray
    mass: np.ndarray

    @classmethod
    def of(cls, time: np.ndarray, detected: np.ndarray) -> "Residuals":
        order = np.argsort(time + _NUDGE * ~detected, axis=1)
        time, detected = (np.take_along_axis(each, order, axis=1) for each in (time, detected))
        rate = detected / np.arange(time.shape[1], 0, -1)
        rate[:, -1] = 1
        rate[:, 1:] *= np.cumprod(1 - rate[:, :-1], axis=1)
        return cls(order, time, detected, rate)

    def mean(self) -> np.ndarray:
        return np.sum(self.mass * self.time, axis=1)

    def deviation(self) -> np.ndarray:
        return np.sqrt(np.sum(self.mass * (self.time - self.mean()[:, np.newaxis]) ** 2, axis=1))

    def median(self) -> tuple[np.ndarray, np.ndarray]:
        """The median, midway along a step at exactly one half, and whether it is only a bound."""
        passed, samples = np.cumsum(self.mass, axis=1), np.arange(len(self.time))
        early, late = (np.argmax(passed >= 0.5 + margin, axis=1) for margin in (-1e-10, 1e-10))
        median = (self.time[samples, early] + self.time[samples, late]) / 2
        return median, ~self.detected[samples, late]

    def filled_in(self) -> np.ndarray:
        """The times in their first order, each limit replaced by the mean of what lies beyond."""
        moment, mass = (
            np.cumsum(each[:, ::-1], axis=1)[:, ::-1] for each in (self.mass * self.time, self.mass)
        )
        filled = np.empty_like(self.time)
        np.put_along_axis(filled, self.order, np.where(self.detected, self.time, moment / mass), 1)
        return filled
