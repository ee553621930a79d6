"""Sorting within groups."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastastro._core.sorting import order_dense_labels, sort_segments


@pytest.mark.twin
@pytest.mark.parametrize("decimals", [0, 15])
def test_segments_of_every_length_equal_numpys_sort(decimals):
    rng = np.random.default_rng(0)
    offsets = np.append(0, np.cumsum(rng.permutation(400)))
    values = rng.normal(size=offsets[-1]).round(decimals)
    expected = np.concatenate([np.sort(segment) for segment in np.split(values, offsets)])
    sort_segments(values, offsets, workers=2)
    assert_array_equal(values, expected)


@pytest.mark.twin
@pytest.mark.parametrize(
    ("least", "dtype"), [(-128, np.int8), (-(2**63), np.int64), (2**63 - 100, np.uint64)]
)
def test_dense_labels_equal_a_stable_argsort(least, dtype):
    steps = 2 * np.random.default_rng(0).integers(0, 128, 2000)
    keys = np.array([least + step for step in steps.tolist()], dtype)
    order, labels, starts = order_dense_labels(keys)
    assert_array_equal(order, np.argsort(keys, kind="stable"))
    assert_array_equal(labels, np.unique(keys), strict=True)
    assert_array_equal(starts, np.searchsorted(keys[order], labels))
    assert order_dense_labels(keys[:100]) is None
