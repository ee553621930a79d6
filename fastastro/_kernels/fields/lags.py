"""Sum what a variogram or a correlogram needs over the pairs in each bin of separation.

A weighted pair count would give the squared differences only as ``Σ (a² + b²) - 2 Σ a b``, which
cancels for a smooth field. So this walk takes the differences themselves, in one pass.
"""

from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.pairs.bins import slot_of
from fastastro._kernels.pairs.job import Job, Meeting, after, separations_of
from fastastro._kernels.pairs.separations import list_within_reach, node_bounds, squared_separations
from fastastro._kernels.simd import LANES
from fastastro._kernels.tree import LEAF_SIZE

N_TERMS = 4
COUNTS, SEPARATIONS, DIFFERENCES, PRODUCTS, SQUARED_COUNTS = range(N_TERMS + 1)
_ROWS, _PAIRS = LEAF_SIZE + LANES, LEAF_SIZE * LEAF_SIZE


@kernel
def sum_lags(
    job: Job,
    values: np.ndarray,
    robust: bool,
    leaves: np.ndarray,
    budget: int,
    by_point: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Add the pairs of ``leaves`` to ``sums``, and give the number of leaves that the budget did.

    Differences are squared, or if ``robust`` rooted. Both trees are the same. Unless ``job.auto``
    each pair is met from both ends, and `SQUARED_COUNTS` then sums the square of each point's
    count. ``by_point`` is zeroed scratch, ``(bins, N_TERMS, LEAF_SIZE)``.
    """
    for done, leaf in enumerate(leaves):
        if budget <= 0:
            return done
        node = leaf if job.auto else 0
        while node < len(job.others.start):
            nearest, farthest = node_bounds(job, leaf, node)
            if nearest < job.bins.reach and farthest >= job.bins.squared[0]:
                if job.others.left[node]:
                    node += 1  # its first child
                    continue
                first = max(slot_of(job.bins, nearest), 1)
                last = min(slot_of(job.bins, farthest), len(by_point))
                _meet(job, values, robust, Meeting(node, leaf, first, last), by_point)
                budget -= 3 + last - first
            node = after(job.others, node)
        _bank(by_point, sums)
    return len(leaves)


@helper
def _meet(
    job: Job, values: np.ndarray, robust: bool, meeting: Meeting, by_point: np.ndarray
) -> None:
    """Add the pairs of two leaves to the points of ``meeting.node``, a vector of those at a time.

    Two leaves span few bins, so a masked pass for each is quicker than a scatter.
    """
    rows, squared = simd.stack_array(_ROWS, np.int64), simd.stack_array(_PAIRS, np.float64)
    separations, terms = simd.stack_array(_PAIRS, np.float64), simd.stack_array(_PAIRS, np.float64)
    n_pairs = LEAF_SIZE * _list_pairs(job, meeting, rows, squared)
    for lane in range(0, LEAF_SIZE, LANES):
        own = simd.load(values, job.others.start[meeting.node] + lane)
        for at in range(lane, n_pairs, LEAF_SIZE):
            simd.store(separations, at, separations_of(simd.load(squared, at), job.measure))
            step = own - _value_of(values, rows, at)
            simd.store(terms, at, simd.sqrt(abs(step)) if robust else step * step)
        for slot in range(meeting.first_slot, meeting.last_slot + 1):
            low, high = job.bins.squared[slot - 1], job.bins.squared[slot]
            count = apart = differences = partners = simd.splat(0.0)
            for at in range(lane, n_pairs, LEAF_SIZE):
                some = simd.load(squared, at)
                inside = (some >= low) & (some < high)
                count += simd.where(inside, 1.0, 0.0)
                apart += simd.where(inside, simd.load(separations, at), 0.0)
                differences += simd.where(inside, simd.load(terms, at), 0.0)
                partners += simd.where(inside, _value_of(values, rows, at), 0.0)
            place = (slot - 1) * N_TERMS * LEAF_SIZE + lane
            _add(by_point, place + COUNTS * LEAF_SIZE, count)
            _add(by_point, place + SEPARATIONS * LEAF_SIZE, apart)
            _add(by_point, place + DIFFERENCES * LEAF_SIZE, differences)
            _add(by_point, place + PRODUCTS * LEAF_SIZE, own * partners)


@helper
def _list_pairs(job: Job, meeting: Meeting, rows: np.ndarray, squared: np.ndarray) -> int:
    """List the rows in reach, and each one's squared separations from the node; count the rows."""
    start, lanes = job.others.start[meeting.node], simd.lane_numbers(np.float64, LEAF_SIZE)
    n_rows = list_within_reach(job, meeting, rows)
    for k in range(n_rows):
        some = squared_separations(job, rows[k], start, False)
        if meeting.leaf == meeting.node:
            left_out = lanes >= rows[k] - start if job.auto else lanes == rows[k] - start
            some = simd.where(left_out, np.inf, some)
        simd.store(squared, k * LEAF_SIZE, some)
    return n_rows


@helper(inline=True)
def _value_of(values: np.ndarray, rows: np.ndarray, pair: int) -> float:
    return values[np.uint64(rows[np.uint64(pair) // np.uint64(LEAF_SIZE)])]


@helper(inline=True)
def _add(by_point: np.ndarray, place: int, terms: Any) -> None:
    simd.store(by_point, place, simd.load(by_point, place) + terms)


@helper(inline=True)
def _bank(by_point: np.ndarray, sums: np.ndarray) -> None:
    """Move a leaf's sums into the totals."""
    for index in range(len(by_point)):
        for term in range(N_TERMS):
            place = (index * N_TERMS + term) * LEAF_SIZE
            found = simd.load(by_point, place, LEAF_SIZE)
            simd.store(by_point, place, simd.splat(0.0, LEAF_SIZE))
            sums[term, index] += simd.total(found)
            if term == COUNTS:
                sums[SQUARED_COUNTS, index] += simd.total(found * found)
