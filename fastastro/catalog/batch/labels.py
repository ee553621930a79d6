"""Order rows by label, as the in-memory functions do: integers by value, text by code point."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Label: TypeAlias = int | str

_ROWS_A_SEARCH = 300  # are ranked in the time that Python takes to find one text label


def sort_keys(labels: pa.ChunkedArray) -> np.ndarray:
    """Integers that sort as the labels do. That of a null is arbitrary."""
    if pa.types.is_integer(labels.type):
        return (labels.fill_null(0) if labels.null_count else labels).to_numpy()
    encoded = labels.fill_null("").dictionary_encode().combine_chunks()
    return pc.rank(encoded.dictionary).take(encoded.indices).to_numpy()


def stable_order(keys: np.ndarray) -> np.ndarray | None:
    """The order that sorts integers and keeps ties in place; None if they ascend already."""
    if _ascend(keys):
        return None
    # Sorting values is vectorised, and several times as fast as argsort: pack each row's number
    # below its key. Keys too wide for that lose their last bits, and come out nearly sorted.
    row_bits = len(keys).bit_length()
    lost_bits = max((int(keys.max()) - int(keys.min())).bit_length() + row_bits - 64, 0)
    packed = (keys - keys.min()).view(np.uint64)
    packed >>= np.uint64(lost_bits)
    packed <<= np.uint64(row_bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= np.uint64((1 << row_bits) - 1)
    order = packed.view(np.int64)
    if lost_bits and not _ascend(nearly := keys[order]):
        return order[np.argsort(nearly, kind="stable")]
    return order


def _ascend(keys: np.ndarray) -> bool:
    return bool((keys[1:] >= keys[:-1]).all())


def sorted_by_label(rows: pa.Table) -> pa.RecordBatch:
    """The rows in order of their first column. Those of one label keep their order."""
    rows = rows.set_column(0, rows.field(0), _whole(rows.column(0)))
    order = stable_order(sort_keys(rows.column(0)))
    if order is None:
        return joined(rows)
    columns = [pc.take(_whole(column), order, boundscheck=False) for column in rows.columns]
    return pa.record_batch(columns, schema=rows.schema)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def joined(rows: pa.Table) -> pa.RecordBatch:
    """A copy in one piece, which keeps alive none of the larger arrays that it was cut from."""
    columns = [pa.concat_arrays(column.chunks) for column in rows.columns]
    return pa.record_batch(columns, schema=rows.schema)


def first_rows(labels: pa.Array, wanted: Sequence[Label | None]) -> np.ndarray:
    """Where each of ``wanted`` begins, or would, among sorted labels. None is the end."""
    given = [label for label in wanted if label is not None]
    rows = np.full(len(wanted), len(labels))
    is_given = np.array([label is not None for label in wanted], bool)
    if pa.types.is_integer(labels.type):
        rows[is_given] = labels.to_numpy().searchsorted(pa.array(given, labels.type).to_numpy())
    elif len(given) * _ROWS_A_SEARCH > len(labels):
        keys = sort_keys(pa.chunked_array([labels, pa.array(given, labels.type)]))
        rows[is_given] = keys[: len(labels)].searchsorted(keys[len(labels) :])
    else:
        rows[is_given] = [bisect_left(labels, each, key=lambda one: one.as_py()) for each in given]
    return rows
