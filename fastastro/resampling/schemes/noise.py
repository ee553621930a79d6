"""Undo what measurement errors do to a statistic.

Noise leaves a mean alone, and adds a known amount to second moments. For any other statistic, more
noise is added, and the trend is followed back to none: the SIMEX of Cook & Stefanski 1994, JASA 89,
1314.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastastro._kernels.bootstrap import mean, moments, weighted_mean
from fastastro.resampling.bounds import CORRELATION, SPREAD
from fastastro.resampling.built_in import BY_NAME, BuiltIn
from fastastro.resampling.evaluation import Called, Columns, Compiled, evaluator, signed_root
from fastastro.resampling.functions import Custom
from fastastro.resampling.problems import NoAnswerError, Problem

TOO_NOISY = "errors explain the scatter"
_MOST_NOISE = 0.75  # of a column's variance, beyond which too little is left to correlate
_PAIRS_FOR_ESTIMATE = 64  # of opposite draws of noise
_PAIRS_FOR_SCATTER = 12
_ROWS_FOR_SHARE = 50_000
_ROWS_KEPT = 500_000  # in all pairs. A longer sample gets fewer, and a slightly wider interval


def is_unbiased(statistic: BuiltIn | Custom) -> bool:
    """Whether noise leaves its expectation as it is."""
    return isinstance(statistic, BuiltIn) and statistic.family in (mean, weighted_mean)


def too_noisy() -> NoAnswerError:
    """The error for data that may have no spread but their noise."""
    return NoAnswerError(
        "errors explain nearly all the scatter of the data, so the statistic of the true values "
        "is unknown; leave errors out to get that of the measured values",
        TOO_NOISY,
    )


def with_noise(problem: Problem, rng: np.random.Generator, count: int) -> list[Columns]:
    """So many new measurements, were the data the true values."""
    return _moved(problem.samples, _draw_noise(problem, rng, (count,)), 1.0)


def _draw_noise(problem: Problem, rng: np.random.Generator, shape: tuple) -> list[Columns]:
    return [
        tuple(error * rng.standard_normal((*shape, len(error))) for error in errors)
        for errors in problem.extras
    ]


def _moved(samples: list[Columns], noise: list[Columns], factor: float) -> list[Columns]:
    return [tuple(x + factor * dx for x, dx in zip(*pair)) for pair in zip(samples, noise)]


@dataclass(frozen=True)
class Correction:
    """The statistic of the true values, from measured ones. It may overshoot its bounds."""

    problem: Problem

    def estimate(self) -> float:
        """For the data, with so much simulated noise that the seed hardly matters."""
        return float(self.of_values(self.problem.samples, _PAIRS_FOR_ESTIMATE).item())

    def of_values(self, samples: list[Columns], pairs: int = _PAIRS_FOR_SCATTER) -> np.ndarray:
        """For other measurements of the same rows."""
        return self._combine([each.whole() for each in self._evaluators(samples, pairs)])

    def under_weights(self) -> Callable[[Sequence[np.ndarray]], np.ndarray]:
        """For resamples of the data. Simulated noise stays with its row, as real noise does."""
        pairs = min(max(_ROWS_KEPT // sum(self.problem.sizes), 2), _PAIRS_FOR_SCATTER)
        evaluators = list(self._evaluators(self.problem.samples, pairs))
        return lambda weights: self._combine([each.of_weights(weights) for each in evaluators])

    def _evaluators(self, samples: list[Columns], pairs: int) -> Iterator[Compiled | Called]:
        """For the samples as they are, then for each draw of noise at each added variance."""
        problem, statistic = self.problem, self.problem.plan.statistic
        if isinstance(statistic, BuiltIn) and statistic.family is moments:
            yield Compiled(statistic, samples, problem.extras[0])
            return
        yield evaluator(statistic, samples)
        rng = problem.generator(2)
        for _ in range(0 if is_unbiased(statistic) else pairs):
            noise = _draw_noise(problem, rng, ())
            for sign in (1, -1):
                for added in range(1, len(self._weights)):
                    yield evaluator(statistic, _moved(samples, noise, sign * np.sqrt(added)))

    def _combine(self, values: list[np.ndarray]) -> np.ndarray:
        given, *others = values
        if not others:
            return given
        noisier = np.reshape(others, (-1, len(self._weights) - 1, len(given)))
        weights = self._weights[1:, np.newaxis]
        with np.errstate(all="ignore"):
            if self.problem.plan.statistic.bounds != SPREAD:
                return np.asarray(given + (weights * (noisier - given).mean(axis=0)).sum(axis=0))
            unit = noisier.max() or 1.0  # spreads add as squares, which must stay in range
            change = ((noisier / unit) ** 2 - (given / unit) ** 2).mean(axis=0)
            return unit * signed_root((given / unit) ** 2 + (weights * change).sum(axis=0))

    @cached_property
    def _weights(self) -> np.ndarray:
        """Of the statistic with 0, 1 and 2 times the errors' variance added, in its value at -1."""
        statistic, added = self.problem.plan.statistic, np.arange(-1.0, 3.0)
        if statistic.bounds == SPREAD:  # noise adds to its square, so a curve would only scatter
            return np.array([2.0, -1.0])
        if statistic.bounds == CORRELATION:
            columns = zip(self.problem.samples[0], self.problem.extras[0])
            shares = [_noise_share(*each, self.problem.generator(3)) for each in columns]
            if max(shares) > _MOST_NOISE:
                raise too_noisy()
            # Pearson's coefficient of normal data falls in a straight line along this axis.
            added = added / (1 + np.mean(shares) * added)
        target, *nodes = added
        rest = [np.delete(nodes, k) for k in range(len(nodes))]
        return np.array(
            [np.prod((target - each) / (node - each)) for node, each in zip(nodes, rest)]
        )


def _noise_share(values: np.ndarray, errors: np.ndarray, rng: np.random.Generator) -> float:
    """The share of noise in the variance of normal data whose ranks it would upset as much.

    The variance itself says nothing about the ranks of fluxes that span decades.
    """
    shape = _ROWS_FOR_SHARE // len(values) + 1, len(values)
    pairs = np.broadcast_to(values, shape), values + errors * rng.standard_normal(shape)
    rho = Compiled(BY_NAME["spearman"], [pairs]).whole().mean()
    return float((2 * np.sin(np.pi / 6 * rho)) ** -2 - 1)
