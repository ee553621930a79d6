"""Statistics of point patterns: pair counts, correlation functions and Ripley's K."""

from fastastro.spatial.correlation import CorrelationFunction, angular_two_point, two_point
from fastastro.spatial.pairs import PairCounts, angular_pair_counts, pair_counts
from fastastro.spatial.ripley import RipleyK, ripley_k
from fastastro.spatial.window import Polygon

__all__ = [
    "CorrelationFunction",
    "PairCounts",
    "Polygon",
    "RipleyK",
    "angular_pair_counts",
    "angular_two_point",
    "pair_counts",
    "ripley_k",
    "two_point",
]
