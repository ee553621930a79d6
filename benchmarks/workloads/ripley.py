"""Ripley's K beside astropy's and spatstat's."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, SelfTimed, Workload

SPATSTAT = """
suppressMessages(library(spatstat.explore))
path <- commandArgs(TRUE)[1]
xy <- matrix(readBin(path, "double", file.size(path) / 8), nrow = 2)
X <- ppp(xy[1, ], xy[2, ])
r <- seq(0, as.numeric(commandArgs(TRUE)[2]), length.out = 513)
invisible(Kest(X[1:100], correction = "isotropic"))
seconds <- system.time(K <- Kest(X, r = r, correction = "isotropic"))[["elapsed"]]
cat(sprintf("%.17g", c(seconds, K$iso)))
"""


def uniform_points(scale):
    points = np.random.default_rng(4).random((2000 * scale, 2))
    return {"points": points, "radii": np.linspace(0, 0.25, 100)}


def many_uniform_points(scale):
    points = np.random.default_rng(4).random((20_000 * scale, 2))
    # spatstat's default radii, the last of which holds a thousand neighbours
    return {"points": points, "radii": np.linspace(0, np.sqrt(1000 / (np.pi * len(points))), 513)}


def far_radii(scale):
    """A quarter of the side, which holds four thousand neighbours."""
    return {**many_uniform_points(scale), "radii": np.linspace(0, 0.25 / np.sqrt(scale), 513)}


def isotropic_k(inputs):
    return fa.ripley_k(inputs["points"], inputs["radii"], window=((0, 1), (0, 1)))


def prepare_astropy(inputs):
    from astropy.stats import RipleysKEstimator

    estimator = RipleysKEstimator(area=1, x_min=0, x_max=1, y_min=0, y_max=1)
    return lambda: estimator(inputs["points"], inputs["radii"], mode="ripley")


def agree_with_astropy(ours, theirs):
    # astropy weighs a pair by the circle around its earlier row alone, which adds a little noise.
    np.testing.assert_allclose(ours.k, theirs, rtol=0.01)


def prepare_spatstat(inputs):
    def call():
        with TemporaryDirectory() as folder:
            script, points = Path(folder, "k.R"), Path(folder, "points.bin")
            script.write_text(SPATSTAT)
            inputs["points"].tofile(points)
            command = ["Rscript", script, points, str(inputs["radii"][-1])]
            seconds, *k = map(float, subprocess.check_output(command).split())
        return SelfTimed(seconds, np.array(k))

    return call


def agree_with_spatstat(ours, theirs):
    np.testing.assert_allclose(ours.k, theirs, rtol=1e-9)


KEST = Peer(
    "spatstat",
    prepare_spatstat,
    agree_with_spatstat,
    target=5,
    note="Kest, timed inside R, on its one thread; K agrees to 1e-9",
)
WORKLOADS = [
    Workload(
        "P4",
        "Isotropic K of 2,000 points in the unit square, 100 radii to 0.25",
        uniform_points,
        isotropic_k,
        (Peer("astropy", prepare_astropy, agree_with_astropy, target=50),),
    ),
    Workload(
        "P4b",
        "Isotropic K of 2×10⁴ points in the unit square, at spatstat's 513 radii to 0.126",
        many_uniform_points,
        isotropic_k,
        (KEST,),
    ),
    Workload(
        "P4c",
        "Isotropic K of 2×10⁴ points in the unit square, 513 radii to 0.25",
        far_radii,
        isotropic_k,
        (KEST,),
    ),
]
