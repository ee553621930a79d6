"""Rounding to significant figures, whose steps are ten times wider in each decade."""

from functools import lru_cache
from typing import Any

import numpy as np

_MOST_FIGURES = 3
_DECADES = 160  # either side of 1
_SINGLE = 2e-7  # the relative error of a value that was stored in single precision
_EVIDENCE = 3  # distinct values that end in a zero which an even grid would not explain


def find_figures(distinct: np.ndarray, step: float) -> int:
    """How many figures the values keep; 0 if many, or if an even ``step`` explains them too."""
    if not distinct.all():
        return 0
    for figures in range(1, _MOST_FIGURES + 1):
        widths = steps(distinct, figures)
        if np.allclose(np.rint(distinct / widths) * widths, distinct, rtol=_SINGLE, atol=0):
            is_coarser = not step or np.minimum(np.log10(widths / step), 1).sum() > _EVIDENCE - 0.5
            return figures if is_coarser else 0
    return 0


def steps(x: Any, figures: int) -> Any:
    """The worth of the last figure of each value."""
    decade = np.floor(np.log10(np.abs(x)) + _SINGLE)
    return 10.0 ** (np.clip(decade, -_DECADES, _DECADES) + 1 - figures)


def levels(x: np.ndarray, figures: int) -> np.ndarray:
    """Places on an axis where each step is 1 wide, about a whole number."""
    return np.where(np.isinf(x), x, np.interp(x, *_corners(figures)))


def values(places: np.ndarray, figures: int) -> np.ndarray:
    """The inverse of `levels`."""
    return np.where(np.isinf(places), places, np.interp(places, *_corners(figures)[::-1]))


@lru_cache
def _corners(figures: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges of the step about each power of ten, and their levels. Between, steps are even."""
    decades, last = np.arange(-_DECADES, _DECADES + 1)[:, np.newaxis], 10.0 ** (1 - figures)
    edges = (10.0**decades * [1 - last / 20, 1 + last / 2]).ravel()
    places = ((decades + _DECADES) * 9 * 10 ** (figures - 1) + [0.5, 1.5]).ravel()
    return np.append(-edges[::-1], edges), np.append(-places[::-1], places)
