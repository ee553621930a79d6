"""Turn a flux-limited catalog, or given volumes, into luminosities with their Vmax."""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import positive
from fastastro._core.units import Unit, unit_of
from fastastro.survival.bounds import number_or_column, refuse
from fastastro.survival.truncation.volumes import Depths

_TEN_PARSECS = 3.0856775814913673e19  # cm
_WHOLE_SKY = 4 * np.pi * np.degrees(1) ** 2


class Sources(NamedTuple):
    """The usable rows, with the range of luminosities that could be seen somewhere."""

    quantity: str
    luminosity: np.ndarray
    limit: np.ndarray
    max_volume: np.ndarray
    volume: np.ndarray
    seen: tuple[float, float]
    unit: Unit | None
    volume_unit: Unit | None


class Survey(NamedTuple):
    """The arguments that describe a flux-limited survey."""

    redshift: Any
    magnitude_limit: Any
    flux_limit: Any
    bright_limit: Any
    area: Any
    redshift_range: Any
    cosmology: Any
    k_correction: Any


def from_volumes(
    values: inputs.Column,
    max_volume: Any,
    volume: Any,
    weights: inputs.Column | None,
    nan_policy: inputs.NanPolicy,
) -> tuple[Sources, inputs.Rows]:
    """Luminosities whose volumes the user has worked out."""
    most = inputs.numbers("max_volume", max_volume)
    own = None if volume is None else inputs.numbers("volume", volume).to(most.unit)
    rows = _usable(values, most, own, weights, nan_policy=nan_policy)
    total, unknown = rows.take(most), np.full(len(rows), np.nan)
    refuse(most, rows, total <= 0, "is not positive", "a source in the sample is visible somewhere")
    nearer = unknown if own is None else rows.take(own)
    if own is not None:
        outside = (nearer < 0) | (nearer > total)
        refuse(
            own, rows, outside, "is outside 0 to max_volume", "count both from the same redshift"
        )
    anywhere = (-np.inf, np.inf)
    luminosity = rows.take(values)
    return Sources(
        "value", luminosity, unknown, total, nearer, anywhere, values.unit, most.unit
    ), rows


def from_survey(
    values: inputs.Column,
    survey: Survey,
    edges: Any,
    weights: inputs.Column | None,
    nan_policy: inputs.NanPolicy,
) -> tuple[Sources, inputs.Rows]:
    """Work in magnitudes, into which fluxes turn and from which their luminosities come back."""
    is_flux = survey.flux_limit is not None
    name = "flux_limit" if is_flux else "magnitude_limit"
    limits = [number_or_column(name, getattr(survey, name), values)]
    if survey.bright_limit is not None:
        limits.append(number_or_column("bright_limit", survey.bright_limit, values))
    redshift = inputs.numbers("redshift", survey.redshift)
    columns = [limit for limit in limits if isinstance(limit, inputs.Column)]
    rows = _usable(values, redshift, *columns, weights, nan_policy=nan_policy)
    apparent, faint, bright = _magnitudes(values, limits, rows, name)

    z = rows.take(redshift)
    depths = _depths(survey, redshift, rows)
    dimming = depths.dimming(z)
    absolute, limit = apparent - dimming, faint - dimming
    total, nearer = depths.visible(z, bright - absolute, faint - absolute)
    cure = "it sits on two limits of the survey at once, so widen one or drop the row"
    refuse(values, rows, total <= 0, "is visible in no volume", cure)
    least, most = depths.dimming_range
    seen = np.array([np.max(bright) - most, np.min(faint) - least])
    unit = values.unit
    if is_flux:
        scale, unit = _luminosity_scale(values.unit, unit_of(edges))
        absolute, limit, seen = (scale * 10 ** (-0.4 * m) for m in (absolute, limit, seen[::-1]))
    volume_unit = None if unit is None else import_module("astropy.units").Mpc ** 3
    quantity = "luminosity" if is_flux else "absolute magnitude"
    return Sources(quantity, absolute, limit, total, nearer, tuple(seen), unit, volume_unit), rows


def _magnitudes(
    values: inputs.Column, limits: list[inputs.Column | float], rows: inputs.Rows, name: str
) -> tuple[np.ndarray, Any, Any]:
    """The apparent magnitudes of the sources, of the faint limit and of the bright one."""
    apparent = rows.take(values)
    ends = [rows.take(end) if isinstance(end, inputs.Column) else end for end in limits]
    if name == "flux_limit":
        if min(np.min(end) for end in ends) <= 0:
            raise InputError(
                "flux_limit and bright_limit must be above zero; give fluxes, not logs"
            )
        with np.errstate(all="ignore"):  # a flux that is not positive fails the test below
            apparent, ends = -2.5 * np.log10(apparent), [-2.5 * np.log10(end) for end in ends]
    faint, bright = [*ends, -np.inf][:2]
    outside = ~((apparent <= faint) & (apparent >= bright))
    refuse(
        values, rows, outside, f"is beyond {name} or bright_limit", "cut the catalog at its limits"
    )
    return apparent, faint, bright


def _usable(*columns: inputs.Column | None, nan_policy: inputs.NanPolicy) -> inputs.Rows:
    rows = inputs.usable_rows(*columns, nan_policy=nan_policy)
    if not len(rows):
        raise InputError("values has no usable rows; give at least one source")
    return rows


def _depths(survey: Survey, redshift: inputs.Column, rows: inputs.Rows) -> Depths:
    ends = inputs.setting("redshift_range", survey.redshift_range)
    if ends.shape != (2,) or not 0 <= ends[0] < ends[1]:
        raise InputError("redshift_range must be (near, far), with 0 <= near < far")
    z = rows.take(redshift)
    outside = (z <= 0) | (z < ends[0]) | (z > ends[1])
    refuse(redshift, rows, outside, "is outside redshift_range or zero", "cut the catalog first")
    square_degree = import_module("astropy.units").deg ** 2
    area = positive("area", inputs.setting("area", survey.area, square_degree)[()])
    if area > _WHOLE_SKY * 1.001:
        raise InputError(f"area is {area:g} deg², more than the whole sky; give square degrees")
    cosmology = survey.cosmology or import_module("astropy.cosmology").Planck18
    if not hasattr(cosmology, "comoving_transverse_distance"):
        raise InputError("cosmology must be one of astropy's, such as FlatLambdaCDM(70, 0.3)")
    if not (survey.k_correction is None or callable(survey.k_correction)):
        raise InputError("k_correction must be a function of redshift, since each source is moved")
    steradians = area * np.radians(1) ** 2
    return Depths(cosmology, steradians, (ends[0], ends[1]), z.min(), survey.k_correction)


def _luminosity_scale(flux_unit: Unit | None, unit: Unit | None) -> tuple[float, Unit | None]:
    """The luminosity of a unit flux at ten parsecs, in the ``unit`` of the edges."""
    sphere = 4 * np.pi * _TEN_PARSECS**2
    if flux_unit is None:
        return sphere, None
    natural = flux_unit * import_module("astropy.units").cm ** 2
    if unit is None or not natural.is_equivalent(unit):
        raise InputError(
            f"edges must be luminosities with a unit, since the fluxes are in {flux_unit}; "
            "give erg/s or W for a flux, and W/Hz for a flux density"
        )
    return sphere * natural.to(unit), unit
