"""The statistic as a function of the parameters, and its quadratic shape near a point."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import optimize

from fastastro._core.errors import InputError
from fastastro.fitting.derivatives import Derivative, differentiate, first_step
from fastastro.fitting.parameters import Model
from fastastro.fitting.statistics import Likelihood


class Point(NamedTuple):
    theta: np.ndarray  # every parameter, fixed ones too
    mu: np.ndarray
    value: float


class Objective:
    """A model against data. The parameters at the indices ``free`` vary.

    Callers silence NumPy's floating-point warnings: a search must be able to try the impossible.
    """

    def __init__(self, model: Model, data: Likelihood, free: np.ndarray | None = None) -> None:
        self.model, self.data = model, data
        self.free = model.free if free is None else free
        self.low, self.high = model.low[self.free], model.high[self.free]
        self._last: dict[int, Derivative] = {}

    def predict(self, theta: np.ndarray) -> np.ndarray:
        try:
            return self.data.expect(partial(self.model, theta=theta))
        except InputError:
            raise
        except (ArithmeticError, ValueError):  # how math and interpolators say NaN
            return self.data.expect(lambda x: np.full(len(x), np.nan))

    def at(self, theta: np.ndarray) -> Point:
        mu = self.predict(theta)
        return Point(theta, mu, self.data.value(mu))

    def moved(self, point: Point, step: np.ndarray) -> Point:
        """The point a ``step`` away in the free parameters, or as far as the bounds allow."""
        theta = point.theta.copy()
        theta[self.free] = np.minimum(np.maximum(theta[self.free] + step, self.low), self.high)
        return self.at(theta)

    def allows(self, point: Point, step: np.ndarray) -> bool:
        """Whether a step stays within the bounds."""
        target = point.theta[self.free] + step
        return bool(((self.low <= target) & (target <= self.high)).all())

    def near(self, point: Point) -> "Shape":
        """The derivatives at a point."""
        size = np.abs(point.mu).max()
        found = [self._derivative(point, index, size) for index in self.free.tolist()]
        # Large terms that cancel, as in a polynomial of Julian dates, leave their own rounding.
        terms = [
            abs(point.theta[index]) * np.abs(each.values).max()
            for index, each in zip(self.free, found)
            if each.is_linear
        ]
        if max(terms, default=0) > 1e3 * size:
            found = [self._derivative(point, index, max(terms)) for index in self.free.tolist()]
        return Shape(self, point, found)

    def _derivative(self, point: Point, index: int, size: float) -> Derivative:
        value, last = point.theta[index], self._last.get(index)
        step = first_step(value)
        if last is not None:
            step = max(last.step, step if value else 0) if last.is_linear else last.step
        along = partial(self.predict_with, point.theta, index)
        bounds = self.model.low[index], self.model.high[index]
        self._last[index] = differentiate(along, point.mu, size, value, bounds, step)
        return self._last[index]

    def predict_with(self, theta: np.ndarray, index: int, value: float) -> np.ndarray:
        """The prediction with one parameter changed."""
        theta = theta.copy()
        theta[index] = value
        return self.predict(theta)


class Shape:
    """The statistic near a point: ``value + gradient @ step + |root @ step|²``.

    The algebra works on the root's columns at unit length, so that no scale matters, and never
    squares the root, which would lose half the digits of strongly correlated parameters.
    """

    def __init__(self, objective: Objective, point: Point, derivatives: list[Derivative]) -> None:
        self.objective, self.point = objective, point
        self.jacobian = np.array([each.values for each in derivatives]).reshape(-1, len(point.mu)).T
        self.is_linear = np.array([each.is_linear for each in derivatives], bool)
        self._errors = np.array([each.error for each in derivatives])

    @property
    def scatter(self) -> float:
        """The statistic's natural unit, which for errors of the wrong size is not 1."""
        data = self.objective.data
        return 1.0 if data.counts else self.point.value / data.n

    @cached_property
    def root(self) -> np.ndarray:
        if not self.jacobian.size:
            return self.jacobian
        root = self.objective.data.whiten(self.point.mu, self.jacobian)
        return np.where(np.isfinite(root), root, 0)

    @cached_property
    def lengths(self) -> np.ndarray:
        """One over each parameter's error with the others held; 0 if it has no effect."""
        return np.sqrt(np.einsum("ij,ij->j", self.root, self.root))

    @cached_property
    def scales(self) -> np.ndarray:
        """Each parameter's error with the others held; 1 if it has no effect."""
        return 1 / np.where(self.lengths > 0, self.lengths, 1)

    @cached_property
    def _axes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The principal axes as rows, their stiffness, and which the data leave undetermined."""
        scaled = self.root * self.scales
        _, stiffness, axes = np.linalg.svd(scaled, full_matrices=False)
        flat = stiffness <= 3 * np.abs(axes) @ self._errors + 1e-13
        return axes, np.where(flat, 1, stiffness), flat

    @property
    def undetermined(self) -> np.ndarray:
        """Which free parameters can change, alone or together, without changing the model."""
        axes, _, flat = self._axes
        return (axes[flat] ** 2).sum(axis=0) > 1e-6

    @property
    def directions(self) -> np.ndarray:
        """Orthonormal ways in which the whitened prediction can move; zero for those it cannot."""
        axes, stiffness, flat = self._axes
        return self.root * self.scales @ axes.T * np.where(flat, 0, 1 / stiffness)

    @cached_property
    def covariance(self) -> np.ndarray:
        """The inverse of the information, over the directions that are determined."""
        axes, stiffness, flat = self._axes
        spread = (axes / stiffness[:, np.newaxis])[~flat] * self.scales
        return spread.T @ spread

    @cached_property
    def newton(self) -> tuple[np.ndarray, float]:
        """The step to the least of the quadratic within the bounds, and the fall it promises."""
        objective, (axes, stiffness, flat) = self.objective, self._axes
        gradient = objective.data.slope(self.point.mu) @ self.jacobian * self.scales
        target = np.where(flat, 0, axes @ gradient / (-2 * stiffness))
        step = (target / stiffness) @ axes * self.scales
        if not np.isfinite(step).all():
            return np.zeros(len(step)), np.inf
        if objective.allows(self.point, step):
            return step, float(target @ target)
        here = self.point.theta[objective.free]
        room = np.array([objective.low - here, objective.high - here])
        matrix = stiffness[:, np.newaxis] * axes
        best = optimize.lsq_linear(matrix, target, tuple(room / self.scales), method="bvls")
        step = np.select([best.active_mask < 0, best.active_mask > 0], room, best.x * self.scales)
        fitted = matrix @ best.x
        return step, float(fitted @ (2 * target - fitted))
