"""A drop-in replacement for `astropy.stats.bootstrap`."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro.compat._masks import without_masked
from fastastro.resampling import arrays

_ROWS_AT_ONCE = 1 << 16
_FEWEST_COMPILED = 32  # fewer resamples are done before the kernels would start
_MOST_DRAWS_AS_ASTROPY = 10**6  # which take a hundredth of a second


def bootstrap(
    data: Any, bootnum: int = 100, samples: int | None = None, bootfunc: Callable | None = None
) -> np.ndarray:
    """`astropy.stats.bootstrap`: resamples along the first axis, or a function of each.

    Masked rows are dropped. NumPy's global seed gives the very resamples that astropy would, but
    for a function that `fastastro.bootstrap` recognises in a job of over a million draws, which
    runs compiled on resamples of its own.

    References
    ----------
    Efron 1979, Ann. Stat. 7, 1.
    """
    (data,) = without_masked(data)
    samples = data.shape[0] if samples is None else samples
    if samples < 1 or bootnum < 1:
        raise InputError("neither 'samples' nor 'bootnum' can be less than 1.")
    bootnum, samples = operator.index(bootnum), operator.index(samples)
    if bootfunc is None:
        return _resamples(np.asarray(data), bootnum, samples)
    if not (bootnum > 2 and arrays.is_compiled(bootfunc) and _is_plain(data, samples)):
        return _statistics(data, bootnum, samples, bootfunc)
    data = np.asarray(data)
    if bootnum < _FEWEST_COMPILED or bootnum * samples <= _MOST_DRAWS_AS_ASTROPY:
        runs = _rows(samples, bootnum, samples)  # every recognised function takes an axis
        return np.concatenate([bootfunc(data[rows], axis=1) for rows in runs], dtype=float)
    rng = np.random.get_bit_generator()  # type: ignore[attr-defined]
    result = arrays.bootstrap([data], bootfunc, n_resamples=bootnum, method="percentile", rng=rng)
    return np.asarray(result.distribution, float)


def _is_plain(data: Any, samples: int) -> bool:
    """Whether the data are a resample's worth of finite numbers, and no Quantity."""
    if data.shape != (samples,) or samples < 2 or hasattr(data, "to_value"):
        return False
    values = np.asarray(data)
    return values.dtype.kind in "biuf" and bool(np.isfinite(values).all())


def _rows(count: int, bootnum: int, samples: int) -> Iterator[np.ndarray]:
    """The rows of each resample, some resamples at a time."""
    at_once = _ROWS_AT_ONCE // samples + 1
    for start in range(0, bootnum, at_once):
        yield np.random.randint(count, size=(min(at_once, bootnum - start), samples))  # noqa: NPY002


def _resamples(data: np.ndarray, bootnum: int, samples: int) -> np.ndarray:
    # Floats, as in astropy, unless they would round 64-bit ids.
    is_id = (
        data.dtype.kind in "iu" and max(int(data.max(initial=0)), -int(data.min(initial=0))) > 2**53
    )
    data = data if is_id else np.asarray(data, float)
    if bootnum * samples <= _ROWS_AT_ONCE:
        return data.take(np.random.randint(0, len(data), (bootnum, samples)), 0)  # noqa: NPY002
    out, start = np.empty((bootnum, samples, *data.shape[1:]), data.dtype), 0
    for rows in _rows(len(data), bootnum, samples):
        part = out[start : (start := start + len(rows))]
        data.take(rows, axis=0, out=part, mode="clip")  # which, unlike the default, needs no buffer
    return out


def _statistics(data: Any, bootnum: int, samples: int, bootfunc: Callable) -> np.ndarray:
    runs = _rows(len(data), bootnum, samples)
    values = (bootfunc(data[chosen]) for rows in runs for chosen in rows)
    first = next(values)
    is_scalar = isinstance(first, float) or not np.ndim(first)
    out = np.empty(bootnum if is_scalar else (bootnum, len(first)))
    out[0] = first
    for k, value in enumerate(values, 1):
        out[k] = value
    return out
