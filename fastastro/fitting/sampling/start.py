"""Spread walkers round the starting points, on the scale of the distribution itself."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro.fitting.sampling.targets import Target, checked, refuse_runaways

_FEW_STARTS = 8
_NARROWEST = 1e-150
_MOST_TRIES = 200
_MOST_CLIMBS = 10
_NUDGE = 1e-3  # of finite differences, in widths


def spread_walkers(
    target: Target, starts: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """``count`` distinct points of finite log-probability, shared out among the ``starts``.

    A few starts are taken for guesses at modes, and many for a cloud that covers them.
    """
    log_p = _evaluate(target, starts)
    if log_p.max() == -np.inf:
        raise InputError("log_probability is -inf at start; start where the parameters are allowed")
    allowed = starts[log_p > -np.inf]
    if len(allowed) <= _FEW_STARTS:
        allowed, widths = np.stack([_approach(target, start) for start in allowed], axis=1)
    else:
        widths = np.tile(_widths(target, starts[log_p.argmax()]), (len(allowed), 1))
    homes = rng.permutation(np.resize(rng.permutation(len(allowed)), count))
    return _jitter(target, allowed[homes], widths[homes], rng)


def _evaluate(target: Target, points: np.ndarray) -> np.ndarray:
    return checked(points, target.evaluate(points))


def _jitter(
    target: Target, points: np.ndarray, widths: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Move each point at random, but not to where it is forbidden."""
    n, d = points.shape
    trials = points + 0.7 * widths * rng.standard_normal((n, d))
    is_allowed = _evaluate(target, trials) > -np.inf
    points[is_allowed] = trials[is_allowed]
    for axis in range(d):  # from a corner, few moves along all axes at once stay in bounds
        waiting = np.flatnonzero(~is_allowed)
        for attempt in range(_MOST_TRIES):
            if not len(waiting):
                break
            trials = points[waiting]
            trials[:, axis] += 0.9**attempt * widths[waiting, axis] * rng.normal(size=len(trials))
            is_moved = (_evaluate(target, trials) > -np.inf) & (trials != points[waiting]).any(1)
            points[waiting[is_moved]], waiting = trials[is_moved], waiting[~is_moved]
        if len(waiting):
            raise InputError(
                f"log_probability is -inf on both sides of start along parameter {axis}; start "
                "further inside its bounds, and pass a fixed parameter in args"
            )
    return points


def _around(target: Target, point: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, ...]:
    """The log-probability at ``point``, and a step up and a step down each axis."""
    log_p = _evaluate(target, np.vstack([point, point + np.diag(steps), point - np.diag(steps)]))
    return log_p[0], log_p[1 : len(point) + 1], log_p[len(point) + 1 :]


def _widths(target: Target, start: np.ndarray) -> np.ndarray:
    """For each parameter, about the distance over which the log-probability bends by one.

    For a normal distribution that is the standard deviation, however far out ``start`` lies.
    """

    def is_felt(steps: np.ndarray) -> np.ndarray:
        here, up, down = _around(target, start, steps)
        beside_bound = np.maximum(up, down) - here
        bend = np.where(np.minimum(up, down) == -np.inf, beside_bound, (up - here) + (down - here))
        return np.abs(bend) > 1 + 1e-12 * abs(here)

    widths = np.where(start == 0, 1e-20, 1e-3 * np.abs(start))
    too_far = is_felt(widths)
    searching = np.ones(len(start), bool)
    while searching.any():
        widths[searching] *= np.where(too_far, 0.25, 4)[searching]
        refuse_runaways(widths)
        searching &= (is_felt(widths) == too_far) & (widths > _NARROWEST)
    return np.maximum(widths * np.where(too_far, 2, 0.5), 1e-13 * np.abs(start))


def _slopes(target: Target, point: np.ndarray, widths: np.ndarray) -> tuple[float, np.ndarray]:
    """The log-probability, and its change across each width; none beside a bound."""
    here, up, down = _around(target, point, _NUDGE * widths)
    rise = np.subtract(up, down, out=np.zeros(len(point)), where=np.minimum(up, down) > -np.inf)
    return float(here), rise / (2 * _NUDGE)


def _approach(target: Target, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A point at most a few widths below a summit, and the widths there.

    Walkers that must travel far fall into line, and are very slow to fan out again.
    """
    for _ in range(_MOST_CLIMBS):
        widths = _widths(target, point)
        log_p, slopes = _slopes(target, point, widths)
        if np.abs(slopes).max() < 5:
            break
        higher, gain = _climb(target, point, widths, log_p)
        if gain < 1:
            break
        point = higher
    return point, widths


def _climb(
    target: Target, start: np.ndarray, widths: np.ndarray, log_p: float
) -> tuple[np.ndarray, float]:
    """Where BFGS ends, and the log-probability that it gained."""
    from scipy.optimize import minimize

    def loss(z: np.ndarray) -> tuple[float, np.ndarray]:
        here, slopes = _slopes(target, start + widths * z, widths)
        return (log_p - here if here > -np.inf else 1.0), -slopes

    found = minimize(loss, np.zeros(len(start)), jac=True, method="BFGS", options={"gtol": 0.01})
    return start + widths * found.x, -found.fun
