"""Density estimation."""

from fastastro.density.estimate import DensityEstimate
from fastastro.density.histograms import Histogram, histogram
from fastastro.density.kernel_density import kde
from fastastro.density.nearest import NeighborDensity, knn_density, sky_knn_density
from fastastro.density.sky import SkyDensityEstimate, sky_kde

__all__ = [
    "DensityEstimate",
    "Histogram",
    "NeighborDensity",
    "SkyDensityEstimate",
    "histogram",
    "kde",
    "knn_density",
    "sky_kde",
    "sky_knn_density",
]
