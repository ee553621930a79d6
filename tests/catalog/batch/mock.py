"""Small catalogs, and the answers that the in-memory functions give for them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import parquet

import fastastro as fa

GRID = {"min_period": 0.5, "max_period": 20.0}


class Survey(NamedTuple):
    path: Path
    rows: pa.Table


def curves(n_stars=80):
    """Light curves in random order, whose ids span all 64 bits and differ in the last ones too."""
    rng = np.random.default_rng(1)
    stars = fa.simulate.light_curves(n_stars, epochs=(25, 60), baseline=60, amplitude=3, rng=rng)
    names = rng.integers(-(2**63), 2**63 - 1, n_stars)
    names[1::2] = names[::2] + 1
    table = pa.table({"id": names[stars.ids], "mjd": stars.t, "mag": stars.y, "magerr": stars.dy})
    return table.take(rng.permutation(len(table)))


def scatter(rows, folder, n_files=5):
    folder.mkdir()
    size = -(-len(rows) // n_files)
    for k in range(n_files):
        parquet.write_table(rows.slice(k * size, size), folder / f"night{k}.parquet")
    return Survey(folder, rows)


def periods_in_memory(rows, **options):
    bands = rows["band"] if "band" in rows.column_names else None
    columns = (rows[name] for name in ("id", "mjd", "mag", "magerr"))
    return fa.find_periods(*columns, bands=bands, **options).to_table()


def assert_same(ours, theirs):
    """The same columns, units and rows, to the bit."""
    assert ours.colnames == theirs.colnames
    for name in ours.colnames:
        a, b = ours[name], theirs[name]
        assert a.unit == b.unit
        a, b = np.asarray(a), np.asarray(b)
        assert a.dtype.kind == b.dtype.kind or {a.dtype.kind, b.dtype.kind} <= set("UT"), name
        np.testing.assert_array_equal(a, b, err_msg=name)


def contents(folder):
    return {file.name: file.read_bytes() for file in sorted(folder.iterdir())}
