"""The rows that a jackknife of a user's function leaves out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import spans

FEWEST_PARTS = 1000


class Parts(NamedTuple):
    """Some parts of one sample, all of one size. A part is a row or, of many, a random share."""

    sample: int
    left_out: np.ndarray  # the rows of each part

    def kept(self, size: int) -> np.ndarray:
        """The other rows of the sample, in their order, for each part."""
        is_kept = np.ones((len(self.left_out), size), bool)
        is_kept[np.arange(len(is_kept))[:, np.newaxis], self.left_out] = False
        return np.broadcast_to(np.arange(size), is_kept.shape)[is_kept].reshape(len(is_kept), -1)


def parts_of(
    sizes: Sequence[int], keys: Sequence[np.uint64], most: int, at_once: int
) -> list[Parts]:
    """Each sample cut into ``most`` parts or fewer, since one a row would be quadratic."""
    parts = []
    for sample, (size, key) in enumerate(zip(sizes, keys)):
        rows = np.arange(size) if size <= most else np.random.default_rng(key).permutation(size)
        each, larger = divmod(size, min(size, most))  # so many parts have one more row
        cut = larger * (each + 1)
        for table in (rows[:cut].reshape(-1, each + 1), rows[cut:].reshape(-1, each)):
            parts += [Parts(sample, table[a:b]) for a, b in spans(len(table), at_once)]
    return parts


def by_sample(parts: list[Parts], values: list[np.ndarray]) -> list[np.ndarray]:
    """The statistics without each of the parts, joined along their last axis for each sample."""
    return [
        np.concatenate([each for some, each in zip(parts, values) if some.sample == sample], -1)
        for sample in range(parts[-1].sample + 1)
    ]
