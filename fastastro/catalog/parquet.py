"""Read columns of a Parquet file, with the masks and units that astropy and fastastro write."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
from pyarrow.parquet import ParquetFile

from fastastro._core.containers import Unpacked, unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import any_of
from fastastro.catalog.names import column_index, mask_name


def read_parquet(path: Path, numbers: Sequence[str], labels: Sequence[str]) -> tuple[list, list]:
    """The values, nulls and unit of each of ``numbers`` and of ``labels``."""
    try:
        with ParquetFile(path) as file:
            header = file.schema_arrow.names
            names = [header[column_index(name, header, path)] for name in (*numbers, *labels)]
            masks = [mask_name(name) for name in names if mask_name(name) in header]
            table = file.read(list(dict.fromkeys(names + masks)))
            units = _units(file.schema_arrow)
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None
    columns = [_column(table, name, units.get(name)) for name in names]
    return columns[: len(numbers)], columns[len(numbers) :]


def _column(table: Any, name: str, unit: str | None) -> Unpacked:
    values, null, _ = unpack(f"column {name!r}", table[name])
    if mask_name(name) in table.column_names:
        null = any_of([null, np.asarray(table[mask_name(name)], bool)])
    if not unit:
        return Unpacked(values, null)
    from astropy.units import Unit

    return Unpacked(values, null, Unit(unit, parse_strict="silent"))


def _units(schema: Any) -> dict[str, str | None]:
    if described := (schema.metadata or {}).get(b"table_meta_yaml"):
        from astropy.table.meta import get_header_from_yaml

        columns = get_header_from_yaml(described.decode().splitlines())["datatype"]
        return {column["name"]: column.get("unit") for column in columns}
    return {field.name: (field.metadata or {}).get(b"unit", b"").decode() for field in schema}
