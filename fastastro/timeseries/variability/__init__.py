"""Aperiodic variability: blocks, change points, correlations, lags and structure functions."""

from fastastro.timeseries.variability.blocks import BayesianBlocks, bayesian_blocks
from fastastro.timeseries.variability.change_point import ChangePointResult, change_point_test
from fastastro.timeseries.variability.correlation import DiscreteCorrelation, discrete_correlation
from fastastro.timeseries.variability.lag import TimeLag, time_lag
from fastastro.timeseries.variability.structure import StructureFunction, structure_function

__all__ = [
    "BayesianBlocks",
    "ChangePointResult",
    "DiscreteCorrelation",
    "StructureFunction",
    "TimeLag",
    "bayesian_blocks",
    "change_point_test",
    "discrete_correlation",
    "structure_function",
    "time_lag",
]
