"""Compile the kernels of the tests between samples."""

import numpy as np

from fastastro.survival.comparison.rank_tests import survival_test


def warm() -> None:
    """Make small calls that between them use every kernel."""
    for n, choice in ((4, "permutation"), (40, "permutation"), (40, "imputation")):
        rows = np.arange(n)
        survival_test(rows, rows % 2, pvalue_method=choice, n_resamples=1)
