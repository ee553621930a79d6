"""Statistics of directions, on the circle and on the sphere."""

from fastastro.spatial.directions.fits import FisherFit, VonMisesFit, fit_fisher, fit_von_mises
from fastastro.spatial.directions.summary import (
    CircularSummary,
    SphericalSummary,
    circular_summary,
    spherical_summary,
)
from fastastro.spatial.directions.uniformity import (
    UniformityTestResult,
    circular_uniformity_test,
    spherical_uniformity_test,
)

__all__ = [
    "CircularSummary",
    "FisherFit",
    "SphericalSummary",
    "UniformityTestResult",
    "VonMisesFit",
    "circular_summary",
    "circular_uniformity_test",
    "fit_fisher",
    "fit_von_mises",
    "spherical_summary",
    "spherical_uniformity_test",
]
