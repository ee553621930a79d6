"""Propose frequencies: the high peaks of each star's Lomb-Scargle periodogram."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans_by_cost
from fastastro._kernels import nufft
from fastastro._kernels.periods.screen import Grids, Summits, joint_power, screen
from fastastro._kernels.simd import LANES
from fastastro.timeseries.climbing import Hills, Tops, highest_apart, polished
from fastastro.timeseries.peaks import SAMPLED_SHARE
from fastastro.timeseries.periods.batch import Batch, offsets_of
from fastastro.timeseries.spectrum import PLACE_COST, ROW_COSTS, Scratch, block_cost, direct_cost

_SUMMITS = 64
_PROPOSED_SHARE = 1 / 3  # a peak below this share of the highest is not worth a closer look
_TIE = 1e-9
_STRETCH_COST = 2e7  # nanoseconds
_FEWEST_A_STRETCH = 32
_LEAST_ROWS = 16


class Proposals(NamedTuple):
    """Each star's highest peak, and a row of candidates from the best down, with NaN for none."""

    frequency: np.ndarray
    power: np.ndarray
    candidates: np.ndarray


def screening_plan(
    n_points: np.ndarray, n_bands: np.ndarray, grids: Grids
) -> tuple[np.ndarray, np.ndarray]:
    """For each star, the rows of its transforms (0 for direct sums) and their cost in ns.

    This is `cheapest_method` for all stars at once, since a loop would keep other threads waiting.
    """
    points: Any = n_points // n_bands
    costs = [grids.size * direct_cost(points)]
    for rows in ROW_COSTS:
        blocks = -(-grids.size // nufft.block_size(rows))
        cost = blocks * block_cost(points, rows) + points * PLACE_COST
        costs.append(np.where(grids.step > 0, cost, np.inf))
    return np.array([0, *ROW_COSTS])[np.argmin(costs, axis=0)], np.min(costs, axis=0) * n_bands


def propose(batch: Batch, grids: Grids, scratch: Scratch, many: bool) -> Proposals:
    """Unless ``many``, the candidates are only those that could have been the highest."""
    share = _PROPOSED_SHARE if many else SAMPLED_SHARE
    which, count = np.arange(len(batch)), _SUMMITS
    summits = _summits(batch, grids, which, scratch, count, share)
    others = summits.frequency
    frequency, power = np.empty((2, len(batch)))
    while True:
        frequency[which], power[which] = _highest(batch, grids, which, summits)
        crowded = summits.height[:, -1] >= SAMPLED_SHARE * summits.height[:, 0]
        if len(grids.given) or not crowded.any():
            break
        which, count = which[crowded], 16 * count  # the highest may not be among those kept
        summits = _summits(batch, grids, which, scratch, count, SAMPLED_SHARE)
    others = np.where(abs(others - frequency[:, None]) > grids.step[:, None], others, np.nan)
    return Proposals(frequency, power, np.column_stack([frequency, others]))


def _highest(batch: Batch, grids: Grids, which: np.ndarray, summits: Tops) -> np.ndarray:
    """On an automatic grid, every summit that could be the highest is polished first."""
    if not len(grids.given):
        close = summits.height >= SAMPLED_SHARE * summits.height[:, :1]
        start = np.where(close, summits.frequency, np.nan)[:, : close.sum(axis=1).max()]
        power = partial(batch.measure, partial(joint_power, batch.stars), which)
        hills = Hills(power, grids.lowest[which, None], grids.highest[which, None])
        summits = polished(hills, start, grids.step[which, None])
    tie = _TIE * summits.height.max(axis=1, keepdims=True)
    return np.hstack(highest_apart(summits, 1, np.zeros(1), tie)).T


def _summits(
    batch: Batch, grids: Grids, which: np.ndarray, scratch: Scratch, count: int, share: float
) -> Tops:
    """The ``count`` highest on the grid that reach ``share`` of the highest."""
    rows, cost = screening_plan(batch.n_points, batch.n_bands, grids)

    def screened(stars: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
        stretches, first = _stretches(stars, grids.size[stars], cost[stars], rows)
        frequency, power = np.full((2, len(stretches), count), -1.0)

        def fill(span: tuple[int, int]) -> None:
            part, work = slice(*span), scratch.workspace(rows or _LEAST_ROWS)
            longest = np.diff(stretches[part, 1:]).max() + 2
            spectra = np.empty((2, longest + -longest % LANES))
            found = Summits(frequency[part], power[part], share)
            screen(batch.stars, grids, stretches[part], work, rows > 0, spectra, found)

        each = np.repeat(cost[stars] / np.diff(first), np.diff(first))
        run_chunks(fill, spans_by_cost(each, _STRETCH_COST), batch.workers)
        return _merged(frequency, power, first)

    frequency, power = np.empty((2, len(which), count))
    for size in set(rows[which].tolist()):
        alike = rows[which] == size
        frequency[alike], power[alike] = screened(which[alike], size)
    kept = power >= share * power[:, :1]
    return Tops(np.where(kept, frequency, np.nan), np.where(kept, power, -np.inf))


def _stretches(
    stars: np.ndarray, size: np.ndarray, cost: np.ndarray, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Cut grids into ``(star, start, stop)``, so that no spectrum need be held whole.

    With its two neighbours, a stretch is whole blocks. The second array is each star's first.
    """
    block = max(nufft.block_size(rows), _FEWEST_A_STRETCH)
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
        best = np.argsort(-power[its], axis=None, kind="stable")[: power.shape[1]]
        frequency[its.start], power[its.start] = frequency[its].take(best), power[its].take(best)
    return frequency[first[:-1]], power[first[:-1]]
