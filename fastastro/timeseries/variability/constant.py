"""Simulate a constant source, observed as the data were."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro.timeseries.variability.cells import EVENTS, MEASUREMENTS, TRIALS, Cells, cell_widths

_MOST_TRIALS = 10**9  # that NumPy draws from


def constant_cells(
    cells: Cells, generator: np.random.Generator, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and values of ``count`` simulations, one a row. Weights may be one row for all.

    The number of photons is kept, so that nothing depends on the unknown rate.
    """
    weight = cells.weight[np.newaxis]
    if cells.kind == MEASUREMENTS:
        return weight, generator.standard_normal((count, weight.size)) / np.sqrt(weight)
    photons = int(cells.value.sum())
    if cells.kind == TRIALS:
        trials = np.ceil(cells.weight).astype(np.int64)
        if trials.sum() >= _MOST_TRIALS:
            raise InputError("trials add up to 1e9 or more, too many to simulate; give a penalty")
        hits = generator.multivariate_hypergeometric(trials, photons, count)
        return trials[np.newaxis].astype(float), hits.astype(float)
    if cells.kind == EVENTS and photons < 2 * weight.size:  # or else the clock's ticks are bins
        waits = generator.standard_exponential((count, photons + 1))
        if cells.ends_at_events:
            waits[:, [0, -1]] = 0
        waits *= photons / waits.sum(axis=1, keepdims=True)
        return cell_widths(waits), np.ones((1, photons))
    shares = cells.weight / cells.weight.sum()
    return weight, generator.multinomial(photons, shares, count).astype(float)
