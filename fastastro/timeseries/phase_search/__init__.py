"""Period searches that fold the curve, and assume nothing of its shape."""

from fastastro.timeseries.phase_search.periodogram import phase_periodogram

__all__ = ["phase_periodogram"]
