"""Least squares on a binned estimate of the joint distribution of x and y."""

import math

import numpy as np

from fastastro._kernels.ranks.cells import redistribute
from fastastro.survival.regression.resampled import Fits
from fastastro.survival.variables import Variable

MOST_BINS = 100
_PARTS = 16  # a limit is placed to this fraction of a cell, so that many rows share a box
_ROUNDS, _MOST_ROUNDS = 10, 5000
_SETTLED, _ROUGHLY = 1e-7, 3e-4  # the share of the rows that changes cell in a round


def default_bins(n_detections: int) -> int:
    """Cells along each axis: more with more detections, but few enough that most hold some."""
    return min(max(round(2 * n_detections ** (1 / 3)), 6), 40)


class _Axis:
    """Equal cells, the first and last centred on the extremes, and the stretch of each row."""

    def __init__(self, variable: Variable, bins: int) -> None:
        values, detected = variable.values, variable.detected
        width = np.ptp(values) / (bins - 1)
        # Rounding first keeps a value on an edge in one cell, whatever its unit.
        position = np.round((values - values.min()) / width + 0.5, 7)
        self.cell, limit = position.astype(int), np.floor(position * _PARTS + 0.5) / _PARTS
        self.low = np.where(detected, self.cell, np.where(variable.lower, limit, 0))
        self.high = np.where(detected, self.cell + 1, np.where(variable.upper, limit, bins))
        self.centres = values.min() + width * np.arange(bins)
        held = np.bincount(self.cell, detected, bins)
        sums = np.bincount(self.cell, detected * values, bins)
        self.means = np.where(held, sums / np.maximum(held, 1), self.centres)


class Schmitt:
    """The method of Schmitt (1985), which takes limits of both kinds in both variables."""

    def __init__(self, x: Variable, y: Variable, bins: tuple[int, int]) -> None:
        across, up = _Axis(x, bins[0]), _Axis(y, bins[1])
        # The centres of the cells would widen x, and so flatten the slope.
        self._x, self._y, self._shape = across.means, up.centres, bins
        self._detected, self._cell = x.detected & y.detected, across.cell * bins[1] + up.cell
        edges = np.column_stack([across.low, across.high, up.low, up.high])
        corners = (max(bins) * _PARTS + 1,) * 4
        codes = np.ravel_multi_index((edges.T * _PARTS).astype(int), corners)
        _, first, self._box = np.unique(codes, return_index=True, return_inverse=True)
        self._edges = edges[first]

    def fit(self, rows: np.ndarray, near: np.ndarray | None) -> Fits:
        tolerance = _SETTLED if near is None else _ROUGHLY
        lines = [self._line(self._distribution(sample, tolerance)) for sample in rows]
        return Fits(np.array(lines), np.zeros(len(rows), bool))

    def _distribution(self, rows: np.ndarray, tolerance: float) -> np.ndarray:
        """The probability of each cell."""
        detected, cells = self._detected[rows], math.prod(self._shape)
        detections = np.bincount(self._cell[rows], detected, cells).reshape(self._shape)
        used, repeats = np.unique(self._box[rows[~detected]], return_counts=True)
        boxes = np.column_stack([self._edges[used], repeats])
        tables, counts = np.zeros((2, *np.add(self._shape, 1))), detections + 1 / cells
        for _ in range(_MOST_ROUNDS // _ROUNDS):
            before = counts.copy()
            redistribute(boxes, detections, _ROUNDS, tables, counts)
            if np.abs(counts - before).sum() < tolerance * _ROUNDS * len(rows):
                break
        return counts / counts.sum()

    def _line(self, mass: np.ndarray) -> tuple[float, float, float]:
        by_x, by_y = mass.sum(axis=1), mass.sum(axis=0)
        if np.count_nonzero(by_x) < 2:
            return np.nan, np.nan, np.nan
        x_mean, y_mean = by_x @ self._x, by_y @ self._y
        x, y = self._x - x_mean, self._y - y_mean
        slope = x @ mass @ y / (by_x @ x**2)
        scatter = math.sqrt(np.sum(mass * (y - slope * x[:, np.newaxis]) ** 2))
        return y_mean - slope * x_mean, slope, scatter
