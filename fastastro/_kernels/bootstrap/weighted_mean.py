"""The mean of ``x`` with the positive weights ``y``."""

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option, Sample
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH, load_padded


@kernel(allocates=True)
def resample(sample: Sample, option: Option, first: int, out: np.ndarray) -> None:
    for g, key in enumerate(sample.keys):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, weight = sample.x[rows], sample.y[rows]
        centre = x[_heaviest(weight)]
        counts = np.empty(len(x), np.uint8)
        for r in range(out.shape[1]):
            random.draw_counts(random.stream(key, first + r), counts)
            moment = mass = simd.splat(0.0, WIDTH)
            for start in range(0, len(x), WIDTH):
                drawn = simd.convert(load_padded(counts, start, 0), np.float64)
                drawn *= load_padded(weight, start, 0.0)
                moment += drawn * (load_padded(x, start, centre) - centre)
                mass += drawn
            out[g, r] = centre + simd.total(moment) / simd.total(mass)


@kernel
def jackknife(sample: Sample, option: Option, estimate: np.ndarray, left_out: np.ndarray) -> None:
    for g in range(len(estimate)):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, weight, without = sample.x[rows], sample.y[rows], left_out[rows]
        # The heaviest row stays out of the sums, since subtracting it could leave only rounding.
        heaviest = _heaviest(weight)
        moment = lighter = 0.0
        for row in range(len(x)):
            moment += weight[row] * (x[row] - x[heaviest])
            lighter += weight[row] if row != heaviest else 0.0
        mass = lighter + weight[heaviest]
        for row in range(len(x)):
            without[row] = (moment - weight[row] * (x[row] - x[heaviest])) / (mass - weight[row])
        without[heaviest] = moment / lighter
        estimate[g] = x[heaviest] + moment / mass


@helper
def _heaviest(weight: np.ndarray) -> int:
    heaviest = 0
    for row in range(len(weight)):
        if weight[row] > weight[heaviest]:
            heaviest = row
    return heaviest
