"""What a whole process does: imports, compiling ahead, forks and Ctrl-C."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LOADED = "import sys; print(*{name.partition('.')[0] for name in sys.modules})"
EVERY_CALL = "from tests.contract.calls import CALLS\nresults = [call.run() for call in CALLS]\n"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def python(program):
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "program",
    [
        "import fastastro",
        "from fastastro.cli import main; assert main(['--help']) == 0",
        "from fastastro.cli import main; assert main(['periods', '--help']) == 0",
    ],
)
def test_starting_loads_nothing_heavy(program):
    loaded = set(python(f"{program}\n{LOADED}").splitlines()[-1].split())
    assert "fastastro" in loaded
    assert not loaded & {"numba", "llvmlite", "scipy", "astropy", "pyarrow", "duckdb", "matplotlib"}


def test_calls_on_arrays_load_only_the_numerics():
    calls = EVERY_CALL.replace("in CALLS]", "in CALLS if not call.needs_cosmology]")
    loaded = set(python(calls + LOADED).split())
    assert "numba" in loaded
    assert not loaded & {"astropy", "pyarrow", "duckdb", "matplotlib", "pandas", "typer", "rich"}


def test_after_warm_no_kernel_is_left_to_compile():
    warm = "from fastastro.cli import main; assert main(['warm']) == 0\n"
    report = """
import importlib, pkgutil
import fastastro._kernels as package
from fastastro._kernels.jit import KERNELS
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    importlib.import_module(module.name)
print([kernel.__name__ for kernel in KERNELS if sum(kernel.stats.cache_hits.values()) != 1
       or kernel.stats.cache_misses])
"""
    assert "kernels are ready in" in python(warm)
    assert python(warm + EVERY_CALL + report).splitlines()[-1] == "[]"


@posix_only
def test_a_fork_after_threaded_work_goes_on_working():
    program = """
import multiprocessing
import fastastro as fa

points = fa.simulate.clustered_points(50_000, rng=1)

def count(_):
    return int(fa.pair_counts(points, [0, 20], workers=3).counts[0])

before = count(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(count, range(4)).get(100) == [before] * 4, before > 0)
"""
    assert python(program).split() == ["True", "True"]


# Each job would run for minutes or hours, and is stopped once it reports that it has begun.
ENDLESS = {
    "bootstrap": "fa.bootstrap(rng.random(10**5), n_resamples=10**7, workers=2)",
    "pair_counts": "fa.pair_counts(rng.random((10**6, 2)), np.linspace(0, 1, 2000), workers=2)",
    "lomb_scargle": "fa.lomb_scargle(*rng.random((2, 10**5)), frequency=rng.random(10**6))",
}


@posix_only
@pytest.mark.parametrize("job", ENDLESS)
def test_ctrl_c_ends_a_long_job(job):
    program = f"""
import signal
import numpy as np
import fastastro as fa

signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)
with fa.report_progress(lambda stage, done, total: done < total and print(stage, flush=True)):
    {ENDLESS[job]}
"""
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            assert process.stdout.readline()
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert err.rstrip().endswith(b"KeyboardInterrupt")
