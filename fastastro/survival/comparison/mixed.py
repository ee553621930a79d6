"""The tests between samples whose limits point both ways."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.ranks.logrank import GEHAN, PRENTICE, Weight
from fastastro.survival.comparison.null import evenly_thinned
from fastastro.survival.turnbull_scores import TurnbullScores
from fastastro.survival.variables import Variable

_CELLS_A_CHUNK = 1 << 17
_MOST_CELLS = 30_000_000  # rows times groups
_PLENTY = 150  # detections, beyond which a group's size no longer shapes the null distribution


class MixedTest:
    """Each group's sum of scores, positive if its values are large, and their covariance."""

    def __init__(self, variable: Variable, group: np.ndarray, weight: Weight) -> None:
        if weight.gamma:
            raise InputError(
                "upper_limit and lower_limit both flag rows, which allows no second power; "
                f"pass powers=({weight.rho:g}, 0)"
            )
        self.sizes = np.bincount(group)
        if len(self.sizes) * len(group) > _MOST_CELLS:
            raise InputError(
                f"with limits in both directions, rows times groups may be {_MOST_CELLS:,} at "
                "most; compare fewer groups at a time"
            )
        order = np.lexsort((group, variable.detected, variable.sign * variable.values))
        self.variable, self.group, self._weight = variable.at(order), group[order], weight
        rho = 1.0 if weight.kind in (GEHAN, PRENTICE) else weight.rho
        self._scores = TurnbullScores(self.variable, rho)
        self.scores = self._scores.scores
        (self.score,), (self.covariance,) = self._sums(self.group[np.newaxis])

    def thinned(self) -> "MixedTest":
        """With evenly spaced rows of each big group, so that one against a survey stays quick."""
        detections = np.bincount(self.group, self.variable.detected)
        rows = evenly_thinned(self.group, detections // _PLENTY)
        return MixedTest(self.variable.at(rows), self.group[rows], self._weight)

    def random_labellings(self, count: int, key: np.uint64, workers: int) -> np.ndarray:
        """The chi-squares of random labellings, each by its own covariance."""

        def draw(span: tuple[int, int]) -> np.ndarray:
            start, stop = span
            labels = np.tile(self.group, (stop - start, 1))
            np.random.default_rng([int(key), start]).permuted(labels, axis=1, out=labels)
            score, covariance = self._sums(labels)
            inverse = np.linalg.pinv(covariance[:, 1:, 1:], 1e-10, hermitian=True)
            return np.einsum("pg,pgh,ph->p", score[:, 1:], inverse, score[:, 1:])

        chunks = spans(count, _CELLS_A_CHUNK // (len(self.sizes) * len(self.group)) + 1)
        return np.concatenate(run_chunks(draw, chunks, workers, "Permuting"))

    def _sums(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        groups = np.arange(len(self.sizes))[:, np.newaxis]
        members = (labels[:, np.newaxis] == groups).astype(float)
        score = np.einsum("pgn,n->pg", members, self.scores)
        return score, self._scores.covariance(members)
