"""The distribution of a rank test's chi-square when the groups are alike."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._core.tails import log_chi_square_tail
from fastastro._kernels.ranks import shuffles
from fastastro._kernels.ranks.logrank import (
    LOGRANK,
    Sample,
    Sums,
    Weight,
    add_up,
    chi_square,
)

_STEPS_A_CHUNK = 1 << 20
_CHEAP_ROWS = 4_000_000  # in all the labellings together: enough for ten rows against ten
_ALIKE = 0.1  # the p-value above which limits pass for alike
_PLENTY = 500  # expected detections, beyond which a group's size no longer shapes the distribution


class Shuffler(NamedTuple):
    """Draws chi-squares from a sample, whose rows are in an order that depends on them alone."""

    sample: Sample
    sizes: np.ndarray
    weight: Weight
    workers: int | None

    @classmethod
    def of(cls, sample: Sample, weight: Weight, workers: int | None) -> "Shuffler":
        order = np.lexsort((sample.group, ~sample.detected, sample.time))
        steps = np.unique(sample.time[order], return_inverse=True)[1].astype(float)
        ordered = Sample(steps, sample.detected[order], sample.group[order])
        return cls(ordered, np.bincount(sample.group), weight, workers)

    def thinned(self, expected: np.ndarray) -> "Shuffler":
        """With evenly spaced rows of each big group, so that one against a survey stays quick."""
        if expected.max() < 2 * _PLENTY:
            return self
        rows = evenly_thinned(self.sample.group, expected // _PLENTY)
        return self.of(Sample(*(column[rows] for column in self.sample)), self.weight, self.workers)

    def count_labellings(self, n_resamples: int) -> int | None:
        """The ways to label the rows; None if there are too many to go through."""
        most, count, placed = max(n_resamples, _CHEAP_ROWS // len(self.sample.time)), 1, 0
        for size in self.sizes.tolist():
            if min(size, placed) > 30:  # there are over 2³⁰, and counting them would be slow
                return None
            placed += size
            count *= math.comb(placed, size)
        return count if count <= most else None

    def limits_look_alike(self) -> bool:
        """Whether a log-rank test of the limits themselves leaves the labels exchangeable."""
        sums, limits = Sums.empty(len(self.sizes)), ~self.sample.detected
        add_up(self.sample._replace(detected=limits), Weight(LOGRANK), sums)
        return log_chi_square_tail(chi_square(sums), len(self.sizes) - 1) > math.log(_ALIKE)

    def every_labelling(self, count: int) -> np.ndarray:
        """The chi-square of each of the ``count`` labellings."""

        def fill(sums: Sums, first: int, out: np.ndarray) -> None:
            shuffles.every_labelling(self._copy(), self.weight, sums, count, first, out)

        return self._run(fill, count)

    def random_labellings(self, count: int, key: np.uint64) -> np.ndarray:
        """The chi-squares of random labellings."""

        def fill(sums: Sums, first: int, out: np.ndarray) -> None:
            shuffles.random_labellings(self._copy(), self.weight, sums, key, first, out)

        return self._run(fill, count)

    def imputed(self, count: int, key: np.uint64) -> np.ndarray:
        """The chi-squares when true values are shuffled, and each group keeps its own limits."""
        curves = self._curves()

        def fill(sums: Sums, first: int, out: np.ndarray) -> None:
            scratch = np.empty((3, len(self.sample.time) + 1), np.int64)
            shuffles.imputed_shuffles(
                self.sample, curves, self._copy(), scratch, self.weight, sums, key, first, out
            )

        return self._run(fill, count)

    def _curves(self) -> shuffles.Curves:
        """Kaplan-Meier curves. At a tie the detections leave first, and the limits after them."""
        time, detected, group = self.sample
        counts = np.zeros((2, len(self.sizes), int(time[-1]) + 1))
        np.add.at(counts, (detected.astype(int), group, time.astype(int)), 1)
        limits, detections = counts
        at_risk = (limits + detections)[:, ::-1].cumsum(axis=1)[:, ::-1]
        return shuffles.Curves(
            _survival(detections.sum(axis=0), at_risk.sum(axis=0)),
            _survival(limits, at_risk - detections),
        )

    def _copy(self) -> Sample:
        return Sample(*(column.copy() for column in self.sample))

    def _run(self, fill: Callable[[Sums, int, np.ndarray], None], count: int) -> np.ndarray:
        null, k = np.empty(count), len(self.sizes)
        size = _STEPS_A_CHUNK // (len(self.sample.time) * k + k**3 // 4) + 1
        run_chunks(
            lambda span: fill(Sums.empty(k), span[0], null[slice(*span)]),
            spans(count, size),
            self.workers,
            "Permuting",
        )
        return null


def evenly_thinned(group: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """One in so many of each group's rows; all of them where its stride is under two."""
    steps = enumerate(np.maximum(strides, 1).astype(int))
    return np.concatenate([np.flatnonzero(group == g)[step // 2 :: step] for g, step in steps])


def _survival(leaving: np.ndarray, at_risk: np.ndarray) -> np.ndarray:
    return np.insert(np.cumprod(1 - leaving / np.maximum(at_risk, 1), axis=-1), 0, 1, axis=-1)
