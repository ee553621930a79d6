"""Recognise times that keep to a clock."""

import numpy as np

from fastastro._kernels.jit import kernel


@kernel
def common_tick(gaps: np.ndarray, guess: float, divisions: int, slack: float, strays: int) -> float:
    """The longest of ``guess / 1`` to ``guess / divisions`` that divides the gaps; 0 if none does.

    All but ``strays`` of the ascending gaps must be within ``slack`` ticks of a whole number of
    them. The tick is refined as the gaps grow, or its own error would grow with them.
    """
    for division in range(1, divisions + 1):
        time, ticks, missed = guess, float(division), 0
        for index in range(len(gaps)):
            multiple = gaps[index] * ticks / time
            whole = np.rint(multiple)
            if abs(multiple - whole) <= slack:
                time, ticks = time + gaps[index], ticks + whole
            else:
                missed += 1
                if missed > strays:
                    break
        if missed <= strays:
            return time / ticks
    return 0.0
