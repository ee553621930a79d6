"""Look for an added component everywhere that it could have been, in each simulated data set.

A local fit would look for a line only where the real data have one, and would overstate its
significance. Fits from thousands of starts would be slow, so matched filters choose the starts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastastro._core.errors import InputError
from fastastro.fitting.draws import spread_over
from fastastro.fitting.minimum import refit
from fastastro.fitting.nesting import Nesting
from fastastro.fitting.objective import Objective
from fastastro.fitting.statistics import Likelihood

_FIRST_TRIALS, _MOST_TRIALS, _MOST_VALUES = 128, 2**17, 10**8  # the last, in all the templates
_PROBES = 128  # sets of noise that show what further trials add
# Doubling the independent trials raises the highest peak by 2 ln 2 = 1.39. Below this, the new
# trials only come nearer to peaks that were found already, as the fit that follows does too.
_SATURATED = 0.5
_VALLEY_POINTS = 32


@dataclass(frozen=True)
class Filters:
    """The added component at many trials of its undefined parameters."""

    nesting: Nesting
    trials: np.ndarray
    templates: np.ndarray  # whitened, and less what the null can absorb

    @cached_property
    def _powers(self) -> np.ndarray:
        return _powers(self.templates)

    def starts(self, data: Likelihood) -> list[np.ndarray]:
        """The most promising trial, and up to two unlike it that come close."""
        nesting, model = self.nesting, self.nesting.objective.model
        strengths = self.templates @ _pulls(nesting, data).astype(np.float32) / self._powers
        if not nesting.may_reverse:
            strengths = np.maximum(strengths, 0)
        gains = strengths**2 * self._powers
        chosen: list[np.intp] = []
        enough = 0.5 * gains.max()
        while len(chosen) < 3 and gains.max() >= enough:
            chosen.append(best := gains.argmax())
            overlap = (self.templates @ self.templates[best]) ** 2 / self._powers
            gains[overlap > 0.5 * self._powers[best]] = gains[best] = -1
        thetas = []
        for trial, strength in zip(self.trials[chosen], strengths[chosen]):
            off = nesting.switched_off(trial)
            thetas.append(np.clip(off + strength * (trial - off), model.low, model.high))
        return thetas


@dataclass(frozen=True)
class Valley:
    """Points that all give the null, as any break does between equal slopes with the right norm."""

    nesting: Nesting
    thetas: np.ndarray
    bases: np.ndarray  # at each, the directions in which the prediction can move

    def starts(self, data: Likelihood) -> list[np.ndarray]:
        """The point from which the fit promises to fall furthest."""
        gains = ((_pulls(self.nesting, data) @ self.bases) ** 2).sum(axis=1)
        return [self.thetas[gains.argmax()]]


def prepare_scan(nesting: Nesting, rng: np.random.Generator) -> Filters | Valley | None:
    """The search that the null needs; None if it is one point, or none, of the fuller model."""
    if len(nesting.undefined):
        return _filters(nesting, rng)
    if nesting.is_nested and not nesting.is_identified:
        return _valley(nesting, rng)
    return None


def _pulls(nesting: Nesting, data: Likelihood) -> np.ndarray:
    return (data.signal - nesting.noiseless.y) / nesting.noiseless.sigma


def _powers(templates: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", templates, templates) + np.float32(1e-12)


def _filters(nesting: Nesting, rng: np.random.Generator) -> Filters:
    """Double the trials until more would find no higher peaks in noise."""
    n = nesting.noiseless.n
    most = min(_MOST_TRIALS, max(_MOST_VALUES // n, 2 * _FIRST_TRIALS))
    noise = rng.standard_normal((n, _PROBES), np.float32)
    trials = nesting.best.theta[np.newaxis]
    templates, peaks = _templates(nesting, trials), np.zeros(_PROBES)
    while len(trials) + (count := max(len(trials) - 1, _FIRST_TRIALS)) <= most + 1:
        fresh = _trials(nesting, count, rng)
        added = _templates(nesting, fresh)
        trials, templates = np.vstack([trials, fresh]), np.vstack([templates, added])
        matches = added @ noise / np.sqrt(_powers(added))[:, np.newaxis]
        highest = (np.abs(matches) if nesting.may_reverse else matches).max(axis=0) ** 2
        if peaks.any() and np.maximum(highest - peaks, 0).mean() < _SATURATED:
            return Filters(nesting, trials, templates)
        peaks = np.maximum(peaks, highest)
    names = " and ".join(nesting.objective.model.names[index] for index in nesting.undefined)
    raise InputError(
        f"{len(trials) - 1:,} trials do not cover the range of {names}, so the p-value would be "
        "too small; narrow the bounds, or fit fewer rows or one added component at a time"
    )


def _templates(nesting: Nesting, trials: np.ndarray) -> np.ndarray:
    null, basis = nesting.noiseless, np.linalg.qr(nesting.null_root)[0]
    templates = np.zeros((len(trials), null.n), np.float32)
    for template, theta in zip(templates, trials):
        added = (nesting.objective.predict(theta) - null.y) / null.sigma
        added -= basis @ (added @ basis)
        template[:] = added if added @ added < 1e30 else 0  # neither NaN nor beyond float32
    return templates


def _trials(nesting: Nesting, count: int, rng: np.random.Generator) -> np.ndarray:
    """The fitted component, moved anywhere. Several amplitudes come in any proportions."""
    model, best = nesting.objective.model, nesting.best.theta
    trials = np.tile(best, (count, 1))
    for index in nesting.undefined:
        trials[:, index] = _candidates(nesting, index, count, rng)
    amplitudes = [
        index
        for index in np.setdiff1d(model.free, nesting.undefined)
        if abs(nesting.theta[index]) <= 1e-3 * abs(best[index])
    ]
    for index in amplitudes if len(amplitudes) > 1 else ():
        values = nesting.reach[index] * rng.normal(size=count)
        allowed = (model.low[index] <= values) & (values <= model.high[index])
        trials[:, index] = np.where(allowed, values, -values)
    return np.clip(trials, model.low, model.high)


def _candidates(nesting: Nesting, index: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Trials of a parameter: over its bounds, or else near its value and over x if it is there."""
    model, value, x = nesting.objective.model, nesting.best.theta[index], nesting.noiseless.design.x
    low, high = model.low[index], model.high[index]
    if np.isfinite(high - low):
        kinds = [spread_over(low, high, count, rng)]
        if high > 2 * low > 0:  # it may be a period, whose peaks are evenly spaced in frequency
            kinds.append(1 / rng.uniform(1 / high, 1 / low, count))
    else:
        kinds = [
            value * 2 ** rng.normal(size=count),
            rng.normal(value, nesting.reach[index], count),
        ]
        if x.min() <= value <= x.max():  # it may be a position
            kinds += [spread_over(x.min(), x.max(), count, rng)] * 2
    return np.clip(np.choose(rng.integers(len(kinds), size=count), kinds), low, high)


def _valley(nesting: Nesting, rng: np.random.Generator) -> Valley:
    """Move each loose parameter, and let the others restore the null."""
    whole, shape = nesting.objective, nesting.shape
    shapes = [shape]
    for index in whole.free[shape.undetermined]:
        others = Objective(whole.model, whole.data, np.setdiff1d(whole.free, index))
        for value in _candidates(nesting, index, _VALLEY_POINTS, rng):
            theta = nesting.theta.copy()
            theta[index] = value
            if (point := others.at(theta)).value < np.inf:
                shapes.append(whole.near(refit(others, point).point))
    shapes = [each for each in shapes if each.point.value < 1e-3]
    thetas = np.array([each.point.theta for each in shapes])
    return Valley(nesting, thetas, np.array([each.directions for each in shapes]))
