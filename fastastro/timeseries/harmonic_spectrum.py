"""Compute the power with harmonics or bands over a grid, in chunks that threads share."""

import threading
from functools import lru_cache

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels import nufft
from fastastro._kernels.lomb_scargle import harmonic, newton, orthogonal
from fastastro._kernels.lomb_scargle.system import WIDE, Model, make_system
from fastastro._kernels.simd import LANES
from fastastro.timeseries.grids import Grid
from fastastro.timeseries.spectrum import CHUNK_COST, PLACE_COST, ROW_COSTS, SPREAD_COST

_PART_COST = 5e7  # nanoseconds: the longest that one call spreads points
_KEPT_BYTES, _MOST_BYTES = 2**23, 2**27  # of one thread's transforms
_LEAST_NEWTON_RIDGE = 1e-6  # below it, normal equations lose the bands' own columns


class _Scratch(threading.local):
    """Each thread's latest workspace."""

    def __init__(self) -> None:
        self.workspace = lru_cache(1)(harmonic.make_workspace)


_KEPT = _Scratch()  # a small workspace outlives a call, since making one is much of a short call


class HarmonicSpectrum:
    """The power of one model on one grid. A named ``stage`` reports its progress."""

    def __init__(self, model: Model, grid: Grid, workers: int | None, stage: str = "") -> None:
        self.model, self.grid, self.workers, self.stage = model, grid, workers, stage
        self.points, self.nterms, self.bands = len(model.curve.t), model.nterms, len(model.weights)

    def between(self, start: int, stop: int) -> np.ndarray:
        """The power at the grid's frequencies from index ``start`` up to ``stop``."""
        rows, _ = self._cheapest_method(stop - start)
        if not rows:
            return self._direct(self.grid.between(start, stop))
        return self._by_transforms(start, stop, rows)

    def _direct(self, frequency: np.ndarray) -> np.ndarray:
        model, power = self.model, np.empty(len(frequency))

        def fill(span: tuple[int, int]) -> None:
            given, found = frequency[slice(*span)], power[slice(*span)]
            if self._suits_newton():
                system = make_system(self.nterms, self.bands, model.own)
                newton.newton_power(model, given, newton.make_columns(model), system, found)
            else:
                orthogonal.orthogonal_power(model, given, orthogonal.make_columns(model), found)

        chunks = spans(len(frequency), int(CHUNK_COST / self._direct_cost()) + 1)
        run_chunks(fill, chunks, self.workers, self.stage)
        return power

    def _suits_newton(self) -> bool:
        own, shared = self.model.ridges[: self.model.own], self.model.ridges[self.model.own :]
        return len(own) == newton.OWN and own.min() >= _LEAST_NEWTON_RIDGE and not shared.any()

    def _by_transforms(self, start: int, stop: int, rows: int) -> np.ndarray:
        size, step, block = stop - start, self.grid.step, nufft.block_size(rows)
        power = np.empty(size + -size % WIDE)
        *early_parts, last_part = spans(self.points, self._part_size())
        # An interruption between parts leaves points in the grids, so that scratch is not kept.
        scratch = _KEPT if self._bytes(rows) <= _KEPT_BYTES and not early_parts else _Scratch()

        def fill(span: tuple[int, int]) -> bool:
            # Power is even in frequency, so a grid that descends is one that ascends from -f.
            first = self.grid.at(start + span[0]) * (1 if step > 0 else -1)
            work = scratch.workspace(rows, self.nterms, self.bands, self.model.own)
            block_of = first, abs(step), work
            for part in early_parts:
                harmonic.spread_points(self.model, part, *block_of, False)
            return harmonic.harmonic_power(self.model, last_part, *block_of, power[slice(*span)])

        blocks = 1 if early_parts else int(CHUNK_COST / self._block_cost(rows)) + 1
        chunks = spans(len(power), blocks * block)
        if not all(run_chunks(fill, chunks, self.workers, self.stage)):
            unsure = np.flatnonzero(power[:size] < 0)
            power[unsure] = self._direct(self.grid.at(start + unsure))
        return power[:size]

    def _cheapest_method(self, size: int) -> tuple[int, float]:
        """The rows of the best transform, or 0 for direct sums, and the cost in nanoseconds."""
        costs = {0: size * self._direct_cost()}
        for rows in ROW_COSTS if self.grid.suits_transforms else ():
            if rows == harmonic.FEWEST_ROWS or (
                rows > harmonic.FEWEST_ROWS and self._bytes(rows) <= _MOST_BYTES
            ):
                blocks = -(-size // nufft.block_size(rows))
                placing = self.points * self.nterms * PLACE_COST
                costs[rows] = blocks * self._block_cost(rows) + placing
        return min(costs.items(), key=lambda method: method[1])

    def _direct_cost(self) -> float:
        columns = 2 * self.nterms + 2
        return (self.points + 20 * self.bands) * columns * (columns + 6 * (self.bands > 1)) / 3

    def _part_size(self) -> int:
        tile_cost = nufft.TILE * self.nterms * (SPREAD_COST + PLACE_COST)
        return nufft.TILE * (int(_PART_COST / tile_cost) + 1)

    def _block_cost(self, rows: int) -> float:
        spreading = self.points * (SPREAD_COST + PLACE_COST * (self.points > nufft.TILE))
        return self.nterms * (spreading + self.bands * rows * 2 * ROW_COSTS[rows])

    def _bytes(self, rows: int) -> int:
        return 3 * self.nterms * self.bands * rows * LANES * 32
