"""Pulsations in the arrival times of photons."""

from fastastro.timeseries.events.folding import PulsationTest, pulsation_test
from fastastro.timeseries.events.search import PulsationSearch, pulsation_search

__all__ = ["PulsationSearch", "PulsationTest", "pulsation_search", "pulsation_test"]
