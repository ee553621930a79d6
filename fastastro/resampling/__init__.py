"""Errors and tests without a model: the bootstrap and permutations."""

from fastastro.resampling.bootstrapping import bootstrap
from fastastro.resampling.permutation import PermutationTestResult, permutation_test
from fastastro.resampling.result import BootstrapResult

__all__ = ["BootstrapResult", "PermutationTestResult", "bootstrap", "permutation_test"]
