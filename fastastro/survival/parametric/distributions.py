"""The distributions on offer: how each is fitted, and what its parameters are called."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.units import Unit, unit_power
from fastastro.survival.families import EXTREME_VALUE, NORMAL
from fastastro.survival.parametric.data import Data, Peak
from fastastro.survival.parametric.decay import DecayPeak
from fastastro.survival.parametric.located import LocatedPeak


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


class Distribution(NamedTuple):
    """``is_log`` if it is fitted to the logarithms of the values."""

    is_log: bool
    fit: Callable[[Data], Peak]
    parameters: tuple[Parameter, ...]

    def named(self, data: Data) -> tuple[Parameter, ...]:
        """The parameters. A rate that must be positive is fitted by its logarithm."""
        if self.fit is DecayPeak and data.support[1] == np.inf:
            return (self.parameters[0]._replace(exponent=1),)
        return self.parameters


def _same(unit: Unit | None) -> Unit | None:
    return unit


DISTRIBUTIONS = {
    "normal": Distribution(
        False,
        partial(LocatedPeak, family=NORMAL),
        (Parameter("mean", _same), Parameter("sigma", partial(unit_power, power=1), exponent=1)),
    ),
    "lognormal": Distribution(
        True,
        partial(LocatedPeak, family=NORMAL),
        (Parameter("median", _same, exponent=1), Parameter("sigma", exponent=1)),
    ),
    "weibull": Distribution(
        True,
        partial(LocatedPeak, family=EXTREME_VALUE),
        (Parameter("scale", _same, exponent=1), Parameter("shape", exponent=-1)),
    ),
    "exponential": Distribution(
        False, DecayPeak, (Parameter("rate", partial(unit_power, power=-1)),)
    ),
    "power-law": Distribution(True, DecayPeak, (Parameter("index", offset=1.0),)),
}
