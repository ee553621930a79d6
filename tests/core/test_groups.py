import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastastro._core import inputs
from fastastro._core.groups import grouped_rows

LABELS = [
    st.integers(-3, 3),
    st.sampled_from([-(2**63), 0, 2**63 - 1]),
    st.sampled_from([2**64 - 1, 2**64 - 3]),
    st.sampled_from(["b", "a", "007", "é"]),
]
VALUES = st.one_of(st.integers(0, 9).map(float), st.sampled_from([None, np.nan, np.inf]))


@pytest.mark.parametrize("labels", LABELS, ids=["small", "wide", "unsigned", "text"])
@pytest.mark.parametrize("nan_policy", ["raise", "omit"])
@given(st.data())
def test_groups_agree_with_a_dictionary(labels, nan_policy, draws):
    rows = draws.draw(st.lists(st.tuples(st.none() | labels, VALUES), max_size=20))
    expected = {}
    for label, value in rows:
        if label is not None:
            expected.setdefault(label, []).extend([] if value is None else [value])

    values = inputs.numbers("values", [value for _, value in rows])
    ids = inputs.labels("ids", [label for label, _ in rows])
    groups = grouped_rows(ids, values, nan_policy=nan_policy)
    assert groups.labels.tolist() == sorted(expected)
    members = np.split(groups.take(values), groups.offsets[1:-1])
    for label, got, spoiled in zip(groups.labels.tolist(), members, groups.spoiled):
        assert got.tolist() == [value for value in expected[label] if np.isfinite(value)]
        assert spoiled == (nan_policy == "raise" and len(got) < len(expected[label]))
