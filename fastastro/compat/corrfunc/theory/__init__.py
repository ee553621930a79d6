"""Pair counts in simulation boxes."""

from fastastro.compat.corrfunc.theory.DD import DD
from fastastro.compat.corrfunc.theory.xi import xi

__all__ = ["DD", "xi"]
