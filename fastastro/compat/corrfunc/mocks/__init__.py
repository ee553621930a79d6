"""Pair counts on the sky."""

from fastastro.compat.corrfunc.mocks.DDtheta_mocks import DDtheta_mocks

__all__ = ["DDtheta_mocks"]
