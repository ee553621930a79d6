"""The result of `kde`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import table_columns, unpack
from fastastro._core.errors import InputError
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.density.grid import default_places
from fastastro.density.mixture import Mixture


@dataclass(frozen=True, eq=False, repr=False)
class DensityEstimate(PlottableResult):
    """A kernel density estimate.

    ``to_table()`` gives the density on a grid, in the columns ``x`` and ``density``; in more
    dimensions, ``x0``, ``x1``, ... and ``density``.

    Attributes
    ----------
    bandwidth : float, or (d,) array for data in more than one dimension
        The kernel's standard deviation along each axis.
    kernel : str
        The kernel's name.
    n : int
        The number of rows used.
    cv_bandwidths, cv_scores : array
        Each bandwidth that cross-validation tried, ascending, and its score, of which lower is
        better. Both are empty if the bandwidth was chosen otherwise.
    """

    bandwidth: Any
    kernel: str
    n: int
    cv_bandwidths: Any = field(repr=False)
    cv_scores: np.ndarray = field(repr=False)
    _mixture: Mixture
    _unit: Unit | None
    _nan_policy: inputs.NanPolicy

    _drawn_by = "density.draw_density"

    @property
    def covariance(self) -> Any:
        """The kernel's ``(d, d)`` covariance matrix, which `kde` takes as a bandwidth."""
        widths, correlation = self._mixture.ellipsoid
        return with_unit(correlation * np.outer(widths, widths), unit_power(self._unit, 2))

    def pdf(self, x: Any) -> Any:
        """The density at ``x``, within a relative 1e-8 of the sum over all points.

        ``x`` has shape ``(..., d)`` or, in one dimension, any shape. A masked entry gives NaN.
        """
        unit = unit_power(self._unit, -self._mixture.shape.dimensions)
        return with_unit(np.exp(self.logpdf(x)), unit)

    def logpdf(self, x: Any) -> Any:
        """The natural log of `pdf`, in plain numbers. It stays right where `pdf` underflows."""
        if self._is_plain(x):
            return self._mixture.log_density(x)
        places, shape = self._read_places(x)
        rows = inputs.usable_rows(places, nan_policy=self._nan_policy)
        log_density = self._mixture.log_density(rows.take(places))
        return rows.restore(log_density, np.nan).reshape(shape)[()]

    def _is_plain(self, x: Any) -> bool:
        """Whether ``x`` needs no reading, which takes longer than a small sample's sums."""
        is_floats = type(x) is np.ndarray and x.dtype == np.float64
        is_points = is_floats and x.shape[1:] == (self._mixture.shape.dimensions,)
        return is_points and np.count_nonzero(np.isfinite(x)) == x.size

    def _read_places(self, x: Any) -> tuple[inputs.Column, tuple[int, ...]]:
        """``x`` as one place a row, and the shape of the answer."""
        d = self._mixture.shape.dimensions
        if table_columns(x) is not None:
            column = inputs.points("x", x, dimensions=[d])
            return column.to(self._unit), (len(column.values),)
        values, null, unit = unpack("x", x)
        if d > 1 and values.shape[-1:] != (d,):
            raise InputError(
                f"x must have shape (..., {d}), one point a row; got {values.shape}. "
                "Join coordinates with np.stack(..., axis=-1)"
            )
        flat = values if null is None else np.ma.array(values, mask=null)
        places = inputs.points("x", flat.reshape(-1, d))
        if unit is not None:
            places = inputs.Column("x", places.values, places.null, unit).to(self._unit)
        are_points = d > 1 or (values.ndim > 1 and values.shape[-1] == 1)
        return places, values.shape[:-1] if are_points else values.shape

    def _columns(self) -> dict[str, Any]:
        places = default_places(self._mixture)
        d = places.shape[1]
        names = ["x"] if d == 1 else [f"x{axis}" for axis in range(d)]
        columns = {name: with_unit(axis, self._unit) for name, axis in zip(names, places.T)}
        return {**columns, "density": self.pdf(places[:, 0] if d == 1 else places)}
