"""The least-squares cross-validation score (Rudemo 1982; Bowman 1984).

It depends on the data only through the distances between pairs. These are binned once, and each
bandwidth then costs two dot products.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.density.lags import LAGS_AT_ONCE, add_lags, spread_on_grid
from fastastro._kernels.density.space import BIN_SHIFT, bin_pairs
from fastastro.density.sample import Sample, sample_of
from fastastro.density.search import STAGE, Problem, Score
from fastastro.density.shapes import Shape
from fastastro.density.sums import cloud_of, places_a_chunk

_STEPS_A_BANDWIDTH = 32  # on a line, at the top of each octave of bandwidths
_OCTAVES_A_PASS = 8  # are served by one pass over the points
_TABLE_SIZE = 4096


class Pairs(NamedTuple):
    """The weight of the ordered pairs in each bin of distance, with no point paired with itself."""

    edges: np.ndarray
    weights: np.ndarray  # of a point with another point, or with any mirror image
    own_images: np.ndarray  # the part of that which pairs a point with its own image


def least_squares_score(problem: Problem) -> Score:
    """The integrated squared error at any bandwidth, less the true density's integrated square."""
    shape, weights = problem.shape, problem.sample.weights
    all_pairs, self_pairs = weights.sum() ** 2, np.einsum("i,i", weights, weights)
    pairs_for = (_line_pairs if shape.dimensions == 1 else _space_pairs)(problem, self_pairs)
    height, overlap = _tables(shape)
    own_overlap = self_pairs * shape.overlap(np.zeros(1))[0]

    def peak(bandwidth: float) -> float:
        return math.exp(shape.log_peak - shape.dimensions * math.log(bandwidth))

    def score(bandwidth: float) -> float:
        pairs = pairs_for(bandwidth)
        edges = pairs.edges / bandwidth
        square = (own_overlap + overlap.total(edges, pairs.weights)) / all_pairs
        left_out = height.total(edges, pairs.weights - pairs.own_images) / (all_pairs - self_pairs)
        return peak(bandwidth) * (square - 2 * left_out)

    def noise(bandwidth: float, score: float) -> float:
        """About the Poisson error of the pairs within a bandwidth of each other."""
        return math.sqrt(2 * abs(score)) * math.sqrt(peak(bandwidth)) * self_pairs / all_pairs

    return Score(score, noise)


class _Table(NamedTuple):
    """The running integral of a function of distance."""

    distance: np.ndarray
    integral: np.ndarray

    def total(self, edges: np.ndarray, weights: np.ndarray) -> float:
        """The weighted sum of the function's means over the bins, which is right at an edge too."""
        integral = np.interp(edges, self.distance, self.integral)
        return float((weights * (integral[1:] - integral[:-1]) / (edges[1:] - edges[:-1])).sum())


@cache
def _tables(shape: Shape) -> list[_Table]:
    tables = []
    for function, radius in ((shape.height, shape.radius), (shape.overlap, shape.overlap_radius)):
        distance, step = np.linspace(0, radius, _TABLE_SIZE + 1, retstep=True)
        integral = np.cumsum(function(distance[:-1] + step / 2)) * step
        tables.append(_Table(distance, np.concatenate([[0], integral])))
    return tables


def _images(problem: Problem) -> Iterator[tuple[Sample, np.ndarray]]:
    """Mirror images that are within reach, and the distance of each from its original."""
    points, weights = problem.sample
    for rows, images in problem.walls.images(points, problem.reach):
        yield Sample(images, weights[rows]), np.linalg.norm(images - points[rows], axis=1)


def _own_images(edges: np.ndarray, images: Sample, distances: np.ndarray) -> np.ndarray:
    return np.histogram(distances, edges, weights=images.weights**2)[0]


def _space_pairs(problem: Problem, self_pairs: float) -> Callable[[float], Pairs]:
    """One histogram for all bandwidths, in bins 0.3% wide."""
    last = np.float64(problem.reach**2).view(np.int64) >> BIN_SHIFT
    squared_edges = ((last + np.arange(-80 * 128, 2)) << BIN_SHIFT).view(np.float64)
    edges = np.concatenate([[0], np.sqrt(squared_edges[1:])])
    cloud = cloud_of(problem.sample, problem.workers)

    def pairs_with(places: Sample) -> np.ndarray:
        def task(span: tuple[int, int]) -> np.ndarray:
            histogram = np.zeros(len(edges))
            bin_pairs(cloud, *(part[slice(*span)] for part in places), squared_edges, histogram)
            return histogram[:-1]

        chunks = spans(len(places.points), places_a_chunk(cloud))
        total = np.zeros(len(edges) - 1)
        for start, stop in spans(len(chunks), 256):  # so that few histograms are held at once
            total += np.sum(run_chunks(task, chunks[start:stop], problem.workers, STAGE), axis=0)
        return total

    weights = pairs_with(problem.sample.take(cloud.tree.order))
    weights[0] -= self_pairs
    own_images = np.zeros(len(weights))
    for images, distances in _images(problem):
        weights += pairs_with(images)
        own_images += _own_images(edges, images, distances)
    return lambda bandwidth: Pairs(edges, weights, own_images)


def _line_pairs(problem: Problem, self_pairs: float) -> Callable[[float], Pairs]:
    """One histogram an octave of bandwidths, each from a grid twice as fine as the one before."""
    steps_in_reach = problem.shape.overlap_radius * _STEPS_A_BANDWIDTH + 2
    n_lags = LAGS_AT_ONCE * math.ceil(steps_in_reach / LAGS_AT_ONCE)
    images = list(_images(problem))
    # Pairs of a point and an image follow from the pairs within each set and within their union.
    sets = [(1.0, problem.sample)]
    if images:
        mirrored = _joined([each for each, _ in images])
        sets = [(0.5, problem.sample), (0.5, _joined([problem.sample, mirrored])), (-0.5, mirrored)]

    @cache
    def finest_grids(octave: int) -> list[Sample]:
        step = problem.widest / _STEPS_A_BANDWIDTH / 2**octave
        return [_on_grid(sample, step) for _, sample in sets]

    @cache
    def pairs_in(octave: int) -> Pairs:
        finest = octave | (_OCTAVES_A_PASS - 1)
        lags = np.zeros(n_lags)
        for (share, _), grid in zip(sets, finest_grids(finest)):
            lags += share * _lags(_on_grid(grid, 2.0 ** (finest - octave)), n_lags, problem.workers)
        lags[:2] -= self_pairs * np.array([2 / 3, 1 / 6])  # as the grid shares them out, on average
        # The grid blurs a distance with a variance of 1/3 step**2, and the bins with 1/12 more.
        weights = 2 * (lags[:-1] - 5 / 24 * np.diff(lags, 2, prepend=lags[1]))
        weights[0] /= 2
        step = problem.widest / _STEPS_A_BANDWIDTH / 2**octave
        edges = step * np.maximum(np.arange(n_lags) - 0.5, 0)
        own_images = sum((_own_images(edges, *each) for each in images), np.zeros(len(weights)))
        return Pairs(edges, weights, own_images)

    return lambda bandwidth: pairs_in(
        max(math.ceil(math.log2(problem.widest / bandwidth) - 1.001), 0)
    )


def _joined(samples: list[Sample]) -> Sample:
    points, weights = (np.concatenate(parts) for parts in zip(*samples))
    return sample_of(points, weights)


def _on_grid(sample: Sample, step: float) -> Sample:
    """The sample shared out among the multiples of ``step``, which are given by number."""
    nodes, weights = np.empty((2, 2 * len(sample.weights)))
    count = spread_on_grid(sample.points[:, 0], sample.weights, step, nodes, weights)
    return Sample(nodes[:count, np.newaxis], weights[:count])


def _lags(grid: Sample, n_lags: int, workers: int | None) -> np.ndarray:
    def task(span: tuple[int, int]) -> np.ndarray:
        histogram = np.zeros(n_lags)
        add_lags(grid.points[:, 0], grid.weights, *span, np.empty(2 * n_lags), histogram)
        return histogram

    return np.sum(run_chunks(task, spans(len(grid.weights), 2**14), workers), axis=0)
