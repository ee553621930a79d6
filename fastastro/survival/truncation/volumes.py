"""The comoving volume within which a source would pass a survey's limits."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from fastastro._core.errors import InputError
from fastastro.survival.selection import evaluate

_KNOTS = 257
_POINTS = 1 << 14
_NEAREST = 1e-4  # of the least redshift; the volume within is 1e-12 of that source's own
_MOST_TURNS = 50


class Depths:
    """A survey's redshifts, as volumes in Mpc³ and as dimmings, m - M.

    Both are tabulated against log z, in which they are nearly straight, so that a million sources
    need no more integrals of the cosmology than one does.
    """

    def __init__(
        self,
        cosmology: Any,
        steradians: float,
        redshift_range: tuple[float, float],
        least_redshift: float,
        k_correction: Callable | None,
    ) -> None:
        near, far = redshift_range
        self._k_correction = k_correction
        self._log_z = np.linspace(np.log(near or least_redshift * _NEAREST), np.log(far), _POINTS)
        z, knots = np.exp(self._log_z), np.linspace(0, np.log1p(far), _KNOTS)
        exact = cosmology.comoving_transverse_distance(np.expm1(knots)).to_value("Mpc")
        self._distance = CubicSpline(knots, exact)
        shell = self._distance(np.log1p(z)) ** 2 * cosmology.inv_efunc(z) * z
        shell *= steradians * cosmology.hubble_distance.to_value("Mpc")
        self._volume = CubicSpline(self._log_z, shell).antiderivative()
        self._dimmings = self.dimming(np.clip(z, near, far))

    @property
    def dimming_range(self) -> tuple[float, float]:
        """The least and the greatest dimming in the survey."""
        return self._dimmings.min(), self._dimmings.max()

    def dimming(self, z: np.ndarray) -> np.ndarray:
        """The distance modulus plus the K-correction."""
        modulus = 5 * np.log10((1 + z) * self._distance(np.log1p(z))) + 25
        if self._k_correction is None:
            return modulus
        correction = evaluate("k_correction", self._k_correction, z, None, "mag")
        if not np.isfinite(correction).all():
            raise InputError(
                "k_correction gave NaN or infinity; it must cover all of redshift_range"
            )
        return modulus + correction

    def visible(self, z: np.ndarray, least: Any, most: Any) -> tuple[np.ndarray, np.ndarray]:
        """The volume in which the dimming is from ``least`` to ``most``, and its part within ``z``.

        A negative K-correction can make a source brighten with distance, so each stretch over
        which the dimming runs one way is taken apart.
        """
        rising = np.diff(self._dimmings) > 0
        turns = np.flatnonzero(rising[1:] != rising[:-1]) + 1
        if len(turns) > _MOST_TURNS:
            raise InputError("k_correction is too rough to invert; give a smooth function of z")
        own, total, nearer = self._volume(np.log(z)), np.zeros(len(z)), np.zeros(len(z))
        for first, last in pairwise([0, *turns, _POINTS - 1]):
            stretch = np.arange(first, last + 1)[:: 1 if rising[first] else -1]
            ends = [
                np.interp(end, self._dimmings[stretch], self._log_z[stretch])
                for end in (least, most)
            ]
            start, stop = map(self._volume, ends if rising[first] else ends[::-1])
            total += stop - start
            nearer += np.clip(own, start, stop) - start
        return total, nearer
