"""The one place that coerces and checks arrays.

A public function reads each per-row argument into a `Column`, asks `usable_rows` which rows
stay, and takes plain arrays out::

    x, w = numbers("x", x), optional(weights, "weights", w)
    rows = usable_rows(x, w, nan_policy=nan_policy)
    kernel(rows.take(x), ...)

Taken arrays are native, contiguous, aligned and writable, so that a kernel compiles once.
They may be the caller's own memory: never write to one, and copy it before keeping it.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, TypeAlias, overload

import numpy as np

from fastastro._core.containers import is_astropy_time, table_columns, unpack
from fastastro._core.errors import InputError
from fastastro._core.options import one_of
from fastastro._core.units import Unit, convert

NanPolicy: TypeAlias = Literal["raise", "omit"]


@dataclass(frozen=True)
class Column:
    """One per-row argument: its name for messages, its values, null rows and unit."""

    name: str
    values: np.ndarray
    null: np.ndarray | None = None
    unit: Unit | None = None

    def to(self, unit: Unit | None) -> "Column":
        """The column in the unit of the data that it goes with."""
        return replace(self, values=convert(self.name, self.values, self.unit, unit), unit=unit)

    def refuse(self, bad: np.ndarray, problem: str, cure: str) -> None:
        """Raise for the first row that is ``bad`` and not null."""
        if self.null is not None:
            bad = bad & ~self.null
        if np.count_nonzero(bad):
            row = int(bad.argmax())
            count = int(bad.sum())
            where = f"row {row}" if count == 1 else f"{count:,} rows, first in row {row}"
            raise InputError(f"{self.name} {problem} in {where} ({self.values[row]}); {cure}")

    def not_finite(self) -> np.ndarray | None:
        """Which rows hold a NaN or an infinity that is not masked; None if none does."""
        if self.values.dtype.kind != "f":
            return None
        finite = np.isfinite(self.values)
        if np.count_nonzero(finite) == finite.size:  # a third of the time of `all`, if short
            return None
        bad = ~finite.reshape(len(finite), -1).all(axis=1)
        return bad if self.null is None else bad & ~self.null


@dataclass(frozen=True)
class Rows:
    """The rows in use: ``keep`` selects them from ``total``, and is None if all are."""

    total: int
    keep: np.ndarray | None

    def __len__(self) -> int:
        return self.total if self.keep is None else int(np.count_nonzero(self.keep))

    @overload
    def take(self, column: Column) -> np.ndarray: ...
    @overload
    def take(self, column: Column | None) -> np.ndarray | None: ...
    def take(self, column: Column | None) -> np.ndarray | None:
        """The column's values in these rows, ready for a kernel."""
        if column is None:
            return None
        return for_kernel(column.values if self.keep is None else column.values[self.keep])

    def refuse(self, column: Column, bad: np.ndarray, problem: str, cure: str) -> None:
        """`Column.refuse`, for these rows alone. ``bad`` has the input's length."""
        column.refuse(bad if self.keep is None else bad & self.keep, problem, cure)

    def refuse_huge(self, column: Column) -> None:
        """Raise for a value in these rows that leaves sums and differences no room in float64."""
        values = column.values
        if not (values.min(initial=0) >= -1e300 and values.max(initial=0) <= 1e300):
            huge = (np.abs(values) > 1e300).reshape(len(values), -1).any(axis=1)
            cure = "mask it if it is a placeholder, or else use other units"
            self.refuse(column, huge, "is beyond ±1e300", cure)

    def restore(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """Per-row output at the input's length, with ``fill`` in the dropped rows."""
        if self.keep is None:
            return values
        restored = np.full((self.total, *values.shape[1:]), fill, values.dtype)
        restored[self.keep] = values
        return restored


def usable_rows(*columns: Column | None, nan_policy: NanPolicy) -> Rows:
    """Drop the rows with a null. Those with NaN or infinity raise, or are dropped too."""
    one_of("nan_policy", nan_policy, ("raise", "omit"))
    cure = "mask such rows, or pass nan_policy='omit' to drop them"
    return _rows(columns, cure if nan_policy == "raise" else None)


def finite_rows(*columns: Column | None) -> Rows:
    """`usable_rows` for a caller that has no ``nan_policy`` to offer."""
    return _rows(columns, "mask or drop such rows")


def _rows(columns: tuple[Column | None, ...], cure: str | None) -> Rows:
    given = [column for column in columns if column is not None]
    total = common_length(given)
    dropped = any_of([column.null for column in given])
    for column in given:
        if (bad := column.not_finite()) is None:
            continue
        if cure:
            column.refuse(bad if dropped is None else bad & ~dropped, "is NaN or infinite", cure)
        dropped = any_of([dropped, bad])
    return Rows(total, None if dropped is None else ~dropped)


def common_length(columns: list[Column]) -> int:
    """The number of rows, which must be the same in all."""
    first = columns[0]
    for column in columns:
        if len(column.values) != len(first.values):
            raise InputError(
                f"{column.name} has {len(column.values):,} rows but {first.name} has "
                f"{len(first.values):,}; give one value a row"
            )
    return len(first.values)


def any_of(masks: list[np.ndarray | None]) -> np.ndarray | None:
    """The union of row masks, where None stands for no row."""
    used = [mask for mask in masks if mask is not None and mask.any()]
    return np.logical_or.reduce(used) if used else None


def for_kernel(values: np.ndarray) -> np.ndarray:
    """``values`` in the one layout that kernels are compiled for."""
    flags = values.flags  # asking a broadcast array whether it is writeable gives a warning
    return values if flags.c_contiguous and flags.carray else np.array(values, order="C")


def optional(read: Callable[[str, Any], Column], name: str, data: Any) -> Column | None:
    """``read(name, data)``, for an argument that may be None."""
    return None if data is None else read(name, data)


def one_or_each(name: str, data: Any, like: Column) -> Column | None:
    """An optional column that goes with ``like``, for which one number stands for all rows."""
    if data is None:
        return None
    parts = unpack(name, data)
    if not parts.values.ndim:
        value = setting(name, parts, parts.unit)
        return Column(name, np.full(len(like.values), value), unit=parts.unit)
    column = numbers(name, parts)
    common_length([like, column])
    return column


def one_or_each_in(name: str, data: Any, like: Column, unit: Unit | None) -> Column | None:
    """`one_or_each`, converted to ``unit``."""
    column = one_or_each(name, data, like)
    return None if column is None else column.to(unit)


def numbers(name: str, data: Any) -> Column:
    """One real number a row, as float64."""
    values, null, unit = unpack(name, data)
    return _one_a_row(Column(name, _as_float(name, values, null), null, unit))


def weights(name: str, data: Any) -> Column:
    """One weight a row, none of them negative."""
    column = numbers(name, data)
    if np.count_nonzero(negative := column.values < 0):
        negative &= np.isfinite(column.values)
        column.refuse(negative, "is negative", "weights must be zero or more")
    return column


def times(name: str, data: Any) -> Column:
    """One time a row. `~astropy.time.Time` and ``datetime64`` become days since the earliest."""
    if is_astropy_time(data) and data.size:
        data = (data - data.min()).to("day") if data.ndim else data.jd
    values, null, unit = unpack(name, data)
    if values.dtype.kind == "M":
        values = values + np.timedelta64(0, "D")  # months and years have no fixed length
    if values.dtype.kind in "Mm":
        null = np.isnat(values) | (False if null is None else null)
        start = values[~null].min() if not null.all() else np.zeros((), values.dtype)
        values = (values - start) / np.timedelta64(1, "D")
    return _one_a_row(Column(name, _as_float(name, values, null), null, unit))


def degrees(name: str, data: Any) -> Column:
    """One angle a row, in degrees."""
    column = numbers(name, data)
    if column.unit is None:
        return column
    from astropy.units import deg

    return column.to(deg)


def declinations(name: str, data: Any) -> Column:
    """One latitude a row, in degrees."""
    column = degrees(name, data)
    beyond = (np.abs(column.values) > 90) & np.isfinite(column.values)
    column.refuse(beyond, "is beyond ±90°", "check that ra and dec are not swapped")
    return column


def flags(name: str, data: Any) -> Column:
    """One boolean a row; 0 and 1 will do."""
    values, null, _ = unpack(name, data)
    column = _one_a_row(Column(name, values, null))
    if values.dtype != bool:
        if values.dtype.kind not in "iuf":
            raise InputError(f"{name} must be boolean; build it by a comparison, as in flag == '<'")
        column.refuse(
            (values != 0) & (values != 1),
            "is neither true nor false",
            "build it by a comparison, as in flag == -1",
        )
    return replace(column, values=values.astype(bool, copy=False))


def labels(name: str, data: Any) -> Column:
    """One label a row: integers or text, kept exact."""
    values, null, _ = unpack(name, data)
    column = _one_a_row(Column(name, values, null))
    if values.dtype.kind == "f":
        column.refuse(
            np.isfinite(values) & (np.abs(values) > 2.0 ** (np.finfo(values.dtype).nmant + 1)),
            "is a float too large to be an exact id",
            "read the column as integers or text",
        )
    elif values.dtype.kind not in "biuUST":
        raise InputError(f"{name} must be all 64-bit integers or all text; got {values.dtype}")
    if values.dtype.kind == "S":
        values = np.strings.decode(values, "utf-8", "backslashreplace")
    elif not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    return replace(column, values=values)


def points(name: str, data: Any, *, dimensions: Collection[int] | None = None) -> Column:
    """One point a row, as ``(n, d)`` float64. A plain column is ``n`` points on a line."""
    parts = table_columns(data)
    if parts is None:
        values, null, unit = unpack(name, data)
        values = _as_float(name, values, null)
    else:
        axes = [numbers(name, part) for part in parts]
        if len({axis.unit is None for axis in axes}) != 1:
            raise InputError(f"{name} needs columns that all have a unit, or none; check them")
        unit, null = axes[0].unit, any_of([axis.null for axis in axes])
        values = np.column_stack([axis.to(unit).values for axis in axes])
    if values.ndim == 1:
        values = values[:, np.newaxis]
    if (
        values.ndim != 2
        or not values.shape[1]
        or (dimensions and values.shape[1] not in dimensions)
    ):
        shapes = " or ".join(f"(n, {d})" for d in dimensions or "d")
        raise InputError(
            f"{name} must have shape {shapes}, one point a row; got {values.shape}. "
            "Join coordinates with np.column_stack"
        )
    if null is not None and null.ndim == 2:
        null = np.asarray(null.any(axis=1))
    return Column(name, values, null, unit)


def setting(name: str, data: Any, unit: Unit | None = None) -> np.ndarray:
    """An option made of numbers (edges, radii, a length), finite, and copied into ``unit``."""
    values, null, given = unpack(name, data)
    values = np.array(convert(name, _as_float(name, values, null), given, unit), order="C")
    if (null is not None and null.any()) or np.count_nonzero(np.isfinite(values)) < values.size:
        raise InputError(f"{name} holds a masked, NaN or infinite value; give finite numbers")
    return values


def angle_setting(name: str, data: Any) -> np.ndarray:
    """An option made of angles, in degrees."""
    if unpack(name, data).unit is None:
        return setting(name, data)
    from astropy.units import deg

    return setting(name, data, deg)


def _as_float(name: str, values: np.ndarray, null: np.ndarray | None) -> np.ndarray:
    if values.dtype.kind in "biuf":
        return values.astype(np.float64, copy=False)
    present = values.ravel() if null is None else values[~null].ravel()
    for item in present:
        if not isinstance(item, int | float | Decimal):
            raise InputError(
                f"{name} must hold real numbers, but holds {str(item)[:40]!r} "
                f"({type(item).__name__}); convert it to floats"
            )
    return values.astype(np.float64) if present.size else np.zeros(values.shape)


def _one_a_row(column: Column) -> Column:
    if column.values.ndim != 1:
        raise InputError(
            f"{column.name} must be one-dimensional, one value a row; got shape "
            f"{column.values.shape}. Pass a single column"
        )
    return column
