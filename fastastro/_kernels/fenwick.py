"""Counts by rank, with the count below any rank in logarithmic time (Fenwick 1994)."""

import numpy as np

from fastastro._kernels.jit import helper


@helper(inline=True)
def add(tree: np.ndarray, rank: int, change: int) -> None:
    while rank < len(tree):
        tree[rank] += change
        rank |= rank + 1


@helper(inline=True)
def below(tree: np.ndarray, rank: int) -> int:
    count = 0
    while rank > 0:
        count += tree[rank - 1]
        rank &= rank - 1
    return count
