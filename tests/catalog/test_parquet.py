"""Parquet as other programs write it."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from fastastro import InputError
from fastastro.catalog.write import write_table
from tests.catalog.reading import column, lists, saved


def saved_if_possible(path, columns):
    try:
        return saved(path, columns)
    except pa.ArrowNotImplementedError:
        pytest.skip(f"pyarrow {pa.__version__} does not write this type")


def test_decimals_become_the_nearest_floats(tmp_path):
    path = tmp_path / "a.parquet"
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.sql("select range * 0.1 as mag from range(300)").write_parquet(str(path))
    assert column(path, "mag").tolist() == (np.arange(300) / 10).tolist()
    assert column(path, "mag", where="mag <= 19.7").max() == 19.7


def test_a_page_that_fails_its_checksum_is_refused(tmp_path):
    path, values = tmp_path / "a.parquet", np.random.default_rng(0).random(100)
    write_table({"x": values}, path, options={})
    path.write_bytes(path.read_bytes().replace(values[50].tobytes(), values[0].tobytes()))
    with pytest.raises(InputError, match=r"not a readable Parquet file.*checksum"):
        column(path, "x")


def test_sparks_timestamps_reach_tychos_supernova(tmp_path):
    seen = {"t": np.array(["1572-11-21"], "M8[s]")}
    path = saved(tmp_path / "a.parquet", seen, use_deprecated_int96_timestamps=True)
    assert column(path, "t").tolist() == [(seen["t"][0] - np.datetime64("1858-11-17")).item().days]


def test_lists_that_arrow_keeps_as_views(tmp_path):
    views = pa.array([[1.0, 2.0], [], [3.0]], pa.list_view(pa.float64()))
    path = saved_if_possible(tmp_path / "a.parquet", {"x": views})
    assert column(path, "x").tolist() == [1, 2, None, 3]


def test_text_that_arrow_keeps_as_views(tmp_path):
    text = pa.string_view()
    curves = {
        "id": pa.array(["007", "7"], text),
        "mjd": [[1, 2], []],
        "mag": pa.array([["15", "bad"], []], pa.list_(text)),
    }
    path = saved_if_possible(tmp_path / "a.parquet", curves)
    assert lists(path, where="mjd < 2") == [["007", None, None], [1, None, None], [15, None, None]]
