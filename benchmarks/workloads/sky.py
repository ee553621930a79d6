"""Pair counts of a million points on the sky."""

from functools import partial

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload
from benchmarks.workloads.spatial import near_ordered_pairs, scipy_count
from fastastro._core.parallel import thread_count
from fastastro._core.sphere import chord, unit_vectors

SKY_EDGES = np.geomspace(0.01, 1, 21)
SKY_GRID = {"max_cells_per_dim": 200}  # Corrfunc's quickest
# The slow peers take a corner of the field, whose edges spare them a few pairs.
CORNER_RA, CORNER_SINE = 20, 0.15
CORNER = CORNER_RA / 60 * CORNER_SINE / 0.5


def sky(scale):
    rng, n = np.random.default_rng(1), scale * 10**6
    return {"ra": rng.uniform(0, 60, n), "dec": np.degrees(np.arcsin(rng.uniform(0, 0.5, n)))}


def count_on_sky(inputs):
    return fa.angular_pair_counts(inputs["ra"], inputs["dec"], SKY_EDGES)


def correlate_on_sky(patches, inputs):
    """The first tenth of the points are the data, and the rest their randoms."""
    (ra, random_ra), (dec, random_dec) = (
        np.split(inputs[name], [len(inputs[name]) // 10]) for name in ("ra", "dec")
    )
    randoms = {"random_ra": random_ra, "random_dec": random_dec}
    return fa.angular_two_point(ra, dec, SKY_EDGES, **randoms, patches=patches)


def corrfunc_on_sky(settings, inputs):
    from Corrfunc.mocks import DDtheta_mocks

    ra, dec, threads = inputs["ra"], inputs["dec"], thread_count(None)
    return lambda: DDtheta_mocks(1, threads, SKY_EDGES, ra, dec, **settings)["npairs"]


def same_correlation(ours, theirs):
    assert_allclose(1 + ours.xi, 1 + theirs.xi, rtol=1e-12)


def with_treecorr(settings, inputs):
    from treecorr import Catalog, NNCorrelation

    def count():
        pairs = NNCorrelation(min_sep=0.01, max_sep=1, nbins=20, sep_units="deg", **settings)
        catalog = Catalog(**inputs, ra_units="deg", dec_units="deg")
        pairs.process(catalog, num_threads=thread_count(None))
        return pairs.npairs

    return count


def with_nugundam(inputs):
    import nugundam

    settings = nugundam.AngularAutoCountsConfig(
        binning=nugundam.AngularBinning.from_limits(20, 0.01, 1),
        grid=nugundam.AngularGridSpec(autogrid=False, mxh1=300, mxh2=600),
        weights=nugundam.WeightSpec("unweighted"),
        progress=nugundam.ProgressSpec(enabled=False),
        nthreads=thread_count(None),
    )
    return lambda: nugundam.ang_auto_counts(inputs, settings).dd


def in_corner(name, prepare, rtol, note):
    """A peer that counts a corner of the field, where its counts must match ours."""

    def prepare_corner(inputs):
        rows = (inputs["ra"] < CORNER_RA) & (np.sin(np.radians(inputs["dec"])) < CORNER_SINE)
        corner = {name: column[rows] for name, column in inputs.items()}
        count = prepare(corner)
        return lambda: (corner, count())

    def agree(_, theirs):
        assert_allclose(count_on_sky(theirs[0]).counts, theirs[1], rtol=rtol)

    return Peer(name, prepare_corner, agree, share=CORNER, note=note)


PEERS = (
    Peer(
        "scipy",
        lambda inputs: scipy_count(unit_vectors(**inputs), chord(SKY_EDGES), share=0.2),
        partial(near_ordered_pairs, 0.05),
        share=0.2,
    ),
    Peer(
        "corrfunc",
        partial(corrfunc_on_sky, SKY_GRID),
        partial(near_ordered_pairs, 1e-6),
        target=4,
        note="The quickest cell limit that was found. Counts agree to 1e-6, since it bins cosines",
    ),
    in_corner(
        "treecorr (approximate)",
        partial(with_treecorr, {}),
        0.02,
        "Its default bin_slop. Counts agree to 2%",
    ),
    in_corner(
        "treecorr (exact)",
        partial(with_treecorr, {"bin_slop": 0, "angle_slop": 1e9}),
        1e-3,
        "bin_slop=0, and no limit on angles. Counts agree to 1e-3, since it bins chords",
    ),
    in_corner("nugundam", with_nugundam, 0, "The quickest grid that was found. Counts are equal"),
)

WORKLOADS = [
    Workload(
        "P3",
        "Pairs of 10⁶ uniform points in 60° by 30° of sky, 20 log bins from 0.01° to 1°",
        sky,
        count_on_sky,
        PEERS,
    ),
    Workload(
        "P6",
        "w(θ) of P3's points as data and randoms, with k-means patches and a jackknife of 64",
        sky,
        partial(correlate_on_sky, 64),
        (
            Peer(
                "fastastro (no patches)",
                lambda inputs: partial(correlate_on_sky, None, inputs),
                same_correlation,
                1 / 1.5,
            ),
        ),
    ),
]
