"""A run into a folder can be stopped at any moment, and is never mixed with another."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import csv, parquet

import fastastro as fa
from fastastro.catalog.batch import running, spill
from fastastro.catalog.batch.inputs import Checksum
from tests.catalog.batch.mock import GRID, assert_same, contents, curves, periods_in_memory

pytestmark = pytest.mark.usefixtures("in_pieces")
GOLDEN = Path(__file__).parent / "golden"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def stopped(run, stage="Searching rows", share=0.5):
    """Press Ctrl-C once the run has done this share of a stage."""

    def interrupt(name, done, total):
        if name == stage and done > share * total:
            raise KeyboardInterrupt

    with fa.report_progress(interrupt), pytest.raises(KeyboardInterrupt):
        run()


def test_the_folder_is_one_table_with_a_manifest(survey, out):
    run = fa.catalog.find_periods(survey.path, f"{out}.v2/", **GRID)
    out = out.with_suffix(".v2")
    expected = periods_in_memory(survey.rows, **GRID)
    pd.testing.assert_frame_equal(pd.read_parquet(out), expected.to_pandas(), check_dtype=False)
    parts = [f"part-{k:07d}.parquet" for k in range(run.n_partitions)]
    assert pl.read_parquet(out / "*.parquet")["id"].to_list() == expected["id"].tolist()
    assert list(contents(out)) == ["_manifest.json", *parts]
    manifest = json.loads((out / "_manifest.json").read_text())
    assert (manifest["format"], manifest["version"]) == ("fastastro-run", 1)
    assert (manifest["options"]["min_period"], manifest["statuses"]) == (0.5, {"ok": 80})
    assert_same(fa.catalog.Run.open(out).to_table(), expected)


@pytest.mark.parametrize("stage", ["Reading rows", "Searching rows"])
def test_ctrl_c_loses_nothing_and_other_resources_may_finish(survey, out, tmp_path, stage):
    fa.catalog.find_periods(survey.path, tmp_path / "unbroken", **GRID)
    stopped(lambda: fa.catalog.find_periods(survey.path, out, **GRID), stage)
    saved = {part: part.stat().st_mtime_ns for part in out.glob("part*")}
    assert bool(saved) == (stage == "Searching rows")
    if saved:
        with pytest.raises(fa.InputError, match="unfinished"):
            fa.catalog.Run.open(out)
    run = fa.catalog.find_periods(survey.path, out, **GRID, memory="700MB", workers=3)
    assert run.n_resumed == len(saved)
    assert saved == {part: part.stat().st_mtime_ns for part in saved}
    assert contents(out) == contents(tmp_path / "unbroken")


# Each child is killed at its next call of the system that changes the disk, until one finishes.
KILLED_AT_EVERY_STEP = """
import itertools, os, shutil, signal, sys
import fastastro as fa
from fastastro.catalog.batch import intake, memory, partitions, spill

intake._ROWS_A_BATCH, partitions.PARTITION_ROWS = 1000, 1200
memory._LONGEST_RUN, memory.Budget.held_bytes = 20_000, 0
path, root = sys.argv[1:]
run = lambda out, column: fa.catalog.kaplan_meier(
    path, f"{root}/{out}", column=column, group="id", overwrite=True, workers=1
)
run("old", "mjd")
run("unbroken", "mag")
for last in itertools.count():
    shutil.copytree(f"{root}/old", f"{root}/killed{last}")
    if not (child := os.fork()):
        steps = itertools.count()

        def deadly(function):
            def call(*arguments, **options):
                if next(steps) == last:
                    os.kill(os.getpid(), signal.SIGKILL)
                return function(*arguments, **options)
            return call

        os.fsync, os.unlink, spill.Spill.add = map(deadly, (os.fsync, os.unlink, spill.Spill.add))
        run(f"killed{last}", "mag")
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        break
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs fork and SIGKILL")
def test_kill_at_every_step_of_replacing_a_run(survey, tmp_path):
    arguments = [sys.executable, "-c", KILLED_AT_EVERY_STEP, survey.path, tmp_path]
    subprocess.run(arguments, check=True, timeout=300)
    outcomes = []
    for folder in tmp_path.glob("killed*"):
        column = json.loads((folder / "_manifest.json").read_text())["options"]["column"]
        run = fa.catalog.kaplan_meier(survey.path, folder, column=column, group="id")
        assert contents(folder) == contents(tmp_path / ("old" if column == "mjd" else "unbroken"))
        outcomes.append((column, run.n_resumed))
    assert set(outcomes) == {(column, k) for column in ("mjd", "mag") for k in range(4)}


@pytest.mark.parametrize("filled", ["spill", "part", "manifest"])
def test_a_full_disk_loses_nothing(survey, out, tmp_path, monkeypatch, filled):
    whole = fa.catalog.find_periods(survey.path, tmp_path / "unbroken", **GRID)
    calls, fsync = count(), os.fsync

    def failing(descriptor):
        if next(calls) >= (8 if filled == "part" else 2 + 2 * whole.n_partitions):
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as patch:
        if filled != "spill":
            patch.setattr(os, "fsync", failing)
        elif Path("/dev/full").exists():
            patch.setattr(spill, "_nameless_file", lambda _: Path("/dev/full").open("r+b"))  # noqa: SIM115
        else:
            pytest.skip("needs Linux's /dev/full")
        with pytest.raises(OSError, match=r"out \(No space.*make room"):
            fa.catalog.find_periods(survey.path, out, **GRID)
    run = fa.catalog.find_periods(survey.path, out, **GRID)
    assert run.n_resumed == {"spill": 0, "part": 3, "manifest": whole.n_partitions}[filled]
    assert contents(out) == contents(tmp_path / "unbroken")


@pytest.mark.parametrize("finished", [True, False])
def test_damaged_and_missing_parts_are_made_again(survey, out, tmp_path, finished):
    fa.catalog.find_periods(survey.path, tmp_path / "unbroken", **GRID)
    if finished:
        shutil.copytree(tmp_path / "unbroken", out)
    else:
        stopped(lambda: fa.catalog.find_periods(survey.path, out, **GRID), share=0.7)
    parts = sorted(out.glob("part*"))
    os.truncate(parts[1], 500)
    os.truncate(parts[2], 0)
    parts[4].unlink()
    assert fa.catalog.find_periods(survey.path, out, **GRID).n_resumed == len(parts) - 3
    assert contents(out) == contents(tmp_path / "unbroken")


@pytest.mark.parametrize("last", ["x", str(2**63)])
def test_a_resumed_bootstrap_keeps_its_seed_and_its_labels(tmp_path, out, last):
    rng = np.random.default_rng(1)
    labels, values = [*map(str, rng.integers(0, 200, 2000)), last], rng.normal(size=2001)
    csv.write_csv(pa.table({"g": labels, "v": values}), tmp_path / "in.csv")

    def run(output=out, **options):
        options |= {"columns": "v", "group": "g", "n_resamples": 50}
        return fa.catalog.bootstrap(tmp_path / "in.csv", output, **options)

    stopped(run, "Resampling rows")
    resumed = run()
    assert 0 < resumed.n_resumed < resumed.n_partitions
    assert_same(resumed.to_table(), run(None, rng=resumed.options["rng"]).to_table())
    with pytest.raises(fa.InputError, match=r"rng was \d+ and is now 1;"):
        run(rng=1)


def test_a_finished_run_is_not_read_or_written_again(survey, out):
    first = fa.catalog.find_periods(survey.path, out, **GRID)
    before, seen = {file: file.stat().st_mtime_ns for file in [out, *out.iterdir()]}, []
    moved = survey.path.rename(survey.path.with_name("moved"))
    with fa.report_progress(lambda *report: seen.append(report)):
        again = fa.catalog.find_periods(moved, out, **GRID, time="MJD", refine=True)
    assert (seen, again.n_resumed, again.statuses) == ([], first.n_partitions, first.statuses)
    assert before == {file: file.stat().st_mtime_ns for file in [out, *out.iterdir()]}


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("edit", [None, ("\n7,0.25", "\n7,0.75"), ("\n7,0.25", "\nx,0.25")])
def test_the_rows_and_not_the_times_tell_a_changed_input(tmp_path, out, finished, edit):
    path, text = (
        tmp_path / "in.csv",
        "g,v\n7,0.25\n" + "".join(f"{k % 99},{k}\n" for k in range(2000)),
    )
    path.write_text(text)

    def run(output=out):
        return fa.catalog.kaplan_meier(path, output, column="v", group="g")

    run() if finished else stopped(run, "Estimating rows")
    before, about = contents(out), path.stat()
    path.write_text(text.replace(*edit) if edit else text)
    if edit:
        os.utime(path, ns=(about.st_atime_ns, about.st_mtime_ns))
        with pytest.raises(fa.InputError, match=r"in\.csv was altered.*--overwrite"):
            run()
        assert contents(out) == before
    else:
        assert run().n_resumed == len(before) - (1 if finished else 2) > 0
        assert_same(run().to_table(), run(None).to_table())


def test_the_checksum_follows_the_cells_and_not_the_batches():
    def checksum(cut, labels=("ab", None, "c", ""), values=(1.0, 2.0, None, 3.0), unit="d"):
        rows, total = pa.table({"id": labels, "time": values}), Checksum({"time": unit})
        total.add(rows[:cut])
        total.add(rows[cut:])
        return str(total)

    assert len({checksum(cut) for cut in range(5)}) == 1
    others = [{"labels": ("a", None, "bc", "")}, {"values": (1.0, None, 2.0, 3.0)}, {"unit": "s"}]
    assert len({checksum(2, **other) for other in [{}, *others]}) == 4


def test_repeating_a_stopped_overwrite_resumes_it(survey, out):
    def run():
        return fa.catalog.find_periods(survey.path, out, **GRID, overwrite=True)

    stopped(run)
    saved = len(list(out.glob("part*")))
    assert run().n_resumed == saved > 0
    assert run().n_resumed == 0


def add_file(path):
    shutil.copy(path / "night0.parquet", path / "night9.parquet")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (add_file, {}, "night9.parquet was added"),
        (lambda path: (path / "night1.parquet").unlink(), {}, "night1.parquet was removed"),
        (lambda path: parquet.write_table(curves(2), path / "night2.parquet"), {}, "was altered"),
        (None, {"min_period": 0.6}, "min_period was 0.5 and is now 0.6"),
        (None, {"where": "mag < 9"}, "where was not given and is now 'mag < 9'"),
        (None, {"error": "none"}, "error was 'magerr' and is now not given"),
    ],
)
def test_changes_are_refused_until_overwritten(survey, out, change, options, message):
    stopped(lambda: fa.catalog.find_periods(survey.path, out, **GRID))
    (out / "part-notes.txt").write_text("mine")
    before = contents(out)
    if change:
        change(survey.path)
    with pytest.raises(fa.InputError, match=f"{message}.*--overwrite"):
        fa.catalog.find_periods(survey.path, out, **GRID | options)
    assert contents(out) == before
    run = fa.catalog.find_periods(survey.path, out, **GRID | options, overwrite=True)
    assert_same(run.to_table(), fa.catalog.find_periods(survey.path, **GRID | options).to_table())
    assert (out / "part-notes.txt").read_text() == "mine"


def test_another_grid_function_job_or_release_is_refused(survey, out, monkeypatch):
    grid = np.linspace(0.1, 1, 50)
    stopped(lambda: fa.catalog.find_periods(survey.path, out, frequency=grid))
    with pytest.raises(fa.InputError, match="frequency was"):
        fa.catalog.find_periods(survey.path, out, frequency=np.geomspace(0.1, 1, 50))
    options = {"columns": "mag", "group": "id", "n_resamples": 5}
    with pytest.raises(fa.InputError, match="a run of find_periods, not of bootstrap"):
        fa.catalog.bootstrap(survey.path, out, **options)
    monkeypatch.setattr(running, "__version__", "99")
    with pytest.raises(fa.InputError, match="finish it with that version"):
        fa.catalog.find_periods(survey.path, out, frequency=grid)
    fa.catalog.bootstrap(survey.path, out, **options, statistic=lambda x: x.max(), overwrite=True)
    with pytest.raises(fa.InputError, match="statistic was"):
        fa.catalog.bootstrap(survey.path, out, **options, statistic=lambda x: x.min())


def test_an_input_that_changes_while_it_is_read_is_refused(survey, out):
    def touch(*_):
        os.utime(survey.path / "night0.parquet", (0, 0))

    with fa.report_progress(touch), pytest.raises(fa.InputError, match="while it was being read"):
        fa.catalog.find_periods(survey.path, out, **GRID)
    assert not out.exists()


def test_a_failed_overwrite_keeps_the_old_run(survey, out):
    fa.catalog.find_periods(survey.path, out, **GRID)
    before = contents(out)
    with pytest.raises(fa.InputError, match="--where rejects all"):
        fa.catalog.find_periods(survey.path, out, **GRID, where="mjd < 0", overwrite=True)
    assert contents(out) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("part-0000000.parquet", "", "holds other files"),
        ("_manifest.json", "[1, 2]", "not fastastro's"),
        ("_manifest.json", '{"format": "fastastro-run", "version": 1', "damaged"),
        ("_manifest.json", '{"format": "fastastro-run", "version": 2}', "upgrade fastastro"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(survey, out, name, text, message):
    out.mkdir()
    (out / name).write_text(text)
    with pytest.raises(fa.InputError, match=message):
        fa.catalog.find_periods(survey.path, out, **GRID, overwrite=True)
    assert contents(out) == {name: text.encode()}


@pytest.mark.parametrize("pattern", ["", "**/*.parquet"])
def test_output_inside_the_input_is_not_input(survey, pattern):
    path, out = survey.path / pattern, survey.path / "periods"
    stopped(lambda: fa.catalog.find_periods(path, out, **GRID))
    assert fa.catalog.find_periods(path, out, **GRID).n_rows == len(survey.rows)
    options = {"column": "period", "group": "status", "overwrite": True}
    for source in (out, out / "part-0000001.parquet"):
        with pytest.raises(fa.InputError, match="holds the input"):
            fa.catalog.kaplan_meier(source, out, **options)
    assert fa.catalog.kaplan_meier(out, **options).n_rows == 80


def test_two_runs_cannot_share_a_folder(survey, out):
    def second_run(*_):
        with pytest.raises(fa.InputError, match="another run is writing"):
            fa.catalog.find_periods(survey.path, out, **GRID, overwrite=True)

    with fa.report_progress(second_run):
        run = fa.catalog.find_periods(survey.path, out, **GRID)
    assert_same(run.to_table(), periods_in_memory(survey.rows, **GRID))


def test_a_folder_of_format_version_1_opens(tmp_path):
    """Every later release must pass this with the folder as it is."""
    shutil.copytree(GOLDEN, tmp_path, dirs_exist_ok=True)
    arguments = tmp_path / "fields.csv", tmp_path / "version1"
    for run in (
        fa.catalog.Run.open(tmp_path / "version1"),
        fa.catalog.kaplan_meier(*arguments, column="flux", group="field"),
    ):
        assert (run.n_resumed, run.n_dropped, run.statuses) == (2, 1, {"ok": 2, "only limits": 1})
        table = run.to_table()
        assert table["group"].tolist() == ["007", "a", "b"]
        np.testing.assert_allclose(table["mean"], [2.875, 2.5, np.nan])
