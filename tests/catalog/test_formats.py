import pickle

import astropy.units as u
import numpy as np
import pyarrow as pa
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.time import Time

from fastastro import InputError
from fastastro.catalog import Wanted, open_catalog
from tests.catalog.reading import CURVE, SKY, column, lists, saved

IDS = [2**62 + 1, 7, 7]
STARS = Table(
    {
        "ObjID": IDS,
        "MJD": [58000.25, 58001.5, 58002] * u.day,
        "mag": MaskedColumn([15.125, -999, -1.5], mask=[0, 1, 0], unit="mag"),
        "band": ["g", "r", "zg"],
    }
)
WRITERS = {
    "a.fits": {},
    "A.FIT": {"format": "fits"},
    "a.fits.gz": {},
    "masked.fits": {"serialize_method": "data_mask"},
    "a.parquet": {},
    "a.ecsv": {},
    "masked.ecsv": {"serialize_method": "data_mask"},
    "a.vot": {"format": "votable"},
    "binary.xml": {"format": "votable", "tabledata_format": "binary2"},
    "a.tbl": {"format": "ascii.ipac"},
    "a.mrt": {"format": "ascii.mrt"},
    "a.hdf5": {"path": "survey/stars", "serialize_meta": True},
    **{f"{kind}.txt": {"format": f"ascii.{kind}"} for kind in ("ecsv", "ipac", "mrt")},
    **{f"{kind}.dat": {"format": kind} for kind in ("fits", "votable")},
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_reads_alike(tmp_path, name):
    STARS.copy().write(tmp_path / name, **WRITERS[name])
    catalog = open_catalog(tmp_path / name, [*CURVE, Wanted("band", kind="label")])
    assert catalog.units == {"id": None, "time": u.day, "value": u.mag, "band": None}
    assert catalog.n_rows == 3
    columns, *counts = pickle.loads(pickle.dumps(catalog)).read()
    assert [each.tolist() for each in columns.values()] == [
        IDS,
        [58000.25, 58001.5, 58002],
        [15.125, None, -1.5],
        ["g", "r", "zg"],
    ]
    assert counts == [3, 0, 1]
    assert [batch["value"].to_pylist() for batch in catalog.batches(2)] == [[15.125, None], [-1.5]]


@pytest.mark.parametrize("name", ["a.ecsv", "a.tbl", "a.mrt", "a.vot"])
def test_a_cell_that_is_no_number_is_named(tmp_path, name):
    path = tmp_path / name
    STARS.copy().write(path, **WRITERS[name])
    saved(path, path.read_text().replace("58001.5", "58OO1.5"))
    with pytest.raises(
        InputError, match=r"'MJD' .* '58OO1.50?' in row 2|'MJD', row 2: .*'58OO1.5'"
    ):
        lists(path)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.fits", "not a readable FITS table"),
        ("a.parquet", "not a readable Parquet file"),
        ("a.h5", "not a readable HDF5 file"),
        ("a.vot", "not a readable VOTable"),
        ("a.csv", "not UTF-8"),
        ("a.csv.gz", "not a readable gzip file"),
        ("a.xlsx", "not a known kind of table"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, cause):
    (tmp_path / name).write_bytes(bytes(range(128, 256)) * 40)
    with pytest.raises(InputError, match=f"{name} is {cause}"):
        lists(tmp_path / name)


@pytest.mark.parametrize("name", ["a.fits", "a.fits.gz", "a.parquet", "a.hdf5"])
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = tmp_path / name
    Table({"x": np.random.default_rng(1).random(5000)}).write(path, **WRITERS[name])
    path.write_bytes(path.read_bytes()[:-9000])
    with pytest.raises(InputError, match=name):
        column(path, "x")


@pytest.mark.parametrize(
    ("scaling", "first"), [({"TSCAL1": 0.25, "TZERO1": 10.0}, 35), ({"TZERO1": 32768}, 32868)]
)
def test_fits_nulls_are_found_before_scaling(tmp_path, scaling, first):
    stored = fits.Column("a", "I", array=np.array([100, -32768], "i2"), null=-32768)
    table, path = fits.BinTableHDU.from_columns([stored]), tmp_path / "scaled.fits"
    table.writeto(path)
    header = table.header.copy()
    header.update(scaling)
    whole = path.read_bytes()
    path.write_bytes(whole[:2880] + header.tostring().encode() + whole[5760:])
    assert column(path, "a").tolist() == [first, None]


@pytest.mark.parametrize("null", [None, "-99"])
def test_fits_ascii_tables_keep_their_blanks(tmp_path, null):
    columns = [
        fits.Column("real", "F6.2", array=[0.0, 77.77], null=null),
        fits.Column("whole", "I6", array=[0, 77777], null=null),
    ]
    path, gap = tmp_path / "vizier.fits", (null or "").rjust(5).encode()
    fits.TableHDU.from_columns(columns).writeto(path)
    path.write_bytes(path.read_bytes().replace(b"77.77", gap).replace(b"77777", gap))
    assert column(path, "real").tolist() == column(path, "whole", "label").tolist() == [0, None]


def test_an_undefined_fits_logical_is_not_false(tmp_path):
    path = tmp_path / "limits.fits"
    Table({"flux": [1.0, 2.0, 3.0], "limit": [True, False, True]}).write(path)
    path.write_bytes(path.read_bytes().replace(b"T\0\0", b"\0\0\0"))
    assert column(path, "limit", "flag").tolist() == ["true", "false", None]


def test_columns_that_are_not_real_numbers_are_refused(tmp_path):
    kinds = {"bits": ("8X", np.ones((1, 8), bool)), "complex": ("C", [1j]), "x": ("E", [2])}
    columns = [fits.Column(name, code, array=array) for name, (code, array) in kinds.items()]
    fits.BinTableHDU.from_columns(columns).writeto(tmp_path / "a.fits")
    assert column(tmp_path / "a.fits", "x").tolist() == [2]
    for name in ("bits", "complex"):
        with pytest.raises(InputError, match="neither real numbers nor text"):
            column(tmp_path / "a.fits", name)


def test_the_choice_of_a_fits_extension(tmp_path):
    tables = [
        fits.BinTableHDU(Table({"x": [index]}), name=name)
        for index, name in enumerate(["GTI", "EVENTS", "RATE"], 1)
    ]
    path = tmp_path / "a.fits"
    fits.HDUList([fits.PrimaryHDU(), *tables]).writeto(path)
    assert [column(path, "x", extension=each)[0] for each in (None, "rate", "1", 3)] == [2, 3, 1, 3]
    with pytest.raises(InputError, match=r"no table 0; .* 1 'GTI', 2 'EVENTS', 3 'RATE'"):
        column(path, "x", extension=0)
    with pytest.raises(InputError, match="leave out --extension"):
        column(saved(tmp_path / "a.csv", "x\n1\n"), "x", extension=1)


def test_groups_of_hdf5_datasets(tmp_path):
    import h5py

    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        file["g/id"] = np.array(["α", "007"], h5py.string_dtype())
        file["g/mjd"], file["g/mag"], file["g/version"], file["g/edges"] = [1, 2], [3, 4], 1, [0]
        file["g/mjd"].attrs["units"] = np.bytes_("s")
        file["r/mag"] = [5.0]
    assert lists(path, extension="g") == [["α", "007"], [1, 2], [3, 4]]
    assert column(path, "mjd", extension="/g").unit == u.s
    with pytest.raises(InputError, match=r"several tables; .* 1 '/g', 2 '/r'"):
        column(path, "mag")
    with pytest.raises(InputError, match="2 rows in 'mag' but 1 in 'edges'"):
        lists(path, [Wanted("x", "mag"), Wanted("y", "edges")], extension="g")


README = """\
Byte-by-byte Description of file: table1.dat stars*.dat
--------------------------------------------------------------------------------
   Bytes Format Units   Label     Explanations
--------------------------------------------------------------------------------
   1-  2  I2    h       RAh       Right ascension
   3-  4  I2    min     RAm       Right ascension
   5-  8  F4.1  s       RAs       Right ascension
       9  A1    ---     DE-       Declination
  10- 11  I2    deg     DEd       Declination
  12- 13  I2    arcmin  DEm       Declination
  15- 19  F5.1  [Msun]  logM      ?=-99 Mass
--------------------------------------------------------------------------------
"""


def test_a_cds_table_with_its_readme(tmp_path):
    saved(tmp_path / "ReadMe", README)
    path = saved(tmp_path / "stars2.dat", "013036.0-0030  10.5\n120000.0+0030 -99.0\n  \n")
    assert lists(path, SKY) == [pytest.approx([22.65, 180]), [-0.5, 0.5]]
    mass = column(path, "logM")
    assert (mass.tolist(), mass.unit) == ([10.5, None], u.dex(u.Msun))
    assert column(saved(tmp_path / "other.dat", "x y\n1 2\n"), "y").tolist() == [2]


def test_a_slip_deep_in_a_votable_is_named(tmp_path):
    cells = "".join(f"<TR><TD>{cell}</TD></TR>" for cell in ["null"] * 999 + ["1.5", "1.x"])
    text = f"""<VOTABLE version="1.3"><RESOURCE><TABLE><FIELD name="x" datatype="double"/>
    <DATA><TABLEDATA>{cells}</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>"""
    with pytest.raises(InputError, match="column 'x', row 1001: "):
        column(saved(tmp_path / "a.vot", text), "x")
    mended = column(saved(tmp_path / "a.vot", text.replace("1.x", "2")), "x")
    assert mended.compressed().tolist() == [1.5, 2]


def test_a_votable_never_leads_to_another_file(tmp_path):
    other = saved(tmp_path / "rows.bin", "12345678")
    text = f"""<VOTABLE version="1.3"><RESOURCE><TABLE><FIELD name="x" datatype="double"/>
    <DATA><BINARY><STREAM href="{other.as_uri()}"/></BINARY></DATA></TABLE></RESOURCE></VOTABLE>"""
    with pytest.raises(InputError, match="rows in another file"):
        column(saved(tmp_path / "a.vot", text), "x")


def test_dates_become_days(tmp_path):
    noon = np.array(["2000-01-01T12:00", "NaT"], "M8[ms]")
    assert column(saved(tmp_path / "a.parquet", {"t": noon}), "t").tolist() == [51544.5, None]
    for name, days in {"a.ecsv": 51544.75, "a.fits": 2451545.25, "b.parquet": 2451545.25}.items():
        QTable({"t": Time(["2000-01-01T18:00"])}).write(tmp_path / name)
        time = column(tmp_path / name, "t")
        assert (time.tolist(), time.unit) == ([days], u.day)


@pytest.mark.parametrize(
    ("stored", "labels"),
    [
        (pa.array([" g", "", None]).dictionary_encode(), ["g", None, None]),
        (pa.array(["12", "3"], pa.large_string()), ["12", "3"]),
        (pa.array([b"g", b"r"]), ["g", "r"]),
        (pa.array([1e15, np.nan, 3.0]), [10**15, None, 3]),
        (pa.array([0.5, 2.0]), ["0.5", "2"]),
        (pa.array([10**19, 3], pa.decimal128(20)), [10**19, 3]),
        (pa.array([200, None], pa.uint8()), [200, None]),
    ],
)
def test_labels_of_any_type(tmp_path, stored, labels):
    assert column(saved(tmp_path / "a.parquet", {"id": stored}), "id", "label").tolist() == labels


def test_ids_that_floats_have_rounded_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"in row 2 .* too large to be an exact id"):
        column(saved(tmp_path / "a.parquet", {"id": [1.0, 6e17]}), "id", "label")


def test_a_huge_row_group_is_not_loaded_whole(tmp_path):
    values = np.random.default_rng(1).random(4_000_000)
    path = saved(tmp_path / "a.parquet", {"mag": values}, row_group_size=len(values))
    before, most, total = pa.total_allocated_bytes(), 0, 0.0
    for batch in open_catalog(path, [Wanted("value")]).batches(50_000):
        most = max(most, pa.total_allocated_bytes() - before)
        total += batch["value"].to_numpy().sum()
    assert total == pytest.approx(values.sum())
    assert most < values.nbytes / 4


@pytest.mark.parametrize("ending", ["ecsv", "parquet", "hdf5", "fits"])
def test_astropy_times_and_positions_beside_blanks(tmp_path, ending):
    time = Time(["2020-01-01T00:00", "2020-01-02T12:00", "2020-01-03T00:00"])
    time[2] = np.ma.masked
    where = SkyCoord([1, 2, 3] * u.hourangle, [4, 5, 6] * u.deg)
    options = {"path": "stars", "serialize_meta": True} if ending == "hdf5" else {}
    path = tmp_path / f"a.{ending}"
    Table({"time": time, "where": where, "mag": STARS["mag"]}).write(path, **options)
    days = column(path, "time")
    assert days.unit == u.day
    assert (days - days[0]).tolist() == [0, 1.5, None]
    np.testing.assert_allclose(lists(path, SKY), [[15, 30, 45], [4, 5, 6]])


def test_magnitudes_whose_errors_alone_have_a_unit(tmp_path):
    Table({"mag": [15, 16], "e_mag": [20, 90] * u.mmag}).write(tmp_path / "a.fits")
    catalog = open_catalog(tmp_path / "a.fits", [Wanted("value"), Wanted("error", kind="error")])
    assert catalog.units == {"value": u.mag, "error": u.mag}
    assert catalog.read().columns["error"].tolist() == [0.02, 0.09]
