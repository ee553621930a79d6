"""Bootstrap errors of a line: paired, residual and wild."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks, spans
from fastastro.regression.fit import Fit, Settings
from fastastro.regression.least_squares import solve
from fastastro.regression.points import Points
from fastastro.regression.rounding import unrounded

Estimator: TypeAlias = Callable[[Points, Settings], Fit]
Draw: TypeAlias = Callable[[np.random.Generator], Points]

SCHEMES = ("paired", "residual", "wild")
_PLENTY = 3000  # rows in a resample; a larger one would only rescale the errors
_ROWS_A_CHUNK, _MOST_A_CHUNK = 1 << 15, 25
_MOST_FAILURES = 0.15


def with_bootstrap_errors(
    estimator: Estimator,
    points: Points,
    settings: Settings,
    fit: Fit,
    scheme: str | None,
    n_resamples: int,
    workers: int,
    step: float,
) -> Fit:
    """``fit`` with the covariance of its refits. No ``scheme`` means pairs, but only plenty.

    A ``step`` is that of a rounding of y that pins the line. The refits then undo it, and their
    distance from the line counts as error too.
    """
    n, p = len(points.x), len(fit.coefficients)
    tail = min(settings.quantile, 1 - settings.quantile)
    size = n if scheme else min(n, math.ceil(_PLENTY / (2 * tail)))
    draw = _pairs(points, size)
    if scheme in ("residual", "wild"):
        draw = _new_residuals(points, fit, settings, wild=scheme == "wild")
    key = int(settings.generator.integers(2**63))

    def refit(span: tuple[int, int]) -> np.ndarray:
        generator = np.random.default_rng([key, span[0]])
        roughly = settings._replace(generator=generator, is_resample=True)
        samples = (draw(generator) for _ in range(*span))
        if step:
            samples = (unrounded(sample, step, generator).in_order() for sample in samples)
        return np.array([estimates(estimator, sample, roughly) for sample in samples])

    chunks = spans(n_resamples, refits_a_chunk(size))
    drawn = np.concatenate(run_chunks(refit, chunks, workers, "Resampling"))
    drawn = drawn[np.isfinite(drawn).all(axis=1)]
    if len(drawn) < (1 - _MOST_FAILURES) * n_resamples:
        raise InputError(
            f"x and y give no line in {n_resamples - len(drawn):,} of {n_resamples:,} resamples, "
            "so a bootstrap cannot give errors; give more rows, or use the default method"
        )
    covariance = np.cov(_reined_in(drawn).T) * size / n
    if step:
        *line, scatter = np.median(drawn, axis=0)
        covariance[:p, :p] += np.outer(line - fit.coefficients, line - fit.coefficients)
        fit = fit._replace(scatter=scatter)
    return fit._replace(
        covariance=covariance[:p, :p],
        scatter_error=math.sqrt(covariance[p, p]),
        dof=n - p,
        wide_covariance=None,
        slope_interval=None,
    )


def refits_a_chunk(n_rows: int) -> int:
    """Few enough that an interrupt is felt soon."""
    return min(_ROWS_A_CHUNK // n_rows + 1, _MOST_A_CHUNK)


def _reined_in(drawn: np.ndarray) -> np.ndarray:
    """The draws about their median, none farther than twice the range that holds 95% of them.

    For normal draws that is 3.9 standard deviations, and changes nothing. But the odd resample
    that breaks a robust line would set its errors by the size of the outliers.
    """
    offsets = drawn - np.median(drawn, axis=0)
    sizes = np.abs(offsets)
    reach = 2 * np.quantile(sizes, 0.95, axis=0)
    shares = np.divide(reach, sizes, out=np.ones_like(sizes), where=sizes > reach)
    shares[:, :-1] = shares[:, :-1].min(axis=1, keepdims=True)  # a line keeps its direction
    return offsets * shares


def estimates(estimator: Estimator, points: Points, settings: Settings) -> np.ndarray:
    """The coefficients and the scatter; NaN for a resample that has no line."""
    if points.x[0] == points.x[-1]:
        return np.full(settings.degree + 2, np.nan)
    try:
        fit = estimator(points, settings)
    except InputError:
        return np.full(settings.degree + 2, np.nan)
    return np.append(fit.coefficients, fit.scatter)


def _pairs(points: Points, size: int) -> Draw:
    return lambda generator: points.at(np.sort(generator.integers(len(points.x), size=size)))


def _new_residuals(points: Points, fit: Fit, settings: Settings, wild: bool) -> Draw:
    """Keep x, and put on the line either other rows' residuals, or each row's own with any sign.

    For a quantile, the signs are weighted as by Feng, He & Hu (2011, Biometrika 98, 995).
    """
    design, n, share = points.design(settings.degree), len(points.x), settings.quantile
    fitted = design @ fit.coefficients
    spread = np.ones(n) if points.y_err is None else np.hypot(points.y_err, fit.scatter)
    # A row draws the line towards itself, which leaves its residual smaller than its error.
    # The wild one stays on its row, and is what the row would have if left out of the fit.
    leverage = solve(design, points.y, 1 / spread).variances(design) / spread**2
    residuals = (points.y - fitted) / np.maximum(1 - leverage, 1e-6) ** (1 if wild else 0.5)

    def draw(generator: np.random.Generator) -> Points:
        if wild:
            noise = 2 * np.abs(residuals) * (1 - share - (generator.random(n) < share))
        else:
            noise = spread * generator.choice(residuals / spread, n)
        return points._replace(y=fitted + noise).in_order()

    return draw
