from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastastro.survival.comparison import ordering

GROUP = st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=30)


@pytest.mark.twin
@given(st.lists(GROUP, min_size=2, max_size=5), st.sampled_from([1, 3, 100]))
def test_merging_in_pieces_is_a_stable_sort(groups, piece):
    rows = [(time, g, not detected) for g, own in enumerate(groups) for time, detected in own]
    time, _, is_limit = map(np.array, zip(*rows))
    variable = SimpleNamespace(values=time.astype(float), detected=~is_limit, sign=1.0)
    with patch.object(ordering, "_LONG", piece):
        sample, _ = ordering.in_order(variable, np.array(list(map(len, groups))), 2)
    assert list(zip(sample.time, sample.group, ~sample.detected)) == sorted(rows)
