"""A drop-in replacement for `scipy.stats.permutation_test`."""

from collections.abc import Callable, Sized
from typing import Any

import numpy as np
from scipy.stats._resampling import PermutationTestResult

from fastastro._core.errors import InputError
from fastastro.compat.scipy import _resampling as arguments
from fastastro.resampling import arrays

_TOO_FEW = "`data` must be a tuple containing at least two samples"


@arguments.seeded
def permutation_test(
    data: Any,
    statistic: Callable,
    *,
    permutation_type: str = "independent",
    vectorized: bool | None = None,
    n_resamples: float = 9999,
    batch: int | None = None,
    alternative: str = "two-sided",
    axis: int = 0,
    rng: Any = None,
    random_state: Any = None,
) -> PermutationTestResult:
    """`scipy.stats.permutation_test`, with its arguments and its result.

    Masked rows are dropped, statistics that differ only by rounding are ties, and one that is NaN
    is an error. A seed repeats the result, but not SciPy's own permutations.

    References
    ----------
    Pitman 1937, Suppl. J. R. Stat. Soc. 4, 119; Phipson & Smyth 2010, Stat. Appl. Genet. Mol.
    Biol. 9, 39.
    """
    kind = arguments.choice("permutation_type", permutation_type, arrays.PERMUTATION_TYPES)
    vectorized = arguments.is_vectorized(vectorized, statistic)
    if not isinstance(data, Sized):
        raise TypeError(_TOO_FEW)
    if len(data) < (2 if kind == "independent" else 1):
        raise InputError(_TOO_FEW)
    samples = arguments.read_samples(data, axis, pooled=kind != "pairings")
    if n_resamples != np.inf:
        n_resamples = arguments.integer("n_resamples", n_resamples, 1, "a positive integer")
    result = arrays.permutation_test(
        samples,
        statistic,
        vectorized=vectorized,
        permutation_type=kind,
        n_resamples=n_resamples,
        alternative=arguments.choice("alternative", alternative, arrays.ALTERNATIVES),
        batch=arguments.batch_size(batch),
        rng=rng,
    )
    numeric = [sample.dtype for sample in samples if sample.dtype.kind in "biuf"]
    pvalue = result.pvalue.astype(np.result_type(*numeric, 0.0))
    return PermutationTestResult(
        result.statistic, pvalue, np.moveaxis(result.null_distribution, -1, 0)
    )
