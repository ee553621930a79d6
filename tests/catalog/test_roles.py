import astropy.units as u
import pytest
from astropy.table import Table

from fastastro import InputError
from fastastro.catalog import Wanted, open_catalog
from tests.catalog.reading import CURVE, column, lists, saved


def guesses(tmp_path, header, **names):
    path = saved(tmp_path / "a.csv", header + "\n" + ",".join("1" for _ in header.split(",")))
    wanted = [
        Wanted(role, names.get(role), required=role in ("time", "value"))
        for role in ("id", "time", "value", "error", "band")
    ]
    return ",".join(open_catalog(path, wanted).names.values())


@pytest.mark.parametrize(
    ("header", "names", "found"),
    [
        ("t,mag,magerr", {}, "t,mag,magerr"),
        ("objectId,jd,magpsf,sigmapsf,fid,magnr", {}, "objectId,jd,magpsf,sigmapsf,fid"),
        (" HJD ,Flux,E_FLUX,Filter", {}, "HJD,Flux,E_FLUX,Filter"),
        ("mjd,V,err,filter", {"value": "V"}, "mjd,V,err,filter"),
        ("time,rate,error", {}, "time,rate,error"),
        ("mjd,mag,flux_err,z,b,T", {}, "mjd,mag"),
        ("mjd,mag,mag_err,flux,flux_err", {"value": "FLUX"}, "mjd,flux,flux_err"),
        ("mjd,Vmag,e_Bmag,e_Vmag", {"value": "Vmag"}, "mjd,Vmag,e_Vmag"),
        ("id,mjd,mag,magerr", {"id": "none", "error": "None"}, "mjd,mag"),
        ("none,mjd,mag", {"id": "none"}, "none,mjd,mag"),
        ("t,time,mag", {"band": "t"}, "time,mag,t"),
    ],
)
def test_the_usual_names_are_found(tmp_path, header, names, found):
    assert guesses(tmp_path, header, **names) == found


@pytest.mark.parametrize(
    ("header", "names", "cause"),
    [
        ("mjd,mag,flux", {}, "'mag', 'flux', .* --value$"),
        ("id,name,mjd,mag", {}, "'id', 'name', .* or give --id none"),
        ("mjd,mag,magerr,e_mag", {}, "'magerr', 'e_mag', .* --error none"),
        ("mjd,mag,flux,err", {"value": "mag"}, "'err', which may or may not be the error"),
        ("mjd,B,V,err", {"value": "V"}, "'err', which may or may not be the error"),
        ("epoch,mag", {}, "--time; name one: its columns are 'epoch', 'mag'$"),
        ("mjd,mag", {"time": "none"}, "no column 'none'"),
        ("mjd,MAG,Mag", {"value": "mag"}, "2 columns named 'mag'"),
    ],
)
def test_a_doubtful_choice_is_left_to_the_user(tmp_path, header, names, cause):
    with pytest.raises(InputError, match=cause):
        guesses(tmp_path, header, **names)


def test_names_that_differ_in_case_alone_are_told_apart(tmp_path):
    path = saved(tmp_path / "a.csv", "b,B\n-30,12\n")
    assert (column(path, "b")[0], column(path, "B")[0]) == (-30, 12)


def test_rows_are_counted_once_as_filtered_or_dropped(tmp_path):
    text = "mag,magerr,limit,bad\n1,0.1,,0\n2,0,,0\n3,-1,,0\n,0.1,,0\n,0.1,,1\n6,0.1,<,1\n"
    wanted = [Wanted("value"), Wanted("error", kind="error"), Wanted("limit", "limit", "flag")]
    read = open_catalog(saved(tmp_path / "a.csv", text), wanted, where="not bad").read()
    assert (read.n_rows, read.n_filtered, read.n_dropped) == (6, 2, 3)
    assert read.columns["error"].tolist() == [0.1, None, None, 0.1, None, None]


def test_errors_take_the_unit_of_their_values(tmp_path):
    Table({"mag": [15, 16] * u.mag, "e_mag": [20, 90] * u.mmag}).write(tmp_path / "a.fits")
    wanted = [Wanted("value"), Wanted("error", kind="error")]
    assert lists(tmp_path / "a.fits", wanted, where="e_mag < 50") == [[15, None], [0.02, None]]


@pytest.mark.parametrize(
    ("ids", "chosen"),
    [
        ({"oid": [5, 5, 5, 5], "name": list("aaaa")}, "oid"),
        ({"name": list("abab"), "oid": [5, 6, 5, 6]}, "oid"),
        ({"tic": [5, None, 5, None], "oid": [5, 6, 5, 6]}, "oid"),
        ({"id": [1, 2, 3, 4], "MasterID": [5, 6, 5, 6]}, "MasterID"),
        ({"oid": [5, 5, 6, 6], "name": list("aaaa")}, None),
        ({"source": list("aaaa"), "tic": [5, 5, 5, 6]}, None),
        ({"oid": [5, 5, 6, 6], "name": list("abab")}, None),
    ],
)
def test_several_ids_need_no_choice_if_they_agree(tmp_path, ids, chosen):
    path = saved(tmp_path / "a.parquet", ids | {"mjd": [1, 2, 3, 4], "mag": [1, 2, 3, 4]})
    if chosen:
        assert open_catalog(path, CURVE).guessed["id"] == chosen
    else:
        with pytest.raises(InputError, match="may or may not be the id"):
            open_catalog(path, CURVE)


def test_nested_curves_with_a_number_and_a_name(tmp_path):
    curves = {"oid": [5, 6], "name": ["a", "b"], "mjd": [[1, 2], [3]], "mag": [[1, 2], [3]]}
    assert lists(saved(tmp_path / "a.parquet", curves), where="mag > 0")[0] == [5, 5, 6]


@pytest.mark.parametrize("oid", [[5, 5, 5, 5, 5, 6], [5, 6, 7, 5, 6, 7]])
def test_the_first_rows_alone_do_not_settle_the_id(tmp_path, monkeypatch, oid):
    monkeypatch.setattr("fastastro.catalog.ids.ROWS_AT_A_LOOK", 3)
    source = list("aaaaaa" if oid[1] == 5 else "aabbab")
    path = saved(tmp_path / "a.parquet", {"source": source, "oid": oid, "mjd": oid, "mag": oid})
    with pytest.raises(InputError, match="may or may not be the id"):
        open_catalog(path, CURVE)
