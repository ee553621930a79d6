"""Jackknife and bootstrap samples of patches, each a weighted sum of counts already made.

Pairs that cross from one patch to another are weighted as Mohammad & Percival (2022, MNRAS 514,
1289) advise. The usual product of the two patches' weights gives them too much variance.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import one_of, whole_number
from fastastro._core.seeds import draw_seeds
from fastastro.spatial.samples import Sample

_MOST_VALUES = 10**8  # bins in all resamples
_MOST_RESAMPLES = 100_000


class Resampling(NamedTuple):
    """The options of a covariance."""

    method: str
    n_resamples: int
    rng: Any

    def check(self) -> None:
        """Refuse bad options."""
        one_of("resampling", self.method, ("jackknife", "bootstrap"))
        whole_number("n_resamples", self.n_resamples, least=2, most=_MOST_RESAMPLES)

    def draw(self, n_patches: int, n_bins: int) -> np.ndarray:
        """How often each patch is in each resample."""
        size = n_patches if self.method == "jackknife" else int(self.n_resamples)
        if size * max(n_bins, n_patches) > _MOST_VALUES:
            raise InputError(
                f"{size:,} resamples of {n_bins:,} bins and {n_patches:,} patches are over "
                f"{_MOST_VALUES:,} values; lower n_resamples, or use fewer patches or bins"
            )
        if self.method == "jackknife":
            return 1 - np.eye(n_patches)
        generator = np.random.default_rng(draw_seeds(self.rng, 2))
        return generator.multinomial(n_patches, np.full(n_patches, 1 / n_patches), size) * 1.0

    def pair_weights(self, draws: np.ndarray, patches: np.ndarray) -> np.ndarray:
        """The weight in each resample of the counts between each pair of ``patches``."""
        one, other = draws[:, patches[:, 0]], draws[:, patches[:, 1]]
        if self.method == "bootstrap":
            return np.sqrt(one * other)
        n_patches = draws.shape[1]
        return np.where(one == other, one, 1 - n_patches / (2 + np.sqrt(2) * (n_patches - 1)))


def kept_share(sample: Sample, draws: np.ndarray) -> np.ndarray:
    """The sample's weight in each resample, over its whole weight; NaN if none is left.

    This normalises a resample's counts. The weights of pairs would not do: they would remove only
    part of a patch from the mean density, and understate the errors where ξ is large.
    """
    weights = np.ones(len(sample.points)) if sample.weights is None else sample.weights
    in_patches = np.array([weights[rows].sum() for rows in sample.patch_rows()])
    shares = draws @ (in_patches / in_patches.sum())
    return np.where(shares > 0, shares, np.nan)


def deviations(resamples: np.ndarray, method: str | None) -> np.ndarray:
    """Rows whose summed outer products are the covariance; one of NaN if there are no resamples."""
    n = len(resamples)
    if not n:
        return np.full((1, *resamples.shape[1:]), np.nan)
    scale = (n - 1) / n if method == "jackknife" else 1 / (n - 1)
    return (resamples - resamples.mean(axis=0)) * np.sqrt(scale)
