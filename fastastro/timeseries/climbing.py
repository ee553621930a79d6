"""Climb many peaks of many stars at once. Arrays have a row a star, and NaN for no peak."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastastro._kernels.lomb_scargle.direct import PARABOLAS, SCAN


class Hills(NamedTuple):
    """A function of frequency, and each star's limits as columns."""

    height: Callable[[np.ndarray], np.ndarray]
    lowest: np.ndarray
    highest: np.ndarray


class Tops(NamedTuple):
    """Points on those hills. A missing one has the height -inf."""

    frequency: np.ndarray
    height: np.ndarray


def polished(hills: Hills, frequency: np.ndarray, step: np.ndarray) -> Tops:
    """The top of each peak within a step of a grid, found as in the periodogram's own kernel."""
    lowest = np.maximum(frequency - step, hills.lowest)
    highest = np.minimum(frequency + step, hills.highest)
    near, fine = Hills(hills.height, lowest, highest), step / SCAN
    return polish(near, scan(near, frequency, fine, SCAN), fine, PARABOLAS)


def scan(hills: Hills, frequency: np.ndarray, step: np.ndarray, steps: int) -> Tops:
    """The highest of the points up to ``steps`` on each side of each frequency."""
    trials = frequency[..., None] + step[..., None] * np.arange(-steps, steps + 1)
    trials = np.minimum(np.maximum(trials, hills.lowest[..., None]), hills.highest[..., None])
    height = hills.height(trials)
    best = height.argmax(axis=-1).ravel() + np.arange(0, height.size, 2 * steps + 1)
    return Tops(*(each.take(best).reshape(frequency.shape) for each in (trials, height)))


def polish(hills: Hills, tops: Tops, step: np.ndarray, rounds: int) -> Tops:
    """Jump to the vertices of parabolas, each through points a third as far apart as the last."""
    frequency, top = tops
    reach = step
    for _ in range(rounds):
        reach = reach / 3
        below, above = sides(hills, frequency, reach)
        with np.errstate(divide="ignore", invalid="ignore"):  # missing peaks, and flat ones
            bend, rise = 2 * top - below - above, above - below
            jump = reach * np.where(bend > 0, rise / (2 * bend), np.sign(rise))
        trial = frequency + np.minimum(np.maximum(jump, -step), step)
        trial = np.minimum(np.maximum(trial, hills.lowest), hills.highest)
        height = hills.height(trial)
        frequency, top = np.where(height > top, trial, frequency), np.maximum(height, top)
    return Tops(frequency, top)


def sides(hills: Hills, frequency: np.ndarray, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The heights at ``reach`` below and above."""
    height = hills.height(np.stack([frequency - reach, frequency + reach], axis=-1))
    return height[..., 0], height[..., 1]


def highest_apart(tops: Tops, count: int, apart: np.ndarray, tie: np.ndarray | float) -> Tops:
    """The ``count`` highest that are ``apart``. Within ``tie``, the lowest frequency is first."""
    frequency, height = tops
    stars, chosen = np.arange(len(frequency)), []
    for _ in range(count):
        top = height.max(axis=1, keepdims=True)
        best = np.where((height >= top - tie) & (top > -np.inf), frequency, np.inf).argmin(axis=1)
        found = np.where(top[:, 0] > -np.inf, frequency[stars, best], np.nan)
        chosen.append((found, height[stars, best]))
        height = np.where(abs(frequency - found[:, None]) <= apart, -np.inf, height)
    return Tops(*map(np.column_stack, zip(*chosen)))
