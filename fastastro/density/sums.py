"""Sum a kernel over weighted points, at any places: one class for a line and one for a space.

``log_sums`` gives the log of the sum of the weights times the kernel's height, which is 1 at its
peak. Both classes are made once for a sample and then serve any bandwidth.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from fastastro._core.inputs import for_kernel
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.tree import build_tree, in_tree_order
from fastastro._kernels.density import line, space
from fastastro._kernels.density.terms import WIDE
from fastastro.density.sample import Sample
from fastastro.density.shapes import Shape

_TERMS_A_CHUNK = 2 * 10**8


class LineSums:
    """Sums over a sample in one dimension, in ascending order."""

    def __init__(self, sample: Sample, shape: Shape, workers: int | None) -> None:
        x = np.concatenate([sample.points[:, 0], np.full(WIDE, np.inf)])
        weights = np.concatenate([sample.weights, np.zeros(WIDE)])
        self.line = line.Line(x, weights, float(weights.sum()))
        self.shape, self.workers = shape, workers
        self._latest: tuple[float, line.Boxes, int] | None = None

    def log_sums(self, places: np.ndarray, bandwidth: float, stage: str = "") -> np.ndarray:
        if self.shape.is_gaussian:
            boxes, fullest = self._boxes(bandwidth)
            fill = partial(line.gaussian_log_sums, self.line, boxes, bandwidth)
            terms = WIDE * fullest
        else:
            shape = self.shape.compact(bandwidth)
            fill = partial(line.compact_log_sums, self.line, self._blocks, shape)
            terms = 8 * len(self._blocks)
        return _in_chunks(fill, places[:, 0], min(_TERMS_A_CHUNK // terms, 2**14), self, stage)

    def _boxes(self, bandwidth: float) -> tuple[line.Boxes, int]:
        """The boxes at this bandwidth, and the most points in one. The latest are kept."""
        latest = self._latest
        if latest is None or latest[0] != bandwidth:
            starts = np.empty(len(self.line.x), np.int64)
            starts = starts[: line.find_boxes(self.line, bandwidth, starts) + 1]
            fullest = int((starts[1:] - starts[:-1]).max())
            latest = self._latest = bandwidth, self._fill_boxes(bandwidth, starts), fullest
        return latest[1:]

    def _fill_boxes(self, bandwidth: float, starts: np.ndarray) -> line.Boxes:
        # A box among light neighbours can never be part of a trusted sum. Leaving those out
        # bounds the memory, however many points lie alone.
        weights = np.add.reduceat(self.line.weights, starts[:-1])
        nearby = np.convolve(weights, np.ones(2 * WIDE + 1))[WIDE:-WIDE]
        kept = np.flatnonzero(nearby >= line.TRUSTED / 2 * self.line.total_weight)
        size = len(kept) + WIDE
        boxes = line.Boxes(np.full(size, np.inf), np.zeros((line.N_TERMS, size)))
        line.fill_boxes(self.line, bandwidth, starts[kept], starts[kept + 1], boxes)
        return boxes

    @cached_property
    def _blocks(self) -> np.ndarray:
        x, weights = self.line.x[:-WIDE], self.line.weights[:-WIDE]
        starts = np.arange(0, len(x), line.BLOCK_SIZE)

        def per_point(values: np.ndarray) -> np.ndarray:
            return np.repeat(values, line.BLOCK_SIZE)[: len(x)]

        total = np.add.reduceat(weights, starts)
        offsets = x - per_point(x[starts])
        mean = np.add.reduceat(weights * offsets, starts) / total
        spread = np.hypot.reduceat(np.sqrt(weights) * abs(offsets - per_point(mean)), starts)
        return np.column_stack([total, mean, spread / np.sqrt(total)])


class SpaceSums:
    """Sums over a sample in two or more dimensions."""

    def __init__(self, sample: Sample, shape: Shape, workers: int | None) -> None:
        self.cloud = cloud_of(sample, workers)
        self.shape, self.workers = shape, workers

    def log_sums(self, places: np.ndarray, bandwidth: float, stage: str = "") -> np.ndarray:
        if self.shape.is_gaussian:
            fill = partial(space.gaussian_log_sums, self.cloud, bandwidth)
        else:
            fill = partial(space.compact_log_sums, self.cloud, self.shape.compact(bandwidth))
        return _in_chunks(fill, places, places_a_chunk(self.cloud), self, stage)


def sums_over(sample: Sample, shape: Shape, workers: int | None) -> LineSums | SpaceSums:
    """The sums that suit the sample's dimension."""
    return (LineSums if shape.dimensions == 1 else SpaceSums)(sample, shape, workers)


def cloud_of(sample: Sample, workers: int | None) -> space.Cloud:
    """The sample in a tree."""
    tree = build_tree(sample.points, workers)
    return space.Cloud(tree, in_tree_order(tree, sample.weights), float(sample.weights.sum()))


def places_a_chunk(cloud: space.Cloud) -> int:
    """So few that a chunk is short even if every place meets every point."""
    return max(min(_TERMS_A_CHUNK // cloud.tree.coordinates.size, 512), 1)


def _in_chunks(
    fill: Callable[[np.ndarray, np.ndarray], None],
    places: np.ndarray,
    size: int,
    sums: LineSums | SpaceSums,
    stage: str,
) -> np.ndarray:
    places, log_sums = for_kernel(places), np.empty(len(places))
    chunks = [slice(*span) for span in spans(len(places), max(size, 1))]
    run_chunks(lambda rows: fill(places[rows], log_sums[rows]), chunks, sums.workers, stage)
    return log_sums
