"""The benchmark report, on results made up here and on those that the manual publishes."""

import re
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from benchmarks.exact import ERRORS
from benchmarks.exact.resampling import ideal_error_of_median
from benchmarks.hot_paths import HOT_PATHS
from benchmarks.report import figures, publish, results, tables, write_report
from benchmarks.workloads import WORKLOADS


def race(peer, peer_times, state="timed", target=None):
    found = {"workload": "B1", "description": "<b>Means</b>", "peer": peer, "state": state}
    found |= {"target": target, "share": 1, "note": ""}
    return found | ({"times": [1.0, 2.0], "peer_times": peer_times} if peer_times else {})


def run_of(*races):
    tests = {each["peer"]: {"failure": None, "records": [["speed", each]]} for each in races}
    return results.new(tests, order=list(tests))


def test_the_summary_names_the_reference_and_the_fastest_peer():
    run = run_of(race("quick", [3, 5]), race("scipy", [40, 30]), race("fastastro (B2)", [1, 1]))
    (row,) = tables.summary(run).rows
    assert row[2] == ("30× scipy", "15 to 40", False)
    assert row[3] == ("3.0× quick", "2.5 to 3.0", False)


def test_a_peer_that_wins_or_is_missing_or_a_missed_target_is_marked():
    run = run_of(
        race("scipy", [9, 9], target=10), race("quick", [0.5, 1]), race("gone", [], "missing")
    )
    assert [row[3] for row in tables.peers(run).rows] == [
        ("9.0×", "4.5 to 9.0", True),
        ("0.50×", "0.50 to 0.50; it wins", True),
        ("missing", "", True),
    ]
    assert "it wins; without gone" in tables.summary(run).markdown()


def test_only_a_fall_beyond_the_noise_is_a_regression():
    old = run_of(race("a", [10, 10]), race("b", [10, 10]), race("c", [10, 10]))
    new = run_of(race("a", [9, 9]), race("b", [7, 7]), race("c", [], "missing"), race("d", [1, 1]))
    assert tables.regressions(new, old).markdown().splitlines()[2:] == [
        "| B1 | b | 10× | **7.0×** |"
    ]


def test_the_page_needs_no_other_file_and_keeps_text_as_text(tmp_path):
    run = run_of(race("scipy", [9, 9]), race("gone", [], "missing"))
    page = write_report(run, tmp_path, old=run).read_text(encoding="utf-8")
    assert "&lt;b&gt;Means" in page
    assert "No ratio is below" in page
    assert run["machine"]["CPU"] in page
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert results.load(tmp_path / "benchmarks.json") == run


@pytest.mark.parametrize("text", ["", "[]", '{"benchmarks": []}', "<html>"])
def test_another_file_is_refused(text, tmp_path):
    (tmp_path / "old.json").write_text(text)
    with pytest.raises(ValueError, match=r"old\.json is not a run's results"):
        results.load(tmp_path / "old.json")


def test_later_runs_replace_earlier_ones_from_the_same_machine():
    first, second = run_of(race("a", [1, 1]), race("b", [2, 2])), run_of(race("b", [3, 3]))
    both = results.records(results.merged([first, second]), "speed")
    assert [found["peer_times"][0] for found in both] == [1, 3]
    with pytest.raises(ValueError, match="different machines"):
        results.merged([first, {**second, "machine": {}}])


def test_a_run_writes_its_report(tmp_path):
    command = ["-m", "pytest", "benchmarks/test_accuracy.py", "-k", "B2", "--report", tmp_path]
    subprocess.run([sys.executable, *command], cwd=publish.ROOT, check=True, capture_output=True)
    (found,) = results.records(results.load(tmp_path / "benchmarks.json"), "accuracy")
    assert found["workload"] == "B2"
    assert (tmp_path / "benchmarks.html").exists()


def test_every_workload_has_an_exact_answer():
    assert ERRORS.keys() == WORKLOADS.keys()
    assert all({path.workload, *path.threaded} <= WORKLOADS.keys() for path in HOT_PATHS)


def test_the_ideal_bootstrap_of_a_median_is_that_of_every_resample():
    values = np.array([0.3, 1.0, 1.2, 4.0, 7.5, 9.0])
    medians = np.median(list(product(values, repeat=6)), axis=1)
    assert ideal_error_of_median(values) == pytest.approx(medians.std(), rel=1e-12)


def test_the_manual_shows_the_published_results():
    run, text = results.load(publish.RESULTS), publish.PAGE.read_text(encoding="utf-8")
    assert publish.with_tables(text, run) == text
    assert tables.summary(run).markdown() in text
    assert {row[0].text for row in tables.summary(run).rows} == WORKLOADS.keys()
    assert figures.headlines(run).keys() == set(figures.HEADLINES.values())
