"""A test that two variables are independent, once a third is given.

The partial tau is not zero when x and y are related only through the third variable, so in a large
sample its own test finds a correlation that is not there. Here only rows that are close in that
variable are compared (Quade 1974, Int. Stat. Rev. 42, 145), after the trend among them is removed.
"""

import math

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.tails import log_chi_square_tail
from fastastro.survival.variables import Variable, in_fixed_order

_BLOCK = 24  # rows: enough to fit a trend to, and few enough for it to be straight
_FEW = 100  # rows
_BLOCKS_A_CHUNK = 1000
_TIE = 1e-9  # slopes that differ by a smaller share differ only by rounding


class Matched:
    """The concordance of x and y among neighbours in ``given``."""

    def __init__(self, x: Variable, y: Variable, given: Variable, workers: int | None) -> None:
        given, self._x, self._y = in_fixed_order(given, x, y)
        rows = np.flatnonzero(given.detected)
        if len(rows) < 6:
            raise InputError(f"given has only {len(rows)} detections; give at least 6")
        # Rows tied in the third variable must fall into blocks regardless of x and y.
        rows = np.random.default_rng(0).permutation(rows)
        self._rows = rows[np.argsort(given.values[rows], kind="stable")]
        self._z = _straightest(given.values, self._x.values, self._y.values)
        self._workers, self._blocks = workers, _blocks(self._rows)
        sums = run_chunks(self._add_up, self._blocks, workers, "Matching")
        self.t_squared = float(_t_squared(np.sum(sums, axis=0)))

    @property
    def is_small(self) -> bool:
        """Whether the blocks are too few for the variance to be trusted."""
        return len(self._rows) < _FEW

    def log_pvalue(self) -> float:
        """By Student's t, which allows for the noise of the variance (Wallace 1959)."""
        detections = min(int(each.detected[self._rows].sum()) for each in (self._x, self._y))
        dof = max(detections - 3, 1)
        return log_chi_square_tail((dof - 0.5) * math.log1p(self.t_squared / dof))

    def permuted(self, count: int, key: np.uint64) -> np.ndarray:
        """``t_squared`` when x and y are paired anew within each block."""
        orders = [pair for blocks in self._blocks for pair in zip(*self._orders(blocks))]

        def draw(span: tuple[int, int]) -> np.ndarray:
            rng, sums = np.random.default_rng([int(key), span[0]]), np.zeros((3, span[1] - span[0]))
            for x, y in orders:
                rows = rng.permuted(np.tile(np.arange(len(y)), (sums.shape[1], 1)), axis=1)
                sums += _pair_sums(x * y[rows[:, :, np.newaxis], rows[:, np.newaxis]])
            return _t_squared(sums)

        chunks = spans(count, _BLOCKS_A_CHUNK)
        return np.concatenate(run_chunks(draw, chunks, self._workers, "Permuting"))

    def _add_up(self, blocks: np.ndarray) -> np.ndarray:
        x, y = self._orders(blocks)
        sums, size = _pair_sums(x * y).sum(axis=1), blocks.shape[1]
        sums[1] *= size / (size - 2)  # the two trends were fitted to these rows
        return sums

    def _orders(self, blocks: np.ndarray) -> np.ndarray:
        """For x and for y, the `_order` of every two rows of each block."""
        count, size = blocks.shape
        first, second = np.triu_indices(size, 1)
        a, b = blocks[:, first], blocks[:, second]
        orders = np.zeros((2, count, size, size), np.int8)
        for order, variable in zip(orders, (self._x, self._y)):
            order[:, first, second] = _order(variable, a, b, self._z[b] - self._z[a])
        return orders - orders.swapaxes(2, 3)


def _pair_sums(concordance: np.ndarray) -> np.ndarray:
    """For each block: its sum over pairs, the unbiased variance of that, and the ordered pairs."""
    size, sums = concordance.shape[1], concordance.sum(axis=2)
    total, ordered = sums.sum(axis=1) / 2, np.count_nonzero(concordance, axis=(1, 2)) / 2
    pairs, apart = size * (size - 1), (size - 2) * (size - 3)
    variance = (pairs * (np.sum(sums**2, axis=1) - ordered) - (4 * size - 6) * total**2) / apart
    return np.array([total, variance, ordered])


def _t_squared(sums: np.ndarray) -> np.ndarray:
    total, variance, ordered = sums
    return total**2 / np.maximum(variance, np.maximum(ordered, 1))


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
