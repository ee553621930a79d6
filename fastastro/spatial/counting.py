"""Drive the pair kernels: try every pair of small catalogs, and set up trees for the others."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastastro._core.distributed import check_client
from fastastro._core.errors import InputError
from fastastro._core.parallel import thread_count
from fastastro._kernels.pairs import direct, direct_grid
from fastastro._kernels.pairs.bins import index_edges
from fastastro._kernels.pairs.job import N_SUMS, UNMEASURED, Job, Weights
from fastastro.spatial.forest import Forest, patches_in_reach, plant
from fastastro.spatial.plane import Plane
from fastastro.spatial.samples import NOTHING, Sample
from fastastro.spatial.sharing import Work, sum_pairs

Counts: TypeAlias = tuple[np.ndarray, np.ndarray]  # the counts and the sums of a `Tally`, by bin

_MOST_TOTALS = 50_000_000  # bins in all pairs of patches; each takes 32 bytes


class Pairing(NamedTuple):
    """The pairs between two samples, or within the first; and a name for progress reports."""

    name: str
    first: Sample
    second: Sample | None
    measure: int = UNMEASURED


class PatchCounts(NamedTuple):
    """Counts for each pair of patches that are in reach. A sample without patches is one."""

    patches: np.ndarray  # (pairs, 2)
    counts: np.ndarray  # (pairs, bins)
    sums: np.ndarray  # (pairs, N_SUMS, bins)


class PairCounter(NamedTuple):
    """Counts pairs in one set of bins and one space. A ``plane``'s bins are flattened."""

    squared_edges: np.ndarray
    sides: np.ndarray | None
    workers: int | None
    client: Any
    measure: int = UNMEASURED
    plane: Plane | None = None

    def pairs_of(self, first: Sample, second: Sample | None) -> Counts:
        """The pairs between two samples without patches, or within the first."""
        if self._is_small(first, second):
            return self._count_directly(first, second)
        [(_, counts, sums)] = self.pairs_of_each([Pairing("pairs", first, second, self.measure)])
        return counts[0], sums[0]

    def pairs_of_each(self, pairings: list[Pairing]) -> list[PatchCounts]:
        """Several counts, for which each sample's trees are built once."""
        check_client(self.client)
        small = [self._is_small(each.first, each.second) for each in pairings]
        large = [each for each, is_small in zip(pairings, small) if not is_small]
        samples = {id(one): one for each in large for one in (each.first, each.second) if one}
        forests = {key: plant(self._turned(each), self.workers) for key, each in samples.items()}
        works = [
            self._work(name, forests[id(first)], second and forests[id(second)], measure)
            for name, first, second, measure in large
        ]
        found = (
            PatchCounts(np.argwhere(work.in_reach), *totals)
            for work, totals in zip(works, sum_pairs(works, self.workers, self.client))
        )
        return [self._few(each) if few else next(found) for each, few in zip(pairings, small)]

    def _few(self, pairing: Pairing) -> PatchCounts:
        _, first, second, measure = pairing
        counts, sums = self._replace(measure=measure)._count_directly(first, second)
        return PatchCounts(np.zeros((1, 2), np.int64), counts[np.newaxis], sums[np.newaxis])

    @property
    def n_bins(self) -> int:
        """The number of bins, in both directions if there are two."""
        n_bins = len(self.squared_edges) - 1
        return n_bins * (len(self.plane.edges.distances) - 1) if self.plane else n_bins

    def _is_small(self, first: Sample, second: Sample | None) -> bool:
        (n, n_axes), m = first.points.shape, len((second or first).points)
        most = direct_grid.MOST_POINTS if self.plane else direct.MOST_POINTS
        few = max(n, m) <= most and n_axes <= direct.MOST_AXES and first.patch_starts is None
        return few or not (n and m)

    def _turned(self, sample: Sample) -> Sample:
        if self.plane is None or self.plane.axes == [0, 1, 2]:
            return sample
        return sample._replace(points=sample.points.take(self.plane.axes, axis=1))

    def _count_directly(self, first: Sample, second: Sample | None) -> Counts:
        squared_edges, sides, workers, client, measure, plane = self
        if workers is not None or client is not None:  # unused here, but a mistake is still one
            thread_count(workers)
            check_client(client)
        if plane:
            first, second = self._turned(first), second and self._turned(second)
            sides = None if sides is None else sides[plane.axes]
        n_bins, other = self.n_bins, second or first
        counts, sums = np.zeros(n_bins, np.int64), np.zeros((N_SUMS, n_bins))
        if not (len(first.points) and len(other.points)):
            return counts, sums
        given = (
            first.points,
            other.points,
            NOTHING if first.weights is None else first.weights,
            NOTHING if other.weights is None else other.weights,
            second is None,
            NOTHING if sides is None else sides,
            squared_edges,
        )
        if plane:
            bins = plane.squared_edges, plane.sight, plane.cylinder
            direct_grid.count_grid_directly(*given, *bins, counts, sums)
        else:
            direct.count_directly(*given, measure, counts, sums)
        return counts, sums

    def _work(self, name: str, first: Forest, second: Forest | None, measure: int) -> Work:
        auto = second is None
        first, second = sorted((first, second or first), key=lambda forest: forest.size)
        # The sparser one's points are to be tested one by one against the other's boxes. Plain
        # counts do that to the second's points, and the rest to the first's.
        if len(first.weights) or len(second.weights):
            first, second = first.weighted(), second.weighted()
        elif measure == UNMEASURED and not self.plane:
            first, second = second, first
        sides = np.full(len(first.tree.coordinates), np.inf) if self.sides is None else self.sides
        bins, grid = index_edges(self.squared_edges, max(first.size, second.size)), None
        if self.plane:
            sides, grid = sides[self.plane.axes], self.plane.grid(self.squared_edges, first, second)
        in_reach = patches_in_reach(first, second, sides, (grid or bins).reach)
        if auto and len(in_reach) > 1:
            in_reach = np.triu(in_reach)
        if (n_pairs := np.count_nonzero(in_reach)) * self.n_bins > _MOST_TOTALS:
            raise InputError(
                f"patches make {n_pairs:,} pairs in reach of each other, which with "
                f"{self.n_bins:,} bins is over {_MOST_TOTALS:,} counts; use fewer patches or bins"
            )
        job = Job(first.tree, second.tree, auto, sides, bins, measure)
        weights = Weights(first.weights, first.node_weights, second.weights, second.node_weights)
        roots = first.roots, second.roots
        return Work(job, grid, weights, *roots, in_reach, self.n_bins, f"Counting {name}")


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
