"""Drive the pair kernels: build the trees, cut the work into chunks and add up the parts."""

import threading
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans, spans_by_cost
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree, in_tree_order
from fastastro._kernels.pairs.bins import index_edges
from fastastro._kernels.pairs.job import COPIES, Job, Tally, Weights
from fastastro._kernels.pairs.walk import count_meetings, count_pairs
from fastastro.spatial.samples import Sample

# Work is measured in meetings of two leaves, which take about a microsecond each.
_SMALLEST_CHUNK, _LARGEST_CHUNK, _CHUNKS_WANTED = 4_000, 40_000, 128
_BINS_A_MEETING = 250  # clearing the bins after a leaf costs a meeting for this many
_SURVEY_STEP = 16  # one leaf in this many is walked ahead, and stands for its neighbours
_NODES_A_SURVEY_CHUNK = 2**24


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


class PairCounter(NamedTuple):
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
        first, second = sorted((first, second or first), key=lambda each: len(each.tree.order))
        weighted = bool(len(first.weights) or len(second.weights))
        if weighted:
            first, second = (
                each if len(each.weights) else _with_weights(each.tree, np.ones(_size(each)))
                for each in (first, second)
            )
        sides = np.full(len(first.tree.coordinates), np.inf) if self.sides is None else self.sides
        job = Job(first.tree, second.tree, auto, sides, index_edges(self.distances))
        weights = Weights(first.weights, first.node_weights, second.weights, second.node_weights)
        sums = _SumInOrder(len(self.distances) + 1)
        chunks = _chunks(job, self.workers) if _size(first) else []

        def count_chunk(number: int) -> None:
            sums.add(number, _tally(job, weights, job.tree.leaves[slice(*chunks[number])]))

        run_chunks(count_chunk, range(len(chunks)), self.workers, stage)
        counts = sums.counts[1:-1]
        return Counts(counts, sums.weighted[1:-1] if weighted else counts.astype(float), total)


class _SumInOrder:
    """Adds numbered tallies in the order of their numbers, and keeps only those that come early."""

    def __init__(self, n_slots: int) -> None:
        self.counts, self.weighted = np.zeros(n_slots, np.int64), np.zeros(n_slots)
        self._early: dict[int, Tally] = {}
        self._next = 0
        self._lock = threading.Lock()

    def add(self, number: int, tally: Tally) -> None:
        with self._lock:
            self._early[number] = tally
            while self._next in self._early:
                tally = self._early.pop(self._next)
                self.counts += tally.counts
                self.weighted += tally.weighted
                self._next += 1


def _tally(job: Job, weights: Weights, leaves: np.ndarray) -> Tally:
    n_slots = len(job.bins.inverse) + 1
    tally = Tally(np.zeros(n_slots, np.int64), np.zeros(n_slots), np.zeros((n_slots, COPIES, 2)))
    count_pairs(job, weights, leaves, tally)
    return tally


def _chunks(job: Job, workers: int | None) -> list[tuple[int, int]]:
    """Runs of leaves that each take about as long, however unevenly the points are spread."""
    surveyed = job.tree.leaves[::_SURVEY_STEP].copy()
    meetings = np.zeros(len(surveyed), np.int64)
    run_chunks(
        lambda span: count_meetings(job, surveyed[slice(*span)], meetings[slice(*span)]),
        spans(len(surveyed), max(_NODES_A_SURVEY_CHUNK // len(job.others.start), 1)),
        workers,
    )
    costs = np.repeat(meetings, _SURVEY_STEP)[: len(job.tree.leaves)]
    costs += 1 + len(job.bins.squared) // _BINS_A_MEETING
    budget = np.clip(costs.sum() // _CHUNKS_WANTED, _SMALLEST_CHUNK, _LARGEST_CHUNK)
    return spans_by_cost(costs, budget)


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
