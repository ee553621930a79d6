"""Find the bin of each pair of two leaves in float64, where keys do not tell enough."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.bins import BATCH, slots_of
from fastastro._kernels.pairs.job import (
    COPIES,
    SEPARATIONS,
    UNMEASURED,
    WEIGHTED_SEPARATIONS,
    WEIGHTS,
    Job,
    Meeting,
    Tally,
    Weights,
    separations_of,
)
from fastastro._kernels.pairs.separations import list_within_reach, squared_separations, wraps
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.compress import compress
from fastastro._kernels.tree import LEAF_SIZE

_ROWS = LEAF_SIZE + LANES
_PAIRS = LEAF_SIZE * LEAF_SIZE + BATCH


@helper
def look_up(job: Job, weights: Weights, meeting: Meeting, tally: Tally) -> None:
    """Add the pairs of two leaves to the tally's recent ones."""
    squared, products = simd.stack_array(_PAIRS, np.float64), simd.stack_array(_PAIRS, np.float64)
    n_pairs = _list_pairs(job, weights, meeting, squared, products)
    # The list is rounded up to whole batches with pairs that go to slot 0, which is in no bin.
    simd.store(squared, n_pairs, simd.splat(0.0, BATCH))
    simd.store(products, n_pairs, simd.splat(0.0, BATCH))
    places = simd.stack_array(_PAIRS, np.int64)
    copies = simd.lane_numbers(np.int64, BATCH) & (COPIES - 1)
    for first in range(0, n_pairs, BATCH):
        some = simd.load(squared, first, BATCH)
        slots = slots_of(job.bins, some, meeting.first_slot, meeting.last_slot)
        simd.store(places, first, 2 * (slots * COPIES + copies))
    simd.store(places, n_pairs, 2 * copies)
    _scatter(tally.recent, places, n_pairs, products, squared, False)
    if job.measure != UNMEASURED:
        for first in range(0, n_pairs, BATCH):
            separations = separations_of(simd.load(squared, first, BATCH), job.measure)
            simd.store(squared, first, separations)
        _scatter(tally.recent_separations, places, n_pairs, products, squared, True)


@helper(inline=True)
def _scatter(
    recent: np.ndarray,
    places: np.ndarray,
    n_pairs: int,
    products: np.ndarray,
    factors: np.ndarray,
    scaled: bool,
) -> None:
    """Add each pair's weight and a one at its place, both times its factor if ``scaled``."""
    is_weight = simd.lane_numbers(np.int64, 2) == 0
    for group in range((n_pairs + COPIES - 1) // COPIES):
        for copy in range(COPIES):
            pair = np.uint64(group * COPIES + copy)
            at, added = places[pair], simd.where(is_weight, products[pair], 1.0)
            if scaled:
                added *= factors[pair]
            simd.store(recent, at, simd.load(recent, at, 2) + added)


@helper(inline=True)
def bank_recent(job: Job, tally: Tally) -> None:
    """Move what `look_up` has found since the last call into the tally's totals."""
    recent = tally.recent
    for slot in range(len(tally.counts)):
        for copy in range(COPIES):
            tally.sums[WEIGHTS, slot] += recent[slot, copy, 0]
            tally.counts[slot] += np.int64(recent[slot, copy, 1])
            recent[slot, copy, 0] = recent[slot, copy, 1] = 0.0
    recent = tally.recent_separations
    for slot in range(len(tally.counts) if job.measure != UNMEASURED else 0):
        for copy in range(COPIES):
            tally.sums[WEIGHTED_SEPARATIONS, slot] += recent[slot, copy, 0]
            tally.sums[SEPARATIONS, slot] += recent[slot, copy, 1]
            recent[slot, copy, 0] = recent[slot, copy, 1] = 0.0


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
            product = simd.splat(0.0)
            if weighted:
                product = weight * simd.load(weights.other_points, start + part * LANES)
                product = compress(product, within)
            simd.store(products, n_pairs, product)
            n_pairs += simd.count(within)
    return n_pairs
