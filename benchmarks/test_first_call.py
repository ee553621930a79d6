"""A new process's first call of each hot path: with an empty kernel cache, and then a full one."""

import os
import subprocess
import sys
import time

import pytest

START = "import fastastro as fa, numpy as np; x, y = np.random.default_rng(0).random((2, 1000)); "
CALLS = {
    "bootstrap": "fa.bootstrap(x)",
    "lomb_scargle": "fa.lomb_scargle(x, y)",
    "find_periods": "fa.find_periods(np.zeros(1000, int), x, y)",
    "pair_counts": "fa.pair_counts(np.c_[x, y], [0, 0.1])",
    "ripley_k": "fa.ripley_k(np.c_[x, y], [0.1], window=((0, 1), (0, 1)))",
    "dbscan": "fa.dbscan(np.c_[x, y], 0.03)",
    "kde": "fa.kde(x).pdf(y)",
    "kaplan_meier": "fa.kaplan_meier(x, upper_limit=y < 0.3)",
}


@pytest.mark.parametrize("name", CALLS)
def test_first_call(name, tmp_path, record_property):
    def seconds():
        start, variables = time.perf_counter(), {**os.environ, "FASTASTRO_CACHE_DIR": str(tmp_path)}
        subprocess.run([sys.executable, "-c", START + CALLS[name]], env=variables, check=True)
        return time.perf_counter() - start, {
            path: path.stat().st_mtime for path in tmp_path.iterdir()
        }

    (first, saved), (later, found) = seconds(), seconds()
    record_property(
        "row", {"": f"`{name}`", "First ever": f"{first:.1f} s", "Later": f"{later:.1f} s"}
    )
    assert saved == found != {}
