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
from fastastro.fitting.draws import spread_over
from fastastro.fitting.minimum import minimise, settle
from fastastro.fitting.objective import Objective, Point
from fastastro.fitting.parameters import Model
from fastastro.fitting.statistics import Gaussian, Likelihood

_SAME = 1e-6  # predictions this near, in sigma squared, are one
_MOST_TRIALS, _MOST_VALUES = 2048, 5 * 10**7  # of a scan, and of all its templates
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
        self._full, self._best, self._null, self._simple = full, best, null, simple
        self._objective = Objective(full.model, _Noiseless.of(full.data, simple.mu))
        self._shape = self._objective.near(self._embed())
        self.theta = self._shape.point.theta
        self.is_nested = self._shape.point.value < _SAME

    def _embed(self) -> Point:
        """Amplitudes move first, so that a line fades where it stands and does not slip away."""
        objective, model = self._objective, self._full.model
        namesakes = self._best.theta.copy()
        for index in model.free:
            if (name := model.names[index]) in self._null.model.names:
                namesakes[index] = self._simple.theta[self._null.model.names.index(name)]
        found = []
        for theta in (np.clip(namesakes, model.low, model.high), self._best.theta):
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
    def undefined(self) -> np.ndarray:
        """The parameters that lose their effect under the null, as a line's position does."""
        fitted = self._objective.near(self._objective.at(self._best.theta))
        return self._full.free[self._shape.lengths <= 1e-3 * fitted.lengths]

    @property
    def is_identified(self) -> bool:
        """Whether the null is one point of the fuller model."""
        return self.is_nested and not len(self.undefined) and not self._shape.undetermined.any()

    def irregularity(self) -> str:
        """Why the tables do not hold; empty if they do."""
        shape, names = self._shape, self._full.model.names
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
            if not 0.5 < self._objective.moved(shape.point, step).value / _REACH**2 < 2:
                return "the statistic is far from a parabola around the null"
        return ""

    @cached_property
    def _null_root(self) -> np.ndarray:
        """The directions in which the null can move the prediction, at unit length."""
        objective = Objective(self._null.model, self._objective.data)
        shape = objective.near(objective.at(self._simple.theta))
        return shape.root * shape.scales

    def score(self) -> float:
        """Rao's statistic: the fall that the slope at the null promises, within the bounds."""
        return self._full.near(self._full.at(self.theta)).newton[1]

    def wald(self) -> float:
        """The squared distance of the best fit from the null's surface, in its own errors."""
        scales, root = self._shape.scales, self._full.near(self._best).root
        tangent = np.linalg.lstsq(self._shape.root * scales, self._null_root)[0]
        along, gap = (
            root * scales @ tangent,
            root @ (self._best.theta - self.theta)[self._full.free],
        )
        gap = gap - along @ np.linalg.lstsq(along, gap)[0]
        return float(gap @ gap)

    def scan(self, rng: np.random.Generator) -> "Scan":
        """Prepare to look for the added component wherever it could have been."""
        model, noiseless = self._full.model, self._objective.data
        assert isinstance(noiseless, Gaussian)
        wanted = max(2 * noiseless.n, 256) * 8 ** (len(self.undefined) - 1)
        count = min(wanted, _MOST_TRIALS, max(_MOST_VALUES // noiseless.n, 256))
        trials = np.tile(self._best.theta, (count, 1))
        for index in self.undefined:
            trials[1:, index] = _candidates(
                model, index, trials[0, index], noiseless, count - 1, rng
            )
        basis = np.linalg.qr(self._null_root)[0]
        templates = np.zeros((len(trials), noiseless.n), np.float32)
        for template, theta in zip(templates, trials):
            added = (self._objective.predict(theta) - noiseless.y) / noiseless.sigma
            added -= basis @ (added @ basis)
            template[:] = added if np.isfinite(added).all() else 0
        origins = np.tile(self.theta, (len(trials), 1))
        origins[:, self.undefined] = trials[:, self.undefined]
        return Scan(model, noiseless, templates, origins, trials - origins)


@dataclass(frozen=True)
class Scan:
    """Matched filters for the added component, one for each trial of its undefined parameters.

    A local fit would look for a line only where the real data have one, and would overstate its
    significance. Fits from hundreds of starts would be slow, so the filters choose the starts.
    """

    model: Model
    null: Gaussian
    templates: np.ndarray
    origins: np.ndarray  # each trial with the component switched off ...
    moves: np.ndarray  # ... and the move that switches it on

    @cached_property
    def _powers(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.templates, self.templates) + np.float32(1e-12)

    def starts(self, data: Likelihood) -> list[np.ndarray]:
        """The most promising trial, and up to two unlike it that come close."""
        pulls = ((data.signal - self.null.y) / self.null.sigma).astype(np.float32)
        strengths = self.templates @ pulls / self._powers
        if not self._may_reverse:
            strengths = np.maximum(strengths, 0)
        gains = strengths**2 * self._powers
        chosen: list[np.intp] = []
        enough = 0.5 * gains.max()
        while len(chosen) < 3 and gains.max() >= enough:
            chosen.append(best := gains.argmax())
            overlap = (self.templates @ self.templates[best]) ** 2 / self._powers
            gains[overlap > 0.5 * self._powers[best]] = gains[best] = -1
        thetas = self.origins[chosen] + strengths[chosen, np.newaxis] * self.moves[chosen]
        return list(np.clip(thetas, self.model.low, self.model.high))

    @cached_property
    def _may_reverse(self) -> bool:
        """Whether the bounds allow the component's opposite, such as absorption for emission."""
        opposite = self.origins[0] - 0.01 * self.moves[0]
        return bool(((self.model.low <= opposite) & (opposite <= self.model.high)).all())


def _candidates(
    model: Model, index: int, value: float, data: Likelihood, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Trials of a parameter: over its bounds, or else near its value and over x if it is there."""
    low, high, x = model.low[index], model.high[index], data.design.x
    if np.isfinite(high - low):
        return spread_over(low, high, count, rng)
    trials = value * 2 ** rng.normal(size=count)
    if x.min() <= value <= x.max():  # it may be a position
        anywhere = rng.random(count) < 0.5
        trials[anywhere] = spread_over(x.min(), x.max(), anywhere.sum(), rng)
    return np.clip(trials, low, high)
