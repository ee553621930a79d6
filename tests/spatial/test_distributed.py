"""Pair counts on a real Dask cluster."""

import os
import signal

import cloudpickle
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastastro as fa

_rng = np.random.default_rng(1)
POINTS = fa.simulate.clustered_points(40_000, width=1, boxsize=60, rng=_rng)
RANDOMS = _rng.uniform(0, 60, (50_000, 3))
WEIGHTS, RANDOM_WEIGHTS = _rng.lognormal(0, 3, 40_000), _rng.lognormal(0, 3, 50_000)
EDGES = np.geomspace(0.1, 4, 9)

CALLS = {
    "plain": lambda **how: fa.pair_counts(POINTS, EDGES, boxsize=60, **how),
    "weighted": lambda **how: fa.pair_counts(POINTS, EDGES, weights=WEIGHTS, **how),
    "cross": lambda **how: fa.pair_counts(POINTS, EDGES, others=RANDOMS, weights=WEIGHTS, **how),
    "sky": lambda **how: fa.angular_pair_counts(*POINTS.T[:2], EDGES / 4, weights=WEIGHTS, **how),
    "periodic xi": lambda **how: fa.two_point(POINTS, EDGES, boxsize=60, weights=WEIGHTS, **how),
    "xi": lambda **how: fa.two_point(
        POINTS, EDGES, randoms=RANDOMS, weights=WEIGHTS, random_weights=RANDOM_WEIGHTS, **how
    ),
    "w": lambda **how: fa.angular_two_point(
        *POINTS.T[:2], EDGES / 4, random_ra=RANDOMS[:, 0], random_dec=RANDOMS[:, 1], **how
    ),
    "rp, pi": lambda **how: fa.redshift_space_pair_counts(
        POINTS, EDGES, pi_edges=EDGES, line_of_sight="x", weights=WEIGHTS, boxsize=60, **how
    ),
    "s, mu in patches": lambda **how: fa.redshift_space_two_point(
        POINTS[:9000],
        EDGES,
        mu_edges=[0, 0.5, 1],
        line_of_sight="midpoint",
        randoms=RANDOMS,
        random_weights=RANDOM_WEIGHTS,
        patches=8,
        random_splits=2,
        mean_separation=True,
        **how,
    ),
    "means": lambda **how: fa.pair_counts(POINTS, EDGES, mean_separation=True, **how),
    "within": lambda **how: fa.pairs_within(POINTS, EDGES, weights=WEIGHTS, **how),
    "few": lambda **how: fa.pair_counts(POINTS[:99], EDGES, weights=WEIGHTS[:99], **how),
    "empty": lambda **how: fa.pair_counts(POINTS[:0], EDGES, others=RANDOMS, **how),
}


@pytest.fixture
def short_tasks(monkeypatch):
    monkeypatch.setattr("fastastro.spatial.sharing._MEETINGS_A_TASK", 5_000)


def assert_same_bits(got, expected):
    for name, column in expected.to_table().columns.items():
        assert_array_equal(got.to_table()[name], column, err_msg=name)


@pytest.mark.parametrize("name", CALLS)
def test_a_cluster_gives_the_local_bits(name, client, short_tasks):
    assert_same_bits(CALLS[name](client=client), CALLS[name]())


def test_blocks_that_take_several_rounds_give_the_local_bits(client):
    options = {"points": POINTS[:4200], "weights": WEIGHTS[:4200], "others": RANDOMS}
    options["edges"] = np.linspace(0, 110, 12)
    assert_same_bits(fa.pair_counts(**options, client=client), fa.pair_counts(**options))


@pytest.mark.parametrize(("reach", "fewest", "most"), [(0.5, 1, 1), (25, 2, 6)])
def test_tasks_are_worth_sending(reach, fewest, most, client):
    reports = []
    with fa.report_progress(lambda *report: reports.append(report)):
        fa.pair_counts(RANDOMS, np.linspace(0, reach, 9), boxsize=60, client=client)
    _, done, n_tasks = reports[-1]
    assert fewest <= done == n_tasks <= most


def test_each_tree_is_sent_once(client, short_tasks, monkeypatch):
    sizes, submit = [], client.submit

    def measured(*given, **options):
        sizes.append(len(cloudpickle.dumps(given)))
        return submit(*given, **options)

    monkeypatch.setattr(client, "submit", measured)
    fa.two_point(POINTS, EDGES, randoms=RANDOMS, client=client)
    assert len(sizes) > 20
    assert 32 < sum(sizes) / (len(POINTS) + len(RANDOMS)) < 45


def test_a_worker_killed_in_mid_run_changes_nothing(own_cluster, short_tasks):
    victims = list(own_cluster.run(os.getpid).values())[:1]

    def kill(stage, done, total):
        if victims and done >= 2:
            assert total > 20
            os.kill(victims.pop(), signal.SIGKILL)

    with fa.report_progress(kill):
        result = CALLS["xi"](client=own_cluster)
    assert not victims
    assert_same_bits(result, CALLS["xi"]())


def test_too_many_bins_are_refused_before_anything_is_sent(client, monkeypatch):
    monkeypatch.setattr(client, "submit", None)
    with pytest.raises(fa.InputError, match="edges must be a list of 2 to 10,001"):
        fa.pair_counts(POINTS, np.arange(10_002), client=client)


@pytest.mark.parametrize("name", CALLS)
def test_an_address_is_not_a_client(name):
    with pytest.raises(fa.InputError, match="client must be"):
        CALLS[name](client="my-scheduler")
