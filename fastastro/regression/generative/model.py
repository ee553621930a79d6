"""The line's posterior, as a target for the sampler."""

from dataclasses import dataclass

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.ensemble import line
from fastastro._kernels.ensemble.moves import Plan, Walkers
from fastastro._kernels.simd.padded import WIDTH
from fastastro.regression.generative.frame import Data, spread

_PRIOR_WIDTH = 2.0  # of the line's height and slope, in spreads of y
_LEAST_KNEE = 0.1
_POINTS_A_CHUNK = 10**6


@dataclass(frozen=True)
class LinePosterior:
    """A `Target`. ``slots`` says where the model holds each point of the data."""

    model: line.Model
    slots: np.ndarray
    is_compiled = True

    def evaluate(self, points: np.ndarray) -> np.ndarray:
        log_p = np.empty(len(points))
        for start, stop in self._spans(len(points)):
            line.evaluate(self.model, points[start:stop].copy(), log_p[start:stop], np.empty(0))
        return log_p

    def advance(self, walkers: Walkers, plan: Plan, first: int, last: int) -> bool:
        return line.advance(self.model, walkers, plan, first, last)

    def outlier_probability(self, draws: np.ndarray) -> np.ndarray:
        """Each point's chance of being an outlier, averaged over the ``draws``."""
        blame = np.zeros(len(self.model.points.x))

        def add(span: tuple[int, int]) -> None:
            some = draws[slice(*span)].copy()
            line.evaluate(self.model, some, np.empty(len(some)), blame)

        run_chunks(add, self._spans(len(draws)), 1)
        return np.minimum(blame[self.slots] / len(draws), 1)

    def _spans(self, count: int) -> list[tuple[int, int]]:
        return spans(count, _POINTS_A_CHUNK // len(self.slots) + 1)


def build_posterior(
    data: Data, pilot_slope: float, scatter: bool | None, outliers: bool, n_gaussians: int
) -> LinePosterior:
    """The posterior of standardised ``data``. A ``scatter`` of None may be there or not."""
    detected = data.take(data.side == 0)
    x_variance, y_variance = np.median(np.square([detected.x_err, detected.y_err]), axis=1)
    error = np.sqrt(y_variance + pilot_slope**2 * x_variance)
    points, slots = _in_vectors(data)
    model = line.Model(
        points,
        has_scatter=scatter is not False,
        may_lack_scatter=scatter is None,
        has_outliers=outliers,
        n_gaussians=n_gaussians,
        pilot_slope=pilot_slope,
        y_spread=_PRIOR_WIDTH * max(spread(data.y + pilot_slope * data.x), 1.0),
        knee=max(float(error), _LEAST_KNEE),
        typical_x_variance=float(x_variance),
        typical_y_variance=float(y_variance),
    )
    return LinePosterior(model, slots)


def _in_vectors(data: Data) -> tuple[line.Points, np.ndarray]:
    """The detections and then the limits, each padded with weightless copies, and their slots."""
    groups = np.flatnonzero(data.side == 0), np.flatnonzero(data.side)
    rows = np.concatenate([np.resize(group, len(group) + -len(group) % WIDTH) for group in groups])
    _, slots = np.unique(rows, return_index=True)
    weight = np.zeros(len(rows))
    weight[slots] = 1
    x, y, x_err, y_err, correlation, side = data.take(rows)
    return line.Points(x, y, x_err**2, y_err**2, correlation * x_err * y_err, side, weight), slots
