"""The best flux of a point source at a pixel.

The source adds ``a * s`` to the expected background ``b``, where ``s`` is the PSF times the
exposure, and sums to 1 over the usable pixels. If the background's level is free, the best fit
always predicts the image's ``N`` counts in all, so the model is ``(b + a s) / (1 + a / N)``.
Either way there is one parameter. With ``r = s / b``, and ``n`` counts in a pixel, the gain in
log-likelihood is ``sum(n log(1 + a r))`` less ``a``, or less ``N log(1 + a / N)``. Empty pixels
drop out of the sum, and nothing is subtracted from anything large.
"""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel


class Field(NamedTuple):
    """All but the counts. The images are zero in masked pixels."""

    background: np.ndarray
    exposure: np.ndarray
    contrast: np.ndarray  # exposure / background
    searched: np.ndarray  # where a source may be
    psf: np.ndarray  # of odd sides
    per_count: float  # 1 / N if the background's level is free, or else 0


class Patch(NamedTuple):
    """The counts in a rectangle of the field, whose first pixel is (top, left)."""

    counts: np.ndarray
    top: int
    left: int


@kernel
def fill_map(
    field: Field, patch: Patch, span: tuple[int, int], scratch: np.ndarray, out: np.ndarray
) -> None:
    """Put the TS and the flux of a span of pixels, counted row by row, in the rows of ``out``."""
    width = field.exposure.shape[1]
    for pixel in range(span[0], span[1]):
        y, x = pixel // width, pixel % width
        if field.searched[y, x]:
            out[0, pixel], out[1, pixel] = fit_at(field, patch, y, x, scratch)


@kernel
def fit_at(field: Field, patch: Patch, y: int, x: int, scratch: np.ndarray) -> tuple[float, float]:
    """The TS and the flux at a pixel; NaN if no usable pixel would see a source there.

    ``scratch`` has two rows, each longer than the PSF has pixels.
    """
    seen = exposure_at(field, y, x)
    if not seen > 0:
        return math.nan, math.nan
    n, r = scratch[0], scratch[1]
    size = _gather(field, patch, y, x, 1 / seen, n, r)
    n, r = n[:size], r[:size]
    a = _best(n, r, field.per_count)
    ts = 2 * gain(n, r, a, field.per_count) if a > 0 else 0.0
    return max(ts, 0.0), a / (1 + a * field.per_count) / seen


@helper(inline=True)
def overlap(center: int, side: int, length: int) -> tuple[int, int, int]:
    """The PSF's first pixel on an axis of the image, and the span of it that lies within."""
    origin = center - side // 2
    return origin, max(origin, 0), min(origin + side, length)


@kernel(fastmath=("reassoc", "contract"))
def exposure_at(field: Field, y: int, x: int) -> float:
    """The counts from a unit flux."""
    top, first_row, last_row = overlap(y, field.psf.shape[0], field.exposure.shape[0])
    left, first, last = overlap(x, field.psf.shape[1], field.exposure.shape[1])
    seen = 0.0
    for row in range(first_row, last_row):
        psf, exposure = field.psf[row - top, first - left :], field.exposure[row, first:last]
        for i in range(len(exposure)):
            seen += psf[i] * exposure[i]
    return seen


@helper
def _gather(
    field: Field, patch: Patch, y: int, x: int, scale: float, n: np.ndarray, r: np.ndarray
) -> int:
    """List the pixels with counts. Each is written and only those are kept, to spare a branch."""
    top, first_row, last_row = overlap(y, field.psf.shape[0], field.exposure.shape[0])
    left, first, last = overlap(x, field.psf.shape[1], field.exposure.shape[1])
    size = np.uint64(0)
    for row in range(first_row, last_row):
        psf, contrast = field.psf[row - top, first - left :], field.contrast[row, first:last]
        counts = patch.counts[row - patch.top, first - patch.left :]
        for i in range(len(contrast)):
            n[size], r[size] = counts[i], psf[i] * contrast[i] * scale
            size += np.uint64(counts[i] > 0)
    return np.int64(size)  # type: ignore[return-value]


@helper(fastmath=("reassoc", "contract"))
def _best(n: np.ndarray, r: np.ndarray, per_count: float) -> float:
    """Solve ``1 / sum(n r / (1 + a r)) = 1 + a / N``.

    The left side is concave and nearly straight, so Newton's steps from zero rise to the root
    in a few turns and never pass it, however few the counts.
    """
    a = 0.0
    for _ in range(100):
        first, second = 0.0, 0.0
        for i in range(len(n)):
            share = r[i] / (1 + a * r[i])
            first += n[i] * share
            second += n[i] * share * share
        lack = first * (1 + a * per_count) - 1
        if not lack > 0:
            break
        slope = second / first - per_count * first
        if not slope > 0:  # the source takes every count, and leaves no background
            return 1e15 / per_count
        a += lack / slope
        if lack / slope < 1e-7 * a:
            break
    return a


@helper
def gain(n: np.ndarray, r: np.ndarray, a: float, per_count: float) -> float:
    """The log-likelihood ratio of the amplitude ``a`` against none."""
    total = 0.0
    for i in range(len(n)):
        total += n[i] * math.log1p(a * r[i])
    return total - cost(a, per_count)


@helper
def cost(a: float, per_count: float) -> float:
    """The part of the log-likelihood ratio that does not depend on where the counts fell."""
    return math.log1p(a * per_count) / per_count if per_count else a
