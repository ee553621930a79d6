"""Tell which built-in statistic a function of NumPy, SciPy or astropy computes."""

import sys
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import NamedTuple


class _Number(NamedTuple):
    """The keyword that sets a statistic's one number, and the values that its kernel takes."""

    keyword: str
    default: float | None
    fits: Callable[[float], bool]
    divisor: float = 1


_DDOF = _Number("ddof", 0, lambda ddof: ddof in (0, 1))
_OF_NUMPY = {
    "mean": ("mean", None),
    "median": ("median", None),
    "var": ("variance", _DDOF),
    "std": ("std", _DDOF),
    "quantile": ("quantile", _Number("q", None, lambda q: 0 < q < 1)),
    "percentile": ("quantile", _Number("q", None, lambda q: 0 < q < 100, divisor=100)),
}
_KNOWN: dict[str, dict[str, tuple[str, _Number | None]]] = {
    "numpy": {
        "average": ("mean", None),
        **{nan + name: meaning for name, meaning in _OF_NUMPY.items() for nan in ("", "nan")},
    },
    "astropy.stats": {
        "median_absolute_deviation": ("mad", None),
        "mad_std": ("nmad", None),
        "biweight_location": ("biweight_location", _Number("c", 6, lambda c: c > 1)),
        "biweight_scale": ("biweight_scale", _Number("c", 9, lambda c: c > 1)),
    },
    "scipy.stats": {
        "median_abs_deviation": ("mad", None),
        "trim_mean": ("trimmed_mean", _Number("proportiontocut", None, lambda p: 0 <= p < 0.5)),
    },
}


def skips_nan(function: Callable) -> bool:
    """Whether a function that is recognised leaves NaN out, as `numpy.nanmean` does."""
    return getattr(function, "func", function).__name__.startswith("nan")


def recognise(function: Callable) -> tuple[str, float | None] | None:
    """The name of the built-in statistic, and its number if it takes one; None if there is none.

    Functions are known by identity. A `functools.partial` may set the number, and nothing else.
    """
    keywords = {}
    if isinstance(function, partial) and not function.args:
        keywords = dict(function.keywords)
        function = function.func
    name = getattr(function, "__name__", "")
    for module, known in _KNOWN.items():
        # A library that is not loaded cannot have supplied the function.
        if name in known and getattr(sys.modules.get(module), name, None) is function:
            statistic, number = known[name]
            if number is None:
                return None if keywords else (statistic, None)
            value = keywords.pop(number.keyword, number.default)
            if not keywords and isinstance(value, Real) and number.fits(float(value)):
                return statistic, float(value) / number.divisor
    return None
