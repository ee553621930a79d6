"""Statistics of point patterns: pair counts, correlation functions and Ripley's K."""

from fastastro.spatial.correlation import CorrelationFunction, angular_two_point, two_point
from fastastro.spatial.pairs import PairCounts, angular_pair_counts, pair_counts

__all__ = [
    "CorrelationFunction",
    "PairCounts",
    "angular_pair_counts",
    "angular_two_point",
    "pair_counts",
    "two_point",
]
