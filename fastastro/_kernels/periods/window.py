"""The spectral window, whose peaks are the offsets between aliases."""

import math

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.periods.stars import Stars, curve_of
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine


@kernel(fastmath=("contract",))
def window_power(stars: Stars, which: np.ndarray, frequency: np.ndarray, power: np.ndarray) -> None:
    """``|Σ w exp(iωt)|²`` of star ``which[row]``, averaged over its bands by their points."""
    for row, star in enumerate(which):
        for at in range(frequency.shape[1]):
            if math.isnan(frequency[row, at]):
                continue
            total = points = 0.0
            for band in range(stars.first_band[star], stars.first_band[star + 1]):
                curve = curve_of(stars, band)
                versines = sines = simd.splat(0.0)
                for point in range(0, len(curve.t), LANES):
                    versine, sine = versine_and_sine(frequency[row, at], simd.load(curve.t, point))
                    weight = simd.load(curve.weight, point)
                    versines, sines = versines + weight * versine, sines + weight * sine
                cos, sin = 1 - simd.total(versines), simd.total(sines)
                total += stars.n_points[band] * (cos * cos + sin * sin)
                points += stars.n_points[band]
            power[row, at] = total / points
