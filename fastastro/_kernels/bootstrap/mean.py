"""The mean: add up the drawn rows as they come."""

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option, Sample
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.random import PICKS
from fastastro._kernels.simd.padded import WIDTH


@kernel
def resample(sample: Sample, option: Option, first: int, out: np.ndarray) -> None:
    picks = simd.stack_array(PICKS, np.uint32)
    for g, key in enumerate(sample.keys):
        x = sample.x[sample.offsets[g] : sample.offsets[g + 1]]
        n = len(x)
        centre = sample.y[sample.offsets[g] + n // 2]  # ``y`` is sorted even if ``x`` is not
        for r in range(out.shape[1]):
            state = random.stream(key, first + r)
            start, draws, total = 0, n, 0.0
            while start < n:
                state, size, hits = random.draw_block(state, n - start, draws, picks)
                total += _sum_of_picks(x[start:], centre, picks, hits)
                start, draws = start + size, draws - hits
            out[g, r] = centre + total / n


@helper
def _sum_of_picks(x: np.ndarray, centre: float, picks: np.ndarray, count: int) -> float:
    sums = simd.splat(0.0, WIDTH)
    whole = count - count % WIDTH
    for start in range(0, whole, WIDTH):
        sums += simd.gather(x, simd.load(picks, start, WIDTH)) - centre
    total = simd.total(sums)
    for k in range(whole, count):
        total += x[picks[k]] - centre
    return total


@kernel
def jackknife(sample: Sample, option: Option, estimate: np.ndarray, left_out: np.ndarray) -> None:
    for g in range(len(estimate)):
        start, stop = sample.offsets[g], sample.offsets[g + 1]
        centre, total = sample.x[(start + stop) // 2], 0.0
        for row in range(start, stop):
            total += sample.x[row] - centre
            left_out[row] = (centre - sample.x[row]) / (stop - start - 1)
        estimate[g] = centre + total / (stop - start)
