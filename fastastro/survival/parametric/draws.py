"""Random draws from a distribution, fitted or given."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import one_of, whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.seeds import draw_seeds
from fastastro._core.units import Unit, unit_of, with_unit
from fastastro.survival.bounds import read_bounds
from fastastro.survival.parametric.data import Model
from fastastro.survival.parametric.distributions import DISTRIBUTIONS, refuse_open_end

_MOST_DRAWS = 10**9


def draw(model: Model, is_log: bool, size: int, window: tuple[Any, Any], rng: Any) -> np.ndarray:
    """``size`` values, by inverting the cdf between the ends of the ``window``."""
    values = np.random.default_rng(draw_seeds(rng, 1)).random(size)
    low, high = (np.broadcast_to(end, size) for end in window)

    def invert(span: tuple[int, int]) -> None:
        rows = slice(*span)
        values[rows] = model.quantile(np.maximum(values[rows], 2.0**-54), low[rows], high[rows])

    run_chunks(invert, spans(size, 1 << 15), None)
    with np.errstate(over="ignore"):
        return np.exp(values, out=values) if is_log else values


def read_size(size: Any) -> int:
    """The number of draws."""
    return whole_number("size", size, least=0, most=_MOST_DRAWS)


def random_values(
    distribution: str,
    parameters: Mapping[str, Any],
    size: int,
    *,
    truncation: tuple[Any, Any] | None = None,
    rng: Any = None,
) -> Any:
    """Draw from any distribution that `fastastro.fit_distribution` fits.

    Parameters
    ----------
    distribution : str
    parameters : dict
        By name, as in the result of a fit.
    size : int
    truncation : (low, high), optional
        The range to draw from. Each end is a number, one number a draw, or None.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    ndarray or Quantity

    Examples
    --------
    >>> mass = random_values("power-law", {"index": 2.35}, 1000, truncation=(0.5, 120))
    >>> bool(0.5 <= mass.min() < mass.max() <= 120)
    True
    """
    chosen = DISTRIBUTIONS[one_of("distribution", distribution, DISTRIBUTIONS)]
    size = read_size(size)
    names = [each.name for each in (*chosen.parameters, *chosen.ends)]
    if not isinstance(parameters, Mapping) or set(parameters) != set(names):
        raise InputError(f"parameters must be a dict of {', '.join(map(repr, names))}")
    carriers = [
        parameters[each.name] for each in (*chosen.parameters, *chosen.ends) if each.is_value
    ]
    carriers += list(truncation) if isinstance(truncation, tuple | list) else []
    unit = next((unit_of(each) for each in carriers if unit_of(each) is not None), None)

    low, high = _window(truncation, size, unit)
    for each in chosen.ends:
        high = np.minimum(high, each.read(parameters[each.name], unit))
    refuse_open_end(distribution, low, high)
    if distribution == "exponential":
        low = np.where(np.isinf(low), 0.0, low)
    if chosen.is_log:
        with np.errstate(divide="ignore"):
            low, high = np.log(np.maximum(low, 0)), np.log(np.maximum(high, 0))
    if not np.all(low < high):
        raise InputError("truncation leaves no values to draw; give (low, high) in that order")
    support = float(np.min(low, initial=np.inf)), float(np.max(high, initial=-np.inf))
    place = [each.place(each.read(parameters[each.name], unit)) for each in chosen.named(support)]
    model = chosen.model(np.array(place), support)
    if size and not np.isfinite(model.log_mass(*np.array(support)[:, np.newaxis])).all():
        raise InputError(
            "these parameters give a tail with no finite total; truncation needs a high end"
        )
    return with_unit(draw(model, chosen.is_log, size, (low, high), rng), unit)


def _window(truncation: Any, size: int, unit: Unit | None) -> tuple[Any, Any]:
    draws = inputs.Column("size", np.broadcast_to(0.0, size), unit=unit)
    bounds = read_bounds(truncation, draws)
    if bounds.columns and len(inputs.finite_rows(draws, *bounds.columns)) < size:
        raise InputError("truncation holds a masked value; give one number a draw")
    low, high = (end.values if isinstance(end, inputs.Column) else end for end in bounds)
    return low, high
