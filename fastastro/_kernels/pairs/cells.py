"""Find the cell of each pair in a table, and add the pair there.

A pair's *ticket* is one int32 that holds both its cell and its place in the table. Only tickets are
then sifted for the pairs in some bin, which is several times as quick as sifting the tables.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.bins import Bins, slots_of
from fastastro._kernels.pairs.grid import COLUMNS, Grid, Pairs
from fastastro._kernels.pairs.job import COPIES, UNMEASURED, Job, Meeting
from fastastro._kernels.pairs.rulers import read_off
from fastastro._kernels.simd.compress import compress
from fastastro._kernels.tree import LEAF_SIZE

TABLE = LEAF_SIZE * LEAF_SIZE

_FEW_CELLS = 256  # among more, successive pairs seldom share one, and copies only fill the cache
_TINY = np.finfo(float).tiny
# Under this, float32 may not hold μ². Such a pair is in no bin, or else in doubt by its separation.
_LEAST_ROUGH = 1e-31


class Cells(NamedTuple):
    """The pairs found so far, each array as ``(roots, copies, bins, 2)``."""

    pairs: np.ndarray  # their weight and their number
    separations: np.ndarray  # their weighted and their plain s or rp; no roots if unmeasured


def blank_cells(job: Job, grid: Grid, n_roots: int) -> Cells:
    """For Python: cells with no pairs."""
    n_bins = grid.first_ruler.n_bins * grid.second_ruler.n_bins
    shape = (COPIES if n_bins <= _FEW_CELLS else 1, n_bins, 2)
    n_measured = 0 if job.measure == UNMEASURED else n_roots
    return Cells(np.zeros((n_roots, *shape)), np.zeros((n_measured, *shape)))


@helper(inline=True, fastmath=("contract",))
def list_tickets(
    job: Job,
    grid: Grid,
    meeting: Meeting,
    pairs: Pairs,
    size: int,
    n_copies: int,
    tickets: np.ndarray,
) -> int:
    """List the tickets of the pairs that are in some bin, and count them."""
    n_first, n_second = grid.first_ruler.n_bins, grid.second_ruler.n_bins
    lanes = simd.lane_numbers(np.int32, COLUMNS)
    offsets = (lanes & (n_copies - 1)) * (n_first * n_second * TABLE) + lanes
    n_pairs = 0
    for start in range(0, size, COLUMNS):
        rough = simd.load(pairs.rough_first, start, COLUMNS)
        i, first_margins = read_off(grid.first_ruler, rough)
        j, margins = read_off(grid.second_ruler, simd.load(pairs.rough_second, start, COLUMNS))
        if simd.bits((first_margins | margins) < 0):
            if simd.bits(first_margins < 0):
                i = _first_exactly(job.bins, meeting, pairs, start)
            if simd.bits((margins < 0) | (rough < _LEAST_ROUGH)):
                j = _second_exactly(grid, pairs, start)
        inside = (i | j | (n_first - 1 - i) | (n_second - 1 - j)) >= 0
        simd.store(tickets, n_pairs, compress((i * n_second + j) * TABLE + offsets, inside))
        n_pairs += simd.count(inside)
        offsets += COLUMNS
    return n_pairs


@helper(inline=True)
def _first_exactly(bins: Bins, meeting: Meeting, pairs: Pairs, start: int) -> Any:
    """The bins of s or rp, from float64."""
    squared = simd.minimum(simd.load(pairs.first, start, COLUMNS), bins.reach)
    slots = slots_of(bins, squared, meeting.first_slot, meeting.last_slot)
    # Padding lies beyond the meeting's last slot.
    return simd.convert(simd.where(squared < bins.reach, slots, 0), np.int32) - 1


@helper(inline=True)
def _second_exactly(grid: Grid, pairs: Pairs, start: int) -> Any:
    """The bins of μ or π, from float64. Coincident points have μ = 0."""
    squared = simd.load(pairs.along, start, COLUMNS)
    if not grid.cylinder:
        squared /= simd.maximum(simd.load(pairs.first, start, COLUMNS), _TINY)
    squared = simd.minimum(squared, grid.bins.reach)
    return simd.convert(slots_of(grid.bins, squared, 0, len(grid.bins.inverse)), np.int32) - 1


@helper(inline=True)
def add_pairs(
    cells: np.ndarray, tickets: np.ndarray, n_pairs: int, pairs: Pairs, scaled: bool
) -> None:
    """Add each pair's weight and a one to its cell, both times ``pairs.first`` if ``scaled``."""
    is_weight = simd.lane_numbers(np.int64, 2) == 0
    for pair in range(n_pairs):
        ticket = np.uint64(np.uint32(tickets[np.uint64(pair)]))
        at, place = np.int64(ticket // np.uint64(TABLE)) * 2, ticket % np.uint64(TABLE)
        added = simd.where(is_weight, pairs.products[place], 1.0)
        if scaled:
            added *= pairs.first[place]
        simd.store(cells, at, simd.load(cells, at, 2) + added)
