"""The kernel of a `gaussian_kde`: the data's covariance, and our estimate at a multiple of it."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import LinAlgError
from scipy.linalg.lapack import dpotrf, dtrtri

from fastastro._core.errors import InputError
from fastastro.density import DensityEstimate, kde

# Up to here the quicker sums cost more to set up than SciPy takes over a few places.
_MOST_DIRECT = 1024
# A longer dot product wakes BLAS's threads, which then spin on the cores that our sort needs.
_BLOCK = 8192
_ROUNDING = 4 * float(np.finfo(float).eps)
_FLATTEST = 1e-14  # the least share of an axis's variance that the other axes may leave unexplained


class RoundEstimate(NamedTuple):
    """Our estimate, in coordinates that make the kernel round. On a line it is round as it is."""

    rounded: DensityEstimate
    center: np.ndarray | None = None
    inverse_root: np.ndarray | None = None
    log_volume: float = 0.0

    def logpdf(self, points: np.ndarray) -> np.ndarray:
        try:
            if self.inverse_root is None:
                return self.rounded.logpdf(points.T)
            places = _round(points, self.center, self.inverse_root)
            return self.rounded.logpdf(places) - self.log_volume
        except InputError:  # whose cure is an option that SciPy's class does not have
            raise InputError("points must be finite real numbers; mask any others") from None


def spread(dataset: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The unbiased covariance of the columns, as `numpy.cov` has it, and its Cholesky factor."""
    n = dataset.shape[1]
    if dataset.dtype.kind not in "biuf":
        raise TypeError(
            f"dataset must hold real numbers; got {dataset.dtype}. Convert it to floats"
        )
    dataset = np.asarray(dataset, np.promote_types(dataset.dtype, float))
    if weights is None:
        mean, freedom = np.add.reduce(dataset, 1) / n, n - 1.0
    elif np.count_nonzero(weights >= 0) == n:
        total = np.add.reduce(weights)
        mean = np.add.reduce(dataset * weights, 1) / total
        freedom = total - np.add.reduce(weights * weights) / total
    else:
        raise InputError("weights is negative, not finite or all zero; give numbers of 0 or more")
    middles = abs(mean).tolist()
    if not (freedom > 0 and math.isfinite(sum(middles))):
        raise InputError(
            "dataset must hold two or more points of some weight, and no NaN or infinity; "
            "mask any such points"
        )
    products: Any = 0.0
    for start in range(0, n, _BLOCK):
        block = slice(start, start + _BLOCK)
        steps = dataset[:, block] - mean[:, np.newaxis]
        products += np.dot(steps, (steps if weights is None else steps * weights[block]).T)
    covariance = products * (1 / freedom)
    root, failed = dpotrf(covariance, lower=True)
    # Rounding can leave a constant row, or one that follows from the others, a spread of its own.
    rows = zip(root.diagonal().tolist(), covariance.diagonal().tolist(), middles)
    if failed or not all(
        own > _ROUNDING * middle and own * own > _FLATTEST * variance
        for own, variance, middle in rows
    ):
        raise LinAlgError("dataset has a row that is constant, or follows from the others")
    return covariance, root


def round_estimate(
    dataset: np.ndarray, weights: np.ndarray | None, root: np.ndarray
) -> RoundEstimate:
    """Our estimate for the kernel whose covariance has this lower Cholesky factor."""
    dataset = np.asarray(dataset, float)
    direct = dataset.shape[1] <= _MOST_DIRECT
    widths = root.diagonal().tolist()
    if not all(0 < width < math.inf for width in widths):
        raise LinAlgError("the kernel's width is zero or not finite; check bw_method")
    if len(widths) == 1:
        return RoundEstimate(kde(dataset[0], widths[0], weights=weights, direct=direct))
    inverse_root, _ = dtrtri(root, lower=True)
    # Any point of some weight is near enough to the others for differences to keep their digits.
    center = dataset[:, 0 if weights is None else weights.argmax(), np.newaxis].copy()
    rounded = kde(_round(dataset, center, inverse_root), 1.0, weights=weights, direct=direct)
    return RoundEstimate(rounded, center, inverse_root, sum(map(math.log, widths)))


def _round(columns: np.ndarray, center: Any, inverse_root: np.ndarray) -> np.ndarray:
    # Not a matrix product, whose rounding depends on how many points come at once.
    return np.einsum("kj,ji->ki", inverse_root, columns - center).T
