import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import csv

from fastastro import InputError
from tests.catalog.reading import column, saved

BIG = 2**63 + 1
TABLE = pa.table(
    {
        "row": [0, 1, 2, 3],
        "id": pa.array([BIG, BIG + 1, 7, None], pa.uint64()),
        "mag": pa.array([18.1, None, -2.5, 20], pa.float32()),
        "flags": pa.array([0, 4, 32768, None], pa.uint16()),
        "class": ["QSO", "it's", None, "007"],
        "B-V": [0.5, 1.5, np.nan, 0.0],
        "good": [True, False, None, True],
    }
)

SELECTED = {
    "MAG <= 18.1": [0, 2],
    "mag = 18.1": [0],
    "not mag > 0": [2],
    "-3 < mag < 19": [0, 2],
    "mag BETWEEN -2.5 AND 2 * 9.5 AND flags <> 0": [2],
    "mag not between 0 and 19": [2, 3],
    "mag > 19 or flags == 4": [1, 3],
    "(mag > 19) | ~(flags != 4)": [1, 3],
    "!(mag > 19 && flags == 0)": [0, 1, 2],
    "flags & 0x8000 == 0": [0, 1],
    "not flags & (1 << 2)": [0, 2],
    "flags & ~4": [2],
    "flags - 5 < 0": [0, 1],
    "flags * flags * flags * flags * flags > 0": [1, 2],
    "1 / flags > 0": [1, 2],
    "flags ** 0.5 == 2": [1],
    "ABS(mag) < 3": [2],
    f"id == {BIG + 1}": [1],
    f"id in ({BIG}, -1, 7)": [0, 2],
    "id not in [7]": [0, 1],
    "id % 2 = 1": [0, 2],
    "id > row": [0, 1, 2],
    "id = '7'": [2],
    'class == "QSO"': [0],
    "class in ('it''s', '007')": [1, 3],
    "class != 'QSO'": [1, 2, 3],
    "class not in ('QSO', '007')": [1, 2],
    "not class < 'R'": [1],
    "class == ''": [2],
    "class is null": [2],
    "`b-v` is not None": [0, 1, 3],
    "`B-V` != 0.5": [1, 3],
    "good": [0, 3],
    "good = false": [1],
}

REFUSED = {
    "mag >": "cannot be read",
    "": "cannot be read",
    "mag > 1; drop table stars": "cannot be read",
    "mag > 1 # or so": "cannot be read",
    "1 == 1": "names no column",
    "class == QSO": "names 'QSO', .* put text in quotes",
    '"B-V" > 0.5': "odd names in backticks",
    "mag > '15'": "would sort as text",
    "class > 5": "'QSO' in row 1 .* not a number",
    "mag == null": "is null",
    "mag is 5": "write ==",
    "mag in (row, 2)": "list of numbers",
    "mag > 1 & flags < 2": "write 'and' or 'or'",
    "mag & 1": "not whole",
    "1 << 99999999999 > mag": "more than 64 bits",
    "open('a.csv')": "only function is abs",
    "mag[0] > 1": "more than comparisons",
    "-" * 500 + "mag": "nested too deeply",
}


@pytest.fixture(scope="module", params=["a.parquet", "a.csv"])
def path(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("where") / request.param
    if path.suffix == ".parquet":
        return saved(path, TABLE)
    csv.write_csv(TABLE, path)
    return path


@pytest.mark.parametrize("where", SELECTED)
def test_rows_selected(path, where):
    assert column(path, "row", where=where).compressed().tolist() == SELECTED[where]


@pytest.mark.parametrize("where", REFUSED, ids=REFUSED.values())
def test_refusals(path, where):
    with pytest.raises(InputError, match=REFUSED[where]):
        column(path, "row", where=where)


def joined(form, *parts):
    return st.builds(form.format, *parts)


numbers = st.recursive(
    st.sampled_from(["row", "mag", "flags", "0", "4", "(-2.5)"]),
    lambda inner: (
        joined("({} {} {})", inner, st.sampled_from("+-"), inner) | joined("abs({})", inner)
    ),
    max_leaves=3,
)
conditions = st.recursive(
    joined("row + {} {} {}", numbers, st.sampled_from(["<", ">=", "=", "<>"]), numbers)
    | joined("mag between {} and {}", numbers, numbers)
    | st.sampled_from(["good", "class in ('QSO', '007')", "mag is null", "flags not in (0, 4)"]),
    lambda inner: (
        joined("not ({})", inner) | joined("{} {} {}", inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=5,
)


@given(conditions)
def test_nulls_and_precedence_are_those_of_sql(path, where):
    stars = TABLE.set_column(3, "flags", TABLE["flags"].cast("int64"))
    stars = stars.set_column(4, "class", TABLE["class"].fill_null(""))
    expected = duckdb.from_arrow(stars).filter(where).to_arrow_table()["row"].to_pylist()
    assert column(path, "row", where=where).compressed().tolist() == expected


def test_a_bad_cell_in_a_rejected_row_does_no_harm(tmp_path):
    path = saved(tmp_path / "a.csv", "mag,ok\nsaturated,0\n2,1\n")
    assert column(path, "mag", where="ok").tolist() == [None, 2]


def test_limits_can_be_left_out_of_a_job_that_takes_none(tmp_path):
    path = saved(tmp_path / "a.csv", "mag,l_mag\n15,\n>16.5,>\n14,\n")
    for where in ("mag < 99", "l_mag != '>'"):
        assert column(path, "mag", where=where).tolist() == [15, None, 14]


def test_a_truth_value_is_not_compared_with_text(tmp_path):
    with pytest.raises(InputError, match="true or false without quotes"):
        column(saved(tmp_path / "a.parquet", TABLE), "row", where="good != 'False'")
