"""Corrfunc's pair counters, laid out as its own packages are. Corrfunc itself is not needed."""

from fastastro.compat.corrfunc import mocks, theory
from fastastro.compat.corrfunc.mocks import DDrppi_mocks, DDsmu_mocks, DDtheta_mocks
from fastastro.compat.corrfunc.theory import DD, DDrppi, DDsmu, wp, xi

__all__ = [
    "DD",
    "DDrppi",
    "DDrppi_mocks",
    "DDsmu",
    "DDsmu_mocks",
    "DDtheta_mocks",
    "mocks",
    "theory",
    "wp",
    "xi",
]
