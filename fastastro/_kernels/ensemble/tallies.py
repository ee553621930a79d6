"""The sums that a chain's diagnostics need, in one pass over it."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import kernel


class Tallies(NamedTuple):
    """Sums of each draw's score, and of its size: those two lie along the first axis."""

    by_walker: np.ndarray  # (2, series, ensembles, halves of the chain, walkers)
    by_row: np.ndarray  # (2, series, ensembles, rows)
    squares: np.ndarray  # (series,), the same for both


@kernel
def tally(chain: np.ndarray, median: np.ndarray, scale: np.ndarray, tallies: Tallies) -> None:
    """Add up the chain's last rows. A score is the scaled offset from the median, cut at ±1."""
    n_ensembles, n_series, n_rows, n_walkers = chain.shape
    n_used = tallies.by_row.shape[3]
    for series in range(n_series):
        centre, factor = median[series], 1 / scale[series]
        for ensemble in range(n_ensembles):
            for row in range(n_used):
                draws, half = chain[ensemble, series, n_rows - n_used + row], 2 * row // n_used
                scores = tallies.by_walker[0, series, ensemble, half]
                sizes = tallies.by_walker[1, series, ensemble, half]
                score_sum = size_sum = square_sum = 0.0
                for walker in range(n_walkers):
                    score = min(max((draws[walker] - centre) * factor, -1.0), 1.0)
                    scores[walker] += score
                    sizes[walker] += abs(score)
                    score_sum += score
                    size_sum += abs(score)
                    square_sum += score * score
                tallies.by_row[0, series, ensemble, row] = score_sum
                tallies.by_row[1, series, ensemble, row] = size_sum
                tallies.squares[series] += square_sum
