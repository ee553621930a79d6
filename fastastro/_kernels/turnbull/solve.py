"""The masses of greatest likelihood, by a primal-dual interior-point method.

Turnbull's own iteration is EM, which can take many thousands of passes. But each term of the
likelihood holds at most two neighbouring values of the cdf, so a step of Newton's method is one
sweep each way, and a few dozen reach the maximum. A gap's mass is kept positive by counting a
fraction of a detection in it, the barrier, which falls to nothing.
"""

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.turnbull import Cells, Search

_LAST_BARRIER = 1e-26  # a gap on the verge of holding mass keeps about its square root
_SETTLED = 1e-7  # a relative step; the error after it is about its square
_NO_MASS = 1e-10  # of one cell's even share
_TO_BOUNDARY = 0.995


@kernel
def begin(cells: Cells, search: Search) -> None:
    """Start from a whole detection in each gap."""
    for g in range(len(search.barrier)):
        first, stop = cells.offsets[g], cells.offsets[g + 1]
        for j in range(first, stop):
            cells.mass[j] = max(cells.detections[j], 1.0)
        _accumulate(cells, first, stop)
        for j in range(first, stop):
            search.mass_pull[j] = max(cells.detections[j], 1.0) / cells.mass[j]
        for j in range(first, stop - 1):
            search.upper_pull[j] = cells.uppers[j] / cells.below[j]
            search.lower_pull[j] = cells.lowers[j] / cells.above[j]
        search.barrier[g], search.settled[g] = 1.0, stop - first < 2


@kernel
def advance(cells: Cells, search: Search, start: int, stop: int) -> None:
    """Take one step in each unsettled group from ``start`` to ``stop``."""
    for g in range(start, stop):
        if search.settled[g]:
            continue
        first, last, barrier = cells.offsets[g], cells.offsets[g + 1] - 1, search.barrier[g]
        _eliminate(cells, search, first, last, barrier)
        shrinkage, change = _substitute(cells, search, first, last, barrier)
        length = _TO_BOUNDARY / max(shrinkage, _TO_BOUNDARY)
        slack = _move(cells, search, first, last, length)
        search.barrier[g] = max(slack * max((1 - length) ** 2, 0.02), _LAST_BARRIER / 10)
        if slack < _LAST_BARRIER and change < _SETTLED:
            search.settled[g] = True
            for j in range(first, last + 1):
                cells.mass[j] *= (
                    cells.mass[j] * (last - first) > _NO_MASS or cells.detections[j] > 0
                )
            _accumulate(cells, first, last + 1)


@helper
def _accumulate(cells: Cells, first: int, stop: int) -> None:
    """Make the masses sum to 1, and sum them from each end."""
    total = below = 0.0
    for j in range(stop - 1, first - 1, -1):
        cells.above[j] = total
        total += cells.mass[j]
    for j in range(first, stop):
        cells.mass[j] /= total
        below += cells.mass[j]
        cells.below[j], cells.above[j] = below, cells.above[j] / total


@helper(inline=True)
def _response(cells: Cells, search: Search, j: int, barrier: float) -> tuple[float, float]:
    """A cell's mass moves by ``drift - give * (the step of its pull)``."""
    inverse = 1 / search.mass_pull[j]
    count = cells.detections[j] if cells.detections[j] > 0 else barrier
    return count * inverse - cells.mass[j], cells.mass[j] * inverse


@helper
def _eliminate(cells: Cells, search: Search, first: int, last: int, barrier: float) -> None:
    """Write each step of the cdf as ``drift - give * (the step of the next pull)``.

    The two are left in ``below_step`` and ``pull_step``. Gives combine like springs, with no
    subtraction, so the sweep stays exact though they span fifty powers of ten.
    """
    drift = give = 0.0
    for j in range(first, last):
        own_drift, own_give = _response(cells, search, j, barrier)
        drift, give = drift + own_drift, give + own_give
        per_below, per_above = 1 / cells.below[j], 1 / cells.above[j]
        stiffness = search.upper_pull[j] * per_below + search.lower_pull[j] * per_above
        force = search.mass_pull[j] - search.mass_pull[j + 1]
        force += cells.uppers[j] * per_below - cells.lowers[j] * per_above
        damping = 1 / (1 + give * stiffness)
        drift, give = (drift + give * force) * damping, give * damping
        search.below_step[j], search.pull_step[j] = drift, give


@helper
def _substitute(
    cells: Cells, search: Search, first: int, last: int, barrier: float
) -> tuple[float, float]:
    """Find the steps, from the last cell back.

    Returns the greatest share that any positive variable loses, and the greatest relative change
    of a detection's mass.
    """
    below_step = shrinkage = change = 0.0
    for j in range(last, first - 1, -1):
        drift, give = (
            (search.below_step[j - 1], search.pull_step[j - 1]) if j > first else (0.0, 0.0)
        )
        own_drift, own_give = _response(cells, search, j, barrier)
        pull_step = (drift + own_drift - below_step) / (give + own_give)
        mass_step = own_drift - own_give * pull_step
        search.below_step[j], search.pull_step[j] = below_step, pull_step
        search.mass_step[j] = mass_step
        growth = mass_step / cells.mass[j]
        shrinkage = max(shrinkage, -growth, -pull_step / search.mass_pull[j])
        if cells.detections[j] > 0:
            change = max(change, abs(growth))
        if j < last:
            upper_step, lower_step = _limit_steps(cells, search, j)
            if cells.uppers[j] > 0:
                shrinkage = max(shrinkage, -upper_step / search.upper_pull[j])
            if cells.lowers[j] > 0:
                shrinkage = max(shrinkage, -lower_step / search.lower_pull[j])
        below_step = drift - give * pull_step
    return shrinkage, change


@helper(inline=True)
def _limit_steps(cells: Cells, search: Search, j: int) -> tuple[float, float]:
    upper, lower, step = search.upper_pull[j], search.lower_pull[j], search.below_step[j]
    return (
        (cells.uppers[j] - upper * step) / cells.below[j] - upper,
        (cells.lowers[j] + lower * step) / cells.above[j] - lower,
    )


@helper
def _move(cells: Cells, search: Search, first: int, last: int, length: float) -> float:
    """Go ``length`` of the way. Returns the mean count that the gaps then stand for."""
    slack, gaps = 0.0, 0
    for j in range(first, last + 1):
        cells.mass[j] += length * search.mass_step[j]
        search.mass_pull[j] += length * search.pull_step[j]
        if cells.detections[j] == 0:
            slack, gaps = slack + cells.mass[j] * search.mass_pull[j], gaps + 1
        if j < last:
            upper_step, lower_step = _limit_steps(cells, search, j)
            search.upper_pull[j] += length * upper_step
            search.lower_pull[j] += length * lower_step
            cells.below[j] += length * search.below_step[j]
            cells.above[j] -= length * search.below_step[j]
    return slack / max(gaps, 1)
