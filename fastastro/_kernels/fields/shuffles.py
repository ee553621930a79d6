"""Permutations for local Moran's I: every row tries the same random neighbourhoods."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel

WIDTH = 16


class Draws(NamedTuple):
    """Random rows and their scores, ``(places + 1, a multiple of WIDTH)``; NaN scores pad them.

    No row is twice in a column. The last is a spare, for where a row would be its own neighbour.
    """

    rows: np.ndarray
    scores: np.ndarray


@kernel
def count_reaching(
    draws: Draws,
    starts: np.ndarray,
    weights: np.ndarray,
    limits: np.ndarray,
    reaching: np.ndarray,
    span: tuple[int, int],
) -> None:
    """Count each row's weighted sums at or above ``limits[0]``, and at or below ``limits[1]``.

    A row's weights are ``weights[starts[row] : starts[row + 1]]``.
    """
    n_draws = draws.rows.shape[1]
    for row in range(*span):
        own, above, below = weights[starts[row] : starts[row + 1]], 0, 0
        for draw in range(0, n_draws, WIDTH):
            spares = simd.load(draws.scores[-1], draw, WIDTH)
            lags = 0.0 * spares
            for place in range(len(own)):
                at = place * n_draws + draw
                is_self = simd.load(draws.rows, at, WIDTH) == row
                lags += own[place] * simd.where(is_self, spares, simd.load(draws.scores, at, WIDTH))
            above += simd.count(lags >= limits[0, row])
            below += simd.count(lags <= limits[1, row])
        reaching[0, row] += above
        reaching[1, row] += below
