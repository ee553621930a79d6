"""Propose frequencies by a statistic of the folded curve, star by star."""

from typing import NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.groups import OK
from fastastro._core.options import one_of
from fastastro._kernels.periods.screen import Grids
from fastastro._kernels.periods.stars import Epochs
from fastastro.timeseries.clock import Clock
from fastastro.timeseries.curves import CurveError
from fastastro.timeseries.grids import Grid, Search
from fastastro.timeseries.periods.batch import Batch, some_stars
from fastastro.timeseries.periods.proposals import Proposals
from fastastro.timeseries.phase_search.statistics import (
    BINS,
    METHODS,
    FoldedStatistic,
    finer_grid,
    read_bins,
)
from fastastro.timeseries.sample import Sample


class Folding(NamedTuple):
    """A statistic of the folded curve, and its bins of phase."""

    statistic: type[FoldedStatistic]
    bins: int

    def cost(self, n_points: np.ndarray, grids: Grids) -> np.ndarray:
        """Roughly how many nanoseconds each star takes."""
        return self.frequencies(grids) * (n_points + 10 * self.bins) * self.statistic.point_cost

    def frequencies(self, grids: Grids) -> np.ndarray:
        """About how many each star is folded at. An automatic grid is made finer."""
        return grids.size * (1.0 if len(grids.given) else finer_grid(self.bins))

    def propose(self, batch: Batch, grids: Grids, count: int) -> tuple[Proposals, np.ndarray]:
        """Each star's ``count`` best folds, and its status."""
        candidates, power = np.full((len(batch), count), np.nan), np.full(len(batch), np.nan)
        status = np.full(len(batch), OK, object)
        for star in range(len(batch)):
            try:
                statistic = self.statistic(_sample(batch.epochs, star), self.bins)
                grid = statistic.grid(_search(grids, star))
            except CurveError as error:
                # Its numbers are discarded, but refinement needs somewhere to start.
                status[star], candidates[star, 0] = error.status, grids.highest[star]
                continue
            score = statistic.spectrum(grid, batch.workers)
            frequency, top = statistic.peaks(grid, score, batch.workers, count)
            candidates[star, : len(frequency)], power[star] = frequency, statistic.reported(top[0])
        return Proposals(candidates[:, 0], power, candidates), status


def read_folding(method: str, bins: int) -> Folding | None:
    """The statistic that the options name; None for Lomb-Scargle."""
    one_of("method", method, ("lomb-scargle", *METHODS))
    if method not in METHODS and bins != BINS:
        raise InputError("bins is for a method that folds; leave it out, or choose method='aov'")
    return Folding(METHODS[method], read_bins(bins)) if method in METHODS else None


def _sample(epochs: Epochs, star: int) -> Sample:
    t, y, dy, first_row, _ = some_stars(epochs, star, star + 1)
    labels = np.arange(len(first_row) - 1)
    return Sample(t, y, dy, labels.repeat(np.diff(first_row)), labels, Clock(None), None)


def _search(grids: Grids, star: int) -> Search:
    lowest, highest, size, step = (column[star].item() for column in grids[:-1])
    if len(grids.given):
        return Search(Grid(lowest, highest, size, step, grids.given))
    return Search(None, lowest, highest)
