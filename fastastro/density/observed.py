"""Read the rows of a density estimate."""

from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import unit_power
from fastastro.density.deconvolution import FARTHEST_OUT
from fastastro.density.sample import Sample, weighted_sample
from fastastro.density.walls import Walls


def read_observed(
    data: inputs.Column,
    weights: Any,
    errors: Any,
    walls: Walls,
    nan_policy: inputs.NanPolicy,
    workers: int | None,
) -> tuple[Sample, np.ndarray | None]:
    """The usable rows, and the error of each of them; None if all are exact."""
    weights = inputs.optional(inputs.weights, "weights", weights)
    errors = inputs.one_or_each_in("errors", errors, data, unit_power(data.unit, 1))
    rows = inputs.usable_rows(data, weights, errors, nan_policy=nan_policy)
    rows.refuse_huge(data)
    points, weights = rows.take(data), rows.take(weights)
    if not len(points):
        raise InputError("data has no usable rows; give at least one")
    sample = weighted_sample(points, weights, workers)
    if errors is None and not walls.exist:
        return sample, None
    has_weight = np.ones(len(points), bool) if weights is None else weights / weights.max() > 0
    used = rows.restore(has_weight, False)
    if errors is not None:
        errors.refuse(used & (errors.values < 0), "is negative", "mask it if it is a placeholder")
        inputs.Rows(rows.total, used).refuse_huge(errors)
    if errors is None or not errors.values[used].any():
        outside = walls.outside(data.values) & used
        data.refuse(outside, "is outside bounds", "widen the bounds, or mask such rows")
        return sample, None
    x, sigma = data.values[used, 0], errors.values[used]
    beyond = np.maximum(walls.low - x, x - walls.high) > FARTHEST_OUT * sigma
    data.refuse(
        inputs.Rows(rows.total, used).restore(beyond, False),
        f"is more than {FARTHEST_OUT} errors outside bounds",
        "widen the bounds, or mask such rows",
    )
    weights = np.ones(len(x)) if weights is None else weights[has_weight] / weights.max()
    order = np.lexsort([sigma, weights, x])
    return Sample(x[order, np.newaxis], weights[order]), sigma[order]
