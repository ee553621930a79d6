"""Find bins with no search, where edges are evenly spaced in a value or in its logarithm.

A value's *place* is the number of bins from the first edge up to it, worked out in float32. Its
whole part is the bin, unless the place is so near a whole number that rounding leaves a doubt.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

LINEAR = 0
LOGARITHMIC = 1

_BITS = 16
STEPS = 2**_BITS

_AT_ONCE = 32
_ROUNDING = 2.0**-21  # eight roundings of a float32
_MOST_DOUBT = 2.0**-9
_WIDEST_RANGE = 1e-30  # of squared edges, so that float32 holds them with room to spare
# log2(1.5 + x) for x from -0.5 to 0.5, highest power first.
_LOG2 = (
    0.014440352,
    -0.02511014,
    0.037610464,
    -0.07059456,
    0.14250803,
    -0.3206319,
    0.9617965,
    0.5849628,
)
_LOG2_ERROR = 2e-6


class Ruler(NamedTuple):
    """A place is ``shift + slope * f(squared * scale)``, where f is the square root or log2.

    Places are in `STEPS` to a bin, and are shifted up by their greatest error: one is in doubt if
    it is under ``doubt`` steps into its bin. With uneven edges, all are.
    """

    kind: int
    scale: float
    slope: float
    shift: float
    doubt: int
    n_bins: int


def ruler_of(squared: np.ndarray) -> Ruler:
    """For Python: the ruler of squared edges."""
    scale, n_bins = 1 / float(squared[-1]), len(squared) - 1
    for kind in (LINEAR, LOGARITHMIC) if squared[0] * scale > _WIDEST_RANGE else (LINEAR,):
        marks = np.sqrt(squared * scale) if kind == LINEAR else np.log2(squared * scale)
        first, last = float(marks[0]), float(marks[-1])
        if last - first > _ROUNDING:
            slope = n_bins / (last - first)
            unevenness = float(np.abs((marks - first) * slope - np.arange(n_bins + 1)).max())
            error = _ROUNDING if kind == LINEAR else _LOG2_ERROR - _ROUNDING * first
            if (doubt := unevenness + error * slope + _ROUNDING) < _MOST_DOUBT:
                shift = (doubt - first * slope) * STEPS
                return Ruler(kind, scale, slope * STEPS, shift, int(2 * doubt * STEPS) + 1, n_bins)
    return Ruler(LINEAR, scale, 0.0, 0.0, STEPS, n_bins)


@helper(inline=True, fastmath=("contract",))
def fill_places(ruler: Ruler, table: np.ndarray, size: int, places: np.ndarray) -> None:
    """From scaled squares in float32, to places in int32. NaN is past the last bin."""
    for start in range(0, size, _AT_ONCE):
        scaled = simd.load(table, start, _AT_ONCE)
        marks = simd.sqrt(scaled) if ruler.kind == LINEAR else _log2(scaled)
        steps = simd.minimum(marks * ruler.slope + ruler.shift, (ruler.n_bins + 0.5) * STEPS)
        simd.store(places, start, simd.convert(simd.maximum(steps, -STEPS / 2), np.int32))


@helper(inline=True)
def read_off(ruler: Ruler, places: Any) -> tuple[Any, Any]:
    """The bins, from -1 to ``n_bins``, and a number for each that is negative if it is in doubt."""
    return places >> _BITS, (places & (STEPS - 1)) - ruler.doubt


@helper(inline=True, fastmath=("contract",))
def _log2(values: Any) -> Any:
    """For float32. Zero gives -127, and infinity and NaN over 127."""
    bits = simd.reinterpret(values, np.uint32)
    x = simd.reinterpret((bits & 0x007FFFFF) | 0x3F800000, np.float32) - 1.5
    series = 0.0 * x
    for coefficient in _LOG2:
        series = series * x + coefficient
    return simd.convert(simd.reinterpret(bits >> 23, np.int32) - 127, np.float32) + series
