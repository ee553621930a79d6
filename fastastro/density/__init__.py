"""Density estimation."""

from fastastro.density.estimate import DensityEstimate
from fastastro.density.kernel_density import kde
from fastastro.density.sky import SkyDensityEstimate, sky_kde

__all__ = ["DensityEstimate", "SkyDensityEstimate", "kde", "sky_kde"]
