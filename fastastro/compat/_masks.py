"""Masks, which the originals drop without a word, so that placeholders pass for data.

Every drop-in takes a row with a masked entry, or with a null in a column, to be absent. The rest
stay in their own container, since the original's code may get them next.
"""

from typing import Any

import numpy as np

from fastastro._core.containers import is_astropy_time, package_of, unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import any_of
from fastastro._core.units import with_unit


def mask_of(data: Any) -> np.ndarray | None:
    """Which entries of an array, a column or a list of arrays are masked; None if none is."""
    if data is None or type(data) is np.ndarray:
        return None
    mask: Any = None
    if _can_be_masked(type(data)) or is_astropy_time(data):
        mask = data.mask
        if mask.dtype.names:  # a record is masked if any field is
            mask = np.ascontiguousarray(mask)[..., np.newaxis].view(bool).any(axis=-1)
    elif isinstance(data, list | tuple):
        if any(map(_can_be_masked, set(map(type, data)))):
            mask = np.array([_whole_mask(item) for item in data])
    elif package_of(data) in ("pandas", "polars", "pyarrow") and not hasattr(data, "columns"):
        mask = unpack("a column", data).null
    return mask if mask is not None and mask.any() else None


def _can_be_masked(kind: type) -> bool:
    return issubclass(kind, np.ndarray) and hasattr(kind, "mask")


def _whole_mask(item: Any) -> np.ndarray:
    mask = mask_of(item)
    return np.zeros(np.shape(item), bool) if mask is None else mask


def masked_rows(*masks: np.ndarray | None) -> np.ndarray | None:
    """The rows, along the first axis, that any of these masks touches; None if there is none."""
    given = [mask for mask in masks if mask is not None and mask.ndim]
    if not given:
        return None
    rows: list[Any] = [mask.reshape(len(mask), -1).any(axis=1) for mask in given]
    if len({len(each) for each in rows}) > 1:
        raise InputError("the masked columns differ in length; give one value a row in each")
    return any_of(rows)


def without_masked(*columns: Any) -> tuple[Any, ...]:
    """The columns without the rows that are masked in any. None and scalars pass through."""
    for column in columns:
        if not (column is None or type(column) is np.ndarray):
            break
    else:
        return columns
    dropped = masked_rows(*map(mask_of, columns))
    return tuple(_in_rows(column, dropped) for column in columns)


def _in_rows(column: Any, dropped: np.ndarray | None) -> Any:
    column = getattr(column, "unmasked", column)
    if dropped is None or np.shape(column)[:1] != dropped.shape:
        return column  # the caller refuses unequal lengths
    if isinstance(column, np.ndarray) or is_astropy_time(column):
        return column[~dropped]
    values, _, unit = unpack("a column", column)
    return with_unit(values[~dropped], unit)
