"""Resampling for arrays of any shape and type, and for statistics of several numbers.

Rows lie along the last axis, and a *slice* is what one index of the other axes selects. Every
slice gets the same resamples, so the distribution keeps the covariance between slices.
"""

from fastastro.resampling.arrays.arrangements import PERMUTATION_TYPES
from fastastro.resampling.arrays.bootstrapping import bootstrap, is_compiled
from fastastro.resampling.arrays.intervals import Bootstrapped
from fastastro.resampling.arrays.permutation import Permuted, permutation_test
from fastastro.resampling.intervals import METHODS
from fastastro.resampling.ties import ALTERNATIVES

__all__ = [
    "ALTERNATIVES",
    "METHODS",
    "PERMUTATION_TYPES",
    "Bootstrapped",
    "Permuted",
    "bootstrap",
    "is_compiled",
    "permutation_test",
]
