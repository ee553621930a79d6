"""The ``metric`` option: which Minkowski distance to use."""

import math
from numbers import Real
from typing import Any

from fastastro._core.errors import InputError

_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": math.inf}


def minkowski_power(metric: Any) -> float:
    """The ``p`` of the distance ``sum(abs(step)**p)**(1 / p)``, given by name or as a number."""
    if isinstance(metric, str) and metric in _POWERS:
        return _POWERS[metric]
    if isinstance(metric, Real) and not isinstance(metric, bool) and float(metric) >= 1:
        return float(metric)
    raise InputError(
        f"metric must be {', '.join(map(repr, _POWERS))} or a Minkowski power of at least 1; "
        f"got {metric!r}"
    )
