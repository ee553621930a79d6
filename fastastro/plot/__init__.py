"""Matplotlib figures of results: one module a topic, each function ``draw(result, ax)``."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from fastastro._core.text import one_line
from fastastro._core.units import unit_of

if find_spec("matplotlib") is None:
    raise ModuleNotFoundError(
        "figures need Matplotlib; run `pip install matplotlib`", name="matplotlib"
    )


def axis_label(name: str, values: Any) -> str:
    """``name``, followed by the unit of ``values`` if they have one."""
    unit = unit_of(values)
    return name if unit is None or unit == "" else f"{name} [{unit:unicode}]"


def as_text(label: Any) -> str:
    """A user's label, safe from being read as Matplotlib's math markup."""
    return one_line(label).replace("$", r"\$")


def pvalue_text(pvalue: float, is_bound: bool = False) -> str:
    """A p-value as a title or a legend gives it."""
    return f"p {'<' if is_bound else '='} {pvalue:.2g}" if pvalue else "p < 1e-300"


def marker_size(n_points: int) -> float:
    """Dots that shrink as they crowd."""
    return np.clip(150 / np.sqrt(n_points + 1), 0.5, 5)
