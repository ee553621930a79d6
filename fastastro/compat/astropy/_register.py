"""Offer our periodogram to astropy's own `LombScargle`, as two more of its methods."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from astropy.timeseries.periodograms.lombscargle import _statistics
from astropy.timeseries.periodograms.lombscargle.implementations import main

from fastastro.compat.astropy._lomb_scargle import LombScargle
from fastastro.compat.astropy._methods import OUR_METHODS


def register() -> None:
    """Make astropy's `LombScargle` accept ``method="fastastro"`` and ``"fastastro_chi2"``.

    The second takes any ``nterms``. Like astropy's own fast methods, they need a regular grid. In
    `false_alarm_probability` and `false_alarm_level`, either name asks for the bootstrap.

    Nothing else changes, and a second call does no harm. Each process must make the call itself,
    unless it was forked from one that has.
    """
    for name in OUR_METHODS:
        main.METHODS[name] = partial(_power, name)
        _statistics.METHODS[name] = partial(_bootstrap, LombScargle.false_alarm_probability)
        _statistics.INV_METHODS[name] = partial(_bootstrap, LombScargle.false_alarm_level)


def _power(
    method: str,
    t: np.ndarray,
    y: np.ndarray,
    dy: np.ndarray | None,
    f0: float,
    df: float,
    Nf: int,
    center_data: bool = True,
    fit_mean: bool = True,
    normalization: str = "standard",
    nterms: int = 1,
    **method_kwds: Any,
) -> np.ndarray:
    frequency = np.arange(Nf, dtype=float)
    frequency *= df
    frequency += f0
    periodogram = LombScargle(t, y, dy, fit_mean, center_data, nterms, normalization)
    return periodogram.power(frequency, method=method, method_kwds=method_kwds)


def _bootstrap(
    question: Callable, value: Any, fmax: Any, t: Any, y: Any, dy: Any, scale: str, **keywords: Any
) -> Any:
    periodogram = LombScargle(t, y, dy, normalization=scale)
    return question(periodogram, value, "bootstrap", maximum_frequency=fmax, method_kwds=keywords)
