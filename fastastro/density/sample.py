"""Weighted points, and the coordinates in which a kernel is round."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import for_kernel
from fastastro._core.sorting import sorted_copy
from fastastro._kernels.density.coordinates import scale_points, untilt

NORMAL_IQR = 1.349  # in standard deviations


class Sample(NamedTuple):
    """``(n, d)`` points, ascending if ``d`` is 1, and their weights, which are above zero."""

    points: np.ndarray
    weights: np.ndarray

    @property
    def effective_size(self) -> float:
        """Kish's effective number of points."""
        return float(self.weights.sum() ** 2 / np.einsum("i,i", self.weights, self.weights))

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(self.points[rows], self.weights[rows])

    def quantiles(self, fractions: list[float]) -> np.ndarray:
        """One row a fraction and one column an axis; with equal weights, as ``np.quantile``."""
        if self.points.shape[1] == 1:
            return _quantiles(self.points[:, 0], self.weights, fractions)[:, np.newaxis]
        orders = (np.lexsort((self.weights, axis)) for axis in self.points.T)
        return np.column_stack(
            [
                _quantiles(x[rows], self.weights[rows], fractions)
                for x, rows in zip(self.points.T, orders)
            ]
        )

    def spread(self) -> tuple[np.ndarray, np.ndarray]:
        """The standard deviation of each axis, and the matrix of correlations."""
        axes = self.points.T.copy()
        low, extent = axes.min(axis=1), np.ptp(axes, axis=1)
        extent[extent == 0] = 1.0
        axes -= low[:, np.newaxis]
        axes /= extent[:, np.newaxis]  # so that no square overflows
        covariance = np.atleast_2d(np.cov(axes, aweights=self.weights))
        deviations = np.sqrt(covariance.diagonal())
        if not deviations.all():
            raise InputError(
                f"data has no spread in column {deviations.argmin()} among the rows that carry "
                "the weight; drop that column, or give the bandwidth as a number"
            )
        return deviations * extent, covariance / np.outer(deviations, deviations)


def weighted_sample(
    points: np.ndarray, weights: np.ndarray | None, workers: int | None = 1
) -> Sample:
    """The rows that have any weight, which is at most 1."""
    if weights is None:
        return sample_of(points, None, workers)
    heaviest = weights.max()
    if not heaviest:
        raise InputError("weights is zero in every row; give some row a weight above zero")
    weights = weights / heaviest
    if np.count_nonzero(weights) < len(weights):
        points, weights = points[weights > 0], weights[weights > 0]
    return sample_of(points, weights)


def sample_of(points: np.ndarray, weights: np.ndarray | None, workers: int | None = 1) -> Sample:
    """A sorted copy, if on a line, and otherwise a plain one."""
    if points.shape[1] > 1:
        return Sample(points.copy(), np.ones(len(points)) if weights is None else weights.copy())
    if weights is None:
        return Sample(sorted_copy(points[:, 0], workers)[:, np.newaxis], np.ones(len(points)))
    return Sample(points, weights).take(np.argsort(points[:, 0]))


def _quantiles(x: np.ndarray, weights: np.ndarray, fractions: list[float]) -> np.ndarray:
    if weights.min() == weights.max():
        ranks = np.multiply(fractions, len(x) - 1)
        below, above = x[np.floor(ranks).astype(int)], x[np.ceil(ranks).astype(int)]
        return below + ranks % 1 * (above - below)
    middles = np.cumsum(weights) - weights / 2
    return np.interp(middles[0] + np.multiply(fractions, middles[-1] - middles[0]), middles, x)


_identity = cache(np.eye)


class Ellipsoid(NamedTuple):
    """A covariance, kept as standard deviations and correlations so that no unit overflows it."""

    widths: np.ndarray
    correlation: np.ndarray

    @classmethod
    def sphere(cls, width: float, dimensions: int) -> "Ellipsoid":
        return cls(np.array([width] * dimensions), _identity(dimensions))

    @property
    def is_flat(self) -> bool:
        return bool(np.linalg.eigvalsh(self.correlation)[0] < 1e-12)

    @property
    def is_tilted(self) -> bool:
        return bool(np.count_nonzero(self.correlation) > len(self.widths))

    @property
    def is_round(self) -> bool:
        return len(set(self.widths.tolist())) == 1 and not self.is_tilted

    @property
    def log_volume(self) -> float:
        tilt = np.linalg.slogdet(self.correlation)[1] / 2 if self.is_tilted else 0.0
        return float(math.fsum(map(math.log, self.widths.tolist())) + tilt)

    def scaled(self, factor: float) -> "Ellipsoid":
        return Ellipsoid(self.widths * factor, self.correlation)

    def transformed(self, matrix: np.ndarray) -> "Ellipsoid":
        """What ``matrix`` makes of the unit sphere in the coordinates of `rounded`."""
        root = np.linalg.cholesky(self.correlation) @ matrix
        return self.with_covariance(root @ root.T)

    def with_covariance(self, covariance: np.ndarray) -> "Ellipsoid":
        """The ellipsoid of a covariance that is given in units of these widths."""
        factors = np.sqrt(covariance.diagonal())
        return Ellipsoid(self.widths * factors, covariance / np.outer(factors, factors))

    def aligned(self, axes: np.ndarray) -> "Ellipsoid":
        """With no correlation between the flagged ``axes`` and any other."""
        tilted = np.outer(~axes, ~axes)
        return Ellipsoid(self.widths, np.where(tilted, self.correlation, np.eye(len(axes))))

    def rounded(self, points: np.ndarray, center: np.ndarray) -> np.ndarray:
        """The points in coordinates that make this the unit sphere about ``center``."""
        rounded = np.empty(points.shape)
        scale_points(for_kernel(points), for_kernel(center), for_kernel(self.widths), rounded)
        if self.is_tilted:
            untilt(np.linalg.cholesky(self.correlation), rounded)
        return rounded
