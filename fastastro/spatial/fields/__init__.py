"""Statistics of a value that is measured at scattered points, in space or on the sky."""

from fastastro.spatial.fields.autocorrelation import SpatialAutocorrelation, gearys_c, morans_i
from fastastro.spatial.fields.correlogram import SpatialCorrelogram, spatial_correlogram
from fastastro.spatial.fields.density import TessellationDensity, tessellation_density
from fastastro.spatial.fields.interpolation import InterpolatedField, inverse_distance_weighting
from fastastro.spatial.fields.kriging import KrigedField, krige
from fastastro.spatial.fields.local_moran import LocalMoran, local_morans_i
from fastastro.spatial.fields.models import VariogramModel
from fastastro.spatial.fields.regression import LocalRegression, geographically_weighted_regression
from fastastro.spatial.fields.semivariance import Variogram, variogram

__all__ = [
    "InterpolatedField",
    "KrigedField",
    "LocalMoran",
    "LocalRegression",
    "SpatialAutocorrelation",
    "SpatialCorrelogram",
    "TessellationDensity",
    "Variogram",
    "VariogramModel",
    "gearys_c",
    "geographically_weighted_regression",
    "inverse_distance_weighting",
    "krige",
    "local_morans_i",
    "morans_i",
    "spatial_correlogram",
    "tessellation_density",
    "variogram",
]
