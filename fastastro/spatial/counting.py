"""Drive the pair kernels: build the trees, cut the work into chunks and add up the parts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastastro._core.budget import sum_in_rounds
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree, in_tree_order
from fastastro._kernels.pairs.bins import index_edges
from fastastro._kernels.pairs.job import COPIES, Job, Tally, Weights
from fastastro._kernels.pairs.walk import count_pairs
from fastastro.spatial.samples import Sample

_MEETINGS_A_CHUNK = 80_000  # two leaves meet in about a microsecond
_CHUNKS_WANTED, _FEWEST_LEAVES, _MOST_LEAVES = 128, 64, 1024


class Indexed(NamedTuple):
    """A sample's tree, with its weights in tree order and the sum of those in each node."""

    tree: Tree
    weights: np.ndarray
    node_weights: np.ndarray


class Counts(NamedTuple):
    """The number and the summed weight of the pairs in each bin, and the weight of all pairs."""

    counts: np.ndarray
    weighted: np.ndarray
    total: float


@dataclass(frozen=True)
class PairCounter:
    """Counts pairs in one set of bins and one space."""

    distances: np.ndarray
    sides: np.ndarray | None
    workers: int | None

    def index(self, sample: Sample) -> Indexed:
        """The sample made ready for any number of counts. Its weights are empty if it has none."""
        tree = build_tree(sample.points, self.workers)
        if sample.weights is None:
            return Indexed(tree, np.empty(0), np.empty(0))
        return _with_weights(tree, sample.weights)

    def count(self, first: Indexed, second: Indexed | None, stage: str) -> Counts:
        """The pairs between two samples, or within the first."""
        auto, total = second is None, _weight_of_all_pairs(first, second)
        # The sparser goes first, since its points are tested one by one against the other's boxes.
        first, second = sorted((first, second or first), key=_size)
        if not _size(first):
            n_bins = len(self.distances) - 1
            return Counts(np.zeros(n_bins, np.int64), np.zeros(n_bins), total)
        weighted = bool(len(first.weights) or len(second.weights))
        if weighted:
            first, second = (
                each if len(each.weights) else _with_weights(each.tree, np.ones(_size(each)))
                for each in (first, second)
            )
        sides = np.full(len(first.tree.coordinates), np.inf) if self.sides is None else self.sides
        job = Job(first.tree, second.tree, auto, sides, index_edges(self.distances))
        weights = Weights(first.weights, first.node_weights, second.weights, second.node_weights)
        counts, sums = _count_in_chunks(job, weights, self.workers, stage)
        return Counts(counts, sums if weighted else counts.astype(float), total)


def _count_in_chunks(job: Job, weights: Weights, workers: int | None, stage: str) -> np.ndarray:
    """The counts and the summed weights of the bins."""
    n_slots = len(job.bins.inverse) + 1
    leaves = job.tree.leaves

    def count_leaves(first: int, last: int) -> tuple[int, np.ndarray]:
        recent = np.zeros((n_slots, COPIES, 2))
        tally = Tally(np.zeros(n_slots, np.int64), np.zeros(n_slots), recent)
        done = count_pairs(job, weights, leaves[first:last], _MEETINGS_A_CHUNK, tally)
        # Two arrays held as objects, so that each is summed in its own type.
        return first + done, np.fromiter((tally.counts[1:-1], tally.weighted[1:-1]), object)

    size = min(max(len(leaves) // _CHUNKS_WANTED, _FEWEST_LEAVES), _MOST_LEAVES)
    return sum_in_rounds(count_leaves, len(leaves), size, workers, stage)


def _with_weights(tree: Tree, weights: np.ndarray) -> Indexed:
    ordered = in_tree_order(tree, weights)
    in_leaves = np.append(ordered.reshape(-1, LEAF_SIZE).sum(axis=1), 0.0)
    # Each node is summed afresh: a difference of running sums would lose light nodes.
    ranges = np.column_stack([tree.start, tree.stop + LEAF_SIZE - 1]) // LEAF_SIZE
    return Indexed(tree, ordered, np.add.reduceat(in_leaves, ranges.ravel())[::2].copy())


def _weight_of_all_pairs(first: Indexed, second: Indexed | None) -> float:
    if second is not None:
        return _weight(first) * _weight(second)
    if not len(first.weights):
        return _size(first) * (_size(first) - 1) / 2
    # Not ((Σw)² - Σw²) / 2, which cancels when one weight dwarfs the rest.
    return float((first.weights[1:] * np.cumsum(first.weights[:-1])).sum())


def _weight(sample: Indexed) -> float:
    return float(sample.node_weights[0] if len(sample.weights) else _size(sample))


def _size(sample: Indexed) -> int:
    return len(sample.tree.order)
