"""The best period of every object in a survey."""

from fastastro.timeseries.periods.search import Periods, find_periods

__all__ = ["Periods", "find_periods"]
