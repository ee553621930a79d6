"""Check the samples, and leave out their masked rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro.resampling.arrays.functions import ArrayFunction

Arrays = list[np.ndarray]
# Takes plain samples, and the index of the slice that they are: () for all.
Run = Callable[[Arrays, tuple[int, ...]], Sequence[Any]]


def on_usable_rows(run: Run, samples: Arrays, paired: bool, function: ArrayFunction) -> Sequence:
    """What ``run`` gives without the masked rows: a few arrays, and last a distribution.

    Slices with masks of their own go one by one, unless the statistic mixes them. Then a masked
    entry takes its whole row with it.
    """
    _check(samples, paired)
    arrays = [np.asarray(sample) for sample in samples]
    if not any(map(np.ma.is_masked, samples)):
        return run(arrays, ())
    masks = [np.ma.getmaskarray(sample) for sample in samples]
    masks = [np.logical_or.reduce(masks)] * len(masks) if paired else masks
    shape = arrays[0].shape[:-1]
    dropped = [mask.reshape(-1, mask.shape[-1]).any(axis=0) for mask in masks]
    if any((mask != rows).any() for mask, rows in zip(masks, dropped)):
        with np.errstate(all="ignore"):  # masked values may be anything
            returned = function.of_data(arrays).shape
        if returned[-len(shape) :] == shape:
            return _slice_by_slice(run, arrays, masks)
    arrays = [array[..., ~rows] for array, rows in zip(arrays, dropped)]
    _check(arrays, paired)
    return run(arrays, ())


def _check(samples: Arrays, paired: bool) -> None:
    shapes = [sample.shape for sample in samples]
    if len({shape if paired else shape[:-1] for shape in shapes}) != 1 or () in shapes:
        but = "" if paired else " but for the last axis"
        raise InputError(f"samples must be arrays of one shape{but}; got {shapes}")
    if (fewest := min(shape[-1] for shape in shapes)) < 2:
        raise InputError(f"a sample has {fewest} usable row(s); give at least 2 to resample")


def _slice_by_slice(run: Run, arrays: Arrays, masks: Arrays) -> Arrays:
    """A slice with too few rows gets NaN, and so does the end of a shorter distribution."""
    shape, results = arrays[0].shape[:-1], {}
    for index in np.ndindex(shape):
        usable = [array[index][~mask[index]] for array, mask in zip(arrays, masks)]
        if min(map(len, usable)) >= 2:
            results[index] = run(usable, index)
    if not results:
        raise InputError("no slice has 2 usable rows in every sample; check the masks")
    *numbers, first = next(iter(results.values()))
    longest = max(result[-1].shape[-1] for result in results.values())
    shape, dtype = first.shape[:-1] + shape, np.result_type(first, 0.0)
    fields = [np.full(shape, np.nan, dtype) for _ in numbers]
    distributions = np.full((*shape, longest), np.nan, dtype)
    for index, (*numbers, distribution) in results.items():
        for field, number in zip(fields, numbers):
            field[..., *index] = number
        distributions[..., *index, : distribution.shape[-1]] = distribution
    return [*fields, distributions]
