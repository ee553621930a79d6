"""False-alarm probabilities by resampling: repeat the whole search on shuffled values."""

from typing import Any

import numpy as np

from fastastro._core.options import whole_number
from fastastro._core.parallel import run_chunks, thread_count
from fastastro._core.seeds import MOST_RESAMPLES, draw_seeds
from fastastro.timeseries.grids import Grid
from fastastro.timeseries.sample import Sample
from fastastro.timeseries.statistic import Statistic

_TIE = 1e-8  # a shuffle that changes nothing must count, despite the transforms' error
_LONG_GRID, _LONG_SEARCH = 2**20, 2e8  # frequencies, and points times frequencies


def shuffled_false_alarm(
    statistic: Statistic, grid: Grid, score: Any, n_resamples: int, rng: Any, workers: int | None
) -> Any:
    """The share of the searches, the real one included, whose best peak reaches ``score``."""
    n_resamples = whole_number("n_resamples", n_resamples, most=MOST_RESAMPLES)
    seed, threads = int(draw_seeds(rng, 1)[0]), thread_count(workers)
    sample = _in_standard_order(statistic.sample)
    bands = sample.rows_by_band()
    # Threads share out short searches, and work together on each long one.
    is_long = grid.size > _LONG_GRID or grid.size * len(sample.t) > _LONG_SEARCH
    across, within = (1, threads) if is_long else (threads, 1)

    def best_score(resample: int) -> float:
        stream = np.random.default_rng([seed, resample])
        order = np.concatenate([stream.permutation(rows) for rows in bands])
        shuffled = statistic.of(_with_values(sample, order))
        return float(shuffled.peaks(grid, shuffled.spectrum(grid, within), within)[1][0])

    best = np.sort(run_chunks(best_score, range(n_resamples), across, "Resamples"))
    reached = n_resamples - best.searchsorted(np.minimum(score - _TIE, score * (1 - _TIE)))
    return (reached + 1) / (n_resamples + 1)


def _in_standard_order(sample: Sample) -> Sample:
    """Band after band, and sorted, so that a seed's answer does not follow the order of rows."""
    keys = (sample.dy, sample.y, sample.t, sample.band)
    order = np.lexsort([key for key in keys if key is not None])
    band = None if sample.band is None else sample.band[order]
    return _with_values(sample, order)._replace(t=sample.t[order], band=band)


def _with_values(sample: Sample, order: np.ndarray) -> Sample:
    return sample._replace(y=sample.y[order], dy=None if sample.dy is None else sample.dy[order])
