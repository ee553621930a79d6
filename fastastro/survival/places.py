"""Read the places on the axis of values at which a distribution is asked about."""

from dataclasses import replace
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.units import Unit


def read_places(x: Any, unit: Unit | None, name: str = "x") -> np.ndarray:
    """``x``, of any shape, in the unit of the data. It may be infinite."""
    values, null, given = unpack(name, x)
    column = replace(inputs.numbers(name, values.ravel()), unit=given).to(unit)
    if np.isnan(column.values).any() or (null is not None and null.any()):
        raise InputError(f"{name} holds a masked or NaN value; give numbers")
    return column.values.reshape(values.shape)


def read_shares(q: Any) -> np.ndarray:
    """``q``, of any shape, as the probabilities of quantiles."""
    shares = read_places(q, None, "q")
    if ((shares < 0) | (shares > 1)).any():
        raise InputError("q must lie between 0 and 1; give 0.5 for the median")
    return shares


def read_edges(edges: Any, unit: Unit | None) -> np.ndarray:
    """The edges of bins, in the unit of the data."""
    edges = inputs.setting("edges", edges, unit)
    if edges.ndim != 1 or len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise InputError("edges must be two or more ascending numbers, as from np.linspace")
    return edges
