"""Correlation functions, with covariances from patches."""

from fastastro.spatial.correlation.isotropic import angular_two_point, two_point
from fastastro.spatial.correlation.patches import SkyPatches, sky_patches
from fastastro.spatial.correlation.redshift_space import redshift_space_two_point, sky_two_point
from fastastro.spatial.correlation.results import (
    CorrelationFunction,
    Multipoles,
    ProjectedCorrelation,
    RedshiftSpaceCorrelation,
)

__all__ = [
    "CorrelationFunction",
    "Multipoles",
    "ProjectedCorrelation",
    "RedshiftSpaceCorrelation",
    "SkyPatches",
    "angular_two_point",
    "redshift_space_two_point",
    "sky_patches",
    "sky_two_point",
    "two_point",
]
