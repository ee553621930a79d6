"""What the contract test cannot reach through one catalog of small whole numbers."""

from decimal import Decimal

import astropy.units as u
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from astropy.table import Column, QTable
from astropy.time import Time
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal

from fastastro import InputError
from fastastro._core import inputs, options
from fastastro._core.box import box_sides, into_box
from fastastro._core.sphere import chord, unit_vectors

BIG = 2**62 + 1


def usable(column):
    return inputs.usable_rows(column, nan_policy="raise").take(column)


@pytest.mark.parametrize(
    "ids",
    [
        [BIG, None, BIG + 1],
        pd.Series([BIG, None, BIG + 1], dtype="Int64"),
        pl.Series([BIG, None, BIG + 1]),
        pa.array([BIG, None, BIG + 1]),
        np.ma.array([BIG, 0, BIG + 1], mask=[0, 1, 0], dtype=">i8"),
    ],
)
def test_a_null_does_not_turn_ids_into_floats(ids):
    assert usable(inputs.labels("ids", ids)).tolist() == [BIG, BIG + 1]


@pytest.mark.parametrize(
    "ids",
    [
        ["007", None, "7"],
        np.array([b"007", b"7"]),
        pd.Series(["007", np.nan, "7"]),
        pd.Series(["007", None, "7"], dtype="category"),
        pl.Series(["007", None, "7"], dtype=pl.Categorical),
        pa.array(["007", None, "7"]).dictionary_encode(),
    ],
)
def test_text_ids_stay_text(ids):
    assert usable(inputs.labels("ids", ids)).tolist() == ["007", "7"]


def test_ids_that_floats_have_rounded_are_refused():
    with pytest.raises(InputError, match="integers or text"):
        inputs.labels("ids", np.array([BIG, BIG + 1], float))


def test_times_count_days_from_the_first():
    across_leap_second = Time(["2017-01-01T00:00:00", "2016-12-31T23:59:59"])
    column = inputs.times("t", across_leap_second)
    assert column.unit == u.day
    assert_allclose(column.values * 86400, [2, 0], atol=1e-9)
    dates = pd.to_datetime(pd.Series(["2020-01-03", None, "2020-01-01"]))
    assert_array_equal(usable(inputs.times("t", dates)), [2, 0])
    assert_array_equal(inputs.times("t", np.array(["2020-02", "2020-03"], "M8[M]")).values, [0, 29])


def test_times_in_a_zone_count_across_a_change_of_clocks():
    noons = pd.Series(pd.to_datetime(["2020-03-28 12:00", "2020-03-29 12:00"]))
    local = noons.dt.tz_localize("Europe/London")
    assert_allclose(inputs.times("t", local).values, [0, 23 / 24])


def test_lists_of_quantities_keep_their_units():
    assert_array_equal(inputs.numbers("x", [1 * u.m, 2 * u.km]).values, [1, 2000])
    assert_array_equal(inputs.setting("window", ((0 * u.m, 1 * u.km),), u.m), [[0, 1000]])
    with pytest.raises(InputError, match="x mixes units"):
        inputs.numbers("x", [1 * u.m, 2 * u.s])


def test_coordinates_of_a_table_share_one_unit():
    column = inputs.points("points", QTable({"x": [1.0] * u.kpc, "y": [500.0] * u.pc}))
    assert (column.values.tolist(), column.unit) == ([[1, 0.5]], u.kpc)
    with pytest.raises(InputError, match="points"):
        inputs.points("points", QTable({"x": [1.0] * u.kpc, "y": [500.0] * u.s}))


def test_a_unit_that_astropy_does_not_know_is_ignored():
    assert inputs.numbers("x", Column([1.0], unit="furlongs per visit")).unit is None


def test_a_quantity_cannot_go_with_plain_data():
    with pytest.raises(InputError, match="eps is in pc but the data have no unit"):
        inputs.setting("eps", 1 * u.pc, None)


def test_decimals_are_numbers_and_numerals_in_text_are_not():
    assert_array_equal(usable(inputs.numbers("x", [Decimal("1.5"), None])), [1.5])
    for wrong in (["1.5"], [1.0, "two"], [[1, 2], [3]], {"a": 1}, 3.0):
        with pytest.raises(InputError, match=r"^x "):
            inputs.numbers("x", wrong)


def test_a_censoring_code_is_not_a_flag():
    with pytest.raises(InputError, match=r"upper_limit .* row 1 \(-1\)"):
        inputs.flags("upper_limit", [0, -1])


def test_a_nan_in_a_row_that_is_masked_elsewhere_is_dropped():
    x, y = inputs.numbers("x", [1.0, np.nan]), inputs.numbers("y", [1.0, None])
    assert len(inputs.usable_rows(x, y, nan_policy="raise")) == 1


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        (options.whole_number, [1, 1e4, np.int8(3)], [0, 2.5, True, "3", np.nan, np.inf, None]),
        (options.positive, [1e-300, np.float32(2)], [0, -1, np.nan, np.inf, "1", [1]]),
        (options.fraction, [0.95], [0, 1, 95, np.nan]),
    ],
)
def test_options(check, good, bad):
    assert [check("option", value) for value in good] == good
    for value in bad:
        with pytest.raises(InputError, match=r"^option must"):
            check("option", value)


def test_points_wrap_into_the_box():
    points = np.array([[-1e-20, 20.0], [-2.0, 21.0]])
    sides = box_sides((10, 20), inputs.points("points", points))
    assert_array_equal(into_box("points", points, sides), [[0, 0], [8, 1]])
    with pytest.raises(InputError, match="same unit"):
        into_box("points", 1000 * points, sides)


def test_the_sphere_has_no_seams():
    ra, dec = np.array([[-10, 5], [350, 5], [710, 5], [0, 90], [123, 90], [0.1, 0], [359.9, 0]]).T
    vectors = unit_vectors(ra, dec)
    assert_array_equal(vectors[[1, 2, 4]], vectors[[0, 0, 3]])
    assert_allclose(np.linalg.norm(vectors[5] - vectors[6]), chord(0.2), rtol=1e-12)


@pytest.mark.parametrize("spelling", ["radians", "RAD", "Radian"])
def test_an_angle_unit_in_another_spelling_is_not_taken_for_degrees(spelling):
    assert_allclose(inputs.degrees("ra", Column([np.pi], unit=spelling)).values, [180])


@pytest.mark.parametrize("masked", [Masked, np.ma.array])
def test_a_list_of_masked_rows_keeps_its_masks(masked):
    rows = masked(np.ones((2, 2)), mask=[[0, 0], [0, 1]])
    assert inputs.points("p", list(rows)).null.tolist() == [False, True]
    assert inputs.numbers("x", list(rows[1])).null.tolist() == [False, True]


def test_nan_among_text_labels_is_a_gap():
    column = inputs.labels("ids", ["a", np.nan, "nan", None])
    assert column.null.tolist() == [False, True, False, True]
    assert column.values[[0, 2]].tolist() == ["a", "nan"]


def test_labels_that_are_not_utf8_stay_apart():
    assert len(set(inputs.labels("ids", np.array([b"\xe8", b"\xe9"])).values)) == 2


@pytest.mark.parametrize("values", [[1.0, 2 * u.m, 3.0], pd.Series([1 * u.m, 1 * u.km])])
def test_stray_quantities_are_refused(values):
    with pytest.raises(InputError, match="x holds separate Quantities"):
        inputs.numbers("x", values)


def test_a_box_in_another_unit_is_refused_but_a_spill_is_wrapped():
    sides = np.array([700.0])
    assert into_box("p", np.array([[-20.0], [720.0]]), sides).tolist() == [[680], [20]]
    with pytest.raises(InputError, match="well beyond boxsize"):
        into_box("p", np.array([[0.0], [1000.0]]), sides)


def test_an_error_labelled_as_an_ab_magnitude_is_a_difference():
    assert inputs.numbers("dy", [0.1] * u.ABmag).to(u.mag).values.tolist() == [0.1]


@pytest.mark.parametrize(
    "labels",
    [
        pa.array(["g", None, "r"], pa.string_view()),
        pa.chunked_array([pa.DictionaryArray.from_arrays([2, 0, 1], [None, "r", "g"])]),
        pa.RunEndEncodedArray.from_arrays([1, 2, 3], ["g", None, "r"]),
        np.array(["g", None, "r"], np.dtypes.StringDType(na_object=None)),
        np.array(["g", np.nan, "r"], np.dtypes.StringDType(na_object=np.nan)),
    ],
)
def test_nulls_in_every_encoding_of_text(labels):
    column = inputs.labels("groups", labels)
    assert column.null.tolist() == [False, True, False]
    assert column.values[~column.null].tolist() == ["g", "r"]
