"""How well a chain has mixed. It is shaped (ensembles, series, rows, walkers)."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from fastastro._kernels.ensemble.tallies import Tallies, tally

_DRAWS_FOR_QUANTILES = 2000


class Mixing(NamedTuple):
    """One value for each series of a chain. Times are in its rows."""

    time: np.ndarray
    r_hat: np.ndarray
    n_stuck: int


def diagnose(chain: np.ndarray) -> Mixing:
    """The autocorrelation times, the split R-hats among the ensembles, and the stuck walkers.

    Each is the worse of its values for a series and for its distance from the median, which shows
    a spread that is still changing (Vehtari et al. 2021, Bayesian Analysis 16, 667). The tails are
    drawn in first, as ranks would do at the cost of a sort.

    A time is also the longer of two estimates. The scatter among the walkers' own means shows those
    that keep apart. The autocorrelation of each ensemble's mean shows those that move together.
    """
    sums = _tallies(chain)
    n_ensembles, n_rows, n_walkers = len(chain), sums.by_row.shape[-1], chain.shape[-1]
    row_means, walker_means = sums.by_row / n_walkers, sums.by_walker / (n_rows // 2)
    mean = row_means.mean(axis=(2, 3))
    variance = np.maximum(sums.squares / (n_ensembles * n_rows * n_walkers) - mean**2, 1e-12)
    apart = walker_means.var(axis=(2, 3, 4)) * (n_rows // 2)
    together = _summed_autocovariance(row_means - mean[..., np.newaxis, np.newaxis]) * n_walkers
    time = (np.maximum(apart, together) / variance).max(axis=0).clip(min=1)
    half_means = walker_means.mean(axis=4)
    within = np.maximum(variance - half_means.var(axis=(2, 3)), 1e-12)
    r_hat = np.sqrt(1 + half_means.var(axis=(2, 3), ddof=1) / within).max(axis=0)
    scores, sizes = sums.by_walker.sum(axis=3)
    stays_on_one_side = (np.abs(scores) == sizes) & (sizes > n_rows / 4)
    return Mixing(time, r_hat, int(stays_on_one_side.any(axis=0).sum()))


def _tallies(chain: np.ndarray) -> Tallies:
    n_ensembles, n_series, n_rows, n_walkers = chain.shape
    step = max(n_ensembles * n_rows * n_walkers // _DRAWS_FOR_QUANTILES, 1)
    some = np.sort(chain[:, :, ::-step].swapaxes(0, 1).reshape(n_series, -1))
    tail = some.shape[1] // 20
    scale = some[:, -1 - tail] - some[:, tail]
    sums = Tallies(
        np.zeros((2, n_series, n_ensembles, 2, n_walkers)),
        np.zeros((2, n_series, n_ensembles, n_rows - n_rows % 2)),
        np.zeros(n_series),
    )
    tally(chain, some[:, some.shape[1] // 2].copy(), np.maximum(scale, 1e-300), sums)
    return sums


def _summed_autocovariance(series: np.ndarray) -> np.ndarray:
    """Over all lags, by Geyer's (1992) initial monotone sequence, for (..., ensembles, rows)."""
    n = series.shape[-1]
    size = fft.next_fast_len(2 * n, real=True)
    power = np.square(np.abs(fft.rfft(series, size))).mean(axis=-2)
    autocovariance = fft.irfft(power, size)[..., :n] / n
    pairs = np.minimum.accumulate(autocovariance[..., ::2] + autocovariance[..., 1::2], axis=-1)
    return 2 * pairs.clip(min=0).sum(axis=-1) - autocovariance[..., 0]
