import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from fastastro.catalog.batch.labels import first_rows, sorted_by_label

NEAR_ENDS = st.one_of(*(st.integers(at, at + 9) for at in (-(2**63), -5, 2**63 - 10)))
LABELS = st.one_of(
    st.lists(NEAR_ENDS, min_size=1).map(lambda each: pa.array(each, pa.int64())),
    st.lists(NEAR_ENDS, min_size=1).map(lambda each: pa.array(np.array(each).view(np.uint64))),
    st.lists(st.text("ab0 é\uffff𝄞", max_size=3), min_size=1).map(pa.array),
)


@given(LABELS, st.integers(0, 9))
def test_rows_are_sorted_as_python_sorts_them(labels, cut):
    chunks = pa.chunked_array([labels[:cut], labels[cut:]])
    rows = sorted_by_label(pa.table({"label": chunks, "row": np.arange(len(labels))}))
    plain = labels.to_pylist()
    assert rows["row"].to_pylist() == sorted(range(len(plain)), key=plain.__getitem__)
    expected = [*map(sorted(plain).index, plain), len(plain)]
    assert first_rows(rows["label"], [*plain, None]).tolist() == expected
