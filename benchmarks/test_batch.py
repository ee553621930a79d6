"""A million light curves, from a folder of Parquet files to a folder of periods.

``FASTASTRO_CURVES`` sets another size. Only the full one is long enough to make up for the two
seconds of starting a process, and it needs 7 GB in the temporary folder.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import fastastro as fa

N_CURVES = int(float(os.environ.get("FASTASTRO_CURVES", 1e6)))
N_FILES, CURVES_A_BLOCK = 20, min(N_CURVES // 10, 10_000)
MIN_PERIOD, MAX_PERIOD, N_FREQUENCIES = 0.5, 20.0, 10_000
FREQUENCY = np.linspace(1 / MAX_PERIOD, 1 / MIN_PERIOD, N_FREQUENCIES)
# The child tells its own peak, since getrusage's is inherited from the parent process.
COMMAND = """
import sys
from fastastro.cli import main
status = main(sys.argv[1:])
print(open("/proc/self/status").read())
sys.exit(status)
"""


def blocks(n_curves):
    """Tables of whole curves. The ids are spread over 63 bits, as a survey's are."""
    for start in range(0, n_curves, CURVES_A_BLOCK):
        stars = fa.simulate.light_curves(
            min(CURVES_A_BLOCK, n_curves - start),
            epochs=(80, 120),
            baseline=1000,
            periods=(MIN_PERIOD, MAX_PERIOD),
            rng=start,
        )
        ids = (stars.ids + start) * 0x5851F42D4C957F2D & (2**63 - 1)
        yield pa.table({"id": ids, "mjd": stars.t, "mag": stars.y, "magerr": stars.dy})


def write_survey(n_curves, folder):
    """Each row goes to a random file, so that every file has a few rows of every curve."""
    folder.mkdir()
    rng, schema = np.random.default_rng(0), next(blocks(1)).schema
    with ExitStack() as stack:
        files = [folder / f"night{k:02}.parquet" for k in range(N_FILES)]
        writers = [stack.enter_context(parquet.ParquetWriter(file, schema)) for file in files]
        for block in blocks(n_curves):
            for writer, rows in zip(writers, np.array_split(rng.permutation(len(block)), N_FILES)):
                writer.write_table(block.take(rows))


@pytest.fixture(scope="module")
def surveys(tmp_path_factory):
    """The folders of a tenth of the curves and of all, by their number."""
    root = tmp_path_factory.mktemp("surveys")
    folders = {n: root / str(n) for n in (N_CURVES // 10, N_CURVES)}
    for n_curves, folder in folders.items():
        write_survey(n_curves, folder)
    yield folders
    shutil.rmtree(root)


def in_memory(folder, refine):
    """The seconds that `find_periods` takes on arrays, at its best: sorted by id, and compiled."""
    rows = pa.concat_tables(map(parquet.read_table, sorted(folder.iterdir()))).sort_by("id")
    columns = [np.array(column) for column in rows.columns]
    fa.find_periods(*(column[:1000] for column in columns), frequency=FREQUENCY, refine=refine)
    start = time.perf_counter()
    result = fa.find_periods(*columns, frequency=FREQUENCY, refine=refine)
    return time.perf_counter() - start, result


def end_to_end(folder, output, refine):
    """The seconds and the peak bytes of a new process, and its results."""
    arguments = [
        *("periods", folder, "-o", output, "--refine" if refine else "--no-refine"),
        *("--min-period", MIN_PERIOD, "--max-period", MAX_PERIOD, "--n-frequencies", N_FREQUENCIES),
    ]
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", COMMAND, *map(str, arguments)])
    seconds = time.perf_counter() - start
    results = pd.read_parquet(output, columns=["id", "period"]).set_index("id")
    shutil.rmtree(output)
    return seconds, 1024 * int(re.search(rb"VmHWM:\s*(\d+) kB", printed)[1]), results


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="memory is read from Linux's /proc")
@pytest.mark.parametrize("refine", [False, True], ids=["unrefined", "refined"])
def test_survey(surveys, refine, tmp_path, record_property):
    tenth, whole = surveys
    seconds, expected = in_memory(surveys[tenth], refine)
    ideal, rates, peaks = tenth / seconds, {}, {}
    for n_curves, folder in surveys.items():
        seconds, peaks[n_curves], results = end_to_end(folder, tmp_path / "periods", refine)
        rates[n_curves] = n_curves / seconds
        row = {
            "Curves": f"{n_curves:,}",
            "Refined": "yes" if refine else "no",
            "Time": f"{seconds:.1f} s",
            "Curves a second": f"{rates[n_curves]:,.0f}",
            "In memory": f"{ideal:,.0f}",
            "Share": f"{rates[n_curves] / ideal:.0%}",
            "Peak, MB": f"{peaks[n_curves] / 1e6:,.0f}",
        }
        record_property("batch", row)
        assert len(results) == n_curves
        np.testing.assert_array_equal(results["period"][expected.id], expected.period)
    assert max(peaks.values()) < 2e9
    assert rates[whole] >= 0.85 * rates[tenth]
    assert rates[whole] >= 0.7 * ideal
