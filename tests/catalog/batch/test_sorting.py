from contextlib import closing

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastastro.catalog.batch import partitions
from fastastro.catalog.batch.labels import first_rows, sorted_by_label
from fastastro.catalog.batch.manifest import Manifest
from fastastro.catalog.batch.spill import Spill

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


@pytest.mark.parametrize("kind", [int, str])
def test_many_runs_take_far_fewer_reads_than_runs_times_loads(tmp_path, monkeypatch, kind):
    rng, n_runs, reads = np.random.default_rng(0), 150, []
    rows = pa.table({"label": rng.integers(0, 9000, 60_000).astype(kind), "row": np.arange(60_000)})
    with closing(Spill(tmp_path, 0)) as spill:
        for k in range(n_runs):
            spill.add(k, sorted_by_label(rows[400 * k : 400 * k + 400]))
        firsts, sizes = partitions.cut(spill, 300)
        cut = Manifest("", {}, {}, first_labels=firsts, partition_rows=sizes).partitions
        monkeypatch.setattr(partitions, "_SHARES", 8)
        monkeypatch.setattr(partitions, "first_rows", lambda *a: reads.append(1) or first_rows(*a))
        fetched = list(partitions.fetch(spill, cut[:5] + cut[9:], room=spill.n_bytes / 50))
    assert len(reads) < n_runs * 50 / 2
    assert list(map(len, fetched)) == sizes[:5] + sizes[9:]
    expected = rows.sort_by("label")["row"].to_pylist()
    del expected[sum(sizes[:5]) : sum(sizes[:9])]
    assert sorted_by_label(pa.Table.from_batches(fetched))["row"].to_pylist() == expected
