"""Turnbull's estimator, for limits in both directions."""

import numpy as np

from fastastro._core.parallel import run_chunks, spans_by_cost
from fastastro._kernels.kaplan_meier import Curves
from fastastro._kernels.turnbull import Cells, Search, Spread, cells, errors, solve
from fastastro.survival.curves import Fitted, empty_curves, normal_deviate, product_limit, trimmed
from fastastro.survival.sample import Sample

_CELLS_A_CHUNK = 1 << 13
_MOST_STEPS = 1000


def turnbull(sample: Sample, confidence_level: float | None, workers: int | None) -> Fitted:
    """One curve for each group, with a band if there is a ``confidence_level``."""
    count, rows = len(sample.sizes), len(sample.times)
    found = Cells(np.zeros(count + 1, np.int64), *np.zeros((7, rows)))
    cells.find_cells(sample.times, sample.cuts, found)
    _find_masses(found, workers)
    spread = Spread(*np.empty((2, found.offsets[-1])))
    errors.find_spread(found, spread)

    room = rows + count + int(np.count_nonzero(found.mass[found.detections == 0]))
    curves, links = empty_curves(count, room), np.empty(room)
    cells.write_steps(sample.times, sample.cuts, found, spread, curves, links)
    if confidence_level is not None:
        cells.add_band(curves, normal_deviate(confidence_level))
        _restore_one_way_bands(sample, curves, confidence_level, workers)
    ends = curves.time[np.array([curves.offsets[:-1] + 1, curves.offsets[1:] - 1])]
    mean, error = np.empty((2, count))
    errors.restricted_means(found, spread, ends, mean, error)
    return Fitted(trimmed(curves), mean, error, links)


def _restore_one_way_bands(
    sample: Sample, curves: Curves, confidence_level: float, workers: int | None
) -> None:
    """Give each group with one kind of limit, or none, the band that it would have alone."""
    for direction, groups in sample.one_way_groups().items():
        if not len(groups):
            continue
        alone = sample.one_way(groups, direction, workers)
        own = product_limit(alone.times, alone.cuts, confidence_level, workers).curves
        lengths = np.diff(own.offsets)
        place = np.arange(len(own.time)) - own.offsets[:-1].repeat(lengths)
        if direction == "lower":
            steps = curves.offsets[groups].repeat(lengths) + place
            curves.low[steps], curves.high[steps] = own.low, own.high
        else:  # that curve is the cdf, from the top down, and is open below its last value
            steps = curves.offsets[groups + 1].repeat(lengths) - 1 - place
            curves.low[steps], curves.high[steps] = 1 - own.high, 1 - own.low
            curves.high[curves.offsets[groups]] = 1


def _find_masses(found: Cells, workers: int | None) -> None:
    sizes = np.diff(found.offsets)
    by_cell = np.zeros((6, found.offsets[-1]))
    search = Search(np.empty(len(sizes)), np.empty(len(sizes), bool), *by_cell)
    solve.begin(found, search)

    def settle(span: tuple[int, int]) -> None:
        for _ in range(_MOST_STEPS):
            if search.settled[slice(*span)].all():
                return
            solve.advance(found, search, *span)
        raise RuntimeError("Turnbull's estimator did not converge; please report these data")

    run_chunks(settle, spans_by_cost(sizes, _CELLS_A_CHUNK), workers)
