import astropy.units as u
import nested_pandas
import numpy as np
import pyarrow as pa
import pytest
from astropy.io import fits
from astropy.table import Table

from fastastro import InputError
from fastastro.catalog import Wanted, open_catalog
from tests.catalog.reading import CURVE, column, lists, saved

ROW = {"id": [1], "mjd": [2.0], "mag": [3.0]}


def test_a_folder_with_stray_files_and_uneven_columns(tmp_path):
    saved(tmp_path / "a.parquet", ROW)
    saved(tmp_path / "more/b.pq", {"MAG": ["6"], "x": [0], "Mjd": [5], "ID": pa.array([4], "u2")})
    for name in ("README.txt", ".a.parquet", "_metadata", "a.png", "_temporary/c.parquet"):
        saved(tmp_path / name, "not data")
    (tmp_path / "more/again").symlink_to(tmp_path)
    assert lists(tmp_path) == lists(tmp_path / "*") == [[1, 4], [2, 5], [3, 6]]
    assert lists(tmp_path / "*/*.p*") == [[4], [5], [6]]
    assert open_catalog(tmp_path, CURVE).n_rows == 2


@pytest.mark.parametrize(
    ("other", "labels"),
    [(pa.array([2**64 - 1], "u8"), [1, 2**64 - 1]), (["007"], ["1", "007"]), ([7.0], [1, 7])],
)
def test_ids_of_different_types_stay_exact(tmp_path, other, labels):
    saved(tmp_path / "a.parquet", ROW)
    saved(tmp_path / "b.parquet", ROW | {"id": other})
    assert lists(tmp_path)[0] == labels


def test_units_are_those_of_the_first_file(tmp_path):
    for name, time in {"a": 1 * u.day, "b": 12 * u.hour, "c": 3 * u.day}.items():
        Table({"time": [time.value] * time.unit}).write(tmp_path / f"{name}.fits")
    assert column(tmp_path, "time", where="time < 2").tolist() == [1, 0.5, None]
    Table({"time": [1] * u.km}).write(tmp_path / "d.fits")
    with pytest.raises(InputError, match=r"d\.fits is in km, which does not convert to d"):
        column(tmp_path, "time")


def test_columns_in_the_names_of_folders(tmp_path):
    for folder in (
        "band=g/field=1",
        "band=r%20s/field=2",
        "band=__HIVE_DEFAULT_PARTITION__/field=3",
    ):
        saved(tmp_path / folder / "part-0.parquet", ROW)
    assert lists(tmp_path, [Wanted("band", kind="label")]) == [[None, "g", "r s"]]
    assert column(tmp_path, "field", where="band == 'g'").tolist() == [None, 1, None]


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["J0001.2-07.csv", "007.csv"], ["007", "J0001.2-07"]),
        (["10.csv", "9.csv"], [10, 9]),
        (["band=g/a.csv", "band=r/a.csv"], ["a", "a"]),
        (["a/curve.csv", "b/curve.csv"], ["a/curve", "b/curve"]),
    ],
)
def test_one_file_an_object(tmp_path, names, ids):
    for name in names:
        saved(tmp_path / name, "mjd,mag\n1,2\n")
    assert lists(tmp_path)[0] == ids
    assert open_catalog(tmp_path, CURVE).guessed["id"] == "filename"


def test_pieces_of_one_table_are_not_objects(tmp_path):
    for name in ("part-0.csv", "part-1.csv"):
        saved(tmp_path / name, "number,mjd,mag\n1,1,2\n")
    with pytest.raises(InputError, match="usual name for --id"):
        lists(tmp_path)
    assert column(tmp_path, "filename", "label").tolist() == ["part-0", "part-1"]


def test_small_files_are_joined_into_batches(tmp_path):
    for index in range(10, 40):
        saved(tmp_path / f"{index}.csv", f"mjd,mag\n{index},1\n{index},2\n")
    batches = list(open_catalog(tmp_path, CURVE).batches(25))
    assert len(batches) <= 5
    assert max(map(len, batches)) <= 25
    assert pa.concat_tables(batches)["time"].to_pylist() == np.repeat(range(10, 40), 2).tolist()


@pytest.mark.parametrize(
    ("names", "path", "cause"),
    [
        (["a.csv", "a.fits"], "", "several kinds of table"),
        (["a.csv", "a.csv.gz"], "", "unzipped as well"),
        (["a.png"], "", "no file of a known kind"),
        (["a.csv"], "*.fits", "no table matches"),
        (["a.csv"], "b.csv", "b.csv is missing"),
        (["out/a.csv", "out/_UNFINISHED"], "", "unfinished run"),
        (["a.csv", "_UNFINISHED"], "*.csv", "unfinished run"),
        (["ztf/dataset/Norder=0/a.csv", "ztf_margin/dataset/Norder=0/a.csv"], "", "several HATS"),
    ],
)
def test_doubtful_folders_are_refused(tmp_path, names, path, cause):
    for name in names:
        saved(tmp_path / name, "id,mjd,mag\n1,2,3\n")
    with pytest.raises(InputError, match=cause):
        lists(tmp_path / path)


def test_the_output_is_no_part_of_the_input(tmp_path):
    for name in ("a.csv", "out/b.csv", "out/_UNFINISHED"):
        saved(tmp_path / name, "id,mjd,mag\n1,2,3\n")
    for path in (tmp_path, tmp_path / "**/*.csv"):
        assert open_catalog(path, CURVE, exclude=tmp_path / "out").files == [tmp_path / "a.csv"]


def test_a_file_that_lacks_a_column_is_named(tmp_path):
    saved(tmp_path / "a.parquet", ROW)
    saved(tmp_path / "b.parquet", {"id": [1], "mjd": [2]})
    with pytest.raises(InputError, match=r"b\.parquet has no column 'mag'"):
        open_catalog(tmp_path, CURVE)


IDS, TIMES, VALUES = [7, 8, 9], [[1.0, 2.0], [], [3.0]], [[4.0, 5.0], [], [6.0]]
LONG = [[7, 7, 8, 9], [1, 2, None, 3], [4, 5, None, 6]]
POINTS = [[{"x": 0, "mjd": t, "mag": m} for t, m in zip(*pair)] for pair in zip(TIMES, VALUES)]
NESTINGS = {
    "lists": {"mjd": TIMES, "mag": pa.array(VALUES, pa.large_list(pa.float32()))},
    "struct of lists": {"lc": [{"mjd": t, "mag": m} if t else None for t, m in zip(TIMES, VALUES)]},
    "list of structs": {"lc": POINTS},
    "with a second nest": {"lc": POINTS, "spectra": [[{"oid": 1, "deep": [[1]]}]] * 3},
}


@pytest.mark.parametrize("form", NESTINGS)
def test_nested_parquet(tmp_path, form):
    tags = pa.array([[("a", 1)]] * 3, pa.map_(pa.string(), pa.int8()))
    path = saved(tmp_path / "a.parquet", {"tags": tags, **NESTINGS[form], "id": IDS})
    assert lists(path) == LONG
    catalog = open_catalog(path, CURVE, where="mag > 4 and id < 9")
    assert catalog.n_rows == 4
    selected = [batch["selected"].to_pylist() for batch in catalog.batches(1)]
    assert selected == [[False], [True], [False], [False]]


def test_a_hats_catalog(tmp_path):
    for pixel in (0, 1):
        flat = nested_pandas.NestedFrame({"hmjd": [1.0, 2.0], "mag": [3.0, 4.0]}, index=[0, 0])
        frame = nested_pandas.NestedFrame({"objectid": [pixel]}).join_nested(flat, "lc")
        (folder := tmp_path / "dataset/Norder=1/Dir=0").mkdir(parents=True, exist_ok=True)
        frame.to_parquet(folder / f"Npix={pixel}.parquet")
    for name in ("partition_info.csv", "point_map.fits", "dataset/data_thumbnail.parquet"):
        saved(tmp_path / name, "not data")
    assert lists(tmp_path) == [[0, 0, 1, 1], [1, 2, 1, 2], [3, 4, 3, 4]]
    assert open_catalog(tmp_path, CURVE).guessed["time"] == "lc.hmjd"
    assert column(tmp_path, "LC.mag", where="lc.hmjd = 2").tolist() == [None, 4, None, 4]


@pytest.mark.parametrize("name", ["a.fits", "a.fits.gz", "a.ecsv", "a.h5"])
def test_arrays_of_variable_length(tmp_path, name):
    path = tmp_path / name
    ragged = [np.array([np.array(row, "f4") for row in each], object) for each in (TIMES, VALUES)]
    if "fits" in name:
        columns = map(fits.Column, ["id", "mjd", "mag"], ["K", "PE()", "QE()"])
        table = fits.BinTableHDU.from_columns(list(columns), nrows=3)
        table.data["id"], table.data["mjd"][:], table.data["mag"][:] = IDS, *ragged
        table.writeto(path)
    elif "ecsv" in name:
        Table([IDS, *ragged], names=["id", "mjd", "mag"]).write(path)
    else:
        import h5py

        with h5py.File(path, "w") as file:
            file["id"] = IDS
            for key, rows in zip(["mjd", "mag"], ragged):
                file.create_dataset(key, data=rows, dtype=h5py.vlen_dtype(np.dtype("f4")))
    assert lists(path) == LONG
    assert pa.concat_tables(open_catalog(path, CURVE).batches(1))["time"].to_pylist() == LONG[1]


@pytest.mark.parametrize("name", ["a.fits", "a.parquet", "a.hdf5"])
def test_vectors(tmp_path, name):
    table = Table({"id": ["a", "b"], "mjd": [[1, 2], [3, 4]], "mag": [[5, 6], [7, np.nan]]})
    table.write(tmp_path / name, **({"path": "t"} if "hdf5" in name else {}))
    assert lists(tmp_path / name) == [list("aabb"), [1, 2, 3, 4], [5, 6, 7, None]]


def test_faults_in_lists_name_the_row_of_the_file(tmp_path):
    uneven = saved(tmp_path / "a.parquet", {"id": IDS, "mjd": TIMES, "mag": [[1, 2], [], [3, 4]]})
    with pytest.raises(InputError, match=r"row 3 .* 1 values in 'mjd' but 2 in 'mag'"):
        lists(uneven)
    with pytest.raises(InputError, match="many values for each row"):
        column(uneven, "id", where="mjd > 0")
    with pytest.raises(InputError, match="'x' in row 2 "):
        column(saved(tmp_path / "b.parquet", {"mag": [["1", "2", "3"], ["4", "x"]]}), "mag")


@pytest.mark.parametrize("ending", ["csv", "parquet", "fits", "ecsv"])
def test_an_object_whose_file_has_no_rows_is_kept(tmp_path, ending):
    curve = Table({"mjd": [2.0], "mag": [3.0]})
    for name, rows in {"a": curve[:0], "b": curve, "c": curve[:0]}.items():
        rows.write(tmp_path / f"{name}.{ending}")
    assert lists(tmp_path) == [["a", "b", "c"], [None, 2, None], [None, 3, None]]


@pytest.mark.parametrize("lacking", ["a", "b"])
@pytest.mark.parametrize(("role", "name"), [("error", "magerr"), ("band", "filter")])
def test_an_optional_column_is_in_all_files_or_in_none(tmp_path, lacking, role, name):
    for file in "ab":
        text = "mag\n1\n" if file == lacking else f"mag,{name}\n1,1\n"
        (tmp_path / f"{file}.csv").write_text(text)
    with pytest.raises(InputError, match=name):
        open_catalog(tmp_path, [Wanted("value"), Wanted(role, required=False)]).read()
    without = [Wanted("value"), Wanted(role, "none", required=False)]
    assert open_catalog(tmp_path, without).read().n_rows == 2
