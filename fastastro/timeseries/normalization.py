"""The four scales on which power is reported, under astropy's names."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Normalization(NamedTuple):
    """To and from the standard power, given χ² about the mean."""

    from_standard: Callable[[Any, float], Any]
    to_standard: Callable[[Any, float], Any]


_perfect_is_infinite = np.errstate(divide="ignore")

NORMALIZATIONS = {
    "standard": Normalization(lambda p, chi2: p, lambda z, chi2: z),
    "model": Normalization(
        _perfect_is_infinite(lambda p, chi2: p / (1 - p)), lambda z, chi2: 1 / (1 + 1 / z)
    ),
    "log": Normalization(
        _perfect_is_infinite(lambda p, chi2: -np.log1p(-p)), lambda z, chi2: -np.expm1(-z)
    ),
    "psd": Normalization(lambda p, chi2: p * (chi2 / 2), lambda z, chi2: z / (chi2 / 2)),
}
