"""The search for one box: peel it, paste it, and drop the limits that it does not need.

Friedman & Fisher 1999, Statistics and Computing 9, 123. A box is ``(2, d)``: the lowest value that
it holds of each variable, and minus the highest. Both sides are then lower limits, of ``±points``.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

SIGNS = (1.0, -1.0)
LEAST_ROWS = 10
_TIE = 1e-9  # scores that differ by less differ only by rounding


def holds(box: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Which points are in the box."""
    return ((points >= box[0]) & (points <= -box[1])).all(axis=1)


def whole_space(d: int) -> np.ndarray:
    """The box without limits."""
    return np.full((2, d), -np.inf)


@dataclass(frozen=True)
class Search:
    """Rows whose response has mean 0 and variance 1, and what makes a box good.

    With ``by_mean`` that is its mean. Otherwise it is how significantly that exceeds the rest's.
    """

    points: np.ndarray
    response: np.ndarray
    least: int
    by_mean: bool

    def score(self, total: Any, count: Any) -> Any:
        """The merit of boxes of ``count`` rows, whose responses add up to ``total``."""
        n = len(self.response)
        if self.by_mean:
            return total / count
        return total * np.sqrt(n / (count * np.maximum(n - count, 1.0)))

    def score_of(self, box: np.ndarray) -> float:
        """The merit of one box."""
        inside = self.response[holds(box, self.points)]
        return float(self.score(inside.sum(), len(inside)))

    def peel(self, share: float) -> Iterator[tuple[np.ndarray, float, int]]:
        """Ever smaller boxes, with their total response and rows.

        Each lacks the slice of the last that raises the mean most for each row lost. Equal values
        stay together.
        """
        box, columns, response = whole_space(self.points.shape[1]), self.points.T, self.response
        while True:
            yield box.copy(), response.sum(), len(response)
            n, mean, best = len(response), response.mean(), (-np.inf, 0, 0, 0.0)
            cut = min(math.ceil(share * n), n - self.least)
            for axis, column in enumerate(columns if cut > 0 else ()):
                for side, sign in enumerate(SIGNS):
                    limit = _limit_beyond(sign * column, cut)
                    lost = response[sign * column < limit]
                    if n - len(lost) >= self.least:
                        gain = (mean - lost.mean()) * n / (n - len(lost))
                        best = (gain, side, axis, limit) if gain > best[0] + _TIE else best
            gain, side, axis, limit = best
            if gain == -np.inf:
                return
            box[side, axis], kept = limit, SIGNS[side] * columns[axis] >= limit
            columns, response = columns.compress(kept, axis=1), response[kept]

    def paste(self, box: np.ndarray) -> np.ndarray:
        """The box with each of its limits moved in turn to its best place, until none moves."""
        box, best, before = box.copy(), self.score_of(box), -np.inf
        while best > before:
            before = best
            for side, axis in np.argwhere(np.isfinite(box)):
                limit, score = self._best_limit(box, side, axis)
                if score > best + _TIE:
                    box[side, axis], best = limit, score
        return box

    def _best_limit(self, box: np.ndarray, side: int, axis: int) -> tuple[float, float]:
        inside = holds(_without(box, side, axis), self.points)
        values = SIGNS[side] * self.points[inside, axis]
        order = np.argsort(-values)
        values, counts = values[order], np.arange(1, len(order) + 1)
        scores = self.score(np.cumsum(self.response[inside][order]), counts)
        scores[: self.least - 1] = scores[:-1][values[1:] == values[:-1]] = -np.inf
        last = np.flatnonzero(scores >= scores.max() - _TIE)[-1]
        return values[last], scores[last]

    def prune(self, box: np.ndarray) -> np.ndarray:
        """The box without the limits that add no more than chance would."""
        # The price of a limit, as in BIC, in units of the variance that the box leaves unexplained.
        n = len(self.response)
        price = math.log(n) * max(1 - self.score_of(box) ** 2 / n, 0.0)
        while len(limits := np.argwhere(np.isfinite(box))):
            score = self.score_of(box)
            others = [_without(box, *limit) for limit in limits]
            scores = np.array([self.score_of(other) for other in others])
            needed = score if self.by_mean else math.sqrt(max(score**2 - price, 0))
            if scores.max() < needed - _TIE:
                break
            box = self.paste(others[int((scores >= scores.max() - _TIE).argmax())])
        return box


def _without(box: np.ndarray, side: int, axis: int) -> np.ndarray:
    box = box.copy()
    box[side, axis] = -np.inf
    return box


def _limit_beyond(values: np.ndarray, cut: int) -> float:
    """The least value to keep, for at most ``cut`` rows to go, or else the lowest equal ones."""
    limit = np.partition(values, cut)[cut]
    return limit if limit > values.min() else values[values > limit].min(initial=np.inf)
