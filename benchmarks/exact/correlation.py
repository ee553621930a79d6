"""Redshift-space counts and jackknife errors, by brute force."""

import numpy as np
from scipy.spatial.distance import cdist

import fastastro as fa
from benchmarks.exact.spatial import corner
from benchmarks.workload import Error, relative_error
from benchmarks.workloads.sky import SKY_EDGES
from benchmarks.workloads.spatial import LONG_EDGES, MU_EDGES, SIDE
from fastastro._core.sphere import chord, unit_vectors
from tests.naive import spatial

IN_BOX, ON_SKY, N_PATCHES = 2000, 4000, 64


def by_mu(inputs, run):
    rows = corner(inputs["points"])[:IN_BOX]
    few = {name: column[rows] for name, column in inputs.items()}
    exact = spatial.redshift_space_sums(
        few["points"], LONG_EDGES, MU_EDGES, False, "z", weights=few["weights"], boxsize=SIDE
    )[1]
    return relative_error(run(few).weighted, exact)


def jackknifed_fractions(first, second):
    """The share of pairs in each bin with each patch left out, from positions and labels."""
    (a, a_labels), (b, b_labels) = first, second
    distances, edges = cdist(a, b), chord(SKY_EDGES)
    i, j = np.nonzero((distances >= edges[0]) & (distances < edges[-1]))
    counts = np.zeros((N_PATCHES, N_PATCHES, len(edges) - 1))
    np.add.at(counts, (a_labels[i], b_labels[j], np.digitize(distances[i, j], edges) - 1), 1)
    within = counts.diagonal().T
    across = counts.sum(axis=0) + counts.sum(axis=1) - 2 * within
    kept = counts.sum(axis=(0, 1)) - within - across * N_PATCHES / (2 + 2**0.5 * (N_PATCHES - 1))
    n_a, n_b = (len(each) - np.bincount(each, minlength=N_PATCHES) for each in (a_labels, b_labels))
    distinct = 1 - (first is second) / len(a)
    return kept / (n_a * n_b * distinct)[:, np.newaxis]


def of_jackknife(inputs, run):
    rows = np.sort(np.argsort(np.hypot(inputs["ra"], inputs["dec"]))[:ON_SKY])
    few = {name: column[rows] for name, column in inputs.items()}
    skies = np.split(np.array([few["ra"], few["dec"]]), [ON_SKY // 10], axis=1)
    patches = fa.sky_patches(*skies[1], N_PATCHES)
    data, randoms = ((unit_vectors(*sky), patches.assign(*sky).data) for sky in skies)
    dd, dr, rr = (
        jackknifed_fractions(*pair) for pair in ((data, data), (data, randoms), (randoms, randoms))
    )
    exact = np.sqrt(N_PATCHES - 1) * np.std((dd - 2 * dr + rr) / rr, axis=0)
    return relative_error(run(few).error, exact)


ERRORS = {
    "P5": Error(
        f"Relative, in the weighted counts of a patch of {IN_BOX:,} points, against every pair",
        by_mu,
        1e-12,
    ),
    "P6": Error(
        f"Relative, in the jackknife errors of a patch of {ON_SKY:,} points, against every pair",
        of_jackknife,
        1e-9,
    ),
}
