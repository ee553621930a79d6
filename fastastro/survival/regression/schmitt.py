"""Least squares on a binned estimate of the joint distribution of x and y.

Where there are only limits, the data do not say how probability is spread beyond them. Spreading
it evenly, over a grid that ends with the data, flattens the slope: by a third at 80% limits. So the
grid reaches past the limits, and the iteration starts from the censored normal fit, whose shape
survives only where the data say little.
"""

import math

import numpy as np

from fastastro._core.errors import InputError
from fastastro._kernels.ranks.cells import redistribute
from fastastro.survival.regression.likelihood import maximum_likelihood
from fastastro.survival.regression.resampled import Fits
from fastastro.survival.regression.results import Line
from fastastro.survival.variables import Variable

MOST_BINS = 100
_PARTS = 16  # a limit is placed to this fraction of a cell, so that many rows share a box
_LEAST_ROUNDS, _MOST_ROUNDS = 10, 100
_X_MARGIN = 0.25  # of the range of x
_Y_MARGIN = 3.0  # times the scatter
_FLOOR = 1e-4  # of the start's peak, so that a limit far from it still has cells to go to


def default_bins(n_detections: int) -> int:
    """Cells along each axis: more with more detections, but few enough that many hold some."""
    return min(max(round(4 * n_detections ** (1 / 3)), 12), 50)


def _extent(variable: Variable, low: float, high: float) -> tuple[float, float]:
    """The range of the values, widened to ``low`` and ``high`` on the sides that limits face."""
    least, most = variable.values.min(), variable.values.max()
    return (
        min(least, low) if variable.upper.any() else least,
        max(most, high) if variable.lower.any() else most,
    )


def _bell(offset: np.ndarray, sigma: float, cell: float) -> np.ndarray:
    return np.exp(-((offset / max(sigma, cell / 2)) ** 2) / 2) + _FLOOR


class _Axis:
    """Equal cells, the first and last centred on the ``ends``, and the stretch of each row."""

    def __init__(self, variable: Variable, ends: tuple[float, float], bins: int) -> None:
        values, detected = variable.values, variable.detected
        self.centres, self.width = np.linspace(*ends, bins, retstep=True)
        # Rounding first keeps a value on an edge in one cell, whatever its unit.
        position = np.round((values - ends[0]) / self.width + 0.5, 7)
        self.cell, limit = position.astype(int), np.floor(position * _PARTS + 0.5) / _PARTS
        self.low = np.where(detected, self.cell, np.where(variable.lower, limit, 0))
        self.high = np.where(detected, self.cell + 1, np.where(variable.upper, limit, bins))
        held = np.bincount(self.cell, detected, bins)
        sums = np.bincount(self.cell, detected * values, bins)
        self.means = np.where(held, sums / np.maximum(held, 1), self.centres)


class Schmitt:
    """The method of Schmitt (1985), which takes limits of both kinds in both variables."""

    def __init__(self, x: Variable, y: Variable, bins: tuple[int, int]) -> None:
        self._x, self._y, self._shape = x, y, bins
        # Further rounds heap the limits on cells with a detection or two. That adds noise which a
        # bootstrap misses, so the rounds grow only as the data do.
        self._rounds = min(max(math.isqrt(len(x.values)), _LEAST_ROUNDS), _MOST_ROUNDS)
        line, margin = self._normal_line(np.arange(len(x.values))), _X_MARGIN * np.ptp(x.values)
        x_ends = _extent(x, x.values.min() - margin, x.values.max() + margin)
        ridge, margin = np.polyval(line.coefficients[::-1], x_ends), _Y_MARGIN * line.scatter
        y_ends = _extent(y, ridge.min() - margin, ridge.max() + margin)
        across, up = _Axis(x, x_ends, bins[0]), _Axis(y, y_ends, bins[1])
        # Along x, the centres of the cells would add to its spread, and so flatten the slope.
        self._grid = np.reshape(np.meshgrid(across.means, up.centres, indexing="ij"), (2, -1))
        self._cells = across.width, up.width
        self._detected, self._cell = x.detected & y.detected, across.cell * bins[1] + up.cell
        edges = np.column_stack([across.low, across.high, up.low, up.high])
        corners = (max(bins) * _PARTS + 1,) * 4
        codes = np.ravel_multi_index((edges.T * _PARTS).astype(int), corners)
        _, first, self._box = np.unique(codes, return_index=True, return_inverse=True)
        self._edges = edges[first]

    def fit(self, rows: np.ndarray, near: np.ndarray | None) -> Fits:
        lines = np.full((len(rows), 3), np.nan)
        for line, sample in zip(lines, rows):
            try:
                start = self._start(sample)
            except InputError:  # a resample with too few distinct detections has no line
                continue
            line[:] = self._least_squares(sample, self._shared(sample, start))
        return Fits(lines, np.zeros(len(rows), bool))

    def _normal_line(self, rows: np.ndarray) -> Line:
        rows = rows[self._x.detected[rows]]
        return maximum_likelihood(self._x.values[rows], self._y.at(rows), "normal")

    def _start(self, rows: np.ndarray) -> np.ndarray:
        """The density in each cell, if x and the scatter about the line were normal."""
        line, (x, y) = self._normal_line(rows), self._grid
        density = _bell(y - np.polyval(line.coefficients[::-1], x), line.scatter, self._cells[1])
        if self._x.n_limits:
            spread = maximum_likelihood(np.empty((len(rows), 0)), self._x.at(rows), "normal")
            density *= _bell(x - spread.coefficients[0], spread.scatter, self._cells[0])
        return density.reshape(self._shape)

    def _shared(self, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """How many of the rows with limits fall to each cell. ``counts`` is the first guess."""
        detected = self._detected[rows]
        detections = np.bincount(self._cell[rows], detected, counts.size).reshape(self._shape)
        used, repeats = np.unique(self._box[rows[~detected]], return_counts=True)
        boxes = np.column_stack([self._edges[used], repeats])
        tables = np.zeros((2, *np.add(self._shape, 1)))
        redistribute(boxes, detections, self._rounds, tables, counts)
        return (counts - detections).ravel()

    def _least_squares(self, rows: np.ndarray, shared: np.ndarray) -> tuple[float, float, float]:
        """The intercept, slope and scatter. Detections keep their own values, unbinned."""
        known = rows[self._detected[rows]]
        points = np.hstack([[self._x.values[known], self._y.values[known]], self._grid])
        mass = np.append(np.ones(len(known)), shared) / len(rows)
        mean = np.sum(points * mass, axis=1)
        x, y = points - mean[:, np.newaxis]
        slope = np.sum(mass * x * y) / np.sum(mass * x * x)
        return mean[1] - slope * mean[0], slope, math.sqrt(np.sum(mass * (y - slope * x) ** 2))
