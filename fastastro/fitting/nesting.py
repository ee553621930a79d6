"""Find a simpler model inside a fuller one, and judge whether the usual tables hold there.

The two are separate Python functions, so their relation is found numerically: the fuller model is
fitted to the null's own prediction. Wilks's theorem needs that fit to be exact, and the statistic
around it to be a parabola that no bound cuts (Protassov et al. 2002).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fastastro.fitting.designs import Curve
from fastastro.fitting.minimum import minimise, settle
from fastastro.fitting.objective import Objective, Point, Shape
from fastastro.fitting.statistics import Gaussian, Likelihood

_SAME = 1e-6  # predictions this near, in sigma squared, are one
_REACH = 3  # sigma, over which the statistic must be a parabola


@dataclass(frozen=True)
class _Noiseless(Gaussian):
    """The null's prediction as data, with the errors that real data would have."""

    source: Likelihood

    @classmethod
    def of(cls, data: Likelihood, mu: np.ndarray) -> Self:
        variance = data.variance(mu)
        return cls("chi2", data.design, mu[: len(variance)], np.sqrt(variance), data)

    def expect(self, curve: Curve) -> np.ndarray:
        return self.source.expect(curve)[: self.n]


class Nesting:
    """Where the ``null`` fit lies among the parameters of the model that ``full`` fits."""

    def __init__(self, full: Objective, best: Point, null: Objective, simple: Point) -> None:
        self._full, self.best, self._null, self._simple = full, best, null, simple
        self.noiseless = _Noiseless.of(full.data, simple.mu)
        self.objective = Objective(full.model, self.noiseless)
        self.shape = self.objective.near(self._embed())
        self.theta = self.shape.point.theta
        self.is_nested = self.shape.point.value < _SAME

    def _embed(self) -> Point:
        """Amplitudes move first, so that a line fades where it stands and does not slip away."""
        objective, model = self.objective, self._full.model
        namesakes = self.best.theta.copy()
        for index in model.free:
            if (name := model.names[index]) in self._null.model.names:
                namesakes[index] = self._simple.theta[self._null.model.names.index(name)]
        found = []
        for theta in (np.clip(namesakes, model.low, model.high), self.best.theta):
            if (point := objective.at(theta)).value == np.inf:
                continue
            if len(linear := model.free[objective.near(point).is_linear]):
                point = settle(Objective(model, objective.data, linear), point, most_steps=4).point
            if point.value > _SAME**2:
                point = minimise(objective, point).point
            if point.value < _SAME:
                return point
            found.append(point)
        return min(found, key=lambda point: point.value)

    @cached_property
    def _fitted(self) -> Shape:
        return self.objective.near(self.objective.at(self.best.theta))

    @cached_property
    def undefined(self) -> np.ndarray:
        """The parameters that lose their effect under the null, as a line's position does."""
        return self._full.free[self.shape.lengths <= 1e-3 * self._fitted.lengths]

    @cached_property
    def reach(self) -> np.ndarray:
        """How far each parameter must move to change the added component by its own size."""
        reach = np.zeros(len(self.theta))
        reach[self._full.free] = self._fitted.scales * np.sqrt(self._fitted.point.value)
        return reach

    def switched_off(self, theta: np.ndarray) -> np.ndarray:
        """The null, with the undefined parameters of ``theta``."""
        off = self.theta.copy()
        off[self.undefined] = theta[self.undefined]
        return off

    @cached_property
    def may_reverse(self) -> bool:
        """Whether the bounds allow the component's opposite, such as absorption for emission."""
        model, off = self._full.model, self.switched_off(self.best.theta)
        opposite = off - 0.01 * (self.best.theta - off)
        return bool(((model.low <= opposite) & (opposite <= model.high)).all())

    @property
    def is_identified(self) -> bool:
        """Whether the null is one point of the fuller model."""
        return self.is_nested and not len(self.undefined) and not self.shape.undetermined.any()

    def irregularity(self) -> str:
        """Why the tables do not hold; empty if they do."""
        shape, names = self.shape, self._full.model.names
        if not self.is_nested:
            return "the null is not a case of the fuller model"
        if not self.is_identified:
            loose = np.union1d(self.undefined, self._full.free[shape.undetermined])
            return f"the null leaves {' and '.join(names[index] for index in loose)} undefined"
        steps = _REACH * shape.covariance / np.sqrt(np.diag(shape.covariance))[:, np.newaxis]
        for index, step in zip(np.tile(self._full.free, 2), (*steps, *-steps)):
            low, high = self._full.model.low[index], self._full.model.high[index]
            if not low <= self.theta[index] + step[self._full.free == index][0] <= high:
                return f"the null lies on or near a bound of {names[index]}"
        for step in (*steps, *-steps):
            if self._full.moved(shape.point, step).value == np.inf:
                return "the null lies near where the model is negative or NaN"
            if not 0.5 < self.objective.moved(shape.point, step).value / _REACH**2 < 2:
                return "the statistic is far from a parabola around the null"
        return ""

    @cached_property
    def null_root(self) -> np.ndarray:
        """The directions in which the null can move the prediction, at unit length."""
        objective = Objective(self._null.model, self.objective.data)
        shape = objective.near(objective.at(self._simple.theta))
        return shape.root * shape.scales

    def score(self) -> float:
        """Rao's statistic: the fall that the slope at the null promises, within the bounds."""
        return self._full.near(self._full.at(self.theta)).newton[1]

    def wald(self) -> float:
        """The squared distance of the best fit from the null's surface, in its own errors."""
        scales, root = self.shape.scales, self._full.near(self.best).root
        tangent = np.linalg.lstsq(self.shape.root * scales, self.null_root)[0]
        along, gap = (
            root * scales @ tangent,
            root @ (self.best.theta - self.theta)[self._full.free],
        )
        gap = gap - along @ np.linalg.lstsq(along, gap)[0]
        return float(gap @ gap)
