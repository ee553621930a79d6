"""Ripley's K of many patterns in one call."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.groups import NOT_FINITE, OK, grouped_rows
from fastastro._core.inputs import NanPolicy
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.spatial.patterns.estimator import Choices, besag_l
from fastastro.spatial.patterns.pattern import Patterns, read_radii
from fastastro.spatial.patterns.ripley_result import RipleyK
from fastastro.spatial.patterns.window import window_shape
from fastastro.spatial.patterns.window_shape import Window

_STATUSES = np.array(
    [OK, NOT_FINITE, "fewer than 2 rows", "intensity not above zero", "point outside the window"]
)


def k_of_groups(
    points: Any,
    radii: Any,
    window: Any,
    intensity: Any,
    labels: Any,
    choices: Choices,
    nan_policy: NanPolicy,
    workers: int | None,
) -> RipleyK:
    """`ripley_k` with ``groups``."""
    column = inputs.points("points", points, dimensions=(2, 3))
    densities = inputs.optional(inputs.numbers, "intensity", intensity)
    groups = grouped_rows(inputs.labels("groups", labels), column, densities, nan_policy=nan_policy)
    unit, dimensions = column.unit, column.values.shape[1]
    radii = read_radii(radii, unit)
    patterns = Patterns(groups.take(column), groups.offsets, groups.take(densities))
    k, faults = np.full((len(groups), len(radii)), np.nan), np.zeros(len(groups), int)
    areas = np.empty(len(groups))

    def fill(rows: slice, some: Patterns, shape: Window) -> None:
        areas[rows] = shape.area
        faults[rows] = _faults(some, groups.spoiled[rows], shape, workers)
        good, estimator = faults[rows] == 0, choices.estimator(shape, radii, workers)
        k[rows][good] = estimator.k(some.choose(good), None, radii, workers)

    if isinstance(window, Mapping):
        shapes = [_window_of(label, window, unit, dimensions) for label in groups.labels.tolist()]
        for index, shape in enumerate(shapes):
            fill(slice(index, index + 1), patterns.only(index), shape)
    else:
        fill(slice(None), patterns, window_shape(window, unit, dimensions))
    length, area = unit_power(unit, 1), unit_power(unit, dimensions)
    return RipleyK(
        groups.labels,
        with_unit(radii, length),
        with_unit(k, area),
        with_unit(besag_l(k, dimensions), length),
        choices.correction,
        groups.sizes,
        with_unit(areas, area),
        _STATUSES[faults],
    )


def _window_of(label: Any, windows: Mapping, unit: Unit | None, dimensions: int) -> Window:
    if label not in windows:
        raise InputError(f"window has no entry for group {label!r}; give one for every label")
    try:
        return window_shape(windows[label], unit, dimensions)
    except InputError as error:
        raise InputError(f"for group {label!r}, {error}") from None


def _faults(
    patterns: Patterns, spoiled: np.ndarray, window: Window, workers: int | None
) -> np.ndarray:
    """Each pattern's place in the list of statuses."""
    points, offsets, intensity = patterns

    def holds(bad: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(np.flatnonzero(bad), offsets)) > 0

    faults = [
        spoiled,
        np.diff(offsets) < 2,
        holds(np.zeros(0, bool) if intensity is None else intensity <= 0),
        holds(window.clearances(points, workers) < 0),
    ]
    return np.select(faults, [1, 2, 3, 4])
