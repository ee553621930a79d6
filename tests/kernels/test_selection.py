"""Order statistics without sorting."""

import numpy as np
import pytest

from fastastro._kernels.jit import kernel
from fastastro._kernels.selection import select_pair


@kernel(cached=False)
def select(values, rank, scratch):
    return select_pair(values, rank, scratch)


@pytest.mark.twin
@pytest.mark.parametrize("n", [2, 3, 16, 37, 999])
@pytest.mark.parametrize("decimals", [-1, 1, 15])
def test_every_rank_equals_numpys_sort(n, decimals):
    values = np.random.default_rng(n).normal(size=n).round(decimals)
    ordered = np.sort(values)
    for rank in range(n - 1):
        assert select(values, rank, np.empty(n)) == (ordered[rank], ordered[rank + 1])
