"""A drop-in replacement for `scipy.stats.bootstrap`."""

import warnings
from collections.abc import Callable, Sized
from typing import Any

import numpy as np
from scipy.stats import DegenerateDataWarning
from scipy.stats._resampling import BootstrapResult, ConfidenceInterval

from fastastro._core.errors import InputError
from fastastro._core.units import without_unit
from fastastro.compat.scipy import _resampling as arguments
from fastastro.resampling import arrays


@arguments.seeded
def bootstrap(
    data: Any,
    statistic: Callable,
    *,
    n_resamples: int = 9999,
    batch: int | None = None,
    vectorized: bool | None = None,
    paired: bool = False,
    axis: int = 0,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    method: str = "BCa",
    bootstrap_result: Any = None,
    rng: Any = None,
    random_state: Any = None,
) -> BootstrapResult:
    """`scipy.stats.bootstrap`, with its arguments and its result.

    The mean, median, variance, standard deviation and the other functions that
    `fastastro.bootstrap` recognises run compiled. Masked rows are dropped, and tied or constant
    data give a finite BCa interval. A seed picks the same rows from columns of one length,
    though not SciPy's rows; only a lone quantile of over 8,000 rows is drawn by rank instead.

    References
    ----------
    Efron 1979, Ann. Stat. 7, 1; Efron 1987, JASA 82, 171.
    """
    vectorized = arguments.is_vectorized(vectorized, statistic)
    result = arrays.bootstrap(
        _samples(data, axis, paired),
        statistic,
        vectorized=vectorized,
        paired=paired,
        n_resamples=arguments.integer("n_resamples", n_resamples, 0, "a non-negative integer"),
        confidence_level=float(confidence_level),
        alternative=arguments.choice("alternative", alternative, arrays.ALTERNATIVES, "one of"),
        method=arguments.choice("method", method, arrays.METHODS),
        earlier=_earlier(bootstrap_result, n_resamples),
        batch=arguments.batch_size(batch),
        rng=rng,
    )
    low, high = without_unit(result.low), without_unit(result.high)  # as in SciPy
    if np.isnan([low, high]).any():
        warnings.warn(
            "The BCa confidence interval cannot be calculated, nor any other, where the statistic "
            "is often NaN or a slice has too few rows.",
            DegenerateDataWarning,
            stacklevel=3,
        )
    return BootstrapResult(
        ConfidenceInterval(low, high), result.distribution, result.standard_error
    )


def _samples(data: Any, axis: int, paired: bool) -> list[np.ndarray]:
    if not isinstance(data, Sized):
        raise InputError("`data` must be a sequence of samples.")
    if not len(data):
        raise InputError("`data` must contain at least one sample.")
    samples = arguments.read_samples(data, axis)
    if paired not in (True, False):
        raise InputError("`paired` must be `True` or `False`.")
    if paired and len({sample.shape[-1] for sample in samples}) > 1:
        raise InputError(
            "When `paired is True`, all samples must have the same length along `axis`"
        )
    return samples


def _earlier(result: Any, n_resamples: int) -> np.ndarray | None:
    """The distribution to extend, if there is one."""
    if result is not None and not hasattr(result, "bootstrap_distribution"):
        raise InputError("`bootstrap_result` must have attribute `bootstrap_distribution'")
    earlier = np.asarray([] if result is None else result.bootstrap_distribution)
    if not (earlier.size or n_resamples):
        raise InputError(
            "Either `bootstrap_result.bootstrap_distribution.size` or `n_resamples` "
            "must be positive."
        )
    return earlier if earlier.size else None
