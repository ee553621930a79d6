"""Take each leaf through the other tree, and count what it meets."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.pairs.bins import slot_of
from fastastro._kernels.pairs.job import (
    UNMEASURED,
    Job,
    Meeting,
    Tally,
    Weights,
    after,
    separations_of,
    size_of,
)
from fastastro._kernels.pairs.lookup import bank_recent, look_up
from fastastro._kernels.pairs.screen import screen
from fastastro._kernels.pairs.separations import node_bounds


@kernel
def count_pairs(
    job: Job, weights: Weights, leaves: np.ndarray, roots: np.ndarray, budget: int, tally: Tally
) -> int:
    """Add the pairs of ``leaves`` to the tally, a row for each of the ``roots`` of ``others``.

    It stops early, between two leaves, once it has held ``budget`` meetings, and gives the number
    of leaves done. No leaf or root may be empty.
    """
    plain = not len(weights.points) and job.measure == UNMEASURED
    for done, leaf in enumerate(leaves):
        if budget <= 0:
            return done
        for index, root in enumerate(roots):
            row = Tally(
                tally.counts[index], tally.sums[index], tally.recent, tally.recent_separations
            )
            # Within one tree a leaf meets itself and the nodes after it, so each pair is met once.
            node = leaf if job.auto and leaf > root else root
            end, budget_before = after(job.others, root), budget
            while node < end:
                nearest, farthest = node_bounds(job, leaf, node)
                if nearest < job.bins.reach:
                    slot = slot_of(job.bins, nearest)
                    alike = _are_alike(job, slot, nearest, farthest)
                    if job.others.left[node] and not alike:
                        node += 1  # its first child
                        continue
                    meeting = Meeting(leaf, node, slot, slot_of(job.bins, farthest))
                    if alike and not (job.auto and node == leaf):
                        _add_whole(job, weights, meeting, nearest, row)
                    elif not (plain and screen(job, meeting, row.counts)):
                        look_up(job, weights, meeting, row)
                    budget -= 1
                node = after(job.others, node)
            if budget < budget_before:
                bank_recent(job, row)
    return len(leaves)


@helper(inline=True)
def _are_alike(job: Job, slot: int, nearest: float, farthest: float) -> bool:
    """Whether the bounds on some pairs tell all that is wanted of them."""
    if job.measure == UNMEASURED or slot == 0:
        return farthest < job.bins.squared[slot]
    return farthest == nearest


@helper(inline=True)
def _add_whole(job: Job, weights: Weights, meeting: Meeting, squared: float, tally: Tally) -> None:
    """Add the pairs of a leaf and a node that are all alike."""
    leaf, node, slot, _ = meeting
    n_pairs = size_of(job.tree, leaf) * size_of(job.others, node)
    weight = weights.nodes[leaf] * weights.other_nodes[node] if len(weights.points) else 0.0
    tally.counts[slot] += n_pairs
    tally.recent[slot, 0, 0] += weight
    if job.measure != UNMEASURED:
        separation = separations_of(simd.splat(squared), job.measure)[0]
        tally.recent_separations[slot, 0, 0] += weight * separation
        tally.recent_separations[slot, 0, 1] += n_pairs * separation
