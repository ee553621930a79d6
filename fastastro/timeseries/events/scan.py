"""Compute a statistic at every trial, in chunks that threads share."""

import threading
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels import nufft
from fastastro._kernels.events.fold import harmonic_sums, padded
from fastastro._kernels.events.transform import add_photons, make_workspace, take_sums
from fastastro.timeseries.events.clock import Instants
from fastastro.timeseries.events.exposure import NEGLIGIBLE, GoodTimes
from fastastro.timeseries.events.grid import Grid
from fastastro.timeseries.events.photons import Photons
from fastastro.timeseries.events.spin import Spin
from fastastro.timeseries.events.statistics import Statistic

# Rough costs in nanoseconds. They size the transforms and the chunks, whatever the machine.
_PHOTON_COST, _CALL_COST = 30, 30_000
_ROW_COSTS = {4**3: 20, 4**4: 20, 4**5: 20, 4**6: 25, 4**7: 30, 4**8: 45, 4**9: 60}
_DIRECT_CHUNK_COST = 2e7
_PART = 2**19  # the most photons that one call of a kernel spreads


class Points(NamedTuple):
    """Photons, or the edges of the good times, ready for the transforms of one block."""

    t: np.ndarray  # since the first good time
    phase: np.ndarray  # at the block's central frequency


class Scan(threading.local):
    """The work of a search. Each thread has its own scratch.

    A steady source's expected sums are taken off. They are integrals over the good times, and so
    sums over those intervals' edges, each divided by its interval's frequency.
    """

    def __init__(self, photons: Photons, good: GoodTimes, grid: Grid, step: float) -> None:
        self.photons, self.grid, self.step = photons, grid, step
        self.weight = padded(photons.weights.relative)
        rate = np.sqrt(photons.weights.signal) / good.duration / (2 * np.pi)
        # Above this frequency the edges could not matter even if they were all in phase.
        self.steady_above = 2 * len(good.start) * rate * np.sqrt(2 / NEGLIGIBLE)
        start, stop = good.in_pieces() if grid.fdot.any() or grid.fddot else good
        edges = np.concatenate([start, stop])
        self.edges, self.origin = Instants(edges, np.zeros_like(edges)), start[0]
        self.edge_weight = np.repeat([-rate, rate], len(start))
        self.middles = np.tile((start + stop) / 2, 2)  # of each edge's interval
        if step:
            self.work = make_workspace(_cheapest_rows(len(self.weight), len(grid.frequency)))

    @property
    def chunk_size(self) -> int:
        """How many frequencies go together."""
        if self.step:
            return self.work.plan.block
        return int(_DIRECT_CHUNK_COST / (_PHOTON_COST * len(self.weight) + _CALL_COST)) + 1

    def sums(self, frequency: np.ndarray, fdot: float, harmonics: int) -> Iterator[np.ndarray]:
        """Each harmonic's real and imaginary sums at a chunk of the frequencies."""
        if not self.step:
            spins = [Spin(each, fdot, self.grid.fddot) for each in frequency]
            for sums in np.transpose([self._direct(spin, harmonics) for spin in spins]):
                yield np.array([sums.real, sums.imag])
            return
        centre = Spin(frequency[0] + self.chunk_size // 2 * self.step, fdot, self.grid.fddot)
        photons = self._points(self.photons.elapsed, centre)
        for k in range(1, harmonics + 1):
            sums = self._transform(photons, self.weight, k)[:, : len(frequency)]
            if low := int(np.searchsorted(frequency, self._uneven_below(centre, k))):
                sums[:, :low] -= self._expected(centre, frequency[:low], k)
            yield sums

    def _uneven_below(self, spin: Spin, harmonic: int | np.ndarray) -> np.ndarray:
        return self.steady_above / harmonic - spin.drift(self.middles).min()

    def _direct(self, spin: Spin, harmonics: int) -> np.ndarray:
        sums, k = np.empty(harmonics, complex), np.arange(1, harmonics + 1)
        harmonic_sums(padded(spin.phases(self.photons.elapsed)), self.weight, sums)
        if (uneven := spin.frequency < self._uneven_below(spin, k)).any():
            weight = self.edge_weight / (spin.frequency + spin.drift(self.middles))
            expected = np.empty_like(sums)
            harmonic_sums(padded(spin.phases(self.edges)), padded(weight), expected)
            sums -= uneven * expected / (1j * k)
        return sums

    def _points(self, elapsed: Instants, centre: Spin) -> Points:
        return Points(elapsed.coarse - self.origin, padded(centre.phases(elapsed)))

    def _transform(self, points: Points, weight: np.ndarray, harmonic: int) -> np.ndarray:
        used, sums = 0, np.empty((2, self.chunk_size))
        for start in range(0, len(points.t), _PART):
            parts = (values[start : start + _PART] for values in (points.t, points.phase, weight))
            used = max(used, add_photons(*parts, float(harmonic), self.step, self.work))
        take_sums(self.work, used, sums)
        return sums

    def _expected(self, centre: Spin, frequency: np.ndarray, harmonic: int) -> np.ndarray:
        """A steady source's sums, by a series in each interval's shortfall in frequency."""
        edges, drift = self._points(self.edges, centre), centre.drift(self.middles)
        top = frequency + drift.max()
        shortfall = (drift.max() - drift) / top[0]
        weight, scale = self.edge_weight / (harmonic * top[0]), top[0] / top
        total = np.zeros((2, len(frequency)))
        factor = scale
        while np.abs(weight).sum() > NEGLIGIBLE:  # the grid keeps each shortfall below a half
            total += factor * self._transform(edges, padded(weight), harmonic)[:, : len(frequency)]
            weight, factor = weight * shortfall, factor * scale
        return np.array([total[1], -total[0]])  # divided by i


class Search(NamedTuple):
    """Photons, and what to try on them."""

    photons: Photons
    good: GoodTimes
    grid: Grid
    statistic: Statistic
    workers: int | None

    def power(self, stage: str = "") -> np.ndarray:
        """The statistic, with a row for each ḟ and a column for each frequency."""
        grid, statistic = self.grid, self.statistic
        scan = Scan(self.photons, self.good, grid, grid.step)
        power = np.full((len(grid.fdot), len(grid.frequency)), -np.inf)

        def fill(chunk: tuple[int, tuple[int, int]]) -> None:
            row, columns = chunk[0], slice(*chunk[1])
            best, z2 = power[row, columns], 0.0
            each_harmonic = scan.sums(grid.frequency[columns], grid.fdot[row], statistic.size)
            for sums, penalty in zip(each_harmonic, statistic.penalty):
                z2 += 2 * np.einsum("ij,ij->j", sums, sums)
                if penalty < np.inf:
                    np.maximum(best, z2 - penalty, out=best)

        chunks = list(product(range(len(grid.fdot)), spans(len(grid.frequency), scan.chunk_size)))
        run_chunks(fill, chunks, self.workers, stage)
        return power

    def steady_maxima(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The highest power of so many steady sources, with the same weights and good times."""
        weights = self.photons.weights
        weights = weights._replace(relative=np.sort(weights.relative))  # whatever the rows' order

        def highest(_: int) -> float:
            t = self.good.steady_times(len(weights.relative), rng)
            steady = self.photons._replace(elapsed=Instants(t, np.zeros_like(t)), weights=weights)
            return self._replace(photons=steady).power().max()

        return np.array(run_chunks(highest, range(count), 1, "Searching steady sources"))


def _cheapest_rows(photons: int, frequencies: int) -> int:
    def cost(rows: int) -> float:
        blocks = -(-frequencies // nufft.block_size(rows))
        return blocks * (_CALL_COST + photons * _PHOTON_COST + rows * _ROW_COSTS[rows])

    return min(_ROW_COSTS, key=cost)
