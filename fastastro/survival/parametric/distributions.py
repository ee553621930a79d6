"""The distributions on offer: how each is fitted, and what its parameters are called."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.survival.families import EXTREME_VALUE, NORMAL, Family
from fastastro.survival.parametric.broken import BrokenPeak, broken_at
from fastastro.survival.parametric.data import Data, Model, Peak
from fastastro.survival.parametric.decay import DecayPeak, decay_at
from fastastro.survival.parametric.located import LocatedPeak, located_at
from fastastro.survival.parametric.schechter import PER_MAGNITUDE, SchechterPeak, schechter_at


class Parameter(NamedTuple):
    """A named parameter is ``offset + t``, or ``offset + exp(exponent * t)``, of a fitted ``t``."""

    name: str
    unit: Callable[[Unit | None], Unit | None] = lambda _: None
    exponent: int = 0
    offset: float = 0.0

    def of(self, t: Any) -> Any:
        """Its value."""
        return self.offset + (np.exp(self.exponent * t) if self.exponent else t)

    def slope(self, t: float) -> float:
        """Its derivative by ``t``."""
        return self.exponent * np.exp(self.exponent * t) if self.exponent else 1.0

    @property
    def is_value(self) -> bool:
        """Whether it is a place among the values, and so in their unit."""
        return self.unit is _same

    def read(self, given: Any, unit: Unit | None) -> float:
        """A user's value for it, where the values are in ``unit``."""
        value = inputs.setting(self.name, given, self.unit(unit))
        if value.ndim:
            raise InputError(f"{self.name} must be one number; got shape {value.shape}")
        return float(value)

    def place(self, value: float) -> float:
        """The ``t`` that gives ``value``."""
        if not self.exponent:
            return value - self.offset
        if value <= self.offset:
            raise InputError(f"{self.name} must be above {self.offset:g} here; got {value:g}")
        return np.log(value - self.offset) / self.exponent


class Distribution(NamedTuple):
    """``is_log`` if it is fitted to the logarithms of the values. ``ends`` cut a model off."""

    is_log: bool
    fit: Callable[[Data], Peak]
    model: Callable[[np.ndarray, tuple[float, float]], Model]
    parameters: tuple[Parameter, ...]
    ends: tuple[Parameter, ...] = ()

    def named(self, support: tuple[float, float]) -> tuple[Parameter, ...]:
        """The parameters. A rate that must be positive is fitted by its logarithm."""
        if self.fit is DecayPeak and support[1] == np.inf:
            return (self.parameters[0]._replace(exponent=1),)
        return self.parameters

    def values(
        self, place: np.ndarray, support: tuple[float, float], unit: Unit | None
    ) -> dict[str, Any]:
        """The parameters by name, where the values are in ``unit``."""
        named = zip(self.named(support), place)
        return {each.name: with_unit(float(each.of(t)), each.unit(unit)) for each, t in named}


def _same(unit: Unit | None) -> Unit | None:
    return unit


def _located(is_log: bool, family: Family, *parameters: Parameter) -> Distribution:
    fit, model = partial(LocatedPeak, family=family), partial(located_at, family=family)
    return Distribution(is_log, fit, model, parameters)


def _schechter(is_log: bool, stretch: float) -> Distribution:
    fit, model = partial(SchechterPeak, stretch=stretch), partial(schechter_at, stretch=stretch)
    knee = Parameter("knee", _same, exponent=int(is_log))
    return Distribution(is_log, fit, model, (Parameter("slope"), knee))


_POWER_LAW = Distribution(True, DecayPeak, decay_at, (Parameter("index", offset=1.0),))

DISTRIBUTIONS = {
    "normal": _located(
        False,
        NORMAL,
        Parameter("mean", _same),
        Parameter("sigma", partial(unit_power, power=1), exponent=1),
    ),
    "lognormal": _located(
        True, NORMAL, Parameter("median", _same, exponent=1), Parameter("sigma", exponent=1)
    ),
    "weibull": _located(
        True, EXTREME_VALUE, Parameter("scale", _same, exponent=1), Parameter("shape", exponent=-1)
    ),
    "exponential": Distribution(
        False, DecayPeak, decay_at, (Parameter("rate", partial(unit_power, power=-1)),)
    ),
    "power-law": _POWER_LAW,
    "truncated-power-law": _POWER_LAW._replace(ends=(Parameter("cutoff", _same),)),
    "broken-power-law": Distribution(
        True,
        BrokenPeak,
        broken_at,
        (
            Parameter("index_below", offset=1.0),
            Parameter("index_above", offset=1.0),
            Parameter("break", _same, exponent=1),
        ),
    ),
    "schechter": _schechter(True, 1.0),
    "schechter-magnitudes": _schechter(False, PER_MAGNITUDE),
}


def refuse_open_end(name: str, low: Any, high: Any) -> None:
    """Raise if the distribution would hold infinitely many faint sources."""
    if name.endswith(("power-law", "schechter")) and not np.all(low > 0):
        kind = "Schechter function" if name == "schechter" else "power law"
        raise InputError(
            f"a {kind} needs a start above zero; give truncation=(least, None), with the least "
            "value that the sample is complete to"
        )
    if name == "schechter-magnitudes" and not np.all(high < np.inf):
        raise InputError(
            "a Schechter function needs a faint end; give truncation=(None, faintest), with the "
            "faintest magnitude that the sample is complete to"
        )
