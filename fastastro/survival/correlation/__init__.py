"""Tests of correlation between variables with limits."""

from fastastro.survival.correlation.association import censored_correlation
from fastastro.survival.correlation.result import CensoredCorrelationResult

__all__ = ["CensoredCorrelationResult", "censored_correlation"]
