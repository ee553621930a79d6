"""From a sample to its cells, and from their masses to curves."""

import math

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.kaplan_meier import Curves
from fastastro._kernels.turnbull import Cells, Spread


@kernel
def find_cells(times: np.ndarray, cuts: np.ndarray, cells: Cells) -> None:
    """Fill zeroed ``cells``, but for the masses. A group without a detection gets none."""
    cell = -1
    for g in range(len(cuts) // 3):
        i, j, k, stop = cuts[3 * g], cuts[3 * g + 1], cuts[3 * g + 2], cuts[3 * g + 3]
        rows = stop - i if j > i else 0
        gap_from, in_gap = -np.inf, rows > 0
        for _ in range(rows):
            detection, upper, lower = _heads(times, cuts[3 * g :], i, j, k)
            if upper <= detection and upper <= lower:  # a limit lies beyond a value that it ties
                if in_gap:
                    cell += 1
                    cells.time[cell] = gap_from / 2 + upper / 2
                cells.uppers[cell] += 1
                j, in_gap = j + 1, False
            elif detection <= lower:
                cell += i == cuts[3 * g] or detection != times[i - 1]
                cells.time[cell] = detection
                cells.detections[cell] += 1
                i, in_gap = i + 1, False
            else:
                if cell >= cells.offsets[g]:
                    cells.lowers[cell] += 1
                k, gap_from, in_gap = k + 1, lower, True
        if in_gap:
            cell += 1
            cells.time[cell] = np.inf
        cells.offsets[g + 1] = cell + 1


@helper(inline=True)
def _heads(
    times: np.ndarray, cuts: np.ndarray, i: int, j: int, k: int
) -> tuple[float, float, float]:
    """The next value of each of a group's three parts."""
    return (
        times[i] if i < cuts[1] else np.inf,
        times[j] if j < cuts[2] else np.inf,
        times[k] if k < cuts[3] else np.inf,
    )


@kernel
def write_steps(
    times: np.ndarray,
    cuts: np.ndarray,
    cells: Cells,
    spread: Spread,
    curves: Curves,
    links: np.ndarray,
) -> None:
    """Fill zeroed ``curves``, but for the band, and give each step its `Spread.link`.

    There is a step for each distinct value, and one in the middle of each gap that holds mass.
    """
    for g in range(len(cuts) // 3):
        i, j, k = cuts[3 * g], cuts[3 * g + 1], cuts[3 * g + 2]
        step, cell, stop = curves.offsets[g], cells.offsets[g], cells.offsets[g + 1]
        time, left = -np.inf, cuts[3 * g + 3] - i
        survival, error = (1.0, 0.0) if cell < stop else (np.nan, np.nan)
        while time < np.inf:
            links[step] = 1.0
            while cell < stop and cells.time[cell] <= time:
                survival, error = cells.above[cell], math.sqrt(spread.variance[cell])
                links[step] *= spread.link[cell]
                cell += 1
            curves.time[step], curves.at_risk[step] = time, left
            curves.survival[step], curves.error[step] = survival, error
            detection, upper, lower = _heads(times, cuts[3 * g :], i, j, k)
            while min(detection, upper, lower) == time:
                curves.detections[step] += detection == time
                i, j, k = i + (detection == time), j + (upper == time), k + (lower == time)
                left -= (detection == time) + (upper == time) + (lower == time)
                detection, upper, lower = _heads(times, cuts[3 * g :], i, j, k)
            step += 1
            time = np.inf if np.isnan(survival) else min(detection, upper, lower)
            if cell < stop and cells.mass[cell] > 0:
                time = min(time, cells.time[cell])
        curves.offsets[g + 1] = step


@kernel
def add_band(curves: Curves, z: float) -> None:
    """The band of ``z`` errors on the logit scale, which treats both directions alike.

    Where the curve is 1 or 0 the band keeps the outer edge of the nearest other step. Across a gap
    it holds the band of both sides, since the mass may lie anywhere within.
    """
    low, high, survival = curves.low, curves.high, curves.survival
    for c in range(len(curves.offsets) - 1):
        first, last = curves.offsets[c], curves.offsets[c + 1] - 1
        for step in range(first, last + 1):
            above, below = survival[step], 1 - survival[step]
            factor = math.exp(z * curves.error[step] / (above * below))
            low[step], high[step] = (
                above / (above + below * factor),
                above / (above + below / factor),
            )
            if above == 0:
                low[step], high[step] = 0.0, high[step - 1]
            elif above == 1 or (step == first and first < last):
                high[step] = 1.0
        for step in range(last - 1, first - 1, -1):
            if survival[step] == 1:
                low[step] = low[step + 1]
        for step in range(first + 1, last):
            if curves.at_risk[step] == curves.at_risk[step + 1]:  # no row is at this step
                low[step - 1] = min(low[step - 1], low[step])
                high[step] = max(high[step - 1], high[step])
