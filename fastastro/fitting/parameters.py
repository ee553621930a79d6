"""A user's model function, with the names, starts, bounds and units of its parameters."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import setting
from fastastro._core.units import Unit, convert, unit_of, with_unit, without_unit


@dataclass(frozen=True)
class Model:
    """``function(x, *parameters)`` on plain numbers. Arrays hold one entry a parameter."""

    function: Callable[..., Any]
    names: tuple[str, ...]
    n_positional: int  # the rest are passed by keyword
    start: np.ndarray
    low: np.ndarray
    high: np.ndarray
    free: np.ndarray  # the indices of those that are fitted
    units: tuple[Unit | None, ...]
    x_unit: Unit | None
    y_unit: Unit | None

    def __call__(self, x: np.ndarray, theta: np.ndarray) -> np.ndarray:
        values, at = list(theta), x
        if any(unit is not None for unit in self.units):
            values, at = list(map(with_unit, values, self.units)), with_unit(x, self.x_unit)
        n = self.n_positional
        given = self.function(at, *values[:n], **dict(zip(self.names[n:], values[n:])))
        y = np.asarray(without_unit(given))
        if y.dtype.kind not in "biuf" or y.shape not in ((), (len(x),)):
            raise InputError(
                f"model must return one real number for each of the {len(x):,} values of x that "
                f"it is given; got {y.dtype} of shape {y.shape}"
            )
        if y.dtype.kind == "f" and y.itemsize < 8:
            raise InputError(f"model returns {y.dtype}, too coarse for derivatives; use float64")
        y = convert("model", y.astype(float, copy=False), unit_of(given), self.y_unit)
        return y if y.ndim else np.full(len(x), y)

    def named(self, values: np.ndarray) -> dict[str, Any]:
        """One value a parameter, by name and with units."""
        return dict(zip(self.names, map(with_unit, values.tolist(), self.units)))

    def describe(self, theta: np.ndarray) -> str:
        """The parameters' values, for a message."""
        return ", ".join(f"{name}={value:.9g}" for name, value in zip(self.names, theta))

    def free_index(self, name: str) -> int:
        """The place of a fitted parameter."""
        fitted = [self.names[index] for index in self.free]
        if name not in fitted:
            raise InputError(f"{name!r} is not a fitted parameter; name one of {', '.join(fitted)}")
        return self.names.index(name)


def read_model(
    function: Callable[..., Any],
    start: Any,
    bounds: Mapping[str, Any] | None,
    fixed: Mapping[str, Any] | Collection[str] | None,
    x_unit: Unit | None = None,
    y_unit: Unit | None = None,
) -> Model:
    """Check the arguments that describe a model."""
    held = dict(fixed) if isinstance(fixed, Mapping) else {}
    order, required, keywords = _signature(function, start)
    values = _starts(start, [name for name in order if name not in keywords], held) | held
    _refuse_unknown("fixed", held, order)
    _refuse_unknown("start", values, order)
    if missing := [name for name in required if name not in values]:
        raise InputError(f"start lacks {', '.join(missing)}; give each parameter a first guess")
    names = tuple(name for name in order if name in values)
    still = [fixed] if isinstance(fixed, str) else [] if fixed is None else list(fixed)
    _refuse_unknown("fixed", still, names)
    units = tuple(unit_of(values[name]) for name in names)
    theta = np.array([_number(name, values[name]) for name in names])
    low, high = _bounds(bounds, names, units)
    for name, value, least, most in zip(names, theta, low, high):
        if not least <= value <= most:
            raise InputError(
                f"{name} starts at {value:.9g}, outside its bounds ({least:.9g}, {most:.9g}); "
                "move the start or the bounds"
            )
    free = np.flatnonzero([name not in still for name in names])
    in_place = [name == own and name not in keywords for name, own in zip(names, order)]
    return Model(function, names, sum(in_place), theta, low, high, free, units, x_unit, y_unit)


def _signature(function: Any, start: Any) -> tuple[list[str], list[str], list[str]]:
    """The names of all parameters, of those with no default, and of the keyword-only ones."""
    if hasattr(function, "param_names"):
        raise InputError("model must be a function; for an astropy model, give its .evaluate")
    try:
        first, *others = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError(
            f"model must be a function such as f(x, a, b), and comes first; got {function!r:.40}"
        ) from None
    named = [each for each in others if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    keywords = [each.name for each in named if each.kind == each.KEYWORD_ONLY]
    order = [each.name for each in named if each.name not in keywords]
    if any(each.kind == each.VAR_POSITIONAL for each in (first, *others)):
        if isinstance(start, Mapping):
            order += [name for name in start if name not in order + keywords]
        else:
            order += [f"p{index}" for index in range(len(_listed(start)) - len(order))]
    return order + keywords, [each.name for each in named if each.default is each.empty], keywords


def _listed(start: Any) -> list[Any]:
    return list(start) if np.iterable(start) else [start]


def _starts(start: Any, order: list[str], held: Collection[str]) -> dict[str, Any]:
    """First guesses by name. A short sequence skips the parameters that ``fixed`` gives values."""
    if isinstance(start, Mapping):
        return dict(start)
    values = _listed(start)
    if len(values) > len(order):
        raise InputError(
            f"start has {len(values)} values but the model takes {len(order)} after x "
            f"({', '.join(order)}); give one value a parameter"
        )
    loose = [name for name in order if name not in held]
    return dict(zip(loose if len(values) <= len(loose) else order, values))


def _refuse_unknown(argument: str, given: Collection[str], names: Collection[str]) -> None:
    for name in given:
        if name not in names:
            raise InputError(
                f"{argument} names {name!r}, which is not a parameter; use {', '.join(names)}"
            )


def _number(name: str, value: Any) -> float:
    number = setting(f"the start of {name}", without_unit(value))
    if number.ndim:
        raise InputError(f"the start of {name} must be one number; got shape {number.shape}")
    return float(number)


def _bounds(
    bounds: Mapping[str, Any] | None, names: tuple[str, ...], units: tuple[Unit | None, ...]
) -> np.ndarray:
    ends = np.repeat([[-np.inf], [np.inf]], len(names), axis=1)
    if not isinstance(bounds, Mapping | None):
        raise InputError("bounds must be a dict by name, such as {'width': (0, None)}")
    _refuse_unknown("bounds", bounds or {}, names)
    for name, pair in (bounds or {}).items():
        index = names.index(name)
        try:
            for side, end in zip((0, 1), pair, strict=True):
                if end is not None:
                    ends[side, index] = convert(name, without_unit(end), unit_of(end), units[index])
        except (TypeError, ValueError):
            raise InputError(
                f"bounds of {name} must be (low, high), each None or a number in the unit of its "
                f"start; got {pair!r}"
            ) from None
        if not ends[0, index] < ends[1, index]:
            raise InputError(f"bounds of {name} must rise; got {pair}. To hold it, use fixed=")
    return ends
