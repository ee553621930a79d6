"""Which columns a least-squares periodogram fits, and how firmly each is held towards zero."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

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
        return _ridges(self._replace(mean=None), bands == 1)

    def is_sinusoid(self, bands: int) -> bool:
        """Whether the model is one free sinusoid, about the mean that it is compared with."""
        is_free = self.nterms == 1 and self.band_nterms <= 1 and not self.shared_ridge
        return bands == 1 and is_free and (self.mean is None or not self.fit_mean)


@lru_cache
def _ridges(design: Design, is_lone: bool) -> Ridges:
    nterms, fit_mean, _, band_nterms, band_ridge, ridge, _ = design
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
    if has_bands:
        design = design._replace(
            band_nterms=whole_number("band_nterms", design.band_nterms, least=0, most=MOST_TERMS),
            band_ridge=_ridge("band_ridge", design.band_ridge),
            shared_ridge=_ridge("shared_ridge", design.shared_ridge),
        )
    elif (design.band_nterms, design.band_ridge, design.shared_ridge) != (1, BAND_RIDGE, 0):
        raise InputError("band_nterms and the ridges apply to bands; give each row's band too")
    # Values that are plainly right are let through first, for the sake of short calls.
    if not (type(design.nterms) is int and 1 <= design.nterms <= MOST_TERMS):
        least = 0 if has_bands and design.band_nterms else 1
        nterms = whole_number("nterms", design.nterms, least=least, most=MOST_TERMS)
        design = design._replace(nterms=nterms)
    if not (design.mean is None or (type(design.mean) is float and math.isfinite(design.mean))):
        mean = inputs.setting("mean", design.mean, unit)
        if mean.ndim:
            raise InputError("mean must be one number; take each band's own off y, and give 0")
        design = design._replace(mean=float(mean))
    return design


def _ridge(name: str, value: Any) -> float:
    return 0.0 if value == 0 else positive(name, value)
