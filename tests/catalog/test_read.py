import gzip

import astropy.units as u
import numpy as np
import pyarrow as pa
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from pyarrow import parquet

from fastastro import InputError
from fastastro.catalog import read_catalog, table_writer

CLEAN = "id,mjd,mag\n007,58000.25,15.125\n7,58001.5,\nM 31,58002.0,-1.5e-3\n"
EXPECTED = ([58000.25, 58001.5, 58002], [15.125, None, -1.5e-3], ["007", "7", "M 31"])

AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "capitals and spaces": CLEAN.replace("id,mjd,mag", 'ID, MJD , "Mag"'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": 'Photometry, in a 5" aperture; mag\nmag,,\n\n' + CLEAN,
    "comments": "# id,mjd,mag follow\n" + CLEAN.replace("\n7", "\n# cloud\n#8,58001,9\n7"),
    "commented header": "# " + CLEAN,
    "words for missing": CLEAN.replace(",\n", ",N/A\n"),
    "NaN": CLEAN.replace(",\n", ",NaN\n"),
    "typeset minus": CLEAN.replace("-", "−"),
    "no last newline": CLEAN.rstrip(),
}

REFUSED = {
    "": "is empty",
    CLEAN + "Total,174003.75,15.1235\n": "last row .* is 'Total'",
    "id,mjd,mag\n": "no rows",
    CLEAN.replace("mag", "flux"): "no column 'mag'; its columns are 'id', 'mjd', 'flux'",
    CLEAN.replace("15.125", "15.1x"): r"column 'mag' .* '15.1x' in row 1",
    CLEAN.replace("7,58001.5,", "7,58001.5"): "line 3 .*missing columns",
    CLEAN.replace("15.125", "15,125"): "line 2 .*too many columns",
    CLEAN.replace("58000.25", '"58,000"'): "'58,000' .* whose comma may mark decimals or thousands",
    "id\tmjd\tmag\n1\t58,000\t15\n": "decimals or thousands",
    "id,mjd,MAG,Mag\n1,2,3,4\n": "2 columns named 'mag'",
}


def contents(path):
    catalog = read_catalog(path, ["mjd", "mag"], ["id"])
    return tuple(column.tolist() for column in (*catalog.numbers.values(), catalog.labels["id"]))


def saved(path, text):
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_text_reads_the_same_however_it_was_saved(tmp_path, form):
    assert contents(saved(tmp_path / "stars.csv", AS_PEOPLE_SAVE_IT[form])) == EXPECTED


@pytest.mark.parametrize("text", REFUSED, ids=REFUSED.values())
def test_doubtful_text_is_refused_with_its_cause(tmp_path, text):
    with pytest.raises(InputError, match=REFUSED[text]):
        contents(saved(tmp_path / "stars.csv", text))


@pytest.mark.parametrize(
    "name", ["stars.fits", "STARS.FIT", "stars.fits.gz", "stars.parquet", "stars.csv.gz"]
)
def test_every_format_reads_alike(tmp_path, name):
    path = tmp_path / name
    columns = dict(zip(["MJD", "mag", "id"], EXPECTED))
    if "parquet" in name:
        parquet.write_table(pa.table(columns), path)
    elif "csv" in name:
        path.write_bytes(gzip.compress(CLEAN.encode()))
    else:
        Table({**columns, "mag": np.array(columns["mag"], float)}).write(path, format="fits")
    assert contents(path) == EXPECTED


def test_fits_keeps_units_and_integer_nulls(tmp_path):
    counts = MaskedColumn([3, 0, 5], mask=[0, 1, 0], unit="ct", fill_value=-1)
    Table({"counts": counts}).write(tmp_path / "events.fits")
    column = read_catalog(tmp_path / "events.fits", ["counts"]).numbers["counts"]
    assert (column.tolist(), column.unit) == ([3, None, 5], u.ct)


def read_one(path, name):
    return read_catalog(path, [name]).numbers[name]


@pytest.mark.parametrize(
    ("scaling", "first"), [({"TSCAL1": 0.25, "TZERO1": 10.0}, 35), ({"TZERO1": 32768}, 32868)]
)
def test_fits_nulls_are_found_before_scaling(tmp_path, scaling, first):
    column = fits.Column("a", "I", array=np.array([100, -32768], "i2"), null=-32768)
    table, path = fits.BinTableHDU.from_columns([column]), tmp_path / "scaled.fits"
    table.writeto(path)
    header = table.header.copy()
    header.update(scaling)
    stored = path.read_bytes()
    path.write_bytes(stored[:2880] + header.tostring().encode() + stored[5760:])
    assert read_one(path, "a").tolist() == [first, None]


@pytest.mark.parametrize("null", [None, "-99"])
def test_fits_ascii_tables_keep_their_blanks(tmp_path, null):
    columns = [
        fits.Column("real", "F6.2", array=[0.0, 77.77], null=null),
        fits.Column("whole", "I6", array=[0, 77777], null=null),
    ]
    path, gap = tmp_path / "vizier.fits", (null or "").rjust(5).encode()
    fits.TableHDU.from_columns(columns).writeto(path)
    path.write_bytes(path.read_bytes().replace(b"77.77", gap).replace(b"77777", gap))
    assert read_one(path, "real").tolist() == read_one(path, "whole").tolist() == [0, None]


def test_an_undefined_fits_logical_is_not_false(tmp_path):
    path = tmp_path / "limits.fits"
    Table({"flux": [1.0, 2.0, 3.0], "limit": [True, False, True]}).write(path)
    path.write_bytes(path.read_bytes().replace(b"T\0\0", b"\0\0\0"))
    assert read_catalog(path, ["flux"], ["limit"]).labels["limit"].tolist() == ["true", "false", None]


@pytest.mark.parametrize(
    ("name", "options"), [("a.parquet", {}), ("a.fits", {"serialize_method": "data_mask"})]
)
def test_masks_and_units_saved_by_astropy_are_kept(tmp_path, name, options):
    Table({"ra": MaskedColumn([1.5, -999], mask=[0, 1], unit="rad")}).write(
        tmp_path / name, **options
    )
    column = read_one(tmp_path / name, "RA")
    assert (column.tolist(), column.unit) == ([1.5, None], u.rad)


@pytest.mark.parametrize("name", ["a.parquet", "a.fits"])
def test_our_own_tables_read_back_with_their_units(tmp_path, name):
    table_writer(tmp_path / name)(Table({"period": [2.5] * u.hour}), tmp_path / name)
    assert read_one(tmp_path / name, "period").unit == u.hour


def test_integer_ids_stay_exact(tmp_path):
    path = saved(tmp_path / "gaia.csv", f"id,mjd,mag\n{2**62 + 1},1,1\n,1,1\n{2**62 + 2},1,1\n")
    assert contents(path)[2] == [2**62 + 1, None, 2**62 + 2]


def test_names_that_differ_in_case_alone_are_told_apart(tmp_path):
    numbers = read_catalog(saved(tmp_path / "a.csv", "b,B\n-30,12\n"), ["B", "b"]).numbers
    assert (numbers["b"][0], numbers["B"][0]) == (-30, 12)


def test_names_of_files_and_columns_are_only_text(tmp_path):
    name = "x'); DROP TABLE cells; --"
    saved(tmp_path / "it's1.csv", f"{name}\n1\n")
    path = saved(tmp_path / "it's[1].csv", f"{name},y\n2,3\n")
    assert read_catalog(path, [name]).numbers[name].tolist() == [2]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.fits", "not a readable FITS table"),
        ("a.parquet", "not a readable Parquet file"),
        ("a.csv", "not UTF-8"),
        ("a.csv.gz", "not a readable gzip file"),
        ("a.xlsx", "not a known kind of table"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, cause):
    (tmp_path / name).write_bytes(bytes(range(128, 256)) * 40)
    with pytest.raises(InputError, match=f"{name} is {cause}"):
        contents(tmp_path / name)


def test_real_archive_files(data):
    gaia = read_catalog(data / "formats/gaia_archive_m67.csv", ["parallax"], ["source_id"])
    table = Table.read(data / "formats/gaia_archive_m67.csv")
    assert gaia.labels["source_id"].tolist() == table["source_id"].tolist()
    assert gaia.numbers["parallax"].tolist() == table["parallax"].tolist()
    fermi = read_catalog(data / "formats/fermi_3fhl.fit.gz", ["Variability_BayesBlocks"])
    assert fermi.numbers["Variability_BayesBlocks"].count() == 1555
