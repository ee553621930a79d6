"""Find the highest summits on each star's grid: in float32 where that pays, or else in float64."""

from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from fastastro._core.parallel import run_chunks, spans_by_cost
from fastastro._kernels import nufft, simd
from fastastro._kernels.lomb_scargle import rough
from fastastro._kernels.periods.screen import Grids, Room, Summits, screen
from fastastro._kernels.periods.stars import curve_of
from fastastro.timeseries.climbing import Tops
from fastastro.timeseries.grids import Grid
from fastastro.timeseries.peaks import ranked, summits
from fastastro.timeseries.periods.batch import Batch, offsets_of
from fastastro.timeseries.spectrum import (
    PLACE_COST,
    ROW_COSTS,
    Scratch,
    Spectrum,
    block_cost,
    direct_cost,
)

_STRETCH_COST, _BRIEF_COST = 1e7, 1e5  # nanoseconds
_FEWEST_A_STRETCH = 32
_LEAST_ROWS = 16
_MOST_SAMPLES_A_PEAK = 30  # with more, float32 cannot tell which of two neighbours is higher


def screening_plan(
    n_points: np.ndarray, n_bands: np.ndarray, grids: Grids
) -> tuple[np.ndarray, np.ndarray]:
    """For each star, the rows of its transforms (0 for direct sums) and their cost in ns.

    This is `cheapest_method` for all stars at once, since a loop would keep other threads waiting.
    """
    points: Any = n_points // n_bands
    costs = [grids.size * direct_cost(points)]
    for rows in ROW_COSTS:
        blocks = -(-grids.size // _block_size(n_points, rows))
        cost = blocks * block_cost(points, rows) + points * PLACE_COST
        costs.append(np.where(grids.step > 0, cost, np.inf))
    return np.array([0, *ROW_COSTS])[np.argmin(costs, axis=0)], np.min(costs, axis=0) * n_bands


def _block_size(n_points: np.ndarray, rows: int) -> np.ndarray:
    """Long curves stay in float64: the direct fits that follow float32 would cost what it saves."""
    sizes = nufft.block_size(rows, np.float32), nufft.block_size(rows)
    return np.where(n_points <= rough.MOST_POINTS, *sizes)


def highest_summits(
    batch: Batch, grids: Grids, which: np.ndarray, scratch: Scratch, count: int, share: float
) -> Tops:
    """The ``count`` highest on the grid that reach ``share`` of the highest."""
    rows, cost = screening_plan(batch.n_points, batch.n_bands, grids)

    def screened(stars: np.ndarray, rows: int, roughly: bool) -> tuple[np.ndarray, np.ndarray]:
        block = np.maximum(_block_size(batch.n_points[stars], rows), _FEWEST_A_STRETCH)
        stretches, first = _stretches(stars, grids.size[stars], cost[stars], block)
        frequency, power = np.full((2, len(stretches), count), -1.0)

        def fill(span: tuple[int, int]) -> None:
            part = slice(*span)
            found = Summits(frequency[part], power[part], share, np.zeros(span[1] - span[0], bool))
            if roughly:
                _screen_roughly(batch, grids, stretches[part], rows, scratch, found)
            for row in np.flatnonzero(~found.settled):
                best, height = _precise_summits(batch, grids, stretches[part][row], scratch, share)
                found.frequency[row, : len(best)], found.power[row] = best[:count], -1
                found.power[row, : len(best)] = height[:count]

        each = np.repeat(cost[stars] / np.diff(first), np.diff(first))
        run_chunks(fill, spans_by_cost(each, _STRETCH_COST), batch.workers)
        return _merged(frequency, power, first)

    frequency, power = np.empty((2, len(which), count))
    suited = _suits_float32(batch, grids, cost)[which]
    for size, roughly in set(zip(rows[which].tolist(), suited.tolist())):
        alike = (rows[which] == size) & (suited == roughly)
        frequency[alike], power[alike] = screened(which[alike], size, roughly)
    kept = power >= share * power[:, :1]
    return Tops(np.where(kept, frequency, np.nan), np.where(kept, power, -np.inf))


def _suits_float32(batch: Batch, grids: Grids, cost: np.ndarray) -> np.ndarray:
    """Which stars are worth the attempt. A brief one loses little if it fails."""
    peaks_a_step = grids.step * batch.over_bands(batch.stars.numbers[:, 1], np.maximum)
    dense = (grids.step > 0) & (peaks_a_step * _MOST_SAMPLES_A_PEAK < 1) & (cost > _BRIEF_COST)
    return (batch.n_points <= rough.MOST_POINTS) & ~dense


def _screen_roughly(
    batch: Batch, grids: Grids, stretches: np.ndarray, rows: int, scratch: Scratch, found: Summits
) -> None:
    work = scratch.workspace(rows or _LEAST_ROWS, rough.make_workspace)
    longest = int(np.diff(stretches[:, 1:]).max()) + 2
    spectra = simd.aligned_zeros((2, longest + -longest % rough.ROUGH_LANES), np.float32)
    room = Room(spectra, np.empty(longest, np.int32))
    screen(batch.stars, grids, stretches, work, rows > 0, room, found)


def _precise_summits(
    batch: Batch, grids: Grids, stretch: np.ndarray, scratch: Scratch, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies and powers of a stretch's summits, the highest first, all in float64."""
    (star, start, stop), stars = stretch.tolist(), batch.stars
    lowest, highest, size, step = (column[star].item() for column in grids[:-1])
    grid = Grid(lowest, highest, size, step, grids.given if len(grids.given) else None)
    first, last = max(start - 1, 0), min(stop + 1, grid.size)
    bands = range(stars.first_band[star], stars.first_band[star + 1])
    spectra = (Spectrum(curve_of.py_func(stars, band), grid, 1) for band in bands)
    parts = (
        spectrum.between(first, last, scratch) * share_of_band
        for spectrum, share_of_band in zip(spectra, stars.share[bands])
    )
    power = reduce(iadd, parts)
    indices = summits(power, share)
    indices = indices[(start <= first + indices) & (first + indices < stop)]
    return ranked(grid.at(first + indices), np.minimum(power[indices], 1))


def _stretches(
    stars: np.ndarray, size: np.ndarray, cost: np.ndarray, block: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Cut grids into ``(star, start, stop)``, so that no spectrum need be held whole.

    With its two neighbours, a stretch is whole blocks. The second array is each star's first.
    """
    length = np.ceil(size * _STRETCH_COST / cost / block).astype(np.int64) * block - 2
    counts = -(-size // length)
    first, owner = offsets_of(counts), np.repeat(np.arange(len(stars)), counts)
    start = (np.arange(len(owner)) - first[owner]) * length[owner]
    stop = np.minimum(start + length[owner], size[owner])
    return np.column_stack([stars[owner], start, stop]), first


def _merged(
    frequency: np.ndarray, power: np.ndarray, first: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The highest summits of each star, from those of its stretches."""
    for star in np.flatnonzero(np.diff(first) > 1):
        its = slice(first[star], first[star + 1])
        best = np.array(ranked(frequency[its].ravel(), power[its].ravel()))
        frequency[its.start], power[its.start] = best[:, : power.shape[1]]
    return frequency[first[:-1]], power[first[:-1]]
