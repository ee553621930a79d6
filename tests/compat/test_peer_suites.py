"""The peers' own tests pass on our drop-ins, but for those that are excused."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.compat.suites import SUITES
from tests.compat.versions import recent_astropy, recent_scipy

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", SUITES)
@recent_astropy
@recent_scipy
def test_peer_suite(name, tmp_path):
    suite = SUITES[name]
    plugins = ["-p", "tests.compat.substitute", "-p", "no:cacheprovider"]
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--tb=short",
            *plugins,
            "--pyargs",
            *suite.arguments,
        ],
        cwd=tmp_path,  # away from this project's settings
        env=os.environ | {"PEER_SUITE": name, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    print(run.stdout[-20_000:], run.stderr[-2000:])
    assert run.returncode in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
    outcomes = json.loads((tmp_path / "outcomes.json").read_text())
    excused = {
        pattern: [test for test in outcomes["failed"] if re.search(pattern, test)]
        for pattern in suite.excused
    }
    assert not set(outcomes["failed"]).difference(*excused.values())
    assert not [pattern for pattern, tests in excused.items() if not tests], "needless excuses"
    assert len(outcomes["passed"]) >= suite.fewest
    assert bool(outcomes["kernels"]) == suite.reaches_kernels
