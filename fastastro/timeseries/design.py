"""Which columns a least-squares periodogram fits, and how firmly each is held towards zero."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import positive, whole_number
from fastastro._core.units import Unit

MOST_TERMS, MOST_BANDS = 20, 100
BAND_RIDGE = 1e-6  # as in astropy
LEFT_OUT = math.inf  # the ridge of a column that is not fitted


class Ridges(NamedTuple):
    """Penalties on the coefficients of 1, cos x, sin x, cos 2x..., for weights that sum to 1."""

    own: tuple[float, ...]  # of each band's own columns
    shared: tuple[float, ...]  # which are at least as many


class Design(NamedTuple):
    """The options of `lomb_scargle` that choose the model."""

    nterms: int = 1
    fit_mean: bool = True
    mean: float | None = None
    band_nterms: int = 1
    band_ridge: float = BAND_RIDGE
    shared_ridge: float = 0.0
    allow_perfect_fit: bool = False

    def ridges(self, bands: int) -> Ridges:
        """For so many bands. A lone one has no use for columns of its own."""
        return _ridges(self.nterms, self.fit_mean, *self[3:6], bands == 1)

    def is_sinusoid(self, bands: int) -> bool:
        """Whether the model is one free sinusoid, about the mean that it is compared with."""
        constant, *waves = self.ridges(bands).shared
        is_level = constant == LEFT_OUT or (constant == 0 and self.mean is None)
        return bands == 1 and is_level and waves == [0, 0]


@lru_cache
def _ridges(
    nterms: int, fit_mean: bool, band_nterms: int, band_ridge: float, ridge: float, is_lone: bool
) -> Ridges:
    trace = nterms + band_nterms + 2  # of the normal matrix, since cos² + sin² is 1
    own = np.full(2 * band_nterms + 1, band_ridge * trace)
    shared = np.full(2 * max(nterms, band_nterms) + 1, LEFT_OUT)
    shared[: 2 * nterms + 1] = ridge * trace
    if not fit_mean:
        own[0] = shared[0] = LEFT_OUT
    if is_lone:  # two equal columns share their coefficient as resistors in parallel do a current
        with np.errstate(divide="ignore"):
            shared[: len(own)] = 1 / (1 / shared[: len(own)] + 1 / own)
        own = np.full(3, LEFT_OUT)
    elif not band_ridge:  # the bands' own columns then leave their shared twins nothing to do
        shared[: len(own)] = LEFT_OUT
    return Ridges(tuple(own.tolist()), tuple(shared.tolist()))


def checked(design: Design, has_bands: bool, unit: Unit | None) -> Design:
    """The user's options as plain numbers. ``unit`` is that of the values."""
    nterms, fit_mean, mean, band_nterms, band_ridge, shared_ridge, allow_perfect_fit = design
    if has_bands:
        band_nterms = whole_number("band_nterms", band_nterms, least=0, most=MOST_TERMS)
        band_ridge = 0.0 if band_ridge == 0 else positive("band_ridge", band_ridge)
        shared_ridge = 0.0 if shared_ridge == 0 else positive("shared_ridge", shared_ridge)
    elif (band_nterms, band_ridge, shared_ridge) != (1, BAND_RIDGE, 0):
        raise InputError("band_nterms and the ridges apply to bands; give each row's band too")
    if type(nterms) is not int or not 1 <= nterms <= MOST_TERMS:
        least = 0 if has_bands and band_nterms else 1
        nterms = whole_number("nterms", nterms, least=least, most=MOST_TERMS)
    if mean is not None and not (type(mean) is float and math.isfinite(mean)):
        if (level := inputs.setting("mean", mean, unit)).ndim:
            raise InputError("mean must be one number; take each band's own off y, and give 0")
        mean = float(level)
    return Design(
        nterms, bool(fit_mean), mean, band_nterms, band_ridge, shared_ridge, bool(allow_perfect_fit)
    )
