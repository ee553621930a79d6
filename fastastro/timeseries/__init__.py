"""Periods of unevenly sampled light curves."""

from fastastro.timeseries.peaks import Peaks
from fastastro.timeseries.periodogram import Periodogram
from fastastro.timeseries.periods import Periods, find_periods
from fastastro.timeseries.sinusoids import lomb_scargle

__all__ = ["Peaks", "Periodogram", "Periods", "find_periods", "lomb_scargle"]
