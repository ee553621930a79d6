"""Errors and tests by resampling: the bootstrap, the jackknife and permutations."""

from fastastro.resampling.association import CorrelationTestResult, correlation_test
from fastastro.resampling.bootstrapping import bootstrap
from fastastro.resampling.correlating import CorrelationResult, correlation
from fastastro.resampling.jackknifing import JackknifeResult, jackknife
from fastastro.resampling.k_samples import k_sample_test
from fastastro.resampling.permutation import PermutationTestResult, permutation_test
from fastastro.resampling.result import BootstrapResult

__all__ = [
    "BootstrapResult",
    "CorrelationResult",
    "CorrelationTestResult",
    "JackknifeResult",
    "PermutationTestResult",
    "bootstrap",
    "correlation",
    "correlation_test",
    "jackknife",
    "k_sample_test",
    "permutation_test",
]
