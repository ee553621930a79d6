"""HDF5 tables: a compound dataset, as astropy writes, or a group of datasets of one length."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro.catalog.formats.arrays import arrow_type, from_rows, to_array
from fastastro.catalog.formats.layout import Field, Layout
from fastastro.catalog.formats.units import saved_by_astropy
from fastastro.catalog.names import chosen_table

_DESCRIPTION = ".__table_column_meta__"  # follows the name of a table that astropy saved
_USUAL_LENGTH = 1000  # of a variable-length array, which is not known until it is read


def layout(path: Path, extension: str | int | None) -> Layout:
    """A field for each column. Those with more axes or of variable length are lists."""
    with _opened(path) as file:
        items = [file]
        file.visititems(lambda _, item: items.append(item))
        tables = dict(enumerate(filter(_is_table, items), 1))
        if not tables:
            raise InputError(f"{path} holds no HDF5 table, nor a group of columns; check the file")
        if any("pandas_type" in item.attrs for item in items):
            raise InputError(f"{path} has pandas's own layout; save it with to_parquet instead")
        table = tables[chosen_table(extension, {n: each.name for n, each in tables.items()}, path)]
        fields = _members(table) if hasattr(table, "dtype") else _datasets(table)
    return Layout(fields, partial(_read, path))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        import h5py
    except ImportError:
        raise InputError(f"reading {path} needs h5py; pip install 'fastastro[hdf5]'") from None
    try:
        with h5py.File(path, "r") as file:
            yield file
    except OSError as error:
        raise InputError(f"{path} is not a readable HDF5 file: {error}") from None


def _is_table(item: Any) -> bool:
    if hasattr(item, "dtype"):
        return bool(item.dtype.names) and getattr(item, "ndim", 0) == 1
    return any(map(_is_column, item.values()))


def _is_column(item: Any) -> bool:
    is_array = getattr(item, "ndim", 0) > 0
    return is_array and not item.dtype.names and not item.name.endswith(_DESCRIPTION)


def _members(table: Any) -> list[Field]:
    described = table.file.get(table.name + _DESCRIPTION)
    units = saved_by_astropy(line.decode() for line in described[()]) if described else {}
    return [
        _field(name, table, name, table.dtype[name], units.get(name)) for name in table.dtype.names
    ]


def _datasets(group: Any) -> list[Field]:
    return [
        _field(name, item, None, np.dtype((item.dtype, item.shape[1:])), _unit(item.attrs))
        for name, item in group.items()
        if _is_column(item)
    ]


def _unit(attributes: Any) -> str | None:
    found = [attributes[key] for key in attributes if key.lower() in ("unit", "units")]
    return str(np.ravel(found[0]).astype(str)[0]) if found else None


def _field(name: str, dataset: Any, member: str | None, cell: np.dtype, unit: str | None) -> Field:
    element = _element(cell)
    return Field(
        name,
        (dataset.name, member),
        arrow_type(cell if element is None else element),
        unit,
        nest="" if cell.shape or element is not None else None,
        n_rows=len(dataset) * int(np.prod(cell.shape)) if element is None else None,
    )


def _element(cell: Any) -> np.dtype | None:
    """The type of the values in a variable-length array; None for other cells, text included."""
    element = (cell.metadata or {}).get("vlen")
    return None if element in (None, str, bytes) else np.dtype(element)


def _read(path: Path, fields: Sequence[Field], n_rows: int) -> Iterator[list]:
    with _opened(path) as file:
        datasets = [file[field.key[0]] for field in fields]
        count = len(datasets[0])
        for field, dataset in zip(fields, datasets):
            if len(dataset) != count:
                raise InputError(
                    f"{path} has {count:,} rows in {fields[0].name!r} but {len(dataset):,} in "
                    f"{field.name!r}; choose columns of one table"
                )
        longest = max(field.n_rows or count * _USUAL_LENGTH for field in fields)
        step = max(1, n_rows * count // max(longest, 1))
        members = [field.key[1] for field in fields if field.key[1]]
        for first in range(0, count, step):
            rows = slice(first, first + step)
            if members:  # in one pass, as they lie side by side
                block = datasets[0].fields(members)[rows]
                yield [_arrow(block[member]) for member in members]
            else:
                yield [_arrow(dataset[rows]) for dataset in datasets]


def _arrow(values: np.ndarray) -> Any:
    element = _element(values.dtype)
    if element is not None:
        return from_rows(values, element)
    return to_array(values.astype(bytes) if values.dtype == object else values)
