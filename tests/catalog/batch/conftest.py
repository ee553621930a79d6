import pytest

from fastastro.catalog.batch import intake, memory, partitions
from tests.catalog.batch.mock import curves, scatter


@pytest.fixture
def in_pieces(monkeypatch):
    """A few thousand rows are spilled in many runs, and make many partitions."""

    def cut(partition_rows=400, run_bytes=20_000):
        monkeypatch.setattr(intake, "_ROWS_A_BATCH", 250)
        monkeypatch.setattr(memory, "_LONGEST_RUN", run_bytes)
        monkeypatch.setattr(memory.Budget, "held_bytes", run_bytes)
        monkeypatch.setattr(partitions, "PARTITION_ROWS", partition_rows)

    cut()
    return cut


@pytest.fixture
def survey(tmp_path):
    """A folder of Parquet files with each star's rows scattered over them, and those rows."""
    return scatter(curves(), tmp_path / "curves")
