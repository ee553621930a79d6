"""Drive the kernels of Ripley's K: pair by pair for a few points, or else through a tree."""

from typing import NamedTuple

import numpy as np

from fastastro._core.budget import sum_in_rounds
from fastastro._core.tree import build_tree
from fastastro._kernels.ripley import rectangle
from fastastro._kernels.ripley.pairs import BUDGET, Bins, Correction, sum_pairs
from fastastro._kernels.ripley.rectangle import BORDER, SHIFTED_POLYGON, estimate_directly
from fastastro.spatial.patterns.window_shape import Rectangle, Shape

_CELLS_A_RADIUS, _FEWEST_CELLS = 8, 2048


class Estimator(NamedTuple):
    """A window, the kind of weight, whether radii include ties, and where K turns NaN."""

    shape: Shape
    kind: int
    inclusive: bool
    limit: float

    def of_few(self, points: np.ndarray, radii: np.ndarray) -> np.ndarray | None:
        """K, if these are a few points that are all inside a rectangle."""
        shape, kind, inclusive, limit = self
        few = len(points) <= rectangle.MOST_POINTS and len(radii) <= rectangle.MOST_RADII
        if not (few and isinstance(shape, Rectangle)):
            return None
        order, k = radii.argsort(), np.empty(len(radii))
        done = estimate_directly(points, shape.corners, radii, order, kind, inclusive, limit, k)
        return k if done else None

    def of_any(
        self, points: np.ndarray, clearances: np.ndarray, radii: np.ndarray, workers: int | None
    ) -> np.ndarray:
        """K of points that are ``clearances`` inside the window."""
        shape, kind, inclusive, limit = self
        # No pair is further apart than the diameter, so larger radii are all alike.
        radii, place = np.unique(np.minimum(radii, 2 * shape.diameter), return_inverse=True)
        n, k = len(points), np.full(len(radii), np.nan)
        if kind == BORDER:
            n_usable = np.searchsorted(radii, clearances, "right" if inclusive else "left")
            n_centers = n - np.cumsum(np.bincount(n_usable))[:-1]
        else:
            n_centers = np.full(np.searchsorted(radii, limit), n)
            n_usable = np.full(n, len(n_centers))
        if n_defined := len(n_centers):
            held = radii[:n_defined] if inclusive else np.nextafter(radii[:n_defined], -np.inf)
            weights = Correction(
                kind, shape.outline, shape.segments, shape.area, *shape.sides.tolist()
            )
            sums = _pair_sums(points, held, n_usable, weights, workers)
            sums[~np.isfinite(sums)] = np.nan
            k[:n_defined] = shape.area * sums / n_centers / (n - 1)
        return k[place]


def _pair_sums(
    points: np.ndarray,
    radii: np.ndarray,
    n_usable: np.ndarray,
    correction: Correction,
    workers: int | None,
) -> np.ndarray:
    """The weight of the ordered pairs within each radius."""
    tree = build_tree(points, workers)
    bins, n_parts = _bins(radii, n_usable[tree.order]), _parts_a_center(correction, len(points))

    def sum_from(first: int, last: int) -> tuple[int, np.ndarray]:
        near, sums = np.empty((len(correction.outline.x), 4)), np.zeros(len(radii) + 1)
        return sum_pairs(tree, bins, correction, near, sums, n_parts, first, last), sums

    n_items = len(points) * n_parts
    size = max(512, n_items // 256)
    return np.cumsum(sum_in_rounds(sum_from, n_items, size, workers, "Counting pairs")[:-1])


def _parts_a_center(correction: Correction, n_points: int) -> int:
    """Shifting a polygon is so dear that one centre's pairs alone could hold up Ctrl-C."""
    if correction.kind != SHIFTED_POLYGON:
        return 1
    edges_above_a_point = correction.segments.width.sum() / correction.width
    steps_a_pair = len(correction.segments.x) * edges_above_a_point
    return 1 + int(n_points * steps_a_pair / BUDGET)


def _bins(radii: np.ndarray, n_usable: np.ndarray) -> Bins:
    reach = radii**2
    for _ in range(2):  # at most three neighbouring floats have the same root
        above = np.nextafter(reach, np.inf)
        reach = np.where(np.sqrt(above) <= radii, above, reach)
    reach[np.sqrt(reach) > radii] = 0.0  # a square that underflowed
    reach[radii < 0] = -1.0  # just short of zero, which holds no pair
    n_cells = max(_CELLS_A_RADIUS * len(radii), _FEWEST_CELLS)
    scale = n_cells / radii[-1] if reach[-1] > 0 else 0.0
    first = np.searchsorted((radii * scale).astype(np.int64), np.arange(n_cells + 1))
    return Bins(radii, reach, first, float(scale), n_usable)
