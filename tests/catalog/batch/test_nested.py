"""The manual's function for LSDB's `map_partitions`, on the frames that it will meet."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from nested_pandas import NestedFrame

import fastastro as fa
from tests.catalog.batch.mock import curves, periods_in_memory

PAGE = Path(__file__).parents[3] / "docs" / "batch-runs.md"


@pytest.fixture
def add_periods():
    namespace = {"fa": fa}
    exec(re.search(r"def add_periods.*?\n\n\n", PAGE.read_text("utf-8"), re.S)[0], namespace)
    return namespace["add_periods"]


@pytest.fixture
def partition():
    """Two objects at each position, of which the first and the last have no light curve."""
    points = curves(6).to_pandas().set_index("id")
    ids = [1, *points.index.unique().sort_values(), 2]
    frame = NestedFrame(index=pd.Index(ids, name="id")).join_nested(points, "lc").reset_index()
    return frame.set_axis(pd.Index(np.arange(8) // 2 + 2**60, name="_healpix_29"))


def test_each_object_keeps_its_row_on_a_cluster(add_periods, partition, client):
    found = client.submit(add_periods, partition).result()
    assert found.index.equals(partition.index)
    assert found["status"].tolist() == ["too few points", *["ok"] * 6, "too few points"]
    expected = periods_in_memory(curves(6), min_period=0.2)["period"]
    np.testing.assert_array_equal(found["period"], [np.nan, *expected, np.nan])
    for few in (partition.iloc[:0], partition.iloc[:1]):
        assert add_periods(few).dtypes.equals(found.dtypes)


def test_a_saved_partition_runs_as_it_is(add_periods, partition, tmp_path):
    partition.to_parquet(tmp_path / "Npix=0.parquet")
    table = fa.catalog.find_periods(tmp_path / "Npix=0.parquet", min_period=0.2).to_table()
    expected = add_periods(partition).iloc[np.argsort(partition["id"].to_numpy())]
    np.testing.assert_array_equal(table["period"], expected["period"])
    assert table["status"].tolist() == expected["status"].tolist()
