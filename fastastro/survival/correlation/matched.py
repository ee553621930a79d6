"""A test that two variables are independent, once a third is given.

The partial tau is not zero when x and y are related only through the third variable, so in a large
sample its own test finds a correlation that is not there. Here only rows that are close in that
variable are compared (Quade 1974, Int. Stat. Rev. 42, 145), after the trend among them is removed.
"""

import math

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks
from fastastro._core.tails import log_chi_square_tail
from fastastro.survival.variables import Variable, in_fixed_order

_BLOCK = 24  # rows: enough to fit a trend to, and few enough for it to be straight
_BLOCKS_A_CHUNK = 1000
_TIE = 1e-9  # slopes that differ by a smaller share differ only by rounding


def matched_log_pvalue(x: Variable, y: Variable, given: Variable, workers: int | None) -> float:
    """The log p-value of the concordance of x and y among neighbours in ``given``."""
    given, x, y = in_fixed_order(given, x, y)
    rows = np.flatnonzero(given.detected)
    if len(rows) < 6:
        raise InputError(f"given has only {len(rows)} detections; give at least 6")
    # Rows tied in the third variable must fall into blocks regardless of x and y.
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(given.values[rows], kind="stable")]
    z = _straightest(given.values, x.values, y.values)

    def add_up(blocks: np.ndarray) -> np.ndarray:
        size = blocks.shape[1]
        first, second = np.triu_indices(size, 1)
        a, b = blocks[:, first], blocks[:, second]
        concordance = np.zeros((len(blocks), size, size), np.int8)
        concordance[:, first, second] = _order(x, a, b, z[b] - z[a]) * _order(y, a, b, z[b] - z[a])
        sums = concordance.sum(axis=1) + concordance.sum(axis=2)
        ordered, squares = np.count_nonzero(concordance), np.sum(sums.sum(axis=1) ** 2) / 4
        # The unbiased variance of a sum over pairs, in which each block has its own mean.
        pairs, apart = size * (size - 1), (size - 2) * (size - 3)
        variance = (pairs * (np.sum(sums**2) - ordered) - (4 * size - 6) * squares) / apart
        variance *= size / (size - 2)  # the two trends were fitted to these rows
        return np.array([concordance.sum(), variance, ordered])

    total, variance, ordered = np.sum(
        run_chunks(add_up, _blocks(rows), workers, "Matching"), axis=0
    )
    # Student's t allows for the noise of that variance. This is its normal deviate (Wallace 1959).
    dof = max(min(int(each.detected[rows].sum()) for each in (x, y)) - 3, 1)
    t_squared = total**2 / max(variance, ordered, 1)
    return log_chi_square_tail((dof - 0.5) * math.log1p(t_squared / dof))


def _straightest(z: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """``z`` or its logarithm: that which x and y follow more closely, as they do a log distance."""
    if z.min() <= 0 or not np.ptp(np.log(z)):
        return z

    def closeness(third: np.ndarray) -> float:
        columns = [(each - each.min()) / np.ptp(each) for each in (third, x, y)]
        return abs(np.corrcoef(columns)[0, 1:].prod())

    return max(z, np.log(z), key=closeness)


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    """Runs of about `_BLOCK` rows, as the rows of a few arrays."""
    size, longer = divmod(len(rows), max(round(len(rows) / _BLOCK), 1))
    cut = longer * (size + 1)
    return [
        blocks[start : start + _BLOCKS_A_CHUNK]
        for blocks in (rows[:cut].reshape(-1, size + 1), rows[cut:].reshape(-1, size))
        for start in range(0, len(blocks), _BLOCKS_A_CHUNK)
    ]


def _order(variable: Variable, a: np.ndarray, b: np.ndarray, gap: np.ndarray) -> np.ndarray:
    """1 where row ``b`` is surely above row ``a`` about its block's trend, and -1 where below."""
    rise = variable.values[b] - variable.values[a]
    may_rise = ~(variable.upper[b] | variable.lower[a])
    may_fall = ~(variable.lower[b] | variable.upper[a])
    # The Akritas-Theil-Sen slope: that at which as many pairs surely rise as surely fall.
    slopes = np.divide(rise, gap, out=np.zeros_like(rise), where=gap > 0)
    order = np.argsort(slopes, axis=1)
    weights = (may_rise.astype(np.int8) + may_fall) * (gap > 0)
    passed = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    rising = np.sum(may_rise & (gap > 0), axis=1, keepdims=True)
    root = np.argmax(passed >= np.maximum(rising, 1), axis=1, keepdims=True)
    trend = gap * np.take_along_axis(slopes, np.take_along_axis(order, root, axis=1), axis=1)
    margin = _TIE * np.abs(trend)
    return (may_rise & (rise > trend + margin)).astype(np.int8) - (
        may_fall & (rise < trend - margin)
    )
