"""Drive the pair kernels: build the trees, and set up the counts between them."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastastro._core.distributed import check_client
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree, in_tree_order
from fastastro._kernels.pairs.bins import index_edges
from fastastro._kernels.pairs.job import Job, Weights
from fastastro.spatial.samples import Sample
from fastastro.spatial.sharing import Work, sum_pairs

Pairing: TypeAlias = tuple[Sample, Sample | None]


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
    client: Any

    def count(self, pairings: dict[str, Pairing]) -> dict[str, Counts]:
        """For each name, the pairs between two samples, or within the first."""
        check_client(self.client)
        samples = {each.name: each for pairing in pairings.values() for each in pairing if each}
        indexed = {name: self._index(sample) for name, sample in samples.items()}
        trees = {
            name: (indexed[first.name], second and indexed[second.name])
            for name, (first, second) in pairings.items()
        }
        works = {
            name: self._work(name, first, second)
            for name, (first, second) in trees.items()
            if _size(first) and _size(second or first)
        }
        sums = dict(zip(works, sum_pairs(list(works.values()), self.workers, self.client)))
        found = {}
        for name, (first, second) in trees.items():
            n_bins = len(self.distances) - 1
            counts, weighted = sums.get(name, (np.zeros(n_bins, np.int64), np.zeros(n_bins)))
            if not (len(first.weights) or len((second or first).weights)):
                weighted = counts.astype(float)
            found[name] = Counts(counts, weighted, _weight_of_all_pairs(first, second))
        return found

    def _index(self, sample: Sample) -> Indexed:
        tree = build_tree(sample.points, self.workers)
        if sample.weights is None:
            return Indexed(tree, np.empty(0), np.empty(0))
        return _with_weights(tree, sample.weights)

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
        job = Job(first.tree, second.tree, auto, sides, index_edges(self.distances))
        weights = Weights(first.weights, first.node_weights, second.weights, second.node_weights)
        return Work(job, weights, f"Counting {name}")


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
