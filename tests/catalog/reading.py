"""Short ways for the tests to save and read small tables."""

import pyarrow as pa
from pyarrow import parquet

from fastastro.catalog import Wanted, open_catalog

CURVE = [Wanted("id", kind="label"), Wanted("time"), Wanted("value")]
SKY = [Wanted("ra", kind="ra"), Wanted("dec", kind="dec")]


def saved(path, contents, **options):
    """``path``, holding text as it is, or a dict of columns as Parquet."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(contents, str):
        path.write_bytes(contents.encode())
    else:
        parquet.write_table(pa.table(contents), path, **options)
    return path


def lists(path, wanted=CURVE, **options):
    """Each role's column as a list, with None where it is masked."""
    columns = open_catalog(path, wanted, **options).read().columns
    return [column.tolist() for column in columns.values()]


def column(path, name, kind="number", **options):
    return open_catalog(path, [Wanted("x", name, kind)], **options).read().columns["x"]
