"""The kernel cache, in real processes, on a copy of the package with two tiny kernels added."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fastastro

CALLEE = """
from fastastro._kernels.jit import helper

@helper
def double(x):
    return 2 * x
"""
CALLER = """
from fastastro._kernels.callee import double
from fastastro._kernels.jit import kernel

@kernel
def answer(x):
    return double(x)
"""
PROGRAM = """
from fastastro._kernels.caller import answer
print(answer(21), "compiled" if answer.stats.cache_misses else "loaded")
"""


class Installation:
    def __init__(self, folder):
        self.folder = folder
        self.kernels = folder / "fastastro" / "_kernels"
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(fastastro.__file__).parent, folder / "fastastro", ignore=ignore)
        (self.kernels / "callee.py").write_text(CALLEE)
        (self.kernels / "caller.py").write_text(CALLER)

    def start(self, **variables):
        inherited = {name: value for name, value in os.environ.items() if "CACHE" not in name}
        return subprocess.Popen(
            [sys.executable, "-B", "-W", "error", "-c", PROGRAM],
            cwd=self.folder,
            env={**inherited, "HOME": str(self.folder / "home"), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, **variables):
        return self.start(**variables).communicate()[0].strip()

    def cached(self):
        return sorted(self.folder.rglob("*.bin"))


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


def test_a_later_process_compiles_nothing_until_a_callee_changes(installation):
    assert installation.run() == "42 compiled"
    assert installation.run() == "42 loaded"
    (installation.kernels / "callee.py").write_text(CALLEE.replace("2 *", "3 *"))
    assert installation.run() == "63 compiled"
    assert len(installation.cached()) == 1


def test_a_damaged_file_is_replaced(installation):
    installation.run()
    [file] = installation.cached()
    whole = file.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:500] + bytes(500) + whole[1000:]):
        file.write_bytes(damaged)
        assert installation.run() == "42 compiled"
    assert installation.run() == "42 loaded"


def test_folders_that_cannot_be_written_are_passed_over(installation):
    # A file in the folder's place stops even root, whom permissions do not.
    (installation.kernels / "__pycache__").touch()
    (installation.folder / "home").touch()
    assert installation.run() == "42 compiled"
    assert not installation.cached()
    (installation.folder / "home").unlink()
    assert installation.run() == "42 compiled"
    assert installation.run() == "42 loaded"


def test_eight_cold_starts_at_once(installation):
    chosen = installation.folder / "chosen"
    processes = [installation.start(FASTASTRO_CACHE_DIR=str(chosen)) for _ in range(8)]
    assert [process.communicate()[0].split()[0] for process in processes] == ["42"] * 8
    assert list(chosen.iterdir()) == installation.cached()
    assert installation.run(FASTASTRO_CACHE_DIR=str(chosen)) == "42 loaded"


def test_builds_for_other_cpus_share_a_folder(installation):
    installation.run()
    assert installation.run(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == "42 compiled"
    assert installation.run() == "42 loaded"


def test_switching_the_compiler_off_is_explained(installation):
    assert installation.run(NUMBA_DISABLE_JIT="1").endswith("unset NUMBA_DISABLE_JIT")
