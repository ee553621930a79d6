"""scikit-learn's metrics, as Minkowski distances between moved points or as angles on the sky."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

_POWERS = {
    **dict.fromkeys(("euclidean", "l2"), 2.0),
    **dict.fromkeys(("manhattan", "cityblock", "l1"), 1.0),
    **dict.fromkeys(("chebyshev", "infinity"), math.inf),
}


class Norm(NamedTuple):
    """The Minkowski distance of some ``power``, once a ``(d, d)`` matrix has moved the points."""

    power: float
    matrix: np.ndarray | None = None
    center: np.ndarray | None = None  # is taken off first, so that a large offset costs no digits

    def moved(self, points: np.ndarray) -> np.ndarray:
        if self.matrix is None:
            return points
        # Not a matrix product, whose rounding depends on how many points come at once.
        return np.einsum("ij,jk->ik", points - self.center, self.matrix)


def norm_of(metric: Any, params: dict[str, Any], points: np.ndarray) -> Norm | None:
    """The metric as a norm. None leaves it to the original, to be computed or refused."""
    if metric in _POWERS:
        return None if params else Norm(_POWERS[metric])
    d, power = points.shape[1], 2.0
    if metric in ("minkowski", "p") and set(params) <= {"p", "w"}:
        power = params.get("p", 2.0)
        if not (isinstance(power, Real) and float(power) >= 1):
            return None
        if params.get("w") is None:
            return Norm(float(power))
        matrix = _diagonal(params["w"], d, 1 / float(power))
    elif metric == "seuclidean" and set(params) == {"V"}:
        matrix = _diagonal(params["V"], d, -0.5)
    elif metric == "mahalanobis" and set(params) in ({"V"}, {"VI"}):
        matrix = _whitening(params.get("VI", params.get("V")), d, is_inverse="VI" in params)
    else:
        return None
    return None if matrix is None else Norm(float(power), matrix, middle_of(points))


def middle_of(points: np.ndarray) -> np.ndarray:
    """A value near the middle of each axis, whatever the outliers, from a few dozen rows."""
    some = np.sort(points[:: len(points) // 32 + 1], axis=0)
    return some[len(some) // 2].astype(float)


def _diagonal(values: Any, d: int, exponent: float) -> np.ndarray | None:
    values = np.asarray(values, float)
    is_valid = values.shape == (d,) and ((values > 0) & (values < np.inf)).all()
    return np.diag(values**exponent) if is_valid else None


def _whitening(matrix: Any, d: int, is_inverse: bool) -> np.ndarray | None:
    """A square root of the inverse covariance, if that is positive definite."""
    matrix = np.asarray(matrix, float)
    if matrix.shape != (d, d) or not np.isfinite(matrix).all():
        return None
    try:
        inverse = matrix if is_inverse else np.linalg.inv(matrix)
        return np.linalg.cholesky((inverse + inverse.T) / 2)
    except np.linalg.LinAlgError:
        return None


def is_on_sky(metric: Any, params: dict[str, Any], points: np.ndarray) -> bool:
    return metric == "haversine" and not params and points.shape[1] == 2


def ra_and_dec(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Degrees, from rows of latitude and longitude in radians. A latitude may run past a pole."""
    dec, ra = np.degrees(points.T, dtype=float)
    if abs(dec).max() > 90:
        turned = (dec + 90) % 360 - 90
        is_behind = turned > 90
        ra = np.where(is_behind, ra + 180, ra)
        dec = np.where(abs(dec) > 90, np.where(is_behind, 180 - turned, turned), dec)
    return ra, dec
