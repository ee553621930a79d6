"""Pair counts on the sky."""

from fastastro.compat.corrfunc.mocks.DDrppi_mocks import DDrppi_mocks
from fastastro.compat.corrfunc.mocks.DDsmu_mocks import DDsmu_mocks
from fastastro.compat.corrfunc.mocks.DDtheta_mocks import DDtheta_mocks

__all__ = ["DDrppi_mocks", "DDsmu_mocks", "DDtheta_mocks"]
