"""An image of counts with its background, exposure and mask, read for the kernels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro._kernels.sources.fit import Field, Patch
from fastastro.fitting.sources.measurements import MOST_COUNTS, SUBTRACTED
from fastastro.fitting.sources.psf import PSF, read_psf

_RANGE = 1e-100  # of a background or an exposure, so that squares of their ratios stay finite
_COUNT_UNITS = ("None", "", "ct", "ph", "ct / pix", "ph / pix")


@dataclass(frozen=True)
class Image:
    """The counts, and the field without a source. Exposure is relative to its greatest value."""

    patch: Patch
    field: Field
    psf: PSF
    background_scale: float  # what multiplies the given background, or the exposure
    greatest_exposure: float
    flux_unit: Unit | None

    def flux(self, relative: Any) -> Any:
        """A kernel's flux in the user's units."""
        return with_unit(relative / self.greatest_exposure, self.flux_unit)

    def scratch(self) -> np.ndarray:
        """Room for one thread's fits."""
        return np.empty((2, self.field.psf.size + 1))


def read_image(
    counts: Any, psf: Any, background: Any, rescale: bool, exposure: Any, nan_policy: NanPolicy
) -> Image:
    """Check the arguments that `ts_map` and `fit_source` share."""
    one_of("nan_policy", nan_policy, ("raise", "omit"))
    named = {"counts": counts, "background": background, "exposure": exposure}
    shape = unpack("counts", counts).values.shape
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"counts must be a 2-D image; got shape {shape}. Bin events first")
    layers = {name: _layer(name, data, shape) for name, data in named.items() if data is not None}
    used = _usable(layers, nan_policy)
    n = np.where(used, layers["counts"].values, 0.0)
    _refuse("counts", (n < 0) | (n != np.rint(n)), "is negative or not a whole number", SUBTRACTED)
    _refuse("counts", n > MOST_COUNTS, f"is above {MOST_COUNTS:g}", "mask placeholders")
    seen = np.where(used, layers["exposure"].values if "exposure" in layers else 1.0, 0.0)
    greatest = float(seen.max())
    seen /= greatest
    _refuse("exposure", used & (seen < _RANGE), "is all but zero", "set it to zero there")
    expected = seen.copy() if background is None else _background(layers["background"], used)
    scale, per_count = 1.0, 0.0
    if background is None or rescale:
        # An empty image is fitted as if one count were expected, and has no flux anywhere.
        total = max(float(n.sum()), 1.0)
        scale, per_count = total / expected.sum(), 1 / total
        expected *= scale
    _refuse("background", used & (expected < _RANGE), "is all but zero", "mask those pixels")
    _refuse("background", expected > 1e3 * MOST_COUNTS, "is above 1e15", "give counts a pixel")
    contrast = np.divide(seen, expected, out=np.zeros(shape), where=used)
    shares = read_psf(psf, shape)
    field = Field(expected, seen, contrast, used, shares(0.0, 0.0), per_count)
    return Image(Patch(n, 0, 0), field, shares, scale, greatest, _flux_unit(layers, rescale))


def _layer(name: str, data: Any, shape: tuple[int, ...]) -> inputs.Column:
    """An image or one number, as a float image in C order."""
    part = unpack(name, data)
    if part.values.shape not in (shape, ()):
        raise InputError(
            f"{name} has shape {part.values.shape} but counts has {shape}; "
            "give one number, or one a pixel"
        )
    values = np.broadcast_to(part.values, shape).ravel()
    null = np.broadcast_to(False if part.null is None else part.null, shape)
    column = inputs.numbers(name, part._replace(values=values, null=null.ravel()))
    return inputs.Column(name, column.values.reshape(shape), null, column.unit)


def _usable(layers: dict[str, inputs.Column], nan_policy: NanPolicy) -> np.ndarray:
    dropped = np.any([np.asarray(layer.null) for layer in layers.values()], axis=0)
    if "exposure" in layers:
        dropped |= layers["exposure"].values == 0
    for name, layer in layers.items():
        bad = ~np.isfinite(layer.values) & ~dropped
        if nan_policy == "raise":
            _refuse(name, bad, "is NaN or infinite", "mask them, or pass nan_policy='omit'")
        dropped |= bad
    if "exposure" in layers:
        negative = (layers["exposure"].values < 0) & ~dropped
        _refuse("exposure", negative, "is negative", "set it to zero there")
    if dropped.all():
        raise InputError("counts has no pixel that is unmasked and exposed; check the mask's sense")
    return np.ascontiguousarray(~dropped)


def _background(layer: inputs.Column, used: np.ndarray) -> np.ndarray:
    cure = "one count there would be infinitely significant, so mask them or give a smoother model"
    _refuse("background", used & (layer.values <= 0), "is zero or negative", cure)
    return np.where(used, layer.values, 0.0)


def _flux_unit(layers: dict[str, inputs.Column], rescale: bool) -> Unit | None:
    """Counts over exposure. A background that is rescaled may be in any unit."""
    for name in ("counts",) if rescale else ("counts", "background"):
        if name in layers and str(layers[name].unit) not in _COUNT_UNITS:
            raise InputError(f"{name} is in {layers[name].unit}; give counts in each pixel")
    per_exposure = unit_power(layers["exposure"].unit, -1) if "exposure" in layers else None
    counted = layers["counts"].unit
    if counted is not None and str(counted).endswith("/ pix"):  # a flux is summed over pixels
        from astropy.units import pix

        counted = counted * pix
    if counted is None or per_exposure is None:
        return per_exposure if counted is None else counted
    return counted * per_exposure


def _refuse(name: str, bad: np.ndarray, problem: str, cure: str) -> None:
    if bad.any():
        y, x = np.argwhere(bad)[0]
        where = f"{np.count_nonzero(bad):,} of its pixels, first at x={x}, y={y}"
        raise InputError(f"{name} {problem} in {where}; {cure}")
