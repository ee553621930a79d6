"""Statistics of point patterns: pair counts, correlation functions and Ripley's K."""

from fastastro.spatial.correlation import CorrelationFunction, angular_two_point, two_point
from fastastro.spatial.pairs import PairCounts, angular_pair_counts, pair_counts
from fastastro.spatial.patterns.ripley import RipleyK, ripley_k
from fastastro.spatial.patterns.window import Polygon
from fastastro.spatial.within import PairsWithin, pairs_within

__all__ = [
    "CorrelationFunction",
    "PairCounts",
    "PairsWithin",
    "Polygon",
    "RipleyK",
    "angular_pair_counts",
    "angular_two_point",
    "pair_counts",
    "pairs_within",
    "ripley_k",
    "two_point",
]
