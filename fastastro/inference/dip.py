"""Hartigan's dip for any number of modes, and its chance in the least favourable population."""

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.distributions.taut_string import Knots, least_radii

_MOST_RANKS = 500
_RESAMPLES_A_CHUNK = 128


def dip(
    x: np.ndarray, modes: int, n_resamples: int, seed: int, workers: int | None
) -> tuple[float, float]:
    """The statistic of the ascending ``x``, and its p-value.

    Noise makes the deepest dips where a density is flat, and the deeper the more rows lie there.
    So whatever ``modes`` is, resamples are uniform, and their second mode is measured. Only the
    values at some evenly spaced ranks are drawn, so the cost is free of n.
    """
    n = len(x)
    ranks = np.rint(np.linspace(0, n - 1, min(n, _MOST_RANKS)))
    radius = _radii(x[np.newaxis, ranks.astype(int)], ranks, modes)[0]
    steps = np.diff(ranks, prepend=-1)

    def count(span: tuple[int, int]) -> int:
        generator = np.random.default_rng([seed, span[0]])
        gaps = generator.standard_gamma(steps, (span[1] - span[0], len(steps)))
        return int(np.count_nonzero(_radii(gaps.cumsum(axis=1), ranks, 1) >= radius))

    beyond = sum(run_chunks(count, spans(n_resamples, _RESAMPLES_A_CHUNK), workers, "Resampling"))
    return float(radius + 0.5) / n, (beyond + 1) / (n_resamples + 1)


def _radii(samples: np.ndarray, ranks: np.ndarray, modes: int) -> np.ndarray:
    before, after = np.zeros((2, len(ranks)), np.int64)
    side, release = np.empty((2, len(ranks)))
    radii = np.empty(len(samples))
    least_radii(samples, ranks, modes, Knots(side, before, after, release), radii)
    return radii
