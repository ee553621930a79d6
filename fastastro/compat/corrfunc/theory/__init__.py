"""Pair counts in simulation boxes."""

from fastastro.compat.corrfunc.theory.DD import DD
from fastastro.compat.corrfunc.theory.DDrppi import DDrppi
from fastastro.compat.corrfunc.theory.DDsmu import DDsmu
from fastastro.compat.corrfunc.theory.wp import wp
from fastastro.compat.corrfunc.theory.xi import xi

__all__ = ["DD", "DDrppi", "DDsmu", "wp", "xi"]
