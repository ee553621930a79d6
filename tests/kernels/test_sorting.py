"""Sorting within groups."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastastro._core.sorting import sort_segments


@pytest.mark.twin
@pytest.mark.parametrize("decimals", [0, 15])
def test_segments_of_every_length_equal_numpys_sort(decimals):
    rng = np.random.default_rng(0)
    offsets = np.append(0, np.cumsum(rng.permutation(400)))
    values = rng.normal(size=offsets[-1]).round(decimals)
    expected = np.concatenate([np.sort(segment) for segment in np.split(values, offsets)])
    sort_segments(values, offsets, workers=2)
    assert_array_equal(values, expected)
