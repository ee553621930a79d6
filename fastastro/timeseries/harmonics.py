"""The model with several harmonics or bands."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.lomb_scargle.system import Model
from fastastro._kernels.simd import LANES
from fastastro.timeseries.curves import CurveError, check_curve, make_curve
from fastastro.timeseries.design import LEFT_OUT, MOST_BANDS, Design
from fastastro.timeseries.false_alarm import log_false_alarm
from fastastro.timeseries.grids import Grid


class Shape(NamedTuple):
    """How much freedom a model has, and how fast its columns turn with frequency."""

    points: int
    fitted: int  # the parameters beyond the means
    means: int
    spread: float  # root mean square over those parameters: the harmonic times the times' spread

    def log_false_alarm(self, power: Any, grid: Grid) -> Any:
        """The natural log of the false-alarm probability of a standard power."""
        reach = grid.searched * self.spread
        return log_false_alarm(power, self.points, reach, self.fitted, self.means)


def make_model(
    t: np.ndarray, y: np.ndarray, dy: np.ndarray | None, bands: list[np.ndarray], design: Design
) -> tuple[Model, Shape]:
    """The model for a curve. ``bands`` lists the rows of each band, and none is empty."""
    dy = np.ones(len(t)) if dy is None else dy
    check_curve(t, y, dy, design)
    if len(bands) > MOST_BANDS:
        raise CurveError(
            "too many bands",
            f"bands has {len(bands):,} different labels, and the limit is {MOST_BANDS}; "
            "give each row's filter or instrument",
        )
    distinct, parameters = count_parameters(t, bands, design)
    residuals, _ = centred(y, dy, bands, design.mean)
    if not residuals.any():
        raise CurveError(
            "constant values", "y is constant in each band, so it has no period; check the columns"
        )
    is_centred = design.mean is None
    curve = make_curve(t, residuals, dy, design if is_centred else design._replace(mean=0.0))
    curve, starts = _band_after_band(curve, bands)
    own, shared = design.ridges(len(bands))
    model = Model(
        curve=curve,
        starts=starts,
        weights=np.add.reduceat(curve.weight, starts[:-1]),
        signals=np.zeros(len(bands)) if is_centred else np.add.reduceat(curve.signal, starts[:-1]),
        nterms=len(shared) // 2,
        own=len(own),
        ridges=np.array([*own, *shared, 0.0]),
        is_plain=len(bands) == 1 and is_centred and not any(shared),
        same_time=time_rounding(t),
    )
    means = len(bands) * is_centred
    fitted = max(parameters - means, 1)
    spread = curve.spread and curve.spread * np.sqrt(2 * _turning(model, distinct) / fitted)
    return model, Shape(len(t), fitted, means, spread)


def _turning(model: Model, distinct: np.ndarray) -> float:
    """The sum over the harmonics of their number squared, times their times' relative variance."""
    own = model.own // 2 if len(distinct) > 1 else 0
    squares = [harmonic**2 for harmonic in range(1, model.nterms + 1)]
    # A band with no more times than columns is fitted whole, so nothing in it turns.
    variance = _relative_variances(model)[distinct > model.own].sum()
    return sum(squares[:own]) * variance + sum(squares[own:])


def _band_after_band(curve: Curve, bands: list[np.ndarray]) -> tuple[Curve, np.ndarray]:
    """The curve with each band padded to whole vectors, and where the bands start."""
    sizes = np.array([len(rows) for rows in bands])
    starts = np.append(0, (sizes + -sizes % LANES).cumsum())
    arrays = np.zeros((3, starts[-1]))
    for rows, start in zip(bands, starts):
        for padded, values in zip(arrays, (curve.t, curve.weight, curve.signal)):
            padded[start : start + len(rows)] = values[rows]
    return curve._replace(t=arrays[0], weight=arrays[1], signal=arrays[2]), starts


def count_parameters(
    t: np.ndarray, bands: list[np.ndarray], design: Design
) -> tuple[np.ndarray, int]:
    """Each band's number of different times, and the model's parameters, which must be fewer."""
    distinct = np.array([1 + np.count_nonzero(np.diff(np.sort(t[rows]))) for rows in bands])
    own, shared = design.ridges(len(bands))
    twins = len(own) if len(bands) > 1 else 0  # shared columns that the bands' own already span
    means = not design.fit_mean and design.mean is None  # taken from the data, though not fitted
    parameters = int(np.minimum(distinct, _fitted(own) + means).sum()) + _fitted(shared[twins:])
    if parameters >= distinct.sum() and not design.allow_perfect_fit:
        raise CurveError(
            "too few points",
            f"t has {distinct.sum()} different times{' in its bands' * (len(bands) > 1)}, which "
            f"{parameters} parameters fit at any period; give more points"
            f"{', or a lower nterms' * (design.nterms > 1)}",
        )
    return distinct, parameters


def _fitted(ridges: tuple[float, ...]) -> int:
    return len(ridges) - ridges.count(LEFT_OUT)


def time_rounding(t: np.ndarray) -> float:
    """The most by which the rounding of times and frequencies may move a point."""
    return float(4 * np.finfo(float).eps * np.abs(t).max())


def centred(
    y: np.ndarray, dy: np.ndarray, bands: list[np.ndarray], mean: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """The values less their band's weighted mean, or less the given one, and those means."""
    if mean is not None:
        return y - mean, np.full(len(bands), mean)
    residuals, means = np.empty_like(y), np.empty(len(bands))
    with np.errstate(over="ignore", invalid="ignore"):  # `make_curve` refuses such values
        for band, rows in enumerate(bands):
            values, errors = y[rows], dy[rows]
            best = errors.argmin()
            weight = (errors[best] / errors) ** 2
            offsets = values - values[best]  # so that a constant band leaves exact zeros
            shift = (weight * offsets).sum() / weight.sum()
            residuals[rows], means[band] = offsets - shift, values[best] + shift
    return residuals, means


def _relative_variances(model: Model) -> np.ndarray:
    """The weighted variance of each band's times, over that of all of them."""
    t, weight = model.curve.t / model.curve.spread, model.curve.weight
    totals = np.maximum(model.weights, np.finfo(float).tiny)
    mean, square = np.add.reduceat([weight * t, weight * t * t], model.starts[:-1], 1) / totals
    return np.maximum(square - mean * mean, 0)
