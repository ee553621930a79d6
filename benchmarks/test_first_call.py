"""A new process's first call of each hot path: with an empty kernel cache, and then a full one."""

import os
import subprocess
import sys

import pytest

from benchmarks.hot_paths import HOT_PATHS
from benchmarks.timing import timed

START = "import fastastro as fa, numpy as np; x, y = np.random.default_rng(0).random((2, 1000)); "
CALLS = {
    call.partition("(")[0]: (path.name, call) for path in HOT_PATHS for call in path.first_calls
}


@pytest.mark.quick
@pytest.mark.parametrize("function", CALLS)
def test_first_call(function, tmp_path, record_property):
    path, call = CALLS[function]
    variables = {**os.environ, "FASTASTRO_CACHE_DIR": str(tmp_path)}

    def run():
        subprocess.run([sys.executable, "-c", START + call], env=variables, check=True)
        return {file: file.stat().st_mtime for file in tmp_path.iterdir()}

    (first, saved), (later, found) = timed(run), timed(run)
    record_property(
        "first call", {"path": path, "function": function, "first": first, "later": later}
    )
    assert saved == found != {}
