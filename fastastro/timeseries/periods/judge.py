"""Compare trial frequencies by their evidence."""

import numpy as np

from fastastro._kernels.periods.evidence import Fits, evidence, fit_series
from fastastro._kernels.periods.screen import Grids
from fastastro._kernels.periods.series import make_scratch
from fastastro.timeseries.climbing import Hills, Tops, highest_apart, polish, scan, sides
from fastastro.timeseries.periods.batch import Batch

FINALISTS = 4
_STEP = 0.6  # of a scan, in radians of the highest harmonic
_TIE = 0.1  # in log evidence: exact aliases differ by less
_FLAT = 1e-30


class Judge:
    """For the stars ``which`` of a batch, each with up to so many ``harmonics``.

    Heights are the evidence on the scale of a residual variance, negated. There a peak is a
    parabola, however strong the signal.
    """

    def __init__(
        self, batch: Batch, grids: Grids, which: np.ndarray, harmonics: np.ndarray
    ) -> None:
        self.batch, self.which, self.harmonics = batch, which, harmonics
        self.radian, self.half_n = batch.radian[which, None], batch.n_points[which, None] / 2
        self.step = _STEP * self.radian / harmonics[:, None]
        self.hills = Hills(self._height, grids.lowest[which, None], grids.highest[which, None])

    def _height(self, frequency: np.ndarray) -> np.ndarray:
        def fill(which: np.ndarray, trials: np.ndarray, out: np.ndarray) -> None:
            order = np.empty(out.shape, np.int64)
            evidence(self.batch.stars, which, trials, out, self.harmonics, order, make_scratch())

        return self.batch.measure(fill, self.which, frequency)

    def log_evidence(self, height: np.ndarray) -> np.ndarray:
        """The log Bayes factor, against a constant, at these heights."""
        return -self.half_n * np.log(-height)

    def scan(self, frequency: np.ndarray, steps: int) -> Tops:
        """The highest point within so many steps of each frequency."""
        return scan(self.hills, frequency, self.step, steps)

    def shortlist(self, frequency: np.ndarray) -> Tops:
        """The best few after a quick look. Those beyond the limits are dropped."""
        beyond = abs(frequency - frequency.clip(self.hills.lowest, self.hills.highest))
        return self.rank(self.scan(np.where(beyond <= self.step, frequency, np.nan), 2), rounds=1)

    def rank(self, tops: Tops, rounds: int) -> Tops:
        """The best few distinct peaks, in order, after so many rounds of polish."""
        tops = polish(self.hills, tops, self.step, rounds)
        tie = -_TIE * tops.height.max(axis=1, keepdims=True) / self.half_n
        return highest_apart(tops, FINALISTS, self.radian, tie)

    def fit(self, frequency: np.ndarray, fits: Fits) -> np.ndarray:
        """Fill in these stars' ``fits``, and return the terms of each one's series."""
        stars, epochs, scratch = self.batch.stars, self.batch.epochs, make_scratch()
        trials = frequency[:, None].copy()
        height, order = np.empty(trials.shape), np.ones(trials.shape, np.int64)
        evidence(stars, self.which, trials, height, self.harmonics, order, scratch)
        fit_series(stars, epochs, self.which, trials.ravel(), order.ravel(), fits, scratch)
        return self.batch.over_bands(fits.order, np.maximum)[self.which]

    def error(self, tops: Tops) -> np.ndarray:
        """The standard error of the best frequency, at most a radian.

        The curvature gives a first guess. The answer is half the distance at which the log evidence
        has fallen by 2, which allows for the wide wings of a fit to few points.
        """
        frequency, top = tops.frequency[:, :1], tops.height[:, :1]
        below, above = sides(self.hills, frequency, self.step / 3)
        bend = self.half_n * (below + above - 2 * top) / top
        error = np.minimum(self.step / 3 / np.sqrt(np.maximum(bend, _FLAT)), self.radian)
        for _ in range(3):
            below, above = map(self.log_evidence, sides(self.hills, frequency, 2 * error))
            fall = self.log_evidence(top) - (below + above) / 2
            error = np.minimum(error * np.sqrt(2 / np.maximum(fall, 0.5)), self.radian)
        return error[:, 0]
