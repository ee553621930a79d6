"""The same partitions on a real scheduler and worker processes."""

import os
import signal

import pytest

import fastastro as fa
from tests.catalog.batch.mock import GRID, assert_same, contents

pytestmark = pytest.mark.usefixtures("in_pieces")


@pytest.mark.parametrize(
    ("job", "options"),
    [
        ("find_periods", GRID),
        ("bootstrap", {"columns": "mag", "group": "id", "statistic": "median", "rng": 1}),
        ("kaplan_meier", {"column": "mag", "group": "id"}),
    ],
)
def test_a_cluster_writes_the_same_bytes(survey, tmp_path, client, job, options):
    function = getattr(fa.catalog, job)
    function(survey.path, tmp_path / "local", **options)
    function(survey.path, tmp_path / "dask", **options, client=client)
    assert contents(tmp_path / "dask") == contents(tmp_path / "local")


def test_the_workers_do_the_work(survey, client):
    options = {"columns": "mag", "group": "id", "n_resamples": 2, "method": "percentile"}
    run = fa.catalog.bootstrap(
        survey.path, **options, statistic=lambda _: os.getpid(), client=client
    )
    assert set(run.to_table()["estimate"]) <= set(client.run(os.getpid).values())


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_worker_killed_in_mid_run_loses_nothing(survey, tmp_path, own_cluster, in_pieces):
    in_pieces(partition_rows=60)
    pids, killed = list(own_cluster.run(os.getpid).values()), []

    def kill(stage, done, total):
        if stage == "Resampling rows" and done > total / 5 and not killed:
            os.kill(pids[0], signal.SIGKILL)
            killed.append(done / total)

    options = {"columns": "mag", "group": "id", "rng": 1}
    with fa.report_progress(kill):
        run = fa.catalog.bootstrap(survey.path, tmp_path / "out", **options, client=own_cluster)
    assert killed[0] < 0.5
    expected = fa.bootstrap(survey.rows["mag"], groups=survey.rows["id"], rng=1)
    assert_same(run.to_table(), expected.to_table())
