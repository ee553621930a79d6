"""Places in a window: random ones for simulations, and evenly spread ones to measure from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import whole_number
from fastastro._core.parallel import report, report_progress, spans
from fastastro._core.seeds import draw_seeds
from fastastro.spatial.patterns.pattern import Given
from fastastro.spatial.patterns.window_shape import Box, Window

MOST_SIMULATIONS = 10**6
MOST_PROBES = 10**8
_LEAST_FILL = 1e-3
_POINTS_A_CHUNK = 2**16
# The roots of x ** (d + 1) = x + 1. Steps of their inverse powers fill a cube evenly, at any count.
_GOLDEN = {2: 1.324717957244746, 3: 1.2207440846057596}


def simulate(
    measure: Callable[[np.ndarray], np.ndarray],
    window: Window,
    n_points: int,
    count: int,
    size: int,
    rng: Any,
    workers: int | None,
) -> np.ndarray:
    """``measure`` of ``count`` patterns of uniform points, which it takes as ``(some, n, d)``.

    ``size`` is how many places it works on for one pattern.
    """
    generator, dimensions = np.random.default_rng(draw_seeds(rng, 1)), len(window.limits)
    found = []
    for first, last in spans(count, max(_POINTS_A_CHUNK // size, 1)):
        with report_progress(lambda *_: None):  # one bar for all the simulations
            points = _kept_inside(
                window,
                (last - first) * n_points,
                lambda _, many: generator.random((many, dimensions)),
                workers,
            )
            found.append(measure(points.reshape(-1, n_points, dimensions)))
        report("Simulating random patterns", last, count)
    return np.concatenate(found)


def read_probes(
    probes: Any, default: int, like: Given, window: Window, workers: int | None
) -> np.ndarray:
    """The ``probes`` argument: places in the window, or how many to spread over it."""
    if probes is None or np.isscalar(probes):
        count = default if probes is None else probes
        return even_places(
            window, whole_number("probes", count, least=2, most=MOST_PROBES), workers
        )
    column = inputs.points("probes", probes, dimensions=like.points.shape[1:]).to(like.column.unit)
    rows = inputs.finite_rows(column)
    if len(rows) < 2:
        raise InputError(f"probes has {len(rows)} usable rows; give at least 2")
    return Given(column, rows, rows.take(column), None).inside(window, workers).points


def even_places(window: Window, count: int, workers: int | None) -> np.ndarray:
    """A low-discrepancy sequence, which unlike a grid cannot line up with gridded points."""
    dimensions = len(window.limits)
    step = _GOLDEN[dimensions] ** -np.arange(1.0, dimensions + 1)

    def draw(drawn: int, many: int) -> np.ndarray:
        return (0.5 + np.outer(drawn + np.arange(1.0, many + 1), step)) % 1

    return _kept_inside(window, count, draw, workers)


def _kept_inside(
    window: Window, count: int, draw: Callable[[int, int], np.ndarray], workers: int | None
) -> np.ndarray:
    """The first ``count`` places that fall in the window, of those drawn in its bounding box."""
    low, sides = window.limits[:, 0], np.asarray(window.sides)
    fill = window.area / sides.prod()
    if fill < _LEAST_FILL:
        raise InputError(
            f"window fills {fill:.2g} of its bounding box, and must fill {_LEAST_FILL} for places "
            "to be drawn in it; rotate the coordinates to lie along it"
        )
    places, n_drawn, n_kept = np.empty((count, len(low))), 0, 0
    while n_kept < count:
        many = min(int((count - n_kept) / fill) + 16, 4 * _POINTS_A_CHUNK)
        some = low + sides * draw(n_drawn, many)
        if not isinstance(window, Box):
            some = some[window.clearances(some, workers) >= 0]
        some = some[: count - n_kept]
        places[n_kept : n_kept + len(some)] = some
        n_drawn, n_kept = n_drawn + many, n_kept + len(some)
    return places
