"""A drop-in replacement for `astropy.stats.bootstrap`."""

import operator
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import spans
from fastastro.resampling import arrays

_ROWS_AT_ONCE = 1 << 16
_FEWEST_COMPILED = 32  # fewer resamples are done before the kernels would start


def bootstrap(
    data: Any, bootnum: int = 100, samples: int | None = None, bootfunc: Callable | None = None
) -> np.ndarray:
    """`astropy.stats.bootstrap`: resamples along the first axis, or a function of each.

    Masked rows are dropped, and NumPy's global seed repeats the result. The functions that
    `fastastro.bootstrap` recognises run compiled, on resamples of their own. Any other gets the
    very resamples that astropy would give it.

    References
    ----------
    Efron 1979, Ann. Stat. 7, 1.
    """
    data = _without_masked_rows(data)
    samples = data.shape[0] if samples is None else samples
    if samples < 1 or bootnum < 1:
        raise InputError("neither 'samples' nor 'bootnum' can be less than 1.")
    bootnum, samples = operator.index(bootnum), operator.index(samples)
    if bootfunc is None:
        return _resamples(np.asarray(data), bootnum, samples)
    if bootnum >= _FEWEST_COMPILED and arrays.is_compiled(bootfunc) and _is_plain(data, samples):
        rng = np.random.get_bit_generator()  # type: ignore[attr-defined]
        result = arrays.bootstrap(
            [np.asarray(data)], bootfunc, n_resamples=bootnum, method="percentile", rng=rng
        )
        return np.asarray(result.distribution, float)
    return _statistics(data, bootnum, samples, bootfunc)


def _is_plain(data: Any, samples: int) -> bool:
    """Whether the data are a resample's worth of finite numbers, and no Quantity."""
    if data.shape != (samples,) or samples < 2 or hasattr(data, "to_value"):
        return False
    values = np.asarray(data)
    return values.dtype.kind in "biuf" and bool(np.isfinite(values).all())


def _without_masked_rows(data: Any) -> Any:
    """``data``, in its own container, without the rows that have a masked entry."""
    mask = getattr(data, "mask", None)
    if mask is None or not isinstance(data, np.ndarray):
        return data
    cells = np.broadcast_to(mask, data.shape)[..., np.newaxis].view(bool)  # records too
    dropped = cells.any(axis=tuple(range(1, cells.ndim)))
    return data[~dropped] if dropped.any() else data


def _rows(count: int, bootnum: int, samples: int) -> Iterator[tuple[int, np.ndarray]]:
    """The rows of each resample, in runs that are headed by the number of their first."""
    for start, stop in spans(bootnum, _ROWS_AT_ONCE // samples + 1):
        yield start, np.random.randint(count, size=(stop - start, samples))  # noqa: NPY002


def _resamples(data: np.ndarray, bootnum: int, samples: int) -> np.ndarray:
    # Floats, as in astropy, unless they would round 64-bit ids.
    is_id = (
        data.dtype.kind in "iu" and max(int(data.max(initial=0)), -int(data.min(initial=0))) > 2**53
    )
    data = data if is_id else np.asarray(data, float)
    out = np.empty((bootnum, samples, *data.shape[1:]), data.dtype)
    for start, rows in _rows(len(data), bootnum, samples):
        data.take(rows, axis=0, out=out[start : start + len(rows)], mode="clip")  # clip: unbuffered
    return out


def _statistics(data: Any, bootnum: int, samples: int, bootfunc: Callable) -> np.ndarray:
    try:
        shape = [bootnum, len(bootfunc(copy(data)))]
    except TypeError:  # one number
        shape = [bootnum]
    out = np.empty(shape)
    for start, rows in _rows(len(data), bootnum, samples):
        for k, chosen in enumerate(rows, start):
            out[k] = bootfunc(data[chosen])
    return out
