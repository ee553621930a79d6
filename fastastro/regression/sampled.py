"""The generative model's posterior, as a fit like the others."""

import math
from typing import Any

import numpy as np
from scipy import special

from fastastro._core.units import without_unit
from fastastro.regression.fit import Fit, Settings, pivoting
from fastastro.regression.generative import fit_generative_line
from fastastro.regression.points import Axis, Data, Points
from fastastro.regression.quantile import quantile
from fastastro.regression.rounding import pinning_step, unrounded


def without_pinning_ties(data: Data, points: Points, y: Axis, settings: Settings) -> Data:
    """Undo a rounding so coarse that the tied rows would pass for a line, the rest for outliers.

    ``points`` are the ``data`` at unit size.
    """
    detections = points.at(np.flatnonzero(~points.is_limit))
    if detections.x[0] == detections.x[-1] or np.diff(np.sort(detections.y)).all():
        return data
    step = pinning_step(detections, quantile(Points(detections.x, detections.y), settings))
    steps = np.where(points.is_limit, 0, step * y.scale)
    return data._replace(points=unrounded(data.points, steps, np.random.default_rng(0)))


def sample_line(data: Data, x: Axis, y: Axis, **options: Any) -> Fit:
    """The median slope, through the median height where that is best known.

    The median intercept would not do: far from x = 0, it and the median slope miss the data.
    """
    found = fit_generative_line(**data.points._asdict(), x_unit=x.unit, y_unit=y.unit, **options)
    intercepts, slopes = (without_unit(found.posterior[name]) for name in ("intercept", "slope"))
    pivot = -found.covariance[0, 1] / found.covariance[1, 1]
    heights = y.standard(intercepts + slopes * pivot)
    low, height, high = np.quantile(heights, special.ndtr([-1, 0, 1]))
    slope = found.coefficients[1] * x.scale / y.scale
    slope_error = math.sqrt(found.covariance[1, 1]) * x.scale / y.scale
    return Fit(
        np.array([height - slope * x.standard(pivot), slope]),
        pivoting(float(x.standard(pivot)), (high - low) / 2, slope_error),
        found.scatter / y.scale,
        found.scatter_error / y.scale,
        outlier_probability=found.outlier_probability,
        sampled=found,
    )
