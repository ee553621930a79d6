import pytest
from astropy.coordinates import Angle

from fastastro import InputError
from tests.catalog.reading import SKY, column, lists, saved


def read(tmp_path, cell, kind):
    return column(saved(tmp_path / "a.tsv", f"x\ty\n\t1\n{cell}\t1\n"), "x", kind).tolist()


@pytest.mark.parametrize(
    "cell", ["12:30:49.42", "12 30 49.42", "0h42m44.3s", "187d42m21s", "5:35.5"]
)
def test_right_ascension_agrees_with_astropy(tmp_path, cell):
    assert read(tmp_path, cell, "ra") == [None, pytest.approx(Angle(cell, "hour").deg, rel=1e-14)]


@pytest.mark.parametrize(
    "cell", ["-00:30:15.2", "+41 16 09", "−0d30m", "-12°23′28″", "12°23'28\"", "-7.5"]
)
def test_declination_agrees_with_astropy(tmp_path, cell):
    assert read(tmp_path, cell, "dec") == [None, pytest.approx(Angle(cell, "deg").deg, rel=1e-14)]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("187:42:21", "over 24 hours"), ("12:75:00", "over 60"), ("12:30:4x", "not a number")],
)
def test_impossible_angles_are_named(tmp_path, cell, cause):
    with pytest.raises(InputError, match=f"'{cell}' in row 2 .*{cause}"):
        read(tmp_path, cell, "ra")


def test_numbers_follow_their_unit(tmp_path):
    path = saved(tmp_path / "a.csv", "ra,dec,r\nh,arcmin,km\n1.5,30,1\n")
    assert lists(path, SKY) == [[22.5], [0.5]]
    with pytest.raises(InputError, match="km, which is no angle"):
        column(path, "r", "ra")


def test_parts_without_a_column_of_signs(tmp_path):
    path = saved(tmp_path / "a.dat", "RAh RAm RAs DEd DEm DEs\n1 30 0 -00 30 0\n1 0 0 -10 0 36\n")
    assert lists(path, SKY) == [[22.5, 15], [-0.5, -10.01]]
    with pytest.raises(InputError, match="no column holds its sign"):
        column(saved(tmp_path / "a.parquet", {"DEd": [0], "DEm": [30]}), "DEd", "dec")


def test_a_condition_on_sexagesimal_positions_is_in_degrees(tmp_path):
    path = saved(tmp_path / "a.csv", "ra;dec\n01:00:00,0;-00:30:00\n02:00:00.0;+00:30:00\n")
    assert lists(path, SKY, where="ra > 20 and dec > 0") == [[None, 30], [None, 0.5]]
