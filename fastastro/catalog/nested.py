"""Turn rows that hold lists, such as one light curve each, into a long table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastastro._core.errors import InputError
from fastastro.catalog.cells import first_true
from fastastro.catalog.formats.layout import Field


def long_rows(
    fields: Sequence[Field], arrays: list, path: Path, first_row: int
) -> tuple[list, np.ndarray | None]:
    """A row for each value of the lists, and how many rows each of the file's has become.

    The other columns are repeated. Empty lists become one row of nulls, so that no object vanishes.
    """
    lengths = {
        field.name: pc.list_value_length(array).fill_null(0).to_numpy()
        for field, array in zip(fields, arrays)
        if field.nest is not None
    }
    if not lengths:
        return arrays, None
    (name, length), *others = lengths.items()
    for other, other_length in others:
        if (row := first_true(length != other_length)) is not None:
            raise InputError(
                f"row {first_row + row + 1} of {path} has {length[row]} values in {name!r} but "
                f"{other_length[row]} in {other!r}; choose columns of the same curve"
            )
    padded = np.maximum(length, 1)
    parents = pa.array(np.repeat(np.arange(len(length)), padded))
    return [
        array.take(parents) if field.nest is None else _flat(array, length, padded)
        for field, array in zip(fields, arrays)
    ], padded


def _flat(lists: Any, length: np.ndarray, padded: np.ndarray) -> Any:
    if length.all():
        return lists.flatten()
    real = np.repeat(length > 0, padded)
    return lists.flatten().take(pa.array(np.cumsum(real) - 1, mask=~real))
