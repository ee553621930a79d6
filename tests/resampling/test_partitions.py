"""A bootstrap keeps its bits on a Dask cluster, and when a catalog is cut into partitions."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import astropy.units as u
import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastastro as fa
from fastastro._core.parallel import report_progress
from fastastro.resampling import on_cluster
from tests.naive import resampling as naive

X = np.random.default_rng(0).lognormal(size=3000)
Y = X + np.random.default_rng(1).lognormal(size=3000)
LABELS = np.random.default_rng(2).geometric(0.2, 3000)


def columns(result, rows=()):
    named = [result.estimate, result.standard_error, *result.interval]
    return [
        np.asarray(each)[rows] for each in (*named, result.n, result.n_undefined, result.status)
    ]


def assert_same_on(client, *arguments, **options):
    local = fa.bootstrap(*arguments, rng=1, **options)
    remote = fa.bootstrap(*arguments, rng=1, client=client, **options)
    np.testing.assert_equal(columns(remote), columns(local))
    assert_array_equal(remote.distribution, local.distribution)
    return remote


@pytest.fixture
def small_tasks(monkeypatch):
    """Cut the work as if it were a thousand times as large."""
    monkeypatch.setattr(on_cluster, "_LEAST_TASK", 1 << 17)
    monkeypatch.setattr(on_cluster, "_MOST_TASK", 1 << 18)
    monkeypatch.setattr(on_cluster, "_FEWEST_TASKS", 1)


@pytest.mark.parametrize("groups", [None, LABELS], ids=["one", "groups"])
@pytest.mark.parametrize(
    ("data", "statistic"),
    [(X, "mean"), (X, "median"), (X, "nmad"), ((X, Y), "spearman"), ((X, Y), "mean_difference")],
)
def test_built_in_statistics(client, small_tasks, data, statistic, groups):
    n_resamples = 9999 if statistic == "median" else 299
    assert_same_on(client, data, statistic, groups=groups, n_resamples=n_resamples)


def test_a_group_that_holds_most_rows_has_its_resamples_shared_out(client, small_tasks):
    totals = set()
    with report_progress(lambda stage, done, total: totals.add(total)):
        assert_same_on(client, X, groups=np.minimum(np.arange(3000) // 10, 3), n_resamples=499)
    assert totals == {1}  # one task of small groups, and one large group


@pytest.mark.parametrize("groups", [None, LABELS % 3], ids=["one", "groups"])
def test_functions_keep_their_units(client, groups):
    def ratio(x, y):
        return x.mean() / y.std()

    data = (X * u.km, Y * u.s)
    result = assert_same_on(client, data, ratio, groups=groups, n_resamples=50, paired=False)
    assert result.interval[0].unit == u.km / u.s


def test_a_compiled_function(client):
    assert_same_on(client, X, numba.njit(lambda x: x[0] + x[-1]), n_resamples=99)


def test_bad_groups_get_their_status(client):
    def picky(x):
        if len(x) == 2:
            raise ValueError
        return x.mean()

    values, groups = [1, 2, 3, np.nan, 5, 6, 7, 8, 9], [1, 1, 2, 3, 3, 4, 4, 4, 4]
    result = assert_same_on(client, values * u.m, picky, groups=groups, n_resamples=20)
    assert (result.status == "ok").tolist() == [False, False, False, True]
    assert result.estimate[3] == 7.5 * u.m
    assert assert_same_on(client, [1, 2], groups=[1, 2]).n.tolist() == [1, 1]


def test_a_function_runs_on_the_workers(client):
    result = fa.bootstrap(X[:9], lambda x: os.getpid(), n_resamples=200, client=client)
    assert set(result.distribution) <= set(client.run(os.getpid).values())


def test_a_short_job_is_one_task_and_a_long_one_a_few(client):
    def tasks(n_resamples):
        totals = []
        with report_progress(lambda stage, done, total: totals.append(total)):
            fa.bootstrap(X, n_resamples=n_resamples, client=client)
        return totals[-1]

    assert (tasks(9999), tasks(99_999)) == (1, 5)


def test_the_threads_of_a_worker_take_turns_at_python_code():
    inside, most = set(), []

    def mean(x):
        inside.add(threading.get_ident())
        time.sleep(1e-4)
        most.append(len(inside))
        inside.clear()
        return x.mean()

    def on_threads(client, task, chunks, shared, stage):
        return pool.map(task, [shared] * len(chunks), chunks)

    with ThreadPoolExecutor(4) as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(on_cluster, "run_on_cluster", on_threads)
        pool.nthreads = lambda: {"worker": 4}
        fa.bootstrap(X[:9], mean, n_resamples=99, client=pool)
    assert set(most) == {1}


def test_what_is_no_client_is_named():
    with pytest.raises(fa.InputError, match="client must be"):
        fa.bootstrap(X, client="scheduler")


@pytest.mark.parametrize("name", [*naive.STATISTICS, np.ptp])
def test_a_group_ignores_the_others_and_the_type_of_its_label(name):
    x, y, labels = X[:200].copy(), Y[:200], LABELS[:200] % 7 + 2**31 - 10
    x[labels == labels[0]] = 0.1  # no correlation
    x[labels == labels[0] + 1] *= 1e200  # rescaled
    x[labels == labels[0] - 1] = x[labels == labels[0] - 1].astype(np.float32)
    data = (x, y) if name in naive.OF_PAIRS | naive.OF_TWO else (x,)
    options = {"n_resamples": 99, "rng": 1, "q": 0.2 if name == "quantile" else None}
    whole = fa.bootstrap(data, name, groups=labels, **options)
    for dtype, some in [(np.int32, [0]), (np.uint64, [1, 4]), (">i8", [2, 3, 5]), (np.int32, [6])]:
        rows = np.flatnonzero(np.isin(labels, whole.group[some]))[::-1]
        part = tuple(column[rows] for column in data)
        result = fa.bootstrap(part, name, groups=labels[rows].astype(dtype), **options)
        np.testing.assert_equal(columns(result), columns(whole, some))


def test_two_samples_may_label_their_rows_with_different_integers():
    def errors(x_type, y_type):
        big = 2**62 + LABELS % 3  # beyond what float64 tells apart
        groups = (big.astype(x_type), big.astype(y_type))
        return fa.bootstrap((X, Y), "mean_difference", groups=groups, rng=1).standard_error

    assert_array_equal(errors(np.int64, np.uint64), errors(np.int64, np.int64))


@pytest.mark.parametrize("n_resamples", [10**8 + 1, 1e12, 10**400, np.inf])
def test_too_many_resamples_are_refused_before_the_data_are_read(n_resamples):
    with pytest.raises(fa.InputError, match="n_resamples must be"):
        fa.bootstrap("unread", groups="unread", n_resamples=n_resamples)
    with pytest.raises(fa.InputError, match="n_resamples must be"):
        fa.permutation_test("unread", "unread", n_resamples=n_resamples)


def test_a_method_that_cannot_use_the_cluster_says_so(client):
    with pytest.raises(fa.InputError, match="client serves only"):
        fa.bootstrap(np.arange(9), method="bayesian", client=client)
