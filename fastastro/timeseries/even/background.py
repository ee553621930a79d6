"""The noise that a wavelet spectrum is tested against.

Each spectrum here is that of the standardised series, against cycles a step. White noise gives 1.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro.timeseries.even.series import Series
from fastastro.timeseries.even.whittle import STEEPEST, Cosines, least

Spectrum: TypeAlias = Callable[[np.ndarray], np.ndarray]


def given_background(background: Any, series: Series, deviation: float) -> Spectrum:
    """A user's one-sided power spectrum, for a series of that standard deviation."""
    if not callable(background):
        raise InputError("background must be a function of frequency, such as a fit's .spectrum")

    def spectrum(cycles: np.ndarray) -> np.ndarray:
        density = background(series.clock.frequency(cycles))
        density = inputs.setting("background", density, series.density_unit())
        if density.shape not in ((), cycles.shape) or (density <= 0).any():
            raise InputError("background must return one power above zero for each frequency")
        return np.broadcast_to(density / (2 * series.clock.step * deviation**2), cycles.shape)

    return spectrum


def fitted_background(terms: Cosines) -> Spectrum:
    """A first-order autoregression or a power law, whichever is the likelier, plus white noise.

    Measurement noise lowers the correlation at lag 1, so an autoregression fitted without a floor
    would make the long periods of most real series look significant.
    """
    cycles = np.exp(terms.log_frequency)

    def best(red: Callable[[np.ndarray, float], np.ndarray], grid: np.ndarray) -> tuple[float, Any]:
        def deviance(parameter: float) -> float:
            return terms.best_floor(red(cycles, parameter))[1]

        parameter, lowest = least(deviance, grid, np.array([deviance(each) for each in grid]))
        floor = terms.best_floor(red(cycles, parameter))[0]
        factor = terms.fit(red(cycles, parameter) + floor)[1]
        return lowest, lambda cycles: factor * (red(cycles, parameter) + floor)

    fits = (
        best(_autoregression, np.linspace(terms.log_frequency[0], 2, 8)),
        best(_power_law, np.linspace(0, STEEPEST, 7)),
    )
    return min(fits, key=lambda fit: fit[0])[1]


def _autoregression(cycles: np.ndarray, log_bend: float) -> np.ndarray:
    return 1 / (np.exp(2 * log_bend) + np.sin(np.pi * cycles) ** 2)


def _power_law(cycles: np.ndarray, index: float) -> np.ndarray:
    return cycles**-index
