"""Samples from which faint sources are missing altogether."""

from fastastro.survival.truncation.efron_petrosian import EfronPetrosianResult, efron_petrosian_test
from fastastro.survival.truncation.product_limit import LyndenBellResult, lynden_bell
from fastastro.survival.truncation.vmax import vmax_luminosity_function
from fastastro.survival.truncation.vmax_result import LuminosityFunctionResult

__all__ = [
    "EfronPetrosianResult",
    "LuminosityFunctionResult",
    "LyndenBellResult",
    "efron_petrosian_test",
    "lynden_bell",
    "vmax_luminosity_function",
]
