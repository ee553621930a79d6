"""Density estimation."""

from fastastro.density.estimate import DensityEstimate
from fastastro.density.kernel_density import kde

__all__ = ["DensityEstimate", "kde"]
