"""Periods of unevenly sampled light curves."""

from fastastro.timeseries.peaks import Peaks
from fastastro.timeseries.periodogram import Periodogram, lomb_scargle
from fastastro.timeseries.periods import Periods, find_periods

__all__ = ["Peaks", "Periodogram", "Periods", "find_periods", "lomb_scargle"]
