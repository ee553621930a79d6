"""Matplotlib figures of results: one module a topic, each function ``draw(result, ax)``."""

from importlib.util import find_spec
from typing import Any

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
