"""How well a chain has mixed. A series is one quantity, shaped (ensembles, rows, walkers)."""

from typing import NamedTuple

import numpy as np
from scipy import fft


class Mixing(NamedTuple):
    """One value for each series of a chain. Times are in its rows."""

    time: np.ndarray
    r_hat: np.ndarray
    n_stuck: int


def diagnose(chain: np.ndarray) -> Mixing:
    """The diagnostics of a chain shaped (ensembles, series, rows, walkers).

    Each is the worse of its values for the series and for its distance from the median, which
    shows a spread that is still changing (Vehtari et al. 2021, Bayesian Analysis 16, 667).
    """
    times, r_hats, stuck = [], [], np.zeros((len(chain), chain.shape[-1]), bool)
    for series in chain[:, :, chain.shape[2] % 2 :].swapaxes(0, 1):
        scores = _scores(series)
        stuck |= (scores > 0).all(axis=1) | (scores < 0).all(axis=1)
        time, r_hat = np.maximum(_mixing(scores), _mixing(np.abs(scores)))
        times.append(time)
        r_hats.append(r_hat)
    return Mixing(np.array(times), np.array(r_hats), int(stuck.sum()))


def _scores(series: np.ndarray) -> np.ndarray:
    """Offsets from the median with the tails drawn in, as ranks would do at the cost of a sort."""
    some = np.sort(series[:, :: max(series.shape[1] // 16, 1)], axis=None)
    low, median, high = some[[len(some) // 20, len(some) // 2, -1 - len(some) // 20]]
    scores = series - median
    scores /= (high - low) or (some[-1] - some[0]) or 1.0
    return scores.clip(-1, 1, out=scores).astype(np.float32)


def _mixing(scores: np.ndarray) -> tuple[float, float]:
    """The autocorrelation time and the split R-hat.

    The time is the longer of two estimates. The scatter among the walkers' own means shows those
    that keep apart. The autocorrelation of each ensemble's mean shows those that move together.
    """
    n_ensembles, n_rows, n_walkers = scores.shape
    scores = scores - scores.mean()
    variance = float(np.square(scores).mean())
    if variance == 0:
        return 1.0, 1.0
    means = scores.reshape(n_ensembles, 2, n_rows // 2, n_walkers).mean(axis=2)
    apart = float(np.square(means).mean()) * (n_rows // 2) / variance
    together = _summed_autocovariance(scores.mean(axis=2)) * n_walkers / variance
    between = float(np.square(means.mean(axis=2)).mean())
    within = max(variance - between, 1e-6 * variance)
    r_hat = np.sqrt(1 + between * 2 * n_ensembles / (2 * n_ensembles - 1) / within)
    return max(apart, together, 1.0), r_hat


def _summed_autocovariance(series: np.ndarray) -> float:
    """Over all lags, by Geyer's (1992) initial monotone sequence. Rows are centred together."""
    n = series.shape[1]
    size = fft.next_fast_len(2 * n, real=True)
    power = np.square(np.abs(fft.rfft(series, size))).mean(axis=0)
    autocovariance = fft.irfft(power, size)[:n] / n
    pairs = np.minimum.accumulate(autocovariance.reshape(-1, 2).sum(axis=1))
    return float(2 * pairs[pairs > 0].sum() - autocovariance[0])
