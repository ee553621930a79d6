"""The point-spread function, as the share of a source's counts in each pixel around it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import ndimage, special

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.units import unit_of

# psf(dx, dy) has odd sides and sums to 1, for a source that far from the middle pixel's centre.
PSF: TypeAlias = Callable[[float, float], np.ndarray]

_SIGMAS = 4.5  # a Gaussian has 1e-5 of its counts outside this square


def in_pixels(name: str, data: Any) -> np.ndarray:
    """A length or a position: plain numbers, or a Quantity in pixels."""
    unit = unpack(name, data).unit
    if str(unit) not in ("None", "", "pix"):
        raise InputError(f"{name} is in {unit}; convert it to pixels")
    return inputs.setting(name, data, unit)


def read_psf(psf: Any, shape: tuple[int, ...]) -> PSF:
    """From a Gaussian's width in pixels, or from an array, for an image of this ``shape``."""
    values = inputs.setting("psf", psf, unit_of(psf))
    if values.ndim == 0:
        values = in_pixels("psf", psf)
        if not 0 < values <= max(shape) / 2:
            raise InputError(
                f"psf must be above zero and at most half the image's {max(shape)} pixels; got "
                f"{values:g}. Give the Gaussian's standard deviation in pixels"
            )
        return partial(_gaussian, float(values))
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"psf must be a Gaussian's width in pixels or a 2-D array; got shape {values.shape}"
        )
    if values.min() < 0 or values.max() == 0:
        raise InputError("psf is negative in places, or all zero; clip it with np.maximum(psf, 0)")
    # An even side has its middle between two pixels. The border gives a shifted PSF room.
    border = [(1, 2 - side % 2) for side in values.shape]
    middle = [0.5 * (1 - side % 2) for side in values.shape]
    return partial(_shifted, np.pad(values / values.max(), border), middle)


def _gaussian(sigma: float, dx: float, dy: float) -> np.ndarray:
    reach = math.ceil(_SIGMAS * sigma)
    pixels = np.arange(-reach, reach + 1)

    def shares(offset: float) -> np.ndarray:
        distance = np.abs(pixels - offset)  # the far tail, on both sides, so as not to cancel
        return special.ndtr((0.5 - distance) / sigma) - special.ndtr((-0.5 - distance) / sigma)

    stamp = np.outer(shares(dy), shares(dx))
    return stamp / stamp.sum()


def _shifted(stamp: np.ndarray, middle: list[float], dx: float, dy: float) -> np.ndarray:
    shift = dy + middle[0], dx + middle[1]
    if any(shift):
        stamp = np.maximum(ndimage.shift(stamp, shift, order=3, mode="grid-constant"), 0.0)
    return stamp / stamp.sum()
