"""Which points a local fit sees: the nearest so many, or those within a fixed distance."""

from typing import NamedTuple, TypeAlias

import numpy as np

from fastastro._kernels import power_sums
from fastastro.density.shapes import Shape

KERNEL_FORMS = {
    "gaussian": power_sums.GAUSSIAN,
    "epanechnikov": power_sums.EPANECHNIKOV,
    "triangular": power_sums.TRIANGULAR,
    "boxcar": power_sums.BOXCAR,
}


class Fixed(NamedTuple):
    """A kernel with the same standard deviation everywhere."""

    kernel: str
    bandwidth: float

    @property
    def form(self) -> int:
        return KERNEL_FORMS[self.kernel]

    def radii(self, places: np.ndarray) -> np.ndarray:
        shape = Shape(self.kernel, 1)
        reach = power_sums.GAUSSIAN_RADIUS if shape.is_gaussian else shape.radius
        return np.full(len(places), reach * self.bandwidth)


class Nearest(NamedTuple):
    """A tricube that ends at the ``k``-th nearest of the ascending ``x``.

    Where ties would leave too few values inside for the polynomial, it reaches on to the
    ``least``-th nearest of the distinct ``sites``.
    """

    x: np.ndarray
    k: int
    sites: np.ndarray
    least: int

    @property
    def form(self) -> int:
        return power_sums.TRICUBE

    def radii(self, places: np.ndarray) -> np.ndarray:
        radii = _kth_distance(self.x, self.k, places)
        if len(self.sites) == len(self.x):
            return radii
        return np.maximum(radii, _kth_distance(self.sites, self.least, places))


Window: TypeAlias = Fixed | Nearest


def _kth_distance(x: np.ndarray, k: int, places: np.ndarray) -> np.ndarray:
    """On a line the nearest ``k`` are a run, which moves on at the midpoint of its two ends."""
    first = np.searchsorted(x[:-k] + (x[k:] - x[:-k]) / 2, places)
    return np.maximum(places - x[first], x[first + k - 1] - places)
