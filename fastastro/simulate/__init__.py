"""Seeded mock surveys, for the demo, the docs and the benchmarks."""

from fastastro.simulate.light_curves import LightCurves, light_curves
from fastastro.simulate.noise import red_noise
from fastastro.simulate.points import clustered_points
from fastastro.simulate.surveys import FluxLimitedSurvey, Schechter, flux_limited_survey
from fastastro.survival.parametric.draws import random_values

__all__ = [
    "FluxLimitedSurvey",
    "LightCurves",
    "Schechter",
    "clustered_points",
    "flux_limited_survey",
    "light_curves",
    "random_values",
    "red_noise",
]
