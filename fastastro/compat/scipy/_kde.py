"""`scipy.stats.gaussian_kde`, evaluated by `fastastro.kde`."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtr
from scipy.stats import gaussian_kde as original

from fastastro._core.errors import InputError
from fastastro.compat._masks import mask_of, masked_rows
from fastastro.compat.scipy._kde_kernel import RoundEstimate, round_estimate, spread


class gaussian_kde(original):
    """A Gaussian kernel density estimate, with the interface of `scipy.stats.gaussian_kde`.

    Densities are right to rounding for up to 1,024 points, and within a relative 1e-8 for more.

    Parameters
    ----------
    dataset : (n,) or (d, n) array_like
        One point a column. A masked entry drops its point.
    bw_method : {"scott", "silverman"}, float or callable, optional
        The kernel's width over the data's, or the rule or function of the estimate that gives it.
    weights : (n,) array_like, optional
        The relative weight of each point.
    """

    _latest: tuple[list[bytes], RoundEstimate] | None = None

    def __init__(self, dataset: Any, bw_method: Any = None, weights: Any = None) -> None:
        dataset, weights = _unmasked(dataset, weights)
        if weights is None:
            self._neff = np.float64(dataset.shape[-1])
        elif (shares := np.asarray(weights, float)).shape == dataset.shape[1:]:
            # As SciPy would, in half the time. Weights of another shape are left for it to refuse.
            self._weights, weights = shares / np.add.reduce(shares), None
            self._neff = 1 / self._weights.dot(self._weights)
        super().__init__(dataset, bw_method, weights)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_latest": None}

    def set_bandwidth(self, bw_method: Any = None) -> None:
        """Choose the bandwidth anew, by any ``bw_method`` that the constructor takes."""
        super().set_bandwidth(bw_method)
        # SciPy keeps the choice in a lambda, which does not pickle.
        if callable(bw_method):
            self.covariance_factor = partial(bw_method, self)
        elif bw_method is not None and not isinstance(bw_method, str):
            self.covariance_factor = partial(_constant, bw_method)

    def _compute_covariance(self) -> None:
        """SciPy's hook, which subclasses call. Its own takes longer than all our small sums."""
        self.factor = self.covariance_factor()
        if not hasattr(self, "_data_cho_cov"):
            self._data_covariance, self._data_cho_cov = spread(self.dataset, self._given_weights)
        self.covariance = self._data_covariance * self.factor**2
        self.cho_cov = np.asarray(self._data_cho_cov * abs(self.factor), float)
        self.log_det = 2 * np.add.reduce(np.log(self.cho_cov.diagonal() * math.sqrt(2 * math.pi)))

    def evaluate(self, points: Any) -> np.ndarray:
        """The density at ``(d, m)`` points, or at one point; NaN at a masked one."""
        return np.exp(gaussian_kde.logpdf(self, points))  # a subclass's logpdf may call this

    __call__ = evaluate

    def logpdf(self, x: Any) -> np.ndarray:
        """The natural log of the density, which stays right where that underflows."""
        points = _as_columns(np.asarray(x), self.d)
        log_density = self._log_density(points, mask_of(x))
        is_extended = np.longdouble in (self.covariance.dtype.type, points.dtype.type)
        return log_density.astype(np.longdouble) if is_extended else log_density

    def integrate_box_1d(self, low: Any, high: Any) -> Any:
        """The mass between two values, with as many digits in the upper tail as in the lower."""
        if self.d != 1:
            return super().integrate_box_1d(low, high)
        width = np.sqrt(self.covariance[0, 0])
        start, stop = (np.ravel(end - self.dataset) / width for end in (low, high))
        side = np.copysign(1.0, -start)
        return (side * (ndtr(side * stop) - ndtr(side * start))) @ self.weights

    def integrate_kde(self, other: Any) -> Any:
        """The integral of the product with another estimate."""
        if other.d != self.d:
            return super().integrate_kde(other)
        # Two Gaussians overlap by one whose covariance is the sum of theirs.
        root = np.linalg.cholesky(np.asarray(self.covariance + other.covariance, float))
        widened = round_estimate(self.dataset, self._given_weights, root)
        return np.exp(widened.logpdf(np.asarray(other.dataset, float))) @ other.weights

    def resample(self, size: Any = None, seed: Any = None) -> np.ndarray:
        """``(d, size)`` draws from the estimate; by default, the effective number of points."""
        if size is None:  # equal weights make n points, even if their sum is rounded down
            size = int(self.neff * (1 + 1e-12))
        return super().resample(size, seed)

    def marginal(self, dimensions: Any) -> "gaussian_kde":
        """The estimate of the coordinates numbered ``dimensions`` alone."""
        theirs = super().marginal(np.array(dimensions))  # a copy, since SciPy writes to it
        return gaussian_kde(theirs.dataset, theirs.factor, self._given_weights)

    @property
    def _given_weights(self) -> np.ndarray | None:
        """None stands for equal weights, which are then never stored, multiplied or sorted."""
        is_plain = type(self).weights is original.weights and "_weights" not in self.__dict__
        return None if is_plain else self.weights

    def _log_density(self, points: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
        if mask is None:
            return self._current_estimate().logpdf(points)
        kept = ~np.asarray(mask.reshape(points.shape).any(axis=0))
        log_density = np.full(len(kept), np.nan)
        log_density[kept] = self._current_estimate().logpdf(points[:, kept])
        return log_density

    def _current_estimate(self) -> RoundEstimate:
        """Made again whenever the data or the kernel has changed, by whatever means."""
        arrays = self.dataset, self._given_weights, self.cho_cov
        contents = [each.tobytes("A") for each in arrays if each is not None]
        latest = self._latest
        if latest is None or latest[0] != contents:
            latest = self._latest = contents, round_estimate(*arrays)
        return latest[1]


def _constant(factor: Any) -> Any:
    return factor


def _unmasked(dataset: Any, weights: Any) -> tuple[np.ndarray, Any]:
    """The dataset as a two-dimensional array and its weights, less the masked points."""
    mask, dataset = mask_of(dataset), np.array(dataset, copy=None, ndmin=2)
    dropped = masked_rows(mask if mask is None else np.atleast_2d(mask).T, mask_of(weights))
    if dropped is None or (weights is not None and np.shape(weights) != dataset.shape[1:]):
        return dataset, weights  # SciPy refuses weights of the wrong shape
    return dataset[:, ~dropped], None if weights is None else np.asarray(weights)[~dropped]


def _as_columns(points: np.ndarray, d: int) -> np.ndarray:
    """``(d, m)`` points. A row of ``d`` numbers is one point."""
    points = points.reshape(1, -1) if points.ndim < 2 else points
    if points.shape == (1, d):
        return points.T
    if points.ndim > 2:
        raise InputError(f"points must have shape ({d}, m); got {points.shape}. Flatten the grid")
    if len(points) != d:
        raise InputError(
            f"points have dimension {len(points)}, dataset has dimension {d}; "
            "give one point a column"
        )
    return points
