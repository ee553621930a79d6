"""The drop-ins for pair counts and Ripley's K."""

from functools import partial
from importlib import import_module

import numpy as np

import fastastro as fa
from benchmarks.drop_in import Races
from benchmarks.workloads.ripley import isotropic_k
from benchmarks.workloads.sky import SKY_EDGES, count_on_sky
from benchmarks.workloads.spatial import (
    LONG_EDGES,
    SHORT_EDGES,
    SIDE,
    count_by_mu,
    count_in_box,
)
from fastastro._core.parallel import thread_count
from fastastro.compat import corrfunc
from fastastro.compat.astropy import RipleysKEstimator
from fastastro.compat.scipy import KDTree

EDGES = np.geomspace(0.02, 0.45, 21)
UNIT_SQUARE = {"area": 1, "x_min": 0, "x_max": 1, "y_min": 0, "y_max": 1}


def cube(n):
    return np.random.default_rng(1).random((n, 3))


def axes(points):
    return [np.ascontiguousarray(axis) for axis in points.T]


def few_neighbors(r, n):
    import scipy.spatial

    trees = KDTree(cube(n)), scipy.spatial.KDTree(cube(n))
    return tuple(partial(tree.count_neighbors, tree, r) for tree in trees)


def many_neighbors(edges, inputs):
    tree = KDTree(inputs["points"], boxsize=SIDE)
    return (
        lambda: tree.count_neighbors(tree, edges, cumulative=False)[1:],
        lambda: 2 * count_in_box(edges, inputs).counts,
    )


def few_in_box(n):
    from Corrfunc.theory import DD

    given = (1, 1, EDGES, *axes(cube(n)))
    return tuple(lambda f=f: f(*given, boxsize=1.0)["npairs"] for f in (corrfunc.DD, DD))


def many_in_box(edges, inputs):
    given = (1, thread_count(None), edges, *axes(inputs["points"]))
    return (
        lambda: corrfunc.DD(*given, boxsize=SIDE)["npairs"][1:],
        lambda: 2 * count_in_box(edges, inputs).counts[1:],
    )


def few_correlated(n):
    from Corrfunc.theory import xi

    given = (1.0, 1, EDGES, *axes(cube(n)))
    return tuple(lambda f=f: f(*given)["xi"] for f in (corrfunc.xi, xi))


def many_correlated(inputs):
    given = (SIDE, thread_count(None), SHORT_EDGES, *axes(inputs["points"]))
    return (
        lambda: corrfunc.xi(*given)["xi"],
        lambda: fa.two_point(inputs["points"], SHORT_EDGES, boxsize=SIDE).xi,
    )


def few_on_sky(n):
    from Corrfunc.mocks import DDtheta_mocks

    given = (1, 1, EDGES, *axes(cube(n))[:2])
    return tuple(lambda f=f: f(*given)["npairs"] for f in (corrfunc.DDtheta_mocks, DDtheta_mocks))


def many_on_sky(inputs):
    given = (1, thread_count(None), SKY_EDGES, inputs["ra"], inputs["dec"])
    return lambda: corrfunc.DDtheta_mocks(*given)["npairs"], lambda: 2 * count_on_sky(inputs).counts


def both_counts(package, name, *given, **options):
    functions = (getattr(each, name) for each in (corrfunc, import_module(f"Corrfunc.{package}")))
    return tuple(lambda f=f: f(*given, **options)["npairs"] for f in functions)


def few_by_mu(n):
    return both_counts("theory", "DDsmu", 1, 1, EDGES, 1.0, 10, *axes(cube(n)), boxsize=1.0)


def few_by_pi(n):
    given = (1, 1, 20.0, 100 * EDGES, *axes(100 * cube(n)))
    return both_counts("theory", "DDrppi", *given, boxsize=100.0)


def few_projected(n):
    return both_counts("theory", "wp", 1.0, 0.2, 1, EDGES, *axes(cube(n)))


def few_in_cone(name, bins, comoving, n):
    ra, dec, depth = axes(cube(n) * [20, 20, 100] + [0, 0, 250])
    given = (1, 1, 1, *bins, 100 * EDGES, ra, dec, depth if comoving else 100 * depth)
    return both_counts("mocks", name, *given, is_comoving_dist=comoving)


def many_by_mu(inputs):
    given = (1, thread_count(None), LONG_EDGES, 1.0, 100, *axes(inputs["points"]))
    options = {"weights1": inputs["weights"], "boxsize": SIDE, "weight_type": "pair_product"}
    return (
        lambda: corrfunc.DDsmu(*given, **options)["npairs"][1:],
        lambda: 2 * count_by_mu(inputs).counts.ravel()[1:],
    )


def few_in_square(mode, n):
    import astropy.stats

    points, radii = cube(n)[:, :2].copy(), np.linspace(0, 0.25, 20)
    if mode == "ripley":  # astropy weighs by one circle of a pair, so keep all circles whole
        points = 0.25 + points / 2
    classes = RipleysKEstimator, astropy.stats.RipleysKEstimator
    return tuple(partial(each(**UNIT_SQUARE), points, radii, mode) for each in classes)


def many_in_square(inputs):
    estimator = RipleysKEstimator(**UNIT_SQUARE)
    return (
        lambda: estimator(inputs["points"], inputs["radii"], mode="ripley"),
        lambda: isotropic_k(inputs).k,
    )


def in_boxes(calls):
    return {"P1": partial(calls, SHORT_EDGES), "P2": partial(calls, LONG_EDGES)}


RACES = [
    Races("count_neighbors", partial(few_neighbors, EDGES), in_boxes(many_neighbors)),
    Races("count_neighbors(r=0.1)", partial(few_neighbors, 0.1)),
    Races("DD", few_in_box, in_boxes(many_in_box)),
    Races("xi", few_correlated, {"P1": many_correlated}),
    Races("DDtheta_mocks", few_on_sky, {"P3": many_on_sky}),
    Races("DDsmu", few_by_mu, {"P5": many_by_mu}),
    Races("DDrppi", few_by_pi),
    Races("wp", few_projected),
    Races("DDsmu_mocks", partial(few_in_cone, "DDsmu_mocks", (1.0, 10), True)),
    Races("DDrppi_mocks", partial(few_in_cone, "DDrppi_mocks", (20.0,), True)),
    # Corrfunc's table of distances moves a few pairs across an edge.
    Races("DDsmu_mocks(cz)", partial(few_in_cone, "DDsmu_mocks", (1.0, 10), False), rtol=1e-3),
    Races("RipleysKEstimator(ripley)", partial(few_in_square, "ripley"), {"P4": many_in_square}),
    *(
        Races(f"RipleysKEstimator({mode})", partial(few_in_square, mode))
        for mode in ("none", "translation", "ohser", "var-width")
    ),
]
