"""Bootstrap errors for the lines that have no likelihood."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks, spans
from fastastro.survival.regression.results import Line

_PLENTY = 1000  # detections in a resample; a larger one would only rescale the errors
_ROWS_A_CHUNK = 1 << 14


class Fits(NamedTuple):
    """One row a sample: the intercept, the slopes and the scatter, or NaN if it has no line."""

    estimates: np.ndarray
    is_bound: np.ndarray


class Fitter(Protocol):
    """A method with its data, which have about unit size."""

    def fit(self, rows: np.ndarray, near: np.ndarray | None) -> Fits:
        """Fit each row of ``rows``. Resamples are ``near`` the data's fit, and need few digits."""


def with_errors(
    fitter: Fitter, detected: np.ndarray, n_resamples: int, key: np.uint64, workers: int
) -> tuple[Line, int]:
    """The line with its bootstrap errors, and the number of resamples that had one."""
    n = len(detected)
    (estimate,), (is_bound,) = fitter.fit(np.arange(n)[np.newaxis], None)
    if np.isnan(estimate).any():
        raise InputError("the limits of y leave the slope unbounded; give more detections")
    size = min(n, math.ceil(_PLENTY * n / detected.sum()))

    def draw(span: tuple[int, int]) -> np.ndarray:
        start, stop = span
        rows = np.random.default_rng([int(key), start]).integers(n, size=(stop - start, size))
        return fitter.fit(rows, estimate).estimates

    chunks = spans(n_resamples, _ROWS_A_CHUNK // size + 1)
    drawn = np.concatenate(run_chunks(draw, chunks, workers, "Resampling"))
    drawn = drawn[np.isfinite(drawn).all(axis=1)]
    if 2 * len(drawn) <= n_resamples:
        raise InputError("y has too few detections for a bootstrap; use method='normal'")
    covariance = np.cov(drawn.T) * size / n
    scatter = estimate[-1], math.sqrt(covariance[-1, -1])
    return Line(estimate[:-1], covariance[:-1, :-1], *scatter, is_bound=bool(is_bound)), len(drawn)
