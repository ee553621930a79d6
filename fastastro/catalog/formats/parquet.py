"""Parquet, with nested columns and the units that astropy and fastastro save in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from fastastro._core.errors import InputError
from fastastro.catalog.formats.arrays import UNREADABLE, to_lists
from fastastro.catalog.formats.layout import Field, Layout
from fastastro.catalog.formats.units import saved_by_astropy

_LISTS = (
    pa.ListType,
    pa.LargeListType,
    pa.FixedSizeListType,
    pa.ListViewType,
    pa.LargeListViewType,
)
_VIEWS = (pa.string_view(), pa.binary_view())  # which few of Arrow's functions take


def layout(path: Path, extension: None) -> Layout:
    """A field for each leaf of the schema: ``lc.mjd`` is one, wherever in ``lc`` the list is."""
    with _opened(path) as file:
        schema, about = file.schema_arrow, file.metadata
        described = (schema.metadata or {}).get(b"table_meta_yaml")
        units = saved_by_astropy(described.decode().splitlines()) if described else {}
        fields = []
        leaves = (leaf for column in schema for leaf in _leaves(column, (column.name,), 0))
        for index, (leaf, steps, depth) in enumerate(leaves):
            name = ".".join(steps)
            fields.append(
                Field(
                    name,
                    key=(file.schema.column(index).path, steps),
                    type=leaf.type if depth < 2 else UNREADABLE,
                    unit=units.get(name) or (leaf.metadata or {}).get(b"unit", b"").decode(),
                    nest=".".join(steps[:-1]) if depth else None,
                    alias=steps[-1] if len(steps) > 1 else None,
                    n_rows=_n_values(about, index) if depth else about.num_rows,
                )
            )
    return Layout(fields, partial(_read, path))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with ParquetFile(
            pa.OSFile(str(path)),
            buffer_size=1 << 20,  # without one, a whole row group is read at once
            pre_buffer=False,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit="us",  # in nanoseconds, dates before 1677 wrap round
        ) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None


def _leaves(field: Any, steps: tuple[str, ...], depth: int) -> Iterator[tuple[Any, tuple, int]]:
    """Each column that Parquet stores, in order, with its names and the number of lists above."""
    kind = getattr(field.type, "storage_type", field.type)
    if isinstance(kind, pa.MapType):
        yield from _leaves(kind.field(0), steps, depth + 2)
    elif isinstance(kind, _LISTS):
        inner = kind.value_field
        yield from _leaves(inner.with_metadata(field.metadata or {}), steps, depth + 1)
    elif isinstance(kind, pa.StructType):
        for member in kind:
            yield from _leaves(member, (*steps, member.name), depth)
    else:
        yield field.with_type(getattr(kind, "value_type", kind)), steps, depth


def _n_values(about: Any, index: int) -> int:
    groups = range(about.num_row_groups)
    return sum(about.row_group(group).column(index).num_values for group in groups)


def _read(path: Path, fields: Sequence[Field], n_rows: int) -> Iterator[list]:
    with _opened(path) as file:
        longest = max(field.n_rows or 1 for field in fields)
        step = max(1, n_rows * file.metadata.num_rows // longest)
        stored = [field.key[0] for field in fields]
        for batch in file.iter_batches(step, columns=stored, use_threads=False):
            yield [_leaf(batch[field.key[1][0]], field.key[1][1:]) for field in fields]


def _leaf(array: Any, steps: tuple[str, ...]) -> Any:
    """The member that ``steps`` lead to. A list of structs becomes a list of that member."""
    array = getattr(array, "storage", array)
    if array.type in _VIEWS:
        return array.cast(pa.large_string())
    if not steps and getattr(array.type, "value_type", None) not in _VIEWS:
        return array
    if isinstance(array.type, pa.StructType):
        return _leaf(pc.struct_field(array, [steps[0]]), steps[1:])
    return to_lists(_leaf(array.flatten(), steps), pc.list_value_length(array).fill_null(0))
