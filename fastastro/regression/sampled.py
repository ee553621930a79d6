"""The generative model's posterior, as a fit like the others."""

import math
from typing import Any

import numpy as np
from scipy import special

from fastastro._core.units import without_unit
from fastastro.regression.fit import Fit, pivoting
from fastastro.regression.generative import fit_generative_line
from fastastro.regression.points import Axis, Data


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
