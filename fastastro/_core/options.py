"""Checks of single-valued options."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from fastastro._core.errors import InputError


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    """``value``, if it is one of the named ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")
    return value


def whole_number(name: str, value: Any, *, least: int = 1, most: int | None = None) -> int:
    """``value`` as an int within the limits. A float such as ``1e4`` will do."""
    if not (_is_number(value) and (isinstance(value, Integral) or float(value).is_integer())):
        raise InputError(f"{name} must be a whole number; got {value!r}")
    if value < least:
        raise InputError(f"{name} must be at least {least:,}; got {int(value):,}")
    if most is not None and value > most:
        raise InputError(f"{name} must be at most {most:,}; got {int(value):,}")
    return int(value)


def positive(name: str, value: Any) -> float:
    """``value`` as a finite float above zero."""
    if not (_is_number(value) and 0 < value < math.inf):
        raise InputError(f"{name} must be one finite number above zero; got {value}")
    return float(value)


def fraction(name: str, value: Any) -> float:
    """``value`` as a float strictly between 0 and 1."""
    if not (_is_number(value) and 0 < value < 1):
        raise InputError(f"{name} must be a fraction between 0 and 1, such as 0.95; got {value}")
    return float(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
