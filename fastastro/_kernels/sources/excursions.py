"""Importance sampling of the patches of a TS map that rise above a threshold by chance.

Their expected number is the sum over pixels of ``E[above(pixel) / size of its patch]``. Each term
is rare without a source. So the counts are drawn with one, just bright enough to reach the
threshold half of the time, and the draw is weighted by the likelihood ratio.
"""

import math

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.sources.fit import Field, Patch, cost, exposure_at, fit_at, overlap


@kernel
def add_source(field: Field, means: Patch, y: int, x: int, threshold: float) -> float:
    """Turn the background in ``means`` into the model whose own TS is the threshold.

    Returns the source's amplitude. ``means`` must hold the whole PSF.
    """
    scale = 1 / exposure_at(field, y, x)
    a = 1.0
    # The gain grows as a power of the amplitude between 1 and 2, so this step converges.
    for _ in range(40):
        expected = _gain(field, means, y, x, a, scale, True)
        if abs(expected - threshold / 2) < 0.02 * math.sqrt(threshold):
            break
        a *= min((threshold / 2 / max(expected, 1e-300)) ** 0.6, 1e3)
        if a * field.per_count > 1e3:  # even all the image's counts would fall short
            a = 1e3 / field.per_count
            break
    top, first_row, last_row = overlap(y, field.psf.shape[0], field.exposure.shape[0])
    left, first, last = overlap(x, field.psf.shape[1], field.exposure.shape[1])
    for row in range(first_row, last_row):
        for column in range(first, last):
            source = field.psf[row - top, column - left] * field.exposure[row, column] * scale
            means.counts[row - means.top, column - means.left] += a * source
    return a


@kernel
def log_weight(
    field: Field,
    patch: Patch,
    place: tuple[int, int],
    a: float,
    threshold: float,
    scratch: np.ndarray,
    visited: np.ndarray,
    queue: np.ndarray,
) -> float:
    """The log of a draw's term. ``visited`` is a square about ``place`` that bounds its patch."""
    y, x = place
    if not fit_at(field, patch, y, x, scratch)[0] >= threshold:
        return -math.inf
    reach = len(visited) // 2
    height, width = field.exposure.shape
    visited[reach, reach] = True
    queue[0, 0], queue[0, 1] = y, x
    done, size = 0, 1
    while done < size:
        j, i = queue[done, 0], queue[done, 1]
        done += 1
        for row in range(max(j - 1, y - reach, 0), min(j + 2, y + reach + 1, height)):
            for column in range(max(i - 1, x - reach, 0), min(i + 2, x + reach + 1, width)):
                if visited[row - y + reach, column - x + reach] or not field.searched[row, column]:
                    continue
                visited[row - y + reach, column - x + reach] = True
                if fit_at(field, patch, row, column, scratch)[0] >= threshold:
                    queue[size, 0], queue[size, 1] = row, column
                    size += 1
    return -_gain(field, patch, y, x, a, 1 / exposure_at(field, y, x), False) - math.log(size)


@helper(inline=True)
def _gain(
    field: Field, patch: Patch, y: int, x: int, a: float, scale: float, with_source: bool
) -> float:
    """The log-likelihood ratio at ``a``: of the counts, or expected once that source is added."""
    top, first_row, last_row = overlap(y, field.psf.shape[0], field.exposure.shape[0])
    left, first, last = overlap(x, field.psf.shape[1], field.exposure.shape[1])
    total = 0.0
    for row in range(first_row, last_row):
        for column in range(first, last):
            rise = a * scale * field.psf[row - top, column - left] * field.contrast[row, column]
            n = patch.counts[row - patch.top, column - patch.left]
            if n > 0:
                n *= (1 + rise) / (1 + a * field.per_count) if with_source else 1.0
                total += n * math.log1p(rise)
    return total - cost(a, field.per_count)
