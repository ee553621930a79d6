"""Seeded mock surveys, for the demo, the docs and the benchmarks."""

from fastastro.simulate.light_curves import LightCurves, light_curves
from fastastro.simulate.noise import red_noise
from fastastro.simulate.points import clustered_points

__all__ = ["LightCurves", "clustered_points", "light_curves", "red_noise"]
