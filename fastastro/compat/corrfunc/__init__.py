"""Corrfunc's pair counters, laid out as its own packages are. Corrfunc itself is not needed."""

from fastastro.compat.corrfunc import mocks, theory
from fastastro.compat.corrfunc.mocks import DDtheta_mocks
from fastastro.compat.corrfunc.theory import DD, xi

__all__ = ["DD", "DDtheta_mocks", "mocks", "theory", "xi"]
