"""astropy's estimators of Ripley's K, by `fastastro.ripley_k`."""

import math
from typing import Any

import numpy as np
from astropy.stats import RipleysKEstimator as _Original

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit, unit_of, without_unit
from fastastro.spatial.patterns.ripley import ripley_k
from fastastro.spatial.samples import MOST_BINS, lengths
from fastastro.spatial.within import pairs_within

_CORRECTIONS = {
    "translation": "translation",
    "ohser": "ohser",
    "var-width": "border",
    "ripley": "isotropic",
}


class RipleysKEstimator(_Original):
    """`astropy.stats.RipleysKEstimator`, in linear memory and whatever the order of the rows.

    ``mode="ripley"`` weighs a pair by the circles around both of its points. In every mode but
    ``"none"``, a point outside the limits is an error.
    """

    def evaluate(self, data: Any, radii: Any, mode: str = "none") -> np.ndarray:
        """K from the pairs that are less than each radius apart, corrected as ``mode`` says."""
        if mode != "none" and mode not in _CORRECTIONS:
            raise InputError(f"mode {mode} is not implemented; use none, {', '.join(_CORRECTIONS)}")
        if np.shape(data)[1] != 2:
            raise InputError(f"data must be an n by 2 array; got shape {np.shape(data)}")
        if not len(radii) or len(data) < 2:
            return super().evaluate(data, radii, mode)
        # As in astropy, limits, area and a table's column are plain numbers in the data's unit.
        radii = lengths("radii", radii, unit_of(data) or _label_of(radii))
        try:
            return self._estimate(data, radii, mode)
        except InputError:  # a NaN's cure must not be an option that astropy's class lacks
            inputs.finite_rows(inputs.points("data", data))
            raise

    def _estimate(self, data: Any, radii: np.ndarray, mode: str) -> np.ndarray:
        if mode == "none":
            return self._uncorrected(data, radii)
        limits = (self.x_min, self.x_max), (self.y_min, self.y_max)
        if None in limits[0] + limits[1]:
            raise TypeError(f"mode {mode} needs x_min, x_max, y_min and y_max; set them all")
        width, height = self.x_max - self.x_min, self.y_max - self.y_min
        if mode == "ohser" and not math.isclose(self.area, width * height, rel_tol=1e-12):
            # astropy then averages over a rectangle of that area, which need not hold the points.
            column = inputs.points("data", data)
            points = inputs.finite_rows(column).take(column)
            return super().evaluate(points, radii, mode)
        result = ripley_k(
            data,
            np.maximum(radii, 0.0),
            window=np.array(limits, float),
            correction=_CORRECTIONS[mode],
            inclusive=False,
            allow_bias=True,
        )
        k, scale = without_unit(result.k), self.area / (width * height)
        if mode == "var-width":  # astropy divides by n, and gives 0 where no point is a centre
            return np.fmax(k, 0.0) * (scale * (1 - 1 / result.n))
        return k * (scale if mode == "ripley" else scale**2)

    def _uncorrected(self, data: Any, radii: np.ndarray) -> np.ndarray:
        """K with no correction, for which there need be no window."""
        just_short, k = np.nextafter(radii, -np.inf), np.empty(len(radii))
        for start in range(0, len(k), MOST_BINS):
            pairs = pairs_within(data, just_short[start : start + MOST_BINS])
            if not pairs.total:
                raise InputError("data has too few rows that are not masked; K needs at least 2")
            k[start : start + MOST_BINS] = pairs.counts / pairs.total * self.area
        return k


def _label_of(radii: Any) -> Unit | None:
    """The unit of a table's column, which unlike a Quantity's takes no part in arithmetic."""
    return None if hasattr(radii, "to_value") else unit_of(radii)
