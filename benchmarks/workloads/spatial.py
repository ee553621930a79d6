"""Pair counts of a million points in a periodic box."""

from functools import partial

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from benchmarks.workload import Peer, Workload
from fastastro._core.parallel import thread_count

SIDE = 1000.0
SHORT_EDGES = np.geomspace(0.1, 25, 21)
LONG_EDGES = np.linspace(0, 100, 21)
MU_EDGES = np.linspace(0, 1, 101)

# Corrfunc's quickest settings among its bin refine factors and cell limits.
SHORT_GRID = {"max_cells_per_dim": 30}
LONG_GRID = {"xbin_refine_factor": 3, "ybin_refine_factor": 3}
MU_GRID = {"xbin_refine_factor": 3, "ybin_refine_factor": 3}
CORRFUNC = "The quickest refine factors and cell limits that were found. Counts are equal"


def box(scale):
    return {"points": fa.simulate.clustered_points(scale * 10**6, width=3, boxsize=SIDE, rng=1)}


def weighted_box(scale):
    return box(scale) | {"weights": np.random.default_rng(2).uniform(0.5, 1.5, scale * 10**6)}


def count_in_box(edges, inputs):
    return fa.pair_counts(inputs["points"], edges, boxsize=SIDE)


def count_by_mu(inputs):
    options = {"mu_edges": MU_EDGES, "line_of_sight": "z", "boxsize": SIDE}
    return fa.redshift_space_pair_counts(edges=LONG_EDGES, **inputs, **options)


def corrfunc_by_mu(inputs):
    from Corrfunc.theory import DDsmu

    given = (1, thread_count(None), LONG_EDGES, 1.0, 100, *inputs["points"].T.copy())
    options = {"boxsize": SIDE, "weight_type": "pair_product", **MU_GRID}
    return lambda: DDsmu(*given, inputs["weights"], **options)


def corrfunc_in_box(edges, settings, inputs):
    from Corrfunc.theory import DD

    x, y, z = map(np.ascontiguousarray, inputs["points"].T)
    threads = thread_count(None)

    def count():
        ordered = DD(1, threads, edges, x, y, z, periodic=True, boxsize=SIDE, **settings)["npairs"]
        ordered[0] -= len(x) * (edges[0] == 0)  # it pairs each point with itself
        return ordered

    return count


def scipy_count(points, edges, boxsize=None, share=1.0):
    """Ordered pairs of which the first point lies in a slab that holds a ``share`` of them all."""
    from scipy.spatial import cKDTree

    build = partial(cKDTree, boxsize=boxsize)
    slab = points[points[:, 1] <= np.quantile(points[:, 1], share)]
    # Only a whole job includes building the tree, whose time must not be scaled up.
    whole = None if share == 1 else build(points)

    def count():
        tree = build(slab)
        return tree.count_neighbors(whole or tree, edges, cumulative=False)[1:] / share

    return count


def equal_to_ordered_pairs(ours, theirs):
    assert_array_equal(2 * ours.counts, theirs)


def near_ordered_pairs(rtol, ours, theirs):
    assert_allclose(2 * ours.counts, theirs, rtol=rtol)


def equal_to_records(ours, theirs):
    """Corrfunc's first bin also holds each point's pair with itself, with no weight."""
    assert_array_equal(2 * ours.counts.ravel()[1:], theirs["npairs"][1:])
    assert_allclose(2 * ours.weighted.ravel(), theirs["npairs"] * theirs["weightavg"], rtol=1e-9)


WORKLOADS = [
    Workload(
        "P1",
        "Pairs of 10⁶ clustered points (σ 3) in a periodic box, 20 log bins from 0.1 to 25",
        box,
        partial(count_in_box, SHORT_EDGES),
        (
            Peer(
                "scipy",
                lambda inputs: scipy_count(inputs["points"], SHORT_EDGES, SIDE),
                equal_to_ordered_pairs,
            ),
            Peer(
                "corrfunc",
                partial(corrfunc_in_box, SHORT_EDGES, SHORT_GRID),
                equal_to_ordered_pairs,
                2,
                note=CORRFUNC,
            ),
        ),
    ),
    Workload(
        "P2",
        "Pairs of 10⁶ clustered points (σ 3) in a periodic box, 20 linear bins to 100",
        box,
        partial(count_in_box, LONG_EDGES),
        (
            Peer(
                "scipy",
                lambda inputs: scipy_count(inputs["points"], LONG_EDGES, SIDE, 0.03),
                partial(near_ordered_pairs, 0.1),
                share=0.03,
            ),
            Peer(
                "corrfunc",
                partial(corrfunc_in_box, LONG_EDGES, LONG_GRID),
                equal_to_ordered_pairs,
                5,
                note=CORRFUNC,
            ),
        ),
    ),
    Workload(
        "P5",
        "P2 weighted, in 20 bins of s by 100 of μ",
        weighted_box,
        count_by_mu,
        (Peer("corrfunc", corrfunc_by_mu, equal_to_records, 2.5, note=CORRFUNC),),
    ),
]
