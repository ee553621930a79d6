"""The arc cosine of a vector, in a form that keeps its precision at small angles."""

import math
from typing import Any

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

# arccos(1 - y) / sqrt(2 y) on [0, 1] to 5e-16: its Taylor series, economised, highest power first.
_ARC_SERIES = (
    5.518585706811958e-06,
    -3.811225059801136e-05,
    0.00012550166039127737,
    -0.00025302372063923866,
    0.00035003417836926986,
    -0.00034444880438669014,
    0.0002565928470288629,
    -0.00013021207953425689,
    7.589167360830954e-05,
    2.769818398046254e-05,
    0.00011303955414522465,
    0.00027049517300843374,
    0.0006992027370979303,
    0.0018988660839291708,
    0.005580357389998645,
    0.018749999994096208,
    0.08333333333338912,
    0.9999999999999999,
)


@helper(fastmath=("contract",), inline=True)
def arccos_of_one_minus(y: Any) -> Any:
    """``arccos(1 - y)`` for a vector of values from 0 to 1."""
    # Odd and even powers make two chains of half the length, which the CPU runs side by side.
    square = y * y
    odd, even = square * _ARC_SERIES[0] + _ARC_SERIES[2], square * _ARC_SERIES[1] + _ARC_SERIES[3]
    for term in range(4, len(_ARC_SERIES), 2):
        odd, even = odd * square + _ARC_SERIES[term], even * square + _ARC_SERIES[term + 1]
    return (odd * y + even) * simd.sqrt(y + y)


@helper(inline=True)
def angle_of_chord(squared: Any) -> Any:
    """The angles in radians between unit vectors, from a vector of their squared distances."""
    y = simd.minimum(0.5 * squared, 2.0)
    acute = arccos_of_one_minus(simd.minimum(y, 2.0 - y))
    return simd.where(y > 1.0, math.pi - acute, acute)
