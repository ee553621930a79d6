"""Statistics of point patterns: pair counts, correlation functions and Ripley's K."""

from fastastro.spatial.comoving import comoving_positions
from fastastro.spatial.correlation import (
    CorrelationFunction,
    Multipoles,
    ProjectedCorrelation,
    RedshiftSpaceCorrelation,
    SkyPatches,
    angular_two_point,
    redshift_space_two_point,
    sky_patches,
    sky_two_point,
    two_point,
)
from fastastro.spatial.pairs import PairCounts, angular_pair_counts, pair_counts
from fastastro.spatial.patterns.ripley import ripley_k
from fastastro.spatial.patterns.ripley_result import RipleyK
from fastastro.spatial.patterns.window import Polygon
from fastastro.spatial.redshift_pairs import RedshiftSpacePairCounts, redshift_space_pair_counts
from fastastro.spatial.within import PairsWithin, pairs_within

__all__ = [
    "CorrelationFunction",
    "Multipoles",
    "PairCounts",
    "PairsWithin",
    "Polygon",
    "ProjectedCorrelation",
    "RedshiftSpaceCorrelation",
    "RedshiftSpacePairCounts",
    "RipleyK",
    "SkyPatches",
    "angular_pair_counts",
    "angular_two_point",
    "comoving_positions",
    "pair_counts",
    "pairs_within",
    "redshift_space_pair_counts",
    "redshift_space_two_point",
    "ripley_k",
    "sky_patches",
    "sky_two_point",
    "two_point",
]
