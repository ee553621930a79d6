"""Tables that the FITS standard allows and astropy would not write, made byte by byte."""

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table

from fastastro import InputError
from tests.catalog.reading import column


def big_endian(code, *values):
    return np.array(values, f">{code}").tobytes()


@pytest.fixture
def read(tmp_path):
    """The first column of a table with these rows and cards."""

    def read(rows, heap=b"", kind="number", **cards):
        is_ascii = "TBCOL1" in cards
        header = {"XTENSION": "TABLE" if is_ascii else "BINTABLE", "BITPIX": 8, "NAXIS": 2}
        header |= {"NAXIS1": len(rows[0]), "NAXIS2": len(rows), "PCOUNT": len(heap), "GCOUNT": 1}
        header |= {"TFIELDS": sum("TFORM" in key for key in cards), "TTYPE1": "a", **cards}
        text = fits.PrimaryHDU().header.tostring() + fits.Header(header).tostring()
        body = b"".join([*rows, heap]).ljust(2880, b" " if is_ascii else b"\0")
        (tmp_path / "a.fits").write_bytes(text.encode() + body)
        return column(tmp_path / "a.fits", "a", kind).tolist()

    return read


@pytest.mark.parametrize("scale", [1, 2])
def test_real_numbers_are_read_as_by_fortran(read, scale):
    meant = {"1234": 12.34, "-5": -0.05, "0": 0, "12.": 12, "+1.5": 1.5, "125E2": 125}
    meant |= {"1.5D2": 150, "1.5D-2": 0.015, "1.5+2": 150, "-15-1": -0.015}
    rows = [text.rjust(7).encode() for text in [*meant, ""]]
    expected = [scale * value for value in meant.values()]
    assert read(rows, TFORM1="F7.2", TBCOL1=1, TSCAL1=scale) == [*expected, None]
    assert read([b"1234"], TFORM1="F4.0", TBCOL1=1) == [1234]


def test_ascii_fields_may_overlap(read):
    assert read([b"12345 x"], TFORM1="I2", TBCOL1=2, TTYPE2="b", TFORM2="I5", TBCOL2=1) == [23]


def test_text_ends_at_its_first_zero_byte(read):
    assert read([b"g\0xy", b"g\0\xff\0", b"\0abc"], kind="label", TFORM1="4A") == ["g", "g", None]


def test_arrays_lie_anywhere_in_a_heap_after_a_gap(read):
    rows, heap = [big_endian("i4", 2, 4), big_endian("i4", 2, 0)], big_endian("i2", 9, 1, 2, 3, 4)
    assert read(rows, heap, TFORM1="1PI(2)", TSCAL1=0.5, TNULL1=3, THEAP=18) == [None, 2, 0.5, 1]


@pytest.mark.parametrize("place", [(1, -8), (3, 0), (-1, 8)])
def test_an_array_outside_the_heap_is_refused(read, place):
    with pytest.raises(InputError, match="outside its heap"):
        read([big_endian("i4", *place)], big_endian("f8", 1, 2), TFORM1="PD")


def test_columns_wider_than_the_row_are_refused(read):
    with pytest.raises(InputError, match="overrun NAXIS1"):
        read([big_endian("f8", 1)] * 2, TFORM1="D", TTYPE2="b", TFORM2="D")


def test_compressed_bytes_are_not_values(read):
    with pytest.raises(InputError, match="funpack"):
        read([big_endian("i8", 3, 0)], b"abc", TFORM1="1QB(3)", ZTABLE=True, ZFORM1="D")


@pytest.mark.parametrize("stored", [-(2**15), 2**15 - 1])
def test_the_standards_null_of_an_unsigned_column(read, stored):
    rows = [big_endian("i2", each) for each in (stored, -1)]
    assert read(rows, TFORM1="I", TZERO1=2**15, TNULL1=stored) == [None, 2**15 - 1]


@pytest.mark.parametrize(("dtype", "fill"), [("u2", 0), ("u2", 2**16 - 1), ("u4", 2**32 - 1)])
def test_astropys_null_of_an_unsigned_column(tmp_path, dtype, fill):
    values = MaskedColumn([1, 2], mask=[0, 1], dtype=dtype, fill_value=fill)
    Table({"a": values}).write(tmp_path / "a.fits")
    assert column(tmp_path / "a.fits", "a").tolist() == [1, None]
