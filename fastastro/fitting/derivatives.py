"""Derivatives of a prediction, by differences whose step suits a parameter of any scale.

A step in proportion to the value fails for a Julian date and for a start of zero. So the step is
searched for: large enough to move the prediction well beyond rounding, and small enough for the
prediction to move in a straight line. The next derivative starts from the step that was found.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_ROUNDING = 16 * np.finfo(float).eps
_LEAST_CHANGE = 1e-4  # as a share of the prediction
_LEAST_BEND, _MOST_BEND = 1e-4, 3e-3  # the second difference, as a share of the first


class Derivative(NamedTuple):
    values: np.ndarray
    step: float
    error: float  # relative
    is_linear: bool


def first_step(value: float) -> float:
    """A step to begin the search from."""
    return 3e-4 * (abs(value) or 1.0)


def differentiate(
    predict: Callable[[float], np.ndarray],
    mu: np.ndarray,
    size: float,
    value: float,
    bounds: tuple[float, float],
    step: float,
) -> Derivative:
    """The derivative of ``predict`` at ``value``, where it gives ``mu``, from terms of ``size``."""
    found = Derivative(np.zeros(len(mu)), step, 0.0, False)
    least = 2 * math.ulp(value)
    most = min(max(bounds[1] - value, value - bounds[0]) / 2, 1e150)
    small, large = 0.0, math.inf
    earlier = np.full(2, np.nan)
    for _ in range(60):
        step = abs(value) + min(max(step, least), most) - abs(value)  # exactly representable
        first, second = _differences(predict, mu, value, bounds, step)
        change, bend = np.abs(first).max(), max(np.abs(second).max() - _ROUNDING * size, 0)
        if not bend <= _MOST_BEND * change < math.inf:
            # On a kink no step is small enough: both differences shrink in proportion to it.
            rates = np.array([change, bend]) / step
            if change and (np.abs(rates - earlier) < 0.05 * rates).all():
                return Derivative(first / (2 * step), step, _MOST_BEND, False)
            large, wanted, earlier = step, step / 30, rates
        else:
            if change > 1e3 * _ROUNDING * size:
                error = (bend / change) ** 2 + _ROUNDING * (1 + size / change)
                found = Derivative(first / (2 * step), step, error, bend < 1e-9 * change)
                if change >= _LEAST_CHANGE * size or bend >= _LEAST_BEND * change:
                    break
            small, wanted = step, step * (10 if change > _LEAST_CHANGE * size / 1e3 else 1e3)
            wanted *= 1 if change else 1e3
        if small and large < math.inf:
            wanted = math.sqrt(small) * math.sqrt(large)
        if large < 4 * small or large <= 2 * least or small >= most / 2:
            break
        step = wanted
    if not found.values.any() and 3e3 * large < most:
        return _across_kink(predict, mu, value, bounds, 100 * large) or found
    return found


def _across_kink(
    predict: Callable[[float], np.ndarray],
    mu: np.ndarray,
    value: float,
    bounds: tuple[float, float],
    step: float,
) -> Derivative | None:
    """A hair from a kink, a step that misses it is lost in rounding. Far longer ones agree."""
    near, far = (
        _differences(predict, mu, value, bounds, h)[0] / (2 * h) for h in (step, 30 * step)
    )
    if np.abs(far - near).max() < 0.05 * np.abs(far).max():
        return Derivative(far, 30 * step, _MOST_BEND, False)
    return None


def _differences(
    predict: Callable[[float], np.ndarray],
    mu: np.ndarray,
    value: float,
    bounds: tuple[float, float],
    step: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The change over two steps, and the second difference. Beside a bound both look one way."""
    if bounds[0] <= value - step and value + step <= bounds[1]:
        up, down = predict(value + step) - mu, predict(value - step) - mu
        return up - down, up + down
    sign = 1 if bounds[1] - value > value - bounds[0] else -1
    near, far = predict(value + sign * step) - mu, predict(value + 2 * sign * step) - mu
    return sign * (4 * near - far), far - 2 * near
