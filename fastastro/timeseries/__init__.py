"""Periods of unevenly sampled light curves."""

from fastastro.timeseries.fitting import FourierFit
from fastastro.timeseries.folding import FoldedCurve, fold
from fastastro.timeseries.peaks import Peaks
from fastastro.timeseries.periodogram import Periodogram
from fastastro.timeseries.periods import Periods, find_periods
from fastastro.timeseries.sinusoids import lomb_scargle
from fastastro.timeseries.window import WindowFunction, window_function

__all__ = [
    "FoldedCurve",
    "FourierFit",
    "Peaks",
    "Periodogram",
    "Periods",
    "WindowFunction",
    "find_periods",
    "fold",
    "lomb_scargle",
    "window_function",
]
