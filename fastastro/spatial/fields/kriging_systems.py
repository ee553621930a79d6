"""Solve kriging's equations, in small neighbourhoods or for all the sites at once.

Both ways first whiten: they multiply by the inverse Cholesky factor of the sites' covariance. What
is left is ordinary least squares, done by Gram-Schmidt. Targets run along the last axis.
"""

from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.fields.kriging import WIDTH, whiten
from fastastro._kernels.simd import aligned_zeros
from fastastro.spatial.fields.models import FORMS, correlation
from fastastro.spatial.fields.positions import around_pole

_DEPENDENT = 1e-7  # a term with less of its own than this, beside the constant, cannot be fitted
_COVARIANCES_A_CHUNK = 2**19


class System(NamedTuple):
    """Values at distinct sites, with variances in units of the whole sill."""

    points: np.ndarray
    values: np.ndarray
    noise: np.ndarray
    model: str
    sill: float  # of the continuous field
    range: float
    degree: int  # of the trend; -1 for none
    angular: bool

    def trend(self, steps: np.ndarray, origin: np.ndarray, size: Any) -> np.ndarray:
        """The trend's terms at ``steps`` from ``origin``, which are of order 1 within ``size``.

        On the sky they span the spherical harmonics up to the degree, whatever the origin.
        """
        terms = [np.ones(steps.shape[1:])]
        if self.degree > 0 and self.angular:
            u, v, w = around_pole(steps, origin) / size
            terms += [u, v, w := w / size]
            if self.degree > 1:
                terms += [u * u - v * v, u * v, u * w, v * w, w * w]
        elif self.degree > 0:
            terms += list(axes := steps / size)
            if self.degree > 1:
                terms += [a * b for a, b in combinations_with_replacement(axes, 2)]
        return np.array(terms)[: 0 if self.degree < 0 else None]

    def covariance(self, points: np.ndarray) -> np.ndarray:
        """Of the field between the sites and some points."""
        from scipy.spatial.distance import cdist

        return self.sill * correlation(self.model, cdist(self.points, points) / self.range)

    def from_nearest(self, points: np.ndarray, distances: np.ndarray, rows: np.ndarray) -> Any:
        """The estimates at ``points`` from ``(m, k)`` neighbours, and the variances."""
        m, k = rows.shape
        # An odd number of vectors, or the rows would compete for the same few lines of the cache.
        padded = np.minimum(np.arange((-(-m // WIDTH) | 1) * WIDTH), m - 1)
        rows, origin = np.ascontiguousarray(rows[padded].T), points[padded].T
        steps = np.array([axis[rows] - start for axis, start in zip(self.points.T, origin)])
        size = np.where(distances[padded, -1] > 0, distances[padded, -1], 1.0)
        terms = self.trend(steps, origin, size)
        columns = np.concatenate([np.empty((1, *rows.shape)), [self.values[rows]], terms])
        scratch = aligned_zeros((k, k, WIDTH))
        whiten(FORMS[self.model], self.sill, steps / self.range, self.noise[rows], columns, scratch)
        at_target = np.zeros((len(terms), len(padded)))
        at_target[:1] = 1.0
        return self._predict(columns[0], columns[1], columns[2:], at_target)[:, :m]

    def from_all(self, points: np.ndarray | None, workers: int | None) -> list[np.ndarray]:
        """The same from every site; for no ``points``, at each site from all the others."""
        from scipy.linalg import cholesky, solve_triangular

        n, origin = len(self.points), self.points[0]
        step = _COVARIANCES_A_CHUNK // n + 1
        matrix = np.empty((n, n), order="F")
        for start, stop in spans(n, step):
            matrix[:, start:stop] = self.covariance(self.points[start:stop])
        matrix[np.diag_indices(n)] += self.noise
        factor = cholesky(matrix, lower=True, overwrite_a=True, check_finite=False)

        def whitened(columns: np.ndarray) -> np.ndarray:
            return solve_triangular(factor, columns, lower=True, check_finite=False)

        size = np.linalg.norm(self.points - origin, axis=1).max() or 1.0
        values = whitened(self.values[:, np.newaxis])
        terms = whitened(self.trend((self.points - origin).T, origin, size).T).T[..., np.newaxis]

        def solve(span: tuple[int, int]) -> np.ndarray:
            if points is None:
                units = whitened(np.eye(n, span[1] - span[0], -span[0]))
                return self._leave_out(slice(*span), units, values, terms)
            some = points[slice(*span)]
            at_targets = self.trend((some - origin).T, origin, size)
            return self._predict(whitened(self.covariance(some)), values, terms, at_targets)

        chunks = spans(n if points is None else len(points), step)
        return run_chunks(solve, chunks, workers, "Interpolating")

    def _predict(
        self, covariances: np.ndarray, values: np.ndarray, terms: np.ndarray, at_targets: np.ndarray
    ) -> np.ndarray:
        estimate = _dot(covariances, values)
        variance = np.maximum(self.sill - _dot(covariances, covariances), 0.0)
        for term, wanted in _orthonormal(terms, at_targets):
            shortfall = wanted - _dot(term, covariances)
            estimate, variance = estimate + shortfall * _dot(term, values), variance + shortfall**2
        return np.array([estimate, variance])

    def _leave_out(
        self, sites: slice, units: np.ndarray, values: np.ndarray, terms: np.ndarray
    ) -> np.ndarray:
        """Dubrule's (1983) shortcut, from the whitened unit vector of each site."""
        before = _dot(units, units)
        for term, _ in _orthonormal(terms, np.zeros(len(terms))):
            units -= term * _dot(term, units)
        precision = _dot(units, units)
        precision[precision < _DEPENDENT**2 * before] = np.nan
        variance = np.maximum(1 / precision - self.noise[sites], 0.0)
        return np.array([self.values[sites] - _dot(units, values) / precision, variance])


def _orthonormal(terms: np.ndarray, at_targets: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The terms made orthonormal, each with its value at the targets; NaN if they are dependent."""
    done: list[tuple[np.ndarray, np.ndarray]] = []
    for term, wanted in zip(terms, at_targets):
        for earlier, earlier_wanted in done:
            overlap = _dot(earlier, term)
            term, wanted = term - overlap * earlier, wanted - overlap * earlier_wanted
        square = _dot(term, term)
        norm = np.sqrt(np.where(square > _DEPENDENT**2 * _dot(terms[0], terms[0]), square, np.nan))
        done.append((term / norm, wanted / norm))
    return done


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("i...,i...->...", one, other)
