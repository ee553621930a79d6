"""Errors and tests without a model: the bootstrap and permutations."""

from fastastro.resampling.bootstrapping import BootstrapResult, bootstrap
from fastastro.resampling.permutation import PermutationTestResult, permutation_test

__all__ = ["BootstrapResult", "PermutationTestResult", "bootstrap", "permutation_test"]
