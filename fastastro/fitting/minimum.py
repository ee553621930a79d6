"""Find the least of a statistic: SciPy's optimisers search, and Fisher scoring checks the end.

An optimiser's own report of success depends on the parameters' units. Here a point counts as the
minimum only if the fall that a Newton step still promises is a tiny fraction of one sigma squared.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy import optimize

from fastastro.fitting.objective import Objective, Point, Shape
from fastastro.fitting.unbinned import Unbinned

_PRECISE, _ROUGH = 1e-11, 1e-5  # in the statistic, for a reported fit and for a refit
_NEGLIGIBLE = 1e-4  # a promised fall that rounding may keep out of reach: 0.01 sigma
_IMPOSSIBLE = 1e150
_SHARES = (1, 0.99, 0.5, 0.2, 0.05, 0.01, 1e-3, 1e-4)  # 0.99 nears zero without crossing it


class Minimum(NamedTuple):
    shape: Shape
    status: Literal["converged", "edge", "unconverged"]  # edge: against impossible predictions

    @property
    def point(self) -> Point:
        return self.shape.point


def minimise(objective: Objective, point: Point, tolerance: float = _PRECISE) -> Minimum:
    """The minimum that a possible ``point`` leads to, from however far."""
    if not len(objective.free):
        return Minimum(objective.near(point), "converged")
    point = _rescaled(objective, point)
    for attempt in range(6):
        before = point.value
        smooth = attempt % 2 == 0 and not isinstance(objective.data, Unbinned)
        point = (_least_squares if smooth else _simplex)(objective, point)
        shape = settle(objective, point, tolerance)
        point, (step, fall) = shape.point, shape.newton
        if _is_settled(shape):
            return Minimum(_onto_bounds(shape), "converged")
        if attempt and not smooth and before - point.value < _NEGLIGIBLE:
            if objective.moved(point, step).value == np.inf:
                return Minimum(shape, "edge")
            if fall < 1:  # a kink, as when a power law's break sits on a data point
                return Minimum(shape, "converged")
    is_edge = objective.moved(point, step).value == np.inf
    return Minimum(shape, "edge" if is_edge else "unconverged")


def refit(objective: Objective, point: Point) -> Minimum:
    """The minimum near a good guess, to the precision that a profile or a simulation needs."""
    if not len(objective.free):
        return minimise(objective, point)
    shape = settle(objective, point, _ROUGH, most_steps=12)
    if _is_settled(shape):
        return Minimum(shape, "converged")
    return minimise(objective, shape.point, _ROUGH)


def settle(
    objective: Objective, point: Point, tolerance: float = _PRECISE, most_steps: int = 40
) -> Shape:
    """Take Fisher-scoring steps for as long as they lower the statistic."""
    shape = objective.near(point)
    for _ in range(most_steps):
        step, fall = shape.newton
        if fall <= tolerance * shape.scatter:
            break
        lower = _descend(objective, shape.point, step, fall)
        if lower is None:
            break
        shape = objective.near(lower)
    return shape


def _onto_bounds(shape: Shape) -> Shape:
    """Optimisers stop a hair inside a bound that binds. Put such parameters on it."""
    objective, (step, _) = shape.objective, shape.newton
    here = shape.point.theta[objective.free]
    binds = (step != 0) & ((step == objective.low - here) | (step == objective.high - here))
    if not binds.any():
        return shape
    point = objective.moved(shape.point, np.where(binds, 2 * step, step))
    return objective.near(point) if point.value <= shape.point.value + _ROUGH else shape


def _is_settled(shape: Shape) -> bool:
    return shape.newton[1] <= _NEGLIGIBLE * max(shape.scatter, 1)


def _descend(objective: Objective, point: Point, step: np.ndarray, fall: float) -> Point | None:
    for share in _SHARES:
        trial = objective.moved(point, share * step)
        if trial.value < point.value:
            # Where the data bend the statistic more or less than expected, aim at the parabola.
            gained = (point.value - trial.value) / fall
            if share == 1 and abs(gained - 1) > 0.2:
                other = objective.moved(point, step / max(2 - gained, 0.25))
                return other if other.value < trial.value else trial
            return trial
    return None


def _rescaled(objective: Objective, point: Point) -> Point:
    """If the start is off by a large factor, fit the amplitudes before they mislead the rest."""
    signal = objective.data.signal
    if 0.1 < np.abs(point.mu[: len(signal)]).sum() / np.abs(signal).sum() < 10:
        return point
    linear = objective.free[objective.near(point).is_linear]
    if not len(linear):
        return point
    return settle(Objective(objective.model, objective.data, linear), point, _ROUGH).point


def _least_squares(objective: Objective, start: Point) -> Point:
    """Levenberg-Marquardt, or within bounds a trust region, on the roots of the terms."""
    data, shape = objective.data, objective.near(start)
    # Both size their first step by the distance from the origin, so the start is put at its misfit.
    origin = np.full(len(objective.free), np.sqrt(start.value) or 1.0)
    visited = {origin.tobytes(): start}

    def locate(z: np.ndarray) -> Point:
        if (key := z.tobytes()) not in visited:
            visited.clear()
            visited[key] = objective.moved(start, (z - origin) * shape.scales)
        return visited[key]

    def residuals(z: np.ndarray) -> np.ndarray:
        point = locate(z)
        if point.value == np.inf:
            return np.full(data.n, _IMPOSSIBLE)
        return np.sqrt(data.terms(point.mu))

    def jacobian(z: np.ndarray) -> np.ndarray:
        point = locate(z)
        columns = (shape if point is start else objective.near(point)).jacobian
        chain = data.slope(point.mu) / (2 * residuals(z))
        matrix = columns * chain[:, np.newaxis] * shape.scales
        return np.where(np.isfinite(matrix), matrix, 0)

    budget = 100 * (len(origin) + 1)
    room = np.array([objective.low, objective.high]) - start.theta[objective.free]
    if np.isinf(room).all():
        options = {
            "ftol": 1e-6,
            "xtol": 1e-14,
            "maxfev": budget,
            "factor": 0.3,
            "full_output": True,
        }
        best = optimize.leastsq(residuals, origin, Dfun=jacobian, **options)[0]
    else:
        bounds = origin + room / shape.scales
        if not (bounds[0] < bounds[1]).all():  # a parameter too weak to matter within its bounds
            return start
        options = {"ftol": 1e-6, "xtol": 1e-14, "max_nfev": budget}
        best = optimize.least_squares(residuals, origin, jacobian, tuple(bounds), **options).x
    return min(start, locate(best), key=lambda point: point.value)


def _simplex(objective: Objective, start: Point) -> Point:
    """Nelder-Mead, which needs no residuals and no smoothness."""
    shape = objective.near(start)
    here, n = start.theta[objective.free], len(objective.free)
    inward = np.where(objective.high - here < here - objective.low, -1, 1)
    scales = inward * np.minimum(shape.scales, (objective.high - objective.low) / 4)
    options = {"initial_simplex": np.eye(n + 1, n, -1), "xatol": 1e-3, "fatol": 1e-6}
    best = optimize.minimize(
        lambda z: objective.moved(start, z * scales).value,
        np.zeros(n),
        method="Nelder-Mead",
        options=options,
    )
    return objective.moved(start, best.x * scales)
