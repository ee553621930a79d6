"""Read the covariates of a regression, and bring them to a common size."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import table_columns
from fastastro._core.errors import InputError

_GREATEST = 1e75
_COLLINEAR = 1e-12  # the least eigenvalue of the covariates' correlation matrix


def read_covariates(x: Any) -> inputs.Column:
    """One covariate as a plain column, or several as ``(n, p)``. A table's units may differ."""
    if not (parts := table_columns(x)):
        column = inputs.points("x", x)
        flat = np.ndim(x) == 1
        return inputs.Column("x", column.values[:, 0], column.null, column.unit) if flat else column
    columns = [inputs.numbers("x", part) for part in parts]
    null, units = inputs.any_of([each.null for each in columns]), {each.unit for each in columns}
    values = np.column_stack([each.values for each in columns])
    return inputs.Column("x", values, null, units.pop() if len(units) == 1 else None)


def refuse_extreme(name: str, values: np.ndarray) -> None:
    """Raise if the squares of slopes, which a covariance holds, could overflow or underflow."""
    sizes = np.atleast_1d(np.abs(values).max(axis=0))
    if (extreme := sizes[(sizes > _GREATEST) | ((sizes > 0) & (sizes < 1 / _GREATEST))]).size:
        raise InputError(
            f"{name} reaches {extreme[0]:.3g}, but a regression takes sizes from 1e-75 to 1e75; "
            "mask that value if it is a placeholder, or else use other units"
        )


class Standard(NamedTuple):
    """Covariates of zero mean and unit variance, as ``(n, p)``, and how to undo that."""

    values: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, where: str = "") -> "Standard":
        """Refuses covariates that are constant or collinear; ``where`` names the rows."""
        columns = np.array(np.atleast_2d(x.T), order="C")  # NumPy sums fastest along a row
        refuse_extreme("x", columns.T)
        extent = np.ptp(columns, axis=1)
        if not extent.all():
            which = f"x column {extent.argmin()}" if x.ndim == 2 else "x"
            raise InputError(f"{which} is constant{where}; give a covariate that varies")
        centre = columns.mean(axis=1)
        columns -= centre[:, np.newaxis]
        columns /= extent[:, np.newaxis]  # first, so that squares neither overflow nor underflow
        products = np.einsum("an,bn->ab", columns, columns) / len(x)
        spread = np.sqrt(products.diagonal())
        sizes, directions = np.linalg.eigh(products / np.outer(spread, spread))
        if sizes[0] < _COLLINEAR:
            tied = np.flatnonzero(np.abs(directions[:, 0]) > 1e-4).tolist()
            raise InputError(f"x columns {tied} are collinear{where}; leave one of them out")
        columns /= spread[:, np.newaxis]
        return cls(columns.T, centre, extent * spread)
