"""Hand columns between NumPy and Arrow."""

from typing import Any

import numpy as np
import pyarrow as pa

# The type of a column that is neither values nor lists of them: complex, say, or lists of lists.
UNREADABLE = pa.struct([])


def arrow_type(dtype: np.dtype) -> Any:
    """The type that `to_array` gives to values of ``dtype``."""
    if dtype.base.kind in "SUO":
        return pa.string()
    if dtype.base.kind not in "biufM" or dtype.base.itemsize > 8:
        return UNREADABLE
    return pa.from_numpy_dtype(dtype.base.newbyteorder("="))


def to_array(values: np.ndarray, null: np.ndarray | None = None) -> Any:
    """One value a row or, if ``values`` has more axes, one list a row."""
    if values.ndim > 1:
        flat = to_array(values.ravel(), None if null is None else null.ravel())
        return to_lists(flat, np.full(len(values), np.prod(values.shape[1:])))
    if values.dtype.kind == "S":
        values = np.strings.decode(values, "utf-8", "backslashreplace")
    native = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    return pa.array(native, arrow_type(values.dtype), mask=null)


def to_lists(flat: Any, lengths: Any) -> Any:
    """``flat``, cut into one list a row."""
    return pa.LargeListArray.from_arrays(np.append(0, np.cumsum(lengths, dtype=np.int64)), flat)


def from_rows(rows: Any, dtype: np.dtype) -> Any:
    """One list a row, from arrays of different lengths that may be masked."""
    flat = np.ma.concatenate([np.empty(0, dtype), *(np.ma.ravel(row) for row in rows)])
    return to_lists(to_array(flat.data, np.ma.getmaskarray(flat)), [np.size(row) for row in rows])


def to_numpy(column: Any) -> np.ndarray:
    """A chunked column as a writable array, with NaN, 0 or no letters for its nulls."""
    if column.type in (pa.string(), pa.large_string()):  # a Python string for each distinct value
        coded = column.fill_null("").dictionary_encode().combine_chunks()
        return np.array(coded.dictionary.to_pylist(), str)[coded.indices.to_numpy()]
    filler = np.nan if pa.types.is_floating(column.type) else pa.scalar(0).cast(column.type)
    return np.require(column.fill_null(filler).to_numpy(), requirements="W")
