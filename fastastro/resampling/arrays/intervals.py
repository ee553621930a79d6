"""What a bootstrap of arrays is asked for, and what it answers."""

from typing import Any, NamedTuple

import numpy as np

from fastastro.resampling.intervals import Resampled, errors_of


class Bootstrapped(NamedTuple):
    """Arrays in the shape of the statistic. The distribution has one more axis, at the end."""

    estimate: Any
    standard_error: Any
    low: Any
    high: Any
    distribution: Any


class Request(NamedTuple):
    """Resamples ``start`` to ``stop`` of the streams that ``keys`` stand for, one a sample."""

    keys: np.ndarray
    start: int
    stop: int
    method: str
    tail: float

    def numbers(self, resampled: Resampled) -> np.ndarray:
        """The estimates, the errors and the two ends of the intervals, as rows."""
        values = resampled.values
        if self.stop == 1:  # a lone resample is both ends
            values = values.repeat(2, axis=1)
        elif np.isnan(values).any():  # they would be overwritten
            values = values.copy()
        errors = errors_of(resampled._replace(values=values), self.method, self.tail)
        error = errors.standard_error if self.stop > 1 else np.full(len(values), np.nan)
        # Fewer undefined resamples than a tail holds cannot decide an end of the interval.
        undefined = errors.n_undefined > min(self.tail, 1 - self.tail) * self.stop
        undefined |= np.isnan(resampled.estimate)
        numbers = np.where(undefined, np.nan, [error, errors.low, errors.high])
        return np.vstack([resampled.estimate, numbers])
