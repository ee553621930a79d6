"""Find the bin of each pair of two leaves in float64: for weights, and where keys do not suit."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.bins import cells_of, slot_in_cell
from fastastro._kernels.pairs.job import COPIES, Job, Meeting, Tally, Weights
from fastastro._kernels.pairs.separations import list_within_reach, squared_separations, wraps
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.compress import compress
from fastastro._kernels.tree import LEAF_SIZE

_ROWS = LEAF_SIZE + LANES
_PAIRS = LEAF_SIZE * LEAF_SIZE + LANES


@helper
def look_up(job: Job, weights: Weights, meeting: Meeting, tally: Tally) -> None:
    """Add the pairs of two leaves to the tally."""
    squared, products = simd.stack_array(_PAIRS, np.float64), simd.stack_array(_PAIRS, np.float64)
    n_pairs = _list_pairs(job, weights, meeting, squared, products)
    # Pairs past the last bin round the list up to whole vectors.
    simd.store(squared, n_pairs, simd.splat(job.bins.reach))
    simd.store(products, n_pairs, simd.splat(0.0))
    cells = simd.stack_array(_PAIRS, np.int64)
    for pair in range(0, n_pairs, LANES):
        simd.store(cells, pair, cells_of(job.bins, simd.load(squared, pair)))
    for first in range(0, n_pairs, COPIES):
        for copy in range(COPIES):
            at = np.uint64(first + copy)
            slot = slot_in_cell(job.bins, squared[at], cells[at])
            tally.counts[slot, copy] += 1
            if len(weights.points):
                tally.recent[slot, copy] += products[at]


@helper(inline=True)
def _list_pairs(
    job: Job, weights: Weights, meeting: Meeting, squared: np.ndarray, products: np.ndarray
) -> int:
    """List the squared separation of each pair in reach, and its weight if any; count them."""
    rows, row = simd.stack_array(_ROWS, np.int64), simd.stack_array(LEAF_SIZE, np.float64)
    start, wrap = job.others.start[meeting.node], wraps(job, meeting)
    weighted = len(weights.points) > 0
    n_pairs = 0
    for k in range(list_within_reach(job, meeting, rows)):
        separations = squared_separations(job, rows[k], start, wrap)
        if job.auto and meeting.leaf == meeting.node:
            later = simd.lane_numbers(np.float64, LEAF_SIZE) > rows[k] - start
            separations = simd.where(later, separations, np.inf)
        simd.store(row, 0, separations)
        weight = weights.points[rows[k]] if weighted else 0.0
        for part in range(LEAF_SIZE // LANES):
            some = simd.load(row, part * LANES)
            within = some < job.bins.reach
            simd.store(squared, n_pairs, compress(some, within))
            if weighted:
                product = weight * simd.load(weights.other_points, start + part * LANES)
                simd.store(products, n_pairs, compress(product, within))
            n_pairs += simd.count(within)
    return n_pairs
