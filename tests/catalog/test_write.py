import csv

import astropy.units as u
import numpy as np
import pytest
from astropy.table import QTable
from pyarrow import parquet

from fastastro import InputError
from fastastro.catalog import read_catalog, table_writer, written_whole

TABLE = QTable(
    {"id": [2**62 + 1, 7], "name": ["007", 'a, "b"'], "period": [0.1 + 0.2, np.nan] * u.day}
)


@pytest.mark.parametrize("suffix", [".csv", ".fits", ".parquet"])
def test_a_table_reads_back_exactly(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    table_writer(path)(TABLE, path)
    catalog = read_catalog(path, ["period"], ["id", "name"])
    assert catalog.numbers["period"].tolist() == [0.1 + 0.2, None]
    assert catalog.labels["id"].tolist() == [2**62 + 1, 7]
    assert catalog.labels["name"].tolist() == ["007", 'a, "b"']


def test_units_are_recorded_where_the_format_has_room(tmp_path):
    for suffix in (".fits", ".ecsv", ".parquet"):
        table_writer(tmp_path / f"out{suffix}")(TABLE, tmp_path / f"out{suffix}")
    assert QTable.read(tmp_path / "out.fits")["period"].unit == u.day
    assert QTable.read(tmp_path / "out.ecsv")["period"].unit == u.day
    assert parquet.read_schema(tmp_path / "out.parquet").field("period").metadata == {b"unit": b"d"}


def test_text_in_a_csv_is_never_a_formula(tmp_path):
    path = tmp_path / "out.csv"
    table_writer(path)(
        QTable({"=name": ["=1+1", "@SUM(A1)", "-2+3", "M 31"], "x": [-1.5] * 4}), path
    )
    with path.open() as file:
        names, numbers = zip(*csv.reader(file))
    assert names == ("'=name", "'=1+1", "'@SUM(A1)", "'-2+3", "M 31")
    assert numbers[1] == "-1.5"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.fits"
    path.write_text("old")
    with pytest.raises(InputError, match="ASCII"), written_whole(path) as draft:
        table_writer(path)(QTable({"name": ["α Cen"]}), draft)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
