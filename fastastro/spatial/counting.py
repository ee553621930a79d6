"""Drive the pair kernels: try every pair of small catalogs, and set up trees for the others."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastastro._core.distributed import check_client
from fastastro._core.parallel import thread_count
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree, in_tree_order
from fastastro._kernels.pairs import direct
from fastastro._kernels.pairs.bins import index_edges
from fastastro._kernels.pairs.job import N_SUMS, UNMEASURED, Job, Weights
from fastastro.spatial.samples import NOTHING, Sample
from fastastro.spatial.sharing import Work, sum_pairs

Pairing: TypeAlias = tuple[Sample, Sample | None]  # with None, the pairs within the first
Counts: TypeAlias = tuple[np.ndarray, np.ndarray]  # the counts and the sums of a `Tally`, by bin


class Indexed(NamedTuple):
    """A sample's tree, with any weights in tree order and the sum of those in each node."""

    tree: Tree
    weights: np.ndarray
    node_weights: np.ndarray


class PairCounter(NamedTuple):
    """Counts pairs in one set of bins and one space."""

    squared_edges: np.ndarray
    sides: np.ndarray | None
    workers: int | None
    client: Any
    measure: int = UNMEASURED

    def pairs_of(self, first: Sample, second: Sample | None) -> Counts:
        """The pairs between two samples, or within the first."""
        if _is_small(first, second):
            return self._count_directly(first, second)
        return self.pairs_of_each({"pairs": (first, second)})["pairs"]

    def pairs_of_each(self, pairings: dict[str, Pairing]) -> dict[str, Counts]:
        """Several counts by name, for which each sample's tree is built once."""
        check_client(self.client)
        large = {name: each for name, each in pairings.items() if not _is_small(*each)}
        samples = {each.name: each for pairing in large.values() for each in pairing if each}
        trees = {name: _index(sample, self.workers) for name, sample in samples.items()}
        works = [
            self._work(name, trees[first.name], second and trees[second.name])
            for name, (first, second) in large.items()
        ]
        found = dict(zip(large, sum_pairs(works, self.workers, self.client)))
        return {name: found.get(name) or self._count_directly(*pairings[name]) for name in pairings}

    def _count_directly(self, first: Sample, second: Sample | None) -> Counts:
        squared_edges, sides, workers, client, measure = self
        if workers is not None or client is not None:  # unused here, but a mistake is still one
            thread_count(workers)
            check_client(client)
        n_bins, other = len(squared_edges) - 1, second or first
        counts, sums = np.zeros(n_bins, np.int64), np.zeros((N_SUMS, n_bins))
        if len(first.points) and len(other.points):
            direct.count_directly(
                first.points,
                other.points,
                NOTHING if first.weights is None else first.weights,
                NOTHING if other.weights is None else other.weights,
                second is None,
                NOTHING if sides is None else sides,
                squared_edges,
                measure,
                counts,
                sums,
            )
        return counts, sums

    def _work(self, name: str, first: Indexed, second: Indexed | None) -> Work:
        auto = second is None
        # The sparser goes first, since its points are tested one by one against the other's boxes.
        first, second = sorted((first, second or first), key=_size)
        if len(first.weights) or len(second.weights):
            first, second = (
                each if len(each.weights) else _with_weights(each.tree, np.ones(_size(each)))
                for each in (first, second)
            )
        sides = np.full(len(first.tree.coordinates), np.inf) if self.sides is None else self.sides
        bins = index_edges(self.squared_edges, _size(second))
        job = Job(first.tree, second.tree, auto, sides, bins, self.measure)
        weights = Weights(first.weights, first.node_weights, second.weights, second.node_weights)
        return Work(job, weights, f"Counting {name}")


def weight_of_all_pairs(first: Sample, second: Sample | None) -> float:
    """The summed weight of the pairs at any separation."""
    if second is not None:
        return _weight(first) * _weight(second)
    if first.weights is None:
        return len(first.points) * (len(first.points) - 1) / 2
    # Not ((Σw)² - Σw²) / 2, which cancels when one weight dwarfs the rest.
    return float((first.weights[1:] * first.weights[:-1].cumsum()).sum())


def _weight(sample: Sample) -> float:
    return float(len(sample.points) if sample.weights is None else sample.weights.sum())


def _is_small(first: Sample, second: Sample | None) -> bool:
    (n, n_axes), m = first.points.shape, len((second or first).points)
    return not (n and m) or (max(n, m) <= direct.MOST_POINTS and n_axes <= direct.MOST_AXES)


def _index(sample: Sample, workers: int | None) -> Indexed:
    tree = build_tree(sample.points, workers)
    if sample.weights is None:
        return Indexed(tree, NOTHING, NOTHING)
    return _with_weights(tree, sample.weights)


def _with_weights(tree: Tree, weights: np.ndarray) -> Indexed:
    ordered = in_tree_order(tree, weights)
    in_leaves = np.append(ordered.reshape(-1, LEAF_SIZE).sum(axis=1), 0.0)
    # Each node is summed afresh: a difference of running sums would lose light nodes.
    ranges = np.column_stack([tree.start, tree.stop + LEAF_SIZE - 1]) // LEAF_SIZE
    return Indexed(tree, ordered, np.add.reduceat(in_leaves, ranges.ravel())[::2].copy())


def _size(sample: Indexed) -> int:
    return len(sample.tree.order)
