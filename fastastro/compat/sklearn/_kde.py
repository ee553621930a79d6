"""`sklearn.neighbors.KernelDensity`, evaluated by `fastastro.kde` and `fastastro.sky_kde`."""

import math
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.neighbors import BallTree, KDTree
from sklearn.neighbors import KernelDensity as Original
from sklearn.utils.validation import check_is_fitted

from fastastro._core.parallel import spans
from fastastro.compat._masks import mask_of, masked_rows
from fastastro.compat.sklearn._inputs import check_parameters, read_points, read_weights, unmasked
from fastastro.compat.sklearn._metrics import Norm, is_on_sky, norm_of, ra_and_dec
from fastastro.density import DensityEstimate, SkyDensityEstimate, kde, sky_kde
from fastastro.density.shapes import Shape

_OUR_NAMES = {"tophat": "boxcar", "linear": "triangular"}
# scikit-learn's kernels end just inside their edge, and on a lattice many points lie on it.
_SHORTFALL = {"boxcar": 1e-10, "epanechnikov": 1e-14, "triangular": 1e-14, "cosine": 1e-14}
_OUR_RTOL = 1e-8
# So many points are quicker to sum than to sort, which pays sooner if an edge leaves most out.
_MOST_DIRECT, _MOST_DIRECT_WITH_EDGE = 1024, 128
_PAIRS_AT_ONCE = 2**16


class _InSpace(NamedTuple):
    estimate: DensityEstimate
    norm: Norm
    log_peak: float

    def log_heights(self, places: np.ndarray) -> np.ndarray:
        """The log of the weighted mean of the kernel's height, which is 1 at its peak."""
        return self.estimate.logpdf(self.norm.moved(places)) - self.log_peak


class _OnSky(NamedTuple):
    estimate: SkyDensityEstimate

    def log_heights(self, places: np.ndarray) -> np.ndarray:
        return self.estimate.logpdf(*ra_and_dec(places)) + math.log(self.estimate.solid_angle)


class _ByTree(NamedTuple):
    """scikit-learn's distances, in sums of our own: its sums go wrong in the tails."""

    tree: Any
    shares: np.ndarray
    shape: Shape
    bandwidth: float

    def log_heights(self, places: np.ndarray) -> np.ndarray:
        radius = self.shape.scale * self.bandwidth if self.shape.has_edge else np.inf
        chunks = spans(len(places), max(_PAIRS_AT_ONCE // len(self.shares), 1))
        found = (self.tree.query_radius(places[slice(*span)], radius, True) for span in chunks)
        return np.concatenate([self._log_sums(*each) for each in found])

    def _log_sums(self, rows: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """From the rows in reach of each place, and their distances."""
        place = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
        with np.errstate(divide="ignore"):
            logs = self.shape.log_height(np.concatenate(distances) / self.bandwidth)
            logs += np.log(self.shares)[np.concatenate(rows)]
            peaks = np.full(len(rows), np.finfo(float).min)
            np.maximum.at(peaks, place, logs)
            return peaks + np.log(np.bincount(place, np.exp(logs - peaks[place]), len(rows)))


class KernelDensity(Original):
    """A kernel density estimate, with the interface of `sklearn.neighbors.KernelDensity`.

    Densities are within a relative 1e-8 of the sum over all points, in the tails too, or right to
    rounding for an ``rtol`` above 0 and below that. ``algorithm`` and ``leaf_size`` shape only
    ``tree_``, which is built when it is first used. Under every metric the kernel is normalised as
    if distances were Euclidean, as in the original.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Place a kernel on each row of ``X`` that has no masked entry."""
        check_parameters(self)
        algorithm = self._choose_algorithm(self.algorithm, self.metric)
        X, sample_weight, _ = unmasked(X, sample_weight)
        points = np.ascontiguousarray(read_points(self, X, reset=True), float)
        weights = read_weights(sample_weight, points, signed=False)
        self._points, self._weights = points, weights
        self._metric, self._metric_params = self.metric, dict(self.metric_params or {})
        self._tree_type = KDTree if algorithm == "kd_tree" else BallTree
        self.__dict__.pop("tree_", None)
        bandwidth = _by_rule(self.bandwidth, *points.shape)
        self._sums = (self.kernel, bandwidth), self._make_sums(bandwidth)
        self.bandwidth_ = bandwidth
        return self

    @cached_property
    def tree_(self) -> Any:
        """scikit-learn's tree of the points, which `sample` and the rarer metrics use."""
        options = {"leaf_size": self.leaf_size, "sample_weight": self._weights}
        return self._tree_type(self._points, metric=self._metric, **options, **self._metric_params)

    def score_samples(self, X: Any) -> np.ndarray:
        """The natural log of the density at each row of ``X``; NaN at a masked one."""
        check_is_fitted(self)
        X, _, kept = unmasked(X)
        if kept is None:
            return self._log_density(X)
        log_density = np.full(len(kept), np.nan)
        if kept.any():
            log_density[kept] = self._log_density(X)
        return log_density

    def score(self, X: Any, y: Any = None) -> np.float64:
        """The log-likelihood of the rows of ``X`` that have no masked entry."""
        log_density, dropped = self.score_samples(X), masked_rows(mask_of(X))
        return np.sum(log_density if dropped is None else log_density[~dropped])

    def _log_density(self, X: Any) -> np.ndarray:
        places = read_points(self, X, reset=False)
        made_for, sums = self._sums
        if made_for != (self.kernel, self.bandwidth_):  # the original follows these without a fit
            sums = self._make_sums(self.bandwidth_)
        flat = self._shape()
        return sums.log_heights(places) + _log_peak(flat, self.bandwidth_ / flat.scale)

    def _shape(self, power: float = 2.0) -> Shape:
        kernel: str = self.kernel
        return Shape(_OUR_NAMES.get(kernel, kernel), self._points.shape[1], power)

    def _make_sums(self, bandwidth: float) -> _InSpace | _OnSky | _ByTree:
        """scikit-learn's bandwidth is a kernel's scale, and ours is its standard deviation."""
        points, weights = self._points, self._weights
        norm = norm_of(self._metric, self._metric_params, points)
        shape = self._shape(norm.power if norm else 2.0)
        width = float(bandwidth) * (1 - _SHORTFALL.get(shape.name, 0)) / shape.scale
        is_small = len(points) <= (_MOST_DIRECT_WITH_EDGE if shape.has_edge else _MOST_DIRECT)
        options: dict[str, Any] = {"kernel": shape.name, "weights": weights}
        options["direct"] = is_small or 0 < self.rtol < _OUR_RTOL
        if norm:
            estimate = kde(norm.moved(points), width, metric=norm.power, **options)
            return _InSpace(estimate, norm, _log_peak(shape, width))
        if is_on_sky(self._metric, self._metric_params, points):
            return _OnSky(sky_kde(*ra_and_dec(points), math.degrees(width), **options))
        weights = np.ones(len(points)) if weights is None else weights
        return _ByTree(self.tree_, weights / weights.sum(), shape, width)


def _log_peak(shape: Shape, width: float) -> float:
    return shape.log_peak - shape.dimensions * math.log(width)


def _by_rule(bandwidth: Any, n: int, d: int) -> Any:
    """scikit-learn's two rules are for data of unit variance, whatever the data's is."""
    if not isinstance(bandwidth, str):
        return bandwidth
    return (n if bandwidth == "scott" else n * (d + 2) / 4) ** (-1 / (d + 4))
