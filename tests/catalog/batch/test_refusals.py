"""What cannot work is refused early, and what can stays within its memory."""

import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

import fastastro as fa
from fastastro.catalog.batch import memory
from fastastro.catalog.batch.memory import read_memory
from tests.catalog.batch.mock import GRID, curves, scatter

PERIODS, BOOTSTRAP = ("find_periods", {}), ("bootstrap", {"columns": "mag", "group": "id"})
KAPLAN_MEIER = ("kaplan_meier", {"column": "mag", "group": "id"})


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        (PERIODS, {"memory": "100MB"}, r"give --memory \d+MB or more"),
        (PERIODS, {"memory": "2"}, "such as 2GB"),
        (PERIODS, {"n_frequencies": 10**9, **GRID}, "n_frequencies must be at most"),
        (PERIODS, {"n_frequencies": 10**8, **GRID}, "--memory .* fewer frequencies"),
        (PERIODS, {"n_frequencies": 100}, "give min_period and max_period"),
        (PERIODS, {"min_period": 3, "max_period": 2}, "must be below"),
        (PERIODS, {"method": "aov", "bins": 10**6}, "bins must be at most"),
        (PERIODS, {"method": "fourier"}, "method must be one of"),
        (PERIODS, {"client": "tcp://127.0.0.1:8786"}, "Client"),
        (PERIODS, {"workers": 0}, "workers"),
        (BOOTSTRAP, {"n_resamples": 10**9}, "n_resamples must be at most"),
        (BOOTSTRAP, {"n_resamples": 10**8}, "--memory .* resamples"),
        (BOOTSTRAP, {"statistic": "pearson"}, r"\(x, y\)"),
        (BOOTSTRAP, {"method": "normal"}, "method must be one of"),
        (BOOTSTRAP, {"rng": -1}, "rng must be"),
        (KAPLAN_MEIER, {"confidence_level": 95}, "confidence_level"),
        (KAPLAN_MEIER, {"flag": -1}, "--upper-limit"),
        (KAPLAN_MEIER, {"upper_limit": "mjd", "lower_limit": "mjd"}, "--flag=-1,1"),
    ],
)
def test_bad_options_are_refused_before_reading(survey, monkeypatch, job, options, message):
    monkeypatch.delattr(fa.catalog.Catalog, "batches")
    out = survey.path.with_name("out")
    with pytest.raises(fa.InputError, match=message):
        getattr(fa.catalog, job[0])(survey.path, out, **job[1] | options)
    assert not out.exists()


def refused_after(run, message):
    """The rows that were read before the refusal."""
    read = [0]
    with (
        fa.report_progress(lambda _, done, __: read.append(done)),
        pytest.raises(fa.InputError, match=message),
    ):
        run()
    return read[-1]


@pytest.mark.parametrize("options", [{"min_period": 1e-7}, {"min_period": 5e-6, "method": "pdm"}])
def test_a_grid_past_the_limit_is_refused(tmp_path, in_pieces, options):
    ordered = scatter(curves().sort_by("id"), tmp_path / "ordered").path
    assert not refused_after(lambda: fa.catalog.find_periods(ordered, **options), "--min-period")
    scattered = scatter(curves(400), tmp_path / "scattered").path
    run = partial(fa.catalog.find_periods, scattered, **options, workers=1)
    assert refused_after(run, "--min-period") < 5000  # of 17,000


def test_labels_that_fits_cannot_hold_are_refused_before_the_work(tmp_path, in_pieces):
    field = np.where(np.arange(5000) == 600, "ω Cen", "M31")
    path = scatter(pa.table({"field": field, "v": np.arange(5000.0)}), tmp_path / "in").path
    run = partial(fa.catalog.kaplan_meier, path, tmp_path / "out.fits", column="v", group="field")
    assert refused_after(run, "ASCII.*'ω Cen'.*parquet") < 600


def test_one_placeholder_time_does_not_stop_a_run(tmp_path):
    rows = curves(6).sort_by("id")
    rows = rows.set_column(1, "mjd", pa.array(np.append(1e12, rows["mjd"][1:])))
    run = fa.catalog.find_periods(scatter(rows, tmp_path / "in").path, **GRID)
    assert run.statuses == {"ok": 5, "too many frequencies": 1}


@pytest.mark.parametrize("share", [0.9, 0.031])
def test_an_object_too_large_is_named_as_soon_as_that_shows(
    tmp_path, in_pieces, monkeypatch, share
):
    monkeypatch.setattr(memory.Budget, "most_rows", 600)
    field = np.arange(20_000).astype(str)
    field[np.linspace(0, 19_999, int(share * 20_000)).astype(int)] = "M31"
    path = scatter(pa.table({"field": field, "v": np.arange(20_000.0)}), tmp_path / "in").path
    read = refused_after(
        lambda: fa.catalog.kaplan_meier(path, column="v", group="field"),
        r"group 'M31' has some [\d,]+ rows.*--memory \d+MB",
    )
    assert read < 6000 or share < 0.5


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        (KAPLAN_MEIER, {"upper_limit": "magerr"}, "give --flag"),
        (BOOTSTRAP, {"columns": ["mjd", "mag"], "statistic": "weighted_mean"}, "'mag'.*negative"),
    ],
)
def test_bad_columns_are_refused_while_reading(survey, in_pieces, job, options, message):
    function = getattr(fa.catalog, job[0])
    assert refused_after(lambda: function(survey.path, **job[1] | options), message) < 1500


def test_files_are_replaced_only_on_request_and_only_when_whole(survey, tmp_path, in_pieces):
    (tmp_path / "out.csv").write_text("mine")
    with pytest.raises(fa.InputError, match="--overwrite"):
        fa.catalog.find_periods(survey.path, tmp_path / "out.csv", **GRID)
    with pytest.raises(fa.InputError, match="also the input"):
        fa.catalog.find_periods(survey.path, survey.path / "night1.parquet", overwrite=True)

    def interrupt(stage, done, _):
        if stage == "Searching rows" and done:
            assert len(list(tmp_path.iterdir())) == 2  # as kill -9 would leave it
            raise KeyboardInterrupt

    with fa.report_progress(interrupt), pytest.raises(KeyboardInterrupt):
        fa.catalog.find_periods(survey.path, tmp_path / "out.csv", **GRID, overwrite=True)
    assert {file.name for file in tmp_path.iterdir()} == {"curves", "out.csv"}
    assert (tmp_path / "out.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("given", "size"), [("2GB", 2e9), ("1.5 GiB", 1.5 * 2**30), ("800m", 8e8), (10**9, 1e9)]
)
def test_sizes(given, size):
    assert read_memory(given) == size


WITHIN_THE_LEAST = """
import re, sys
import fastastro as fa

run = lambda memory: fa.catalog.kaplan_meier(*sys.argv[1:], column="v", group="g", memory=memory)
try:
    run("1MB")
except fa.InputError as error:
    least = re.search(r"--memory (\\d+MB)", str(error))[1]
print(least, run(least).n_objects, open("/proc/self/status").read())
"""


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="memory is read from Linux's /proc")
def test_the_least_memory_that_is_named_is_honoured(tmp_path):
    """In memory, these rows and their results take a gigabyte."""
    rng = np.random.default_rng(0)
    rows = pa.table({"g": rng.permutation(4_000_000) // 3, "v": rng.random(4_000_000)})
    parquet.write_table(rows, tmp_path / "in.parquet", use_dictionary=False, compression=None)
    files = tmp_path / "in.parquet", tmp_path / "out.parquet"
    printed = subprocess.check_output([sys.executable, "-c", WITHIN_THE_LEAST, *files], text=True)
    least, n_objects, _ = printed.split(maxsplit=2)
    assert read_memory(least) < 500e6
    assert int(n_objects) == parquet.read_metadata(files[1]).num_rows == 1_333_334
    assert 1024 * int(re.search(r"VmHWM:\s*(\d+) kB", printed)[1]) < read_memory(least)
    for file in files:
        file.unlink()
