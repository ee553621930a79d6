"""Take each leaf through the other tree, and count what it meets."""

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.pairs.bins import slot_of
from fastastro._kernels.pairs.job import Job, Meeting, Tally, Weights, size_of
from fastastro._kernels.pairs.lookup import bank_recent, look_up
from fastastro._kernels.pairs.screen import screen
from fastastro._kernels.pairs.separations import node_bounds
from fastastro._kernels.tree import LEAF_SIZE, Tree


@kernel
def count_pairs(job: Job, weights: Weights, leaves: np.ndarray, tally: Tally) -> None:
    """Add the pairs of ``leaves`` to the tally. In one tree, a leaf meets only those after it."""
    weighted = len(weights.points) > 0
    for leaf in leaves:
        node = leaf if job.auto else 0
        while True:
            meeting = _next_meeting(job, leaf, node)
            _, node, slot, last_slot = meeting
            if node < 0:
                break
            if slot == last_slot and not (job.auto and node == leaf):
                tally.counts[slot] += size_of(job.tree, leaf) * size_of(job.others, node)
                if weighted:
                    tally.recent[slot, 0, 0] += weights.nodes[leaf] * weights.other_nodes[node]
            elif weighted or not screen(job, meeting, tally.counts):
                look_up(job, weights, meeting, tally)
            node = _after(job.others, node)
        bank_recent(tally)


@kernel
def count_meetings(job: Job, leaves: np.ndarray, meetings: np.ndarray) -> None:
    """Add to ``meetings`` how many nodes each of ``leaves`` meets, which measures its work."""
    for k, leaf in enumerate(leaves):
        node = _next_meeting(job, leaf, leaf if job.auto else 0).node
        while node >= 0:
            meetings[k] += 1
            node = _next_meeting(job, leaf, _after(job.others, node)).node


@helper(inline=True)
def _next_meeting(job: Job, leaf: int, node: int) -> Meeting:
    """From ``node`` on, the first in reach that is a leaf or lies in one slot; else node -1."""
    bins = job.bins
    while node < len(job.others.start):
        nearest, farthest = node_bounds(job, leaf, node)
        if nearest >= bins.reach:
            node = _after(job.others, node)
            continue
        slot = slot_of(bins, nearest)
        if job.others.left[node] == 0 or farthest < bins.squared[slot]:
            return Meeting(leaf, node, np.int64(slot), np.int64(slot_of(bins, farthest)))
        node += 1
    return Meeting(leaf, np.int64(-1), np.int64(0), np.int64(0))


@helper(inline=True)
def _after(tree: Tree, node: int) -> int:
    """The first node past all that are below ``node``, so that the walk needs no stack."""
    return node + 2 * ((size_of(tree, node) + LEAF_SIZE - 1) // LEAF_SIZE) - 1
