"""Partial correlations (reflection coefficients), which also define an autoregression."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import one_of
from fastastro.timeseries.even.lags import own_sums
from fastastro.timeseries.even.series import Series

MOST_LAGS = 10_000
_FEWEST_STRETCHES = 10  # that gaps may leave to estimate a coefficient from
_ROUNDING = 1e-14  # a prediction error this far below the last one is all rounding


class Reflections(NamedTuple):
    """From lag 1, as far as the data reach: each coefficient, and the products behind it."""

    coefficients: np.ndarray
    n_products: np.ndarray

    def unexplained(self) -> np.ndarray:
        """The share of the prediction variance that each further lag leaves."""
        return np.maximum(1 - self.coefficients**2, _ROUNDING)


def reflections(series: Series, scores: np.ndarray, last: int, method: str) -> Reflections:
    """The coefficients up to lag ``last``. Gaps or a perfect prediction can end them sooner."""
    if one_of("method", method, ("burg", "yule-walker")) == "burg":
        steps = _burg(scores, series.present)
    else:
        series.refuse_gaps("the Yule-Walker method", "use method='burg'")
        steps = _levinson(own_sums(scores, last), len(scores))
    found = np.reshape(list(islice(steps, last)), (-1, 2))
    if last and not len(found):
        raise InputError(
            f"{series.name} has fewer than {_FEWEST_STRETCHES} pairs of neighbours between its "
            "gaps; bin it more coarsely"
        )
    return Reflections(found[:, 0], found[:, 1])


def add_lag(coefficients: np.ndarray, reflection: float) -> np.ndarray:
    """The autoregression of one order more."""
    return np.append(coefficients - reflection * coefficients[::-1], reflection)


def _burg(scores: np.ndarray, present: np.ndarray) -> Iterator[tuple[float, int]]:
    """Burg's recursion, over every stretch of ``lag + 1`` slots that holds no gap."""
    forward, backward, whole = scores, scores, present
    gaps = not present.all()
    for _ in range(1, len(scores)):
        forward, backward, whole = forward[1:], backward[:-1], whole[1:] & whole[:-1]
        stretches = int(np.count_nonzero(whole))
        if gaps:
            if stretches < _FEWEST_STRETCHES:
                return
            forward, backward = forward * whole, backward * whole
        energy = forward @ forward + backward @ backward
        reflection = float(np.clip(2 * (forward @ backward) / energy, -1, 1)) if energy else 0.0
        yield reflection, stretches
        if 1 - reflection**2 < _ROUNDING:
            return
        forward, backward = forward - reflection * backward, backward - reflection * forward


def _levinson(sums: np.ndarray, n: int) -> Iterator[tuple[float, int]]:
    """The Durbin-Levinson recursion on the autocovariance."""
    coefficients, variance = np.empty(0), sums[0]
    for lag in range(1, len(sums)):
        reflection = (sums[lag] - coefficients @ sums[lag - 1 : 0 : -1]) / variance
        yield reflection, n - lag
        coefficients, variance = add_lag(coefficients, reflection), variance * (1 - reflection**2)
