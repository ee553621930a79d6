"""Compact patches of similar size, by k-means in space or on the sphere.

Nothing here is drawn at random or depends on the order of the rows, so the same randoms always give
the same patches.
"""

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.pairs.centers import find_nearest_centers

MOST_PATCHES = 2048

_POINTS_A_CENTER, _FEWEST_POINTS, _MOST_POINTS = 256, 2**13, 2**17
_MOST_ROUNDS = 40
_DISTANCES_A_CHUNK = 2**22
_ODD = np.uint64(0x9E3779B97F4A7C15)


def hashes(points: np.ndarray) -> np.ndarray:
    """A number below 2³² for each point that is as good as random, yet depends on it alone."""
    mixed = np.zeros(len(points), np.uint64)
    for bits in points.view(np.uint64).T:
        mixed ^= bits
        mixed ^= mixed >> np.uint64(32)
        mixed *= _ODD
    return mixed >> np.uint64(32)


def find_centers(
    name: str, points: np.ndarray, n_patches: int, on_sphere: bool, workers: int | None
) -> np.ndarray:
    """Lloyd's algorithm on a sample of the points, from a cut into equal parts."""
    size = min(max(_POINTS_A_CENTER * n_patches, _FEWEST_POINTS), _MOST_POINTS)
    if len(points) > size:
        keys = hashes(points)
        points = points[keys <= np.partition(keys, size)[size]]
    sample = np.unique(_in_space(points, on_sphere), axis=0)
    if len(sample) < n_patches:
        raise InputError(
            f"{name} has {len(sample):,} distinct positions, too few for {n_patches:,} patches; "
            "ask for fewer"
        )
    centers = np.array([part.mean(axis=0) for part in _cut(sample, n_patches)])
    centers, labels = _in_space(centers, on_sphere), np.empty(0)
    for _ in range(_MOST_ROUNDS):
        before, labels = labels, nearest_centers(sample, centers, False, workers)
        if np.array_equal(before, labels):
            break
        sizes = np.bincount(labels, minlength=n_patches)
        sums = np.column_stack([np.bincount(labels, axis, n_patches) for axis in sample.T])
        centers[sizes > 0] = _in_space(sums[sizes > 0] / sizes[sizes > 0, np.newaxis], on_sphere)
    return centers


def nearest_centers(
    points: np.ndarray, centers: np.ndarray, on_sphere: bool, workers: int | None
) -> np.ndarray:
    """The patch of each point; ``on_sphere``, of its direction from the origin."""
    labels = np.empty(len(points), np.int64)

    def assign(span: tuple[int, int]) -> None:
        part = slice(*span)
        find_nearest_centers(_in_space(points[part], on_sphere), centers, labels[part])

    run_chunks(assign, spans(len(points), _DISTANCES_A_CHUNK // max(len(centers), 64)), workers)
    return labels


def _in_space(points: np.ndarray, on_sphere: bool) -> np.ndarray:
    """Points in three dimensions, which ``on_sphere`` are unit vectors, or else the origin."""
    if points.shape[1] == 2:
        return np.column_stack([points, np.zeros(len(points))])
    if not on_sphere:
        return points
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    return points / np.where(lengths > 0, lengths, 1)[:, np.newaxis]


def _cut(points: np.ndarray, n_parts: int) -> list[np.ndarray]:
    """Parts with equally many points, by halving across the widest axis."""
    if n_parts == 1:
        return [points]
    points = points[points[:, points.std(axis=0).argmax()].argsort(kind="stable")]
    n_left = n_parts // 2
    middle = len(points) * n_left // n_parts
    return _cut(points[:middle], n_left) + _cut(points[middle:], n_parts - n_left)
