"""The generative model's posterior, as a fit like the others."""

from typing import Any

import numpy as np

from fastastro._core.units import without_unit
from fastastro.regression.fit import Fit
from fastastro.regression.points import Axis, Data


def sample_line(data: Data, x: Axis, y: Axis, **options: Any) -> Fit:
    """The median slope, through the median height at the middle of the data.

    The median intercept would not do: far from x = 0, it and the median slope miss the data.
    """
    from fastastro.regression.generative import fit_generative_line

    found = fit_generative_line(**data.points._asdict(), x_unit=x.unit, y_unit=y.unit, **options)
    intercepts, slopes = (
        np.ravel(without_unit(found.posterior[name])) for name in ("intercept", "slope")
    )
    draws = np.array([y.standard(intercepts + slopes * x.centre), slopes * x.scale / y.scale])
    return Fit(
        np.median(draws, axis=1),
        np.cov(draws),
        found.scatter / y.scale,
        found.scatter_error / y.scale,
        outlier_probability=found.outlier_probability,
        sampled=found,
    )
