"""The input and result conventions, over every call listed in calls/."""

import dataclasses
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from astropy.table import Column, MaskedColumn, Table
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from tests.contract.call import N
from tests.contract.calls import CALLS

BAD_ROW = 7


def over(calls):
    return pytest.mark.parametrize("call", calls, ids=str)


def answer(call, **changes):
    result = call.run(**changes)
    return call.answer(result) if call.answer else dict(result.to_table().columns)


def assert_same(got, expected, rtol=0):
    assert list(got) == list(expected)
    for name, column in expected.items():
        if rtol and column.dtype.kind == "f":
            assert_allclose(got[name], column, rtol=rtol, atol=0, err_msg=name)
        else:
            assert_array_equal(got[name], column, err_msg=name)


def measured(call):
    return [name for name, values in call.rows.items() if values.dtype.kind == "f"]


def assert_bad_row_is_absent(call, got):
    fewer = {name: np.delete(values, BAD_ROW, axis=0) for name, values in call.rows.items()}
    for name in call.per_row:
        assert len(got[name]) == N
        got[name] = np.delete(got[name], BAD_ROW)
    assert_same(got, answer(call, **fewer))


def with_bad_row(values, filler):
    values = values.copy()
    values.reshape(N, -1)[BAD_ROW, -1] = filler
    return values


def table_or_column(table, column):
    """A container that holds points as a table of coordinates."""

    def build(values, *mask):
        if values.ndim == 1:
            return column(values, *mask)
        axes = zip(values.T, *(each.T for each in mask))
        return table({f"x{axis}": column(*parts) for axis, parts in enumerate(axes)})

    return build


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


def unaligned(values):
    return np.frombuffer(bytearray(b"\0" + values.tobytes()), values.dtype, offset=1).reshape(
        values.shape
    )


def floats_as(dtype):
    return lambda values: values.astype(dtype) if values.dtype.kind == "f" else values


CONTAINERS = {
    "list": np.ndarray.tolist,
    "float32": floats_as(np.float32),
    "longdouble": floats_as(np.longdouble),
    "int64": floats_as(np.int64),
    "uint8": floats_as(np.uint8),
    "object": lambda values: values.astype(object),
    "big-endian": lambda values: values.astype(values.dtype.newbyteorder(">")),
    "strided": lambda values: np.repeat(values, 2, axis=0)[::2],
    "fortran": np.asfortranarray,
    "read-only": read_only,
    "unaligned": unaligned,
    "pandas": table_or_column(pd.DataFrame, lambda v: pd.Series(v, index=np.arange(N)[::-1])),
    "polars": table_or_column(pl.DataFrame, pl.Series),
    "arrow": table_or_column(pa.table, lambda v: pa.chunked_array([v[:9], v[9:]])),
    "astropy": table_or_column(Table, Column),
}

WITH_NULLS = {
    "numpy": lambda values, mask: np.ma.array(values, mask=mask),
    "list": lambda values, mask: np.ma.array(values, mask=mask).tolist(),
    "astropy-masked": Masked,
    "astropy": table_or_column(Table, lambda v, mask: MaskedColumn(v, mask=mask)),
    "pandas": table_or_column(pd.DataFrame, lambda v, m: pd.Series(v).convert_dtypes().mask(m)),
    "polars": table_or_column(pl.DataFrame, lambda v, m: pl.Series(pa.array(v, mask=m))),
    "arrow": table_or_column(pa.table, lambda v, mask: pa.array(v, mask=mask)),
}


def test_every_public_function_is_listed():
    public = {name for name in fa.__all__ if inspect.isfunction(getattr(fa, name))}
    assert public - {"comoving_positions", "report_progress"} == {call.function for call in CALLS}


@over([call for call in CALLS if call.rows])
@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container_gives_the_same_bits(call, container):
    expected = answer(call)
    converted = {name: CONTAINERS[container](values) for name, values in call.rows.items()}
    assert_same(answer(call, **converted), expected)
    first = next(iter(converted))
    assert_same(answer(call, **{first: converted[first]}), expected)


@over(CALLS)
def test_input_is_neither_modified_nor_kept(call):
    given = {**call.rows, **call.options}
    arrays = {name: values.copy() for name, values in given.items() if hasattr(values, "shape")}
    result = call.run(**arrays)
    for name, values in arrays.items():
        assert_array_equal(values, given[name], err_msg=name)
        values[...] = 0
    assert_same(call.answer(result) if call.answer else result.to_table().columns, answer(call))


@over(CALLS)
@pytest.mark.parametrize("container", WITH_NULLS)
def test_a_null_drops_its_row(call, container):
    for name, values in call.rows.items():
        mask = with_bad_row(np.zeros(values.shape, bool), True)
        masked = WITH_NULLS[container](with_bad_row(values, -999), mask)
        assert_bad_row_is_absent(call, answer(call, **{name: masked}))


@over(CALLS)
@pytest.mark.parametrize("filler", [np.nan, np.inf, -np.inf])
def test_nan_and_infinity_are_refused_unless_omitted(call, filler):
    for name in measured(call):
        spoiled = {name: with_bad_row(call.rows[name], filler)}
        assert_bad_row_is_absent(call, answer(call, **spoiled, nan_policy="omit"))
        if call.labels is None:
            with pytest.raises(fa.InputError, match=rf"{name} .*row {BAD_ROW}.*nan_policy"):
                call.run(**spoiled)
        else:
            result = call.run(**spoiled)
            others = np.arange(3) != call.rows[call.labels][BAD_ROW]
            assert_array_equal(result.status == "ok", others)


@over(CALLS)
def test_bad_arrays_are_named(call):
    for name, values in call.rows.items():
        wrong = [np.zeros((N, 2, 2)), values + 1j]
        if name not in (call.labels, "bands"):
            wrong.append(np.full(values.shape, "bright"))
        if len(call.rows) > 1:
            wrong.append(values[:-1])
        for bad in wrong:
            with pytest.raises(fa.InputError, match=rf"\b{name}\b"):
                call.run(**{name: bad})
    with pytest.raises(fa.InputError, match="nan_policy"):
        call.run(nan_policy="propagate")


@over([call for call in CALLS if call.rows])
def test_no_rows_give_an_empty_answer_or_a_clear_error(call):
    try:
        result = call.run(**{name: values[:0] for name, values in call.rows.items()})
    except fa.InputError as error:
        assert any(name in str(error) for name in call.rows)
    else:
        table = result.to_table()
        assert len(table) == 0 or not table["counts"].any()


@over(CALLS)
def test_row_order_does_not_matter(call):
    order = np.random.default_rng(1).permutation(N)
    got = answer(call, **{name: values[order] for name, values in call.rows.items()})
    expected = answer(call)
    for name in call.per_row:
        expected[name] = expected[name][order]
    if "label" in call.per_row:  # clusters are numbered in row order, so compare the partitions
        core = np.asarray(got["core"])
        for table in (got, expected):
            label = np.asarray(table.pop("label"))
            table.update(noise=label < 0, together=label[core, None] == label[core])
    assert_same(got, expected, rtol=1e-7)


@over(CALLS)
def test_workers_and_calling_threads_do_not_change_a_bit(call):
    expected = answer(call)
    takes_workers = "workers" in inspect.signature(getattr(fa, call.function)).parameters
    choices = [{"workers": workers} if takes_workers else {} for workers in (1, 2, 3, 8)]
    with ThreadPoolExecutor(4) as pool:
        for got in pool.map(lambda choice: answer(call, **choice), choices):
            assert_same(got, expected)
    if takes_workers:
        with pytest.raises(fa.InputError, match="workers"):
            call.run(workers=0)


@over([call for call in CALLS if call.labels])
@pytest.mark.parametrize(
    "names",
    [np.array(["007", "07", "7"]), 2**62 + np.arange(3), 2**64 - np.array([9, 5, 1], object)],
    ids=["text", "int64", "uint64"],
)
def test_labels_stay_exact(call, names):
    result = call.run(**{call.labels: names[call.rows[call.labels]].tolist()})
    labels = result.to_table().columns[0].tolist()
    assert list(dict.fromkeys(labels)) == names.tolist()


@over([call for call in CALLS if call.labels])
def test_a_group_does_not_depend_on_the_others(call):
    chosen = call.rows[call.labels] == 1
    alone = answer(call, **{name: values[chosen] for name, values in call.rows.items()})
    together = call.run().to_table()
    assert_same(alone, together[together.columns[0] == 1].columns)


@over([call for call in CALLS if call.dimension])
@pytest.mark.parametrize("scale", [1e-15, 86400.0, 1e40])
def test_other_units_rescale_the_answer(call, scale):
    given = {**call.rows, **call.options}
    got = answer(call, **{name: given[name] * scale for name in call.dimension})
    for name, power in call.powers.items():
        got[name] = got[name] / scale**power
    assert_same(got, answer(call), rtol=1e-6)


@over([call for call in CALLS if call.dimension])
def test_a_large_offset_shifts_the_answer(call):
    offset = 2_460_000.0
    given = {**call.rows, **call.options}
    moved = [name for name in call.dimension if name in call.rows or name == "window"]
    got = answer(call, **{name: given[name] + offset for name in moved})
    for name in call.shifts:
        got[name] = got[name] - offset
    assert_same(got, answer(call), rtol=1e-6)


@over([call for call in CALLS if call.dimension])
def test_quantities_in_give_quantities_out(call):
    given = {**call.rows, **call.options}
    first, *others = call.dimension
    unit, other_unit = (u.day, u.hour) if first == "t" else (u.kpc, u.pc)
    quantities = {name: (given[name] * unit).to(other_unit) for name in others}
    got = answer(call, **{first: given[first] * unit}, **quantities)
    for name, power in call.powers.items():
        assert got[name].unit == unit**power
        got[name] = got[name].value
    assert_same(got, answer(call), rtol=1e-12)
    for name in others:
        with pytest.raises(fa.InputError, match=name):
            call.run(**{first: given[first] * unit, name: given[name] * u.kg})


@over([call for call in CALLS if "ra" in call.rows])
def test_angles_take_any_angular_unit(call):
    radians = {name: (call.rows[name] * u.deg).to(u.rad) for name in ("ra", "dec")}
    got = {name: np.asarray(column) for name, column in answer(call, **radians).items()}
    assert_same(got, answer(call), rtol=1e-12)
    with pytest.raises(fa.InputError, match="dec"):
        call.run(dec=with_bad_row(call.rows["dec"], 91))


@over(CALLS)
def test_results_are_frozen_readable_and_pickle(call):
    result = call.run()
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)
    assert repr(result).startswith(type(result).__name__)
    assert len(repr(result)) < 1500
    assert type(result).__name__ in fa.__all__
    assert_same(pickle.loads(pickle.dumps(result)).to_table().columns, result.to_table().columns)


@over(CALLS)
def test_results_draw_on_the_given_axes(call):
    figure, ax = plt.subplots()
    assert call.run().plot(ax) is ax
    assert ax.has_data()
    assert ax.get_xlabel()
    plt.close(figure)
