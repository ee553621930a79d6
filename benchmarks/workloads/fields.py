"""Variograms and kriging beside gstat's."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, SelfTimed, Workload

EDGES = np.linspace(0, 40, 16)
MODEL = fa.VariogramModel("exponential", 1.0, 10.0, nugget=0.1)
GSTAT = """
suppressMessages({{library(sp); library(gstat)}})
path <- commandArgs(TRUE)
rows <- matrix(readBin(path, "double", file.size(path) / 8), nrow = 5)
data <- SpatialPointsDataFrame(t(rows[1:2, ]), data.frame(z = rows[3, ]))
at <- SpatialPoints(t(rows[4:5, ]))
seconds <- system.time(answer <- {call})[["elapsed"]]
writeBin(c(seconds, answer${first}, answer${second}), path)
"""


def noisy_field(n):
    """Points at unit density, so that each has as many neighbours at any scale."""
    rng = np.random.default_rng(6)
    points, at = rng.random((2, n, 2)) * np.sqrt(n)
    values = np.sin(points / 10).sum(axis=1) + rng.normal(0, 0.3, n)
    return {"points": points, "values": values, "at": at}


def gstat(call, first, second):
    def prepare(inputs):
        def run():
            with TemporaryDirectory() as folder:
                script, numbers = Path(folder, "field.R"), Path(folder, "numbers.bin")
                script.write_text(GSTAT.format(call=call, first=first, second=second))
                np.column_stack([inputs["points"], inputs["values"], inputs["at"]]).tofile(numbers)
                subprocess.run(["Rscript", script, numbers], check=True)
                found = np.fromfile(numbers)
            return SelfTimed(found[0], found[1:].reshape(2, -1))

        return run

    return prepare


def agree_on(*names):
    def agree(ours, theirs):
        found = [getattr(ours, name) for name in names]
        np.testing.assert_allclose(found, theirs, rtol=1e-9, atol=1e-9)

    return agree


WORKLOADS = [
    Workload(
        "F1",
        "Variogram of 2×10⁴ points in a plane, 15 bins to 0.28 of the side",
        lambda scale: noisy_field(20_000 * scale),
        lambda inputs: fa.variogram(inputs["values"], inputs["points"], edges=EDGES),
        (
            Peer(
                "gstat",
                gstat("variogram(z ~ 1, data, cutoff = 40, width = 40 / 15)", "np", "gamma"),
                agree_on("counts", "semivariance"),
                note="Timed inside R, on its one thread. Counts and semivariances are compared",
            ),
        ),
    ),
    Workload(
        "F2",
        "Ordinary kriging from 10⁵ points to 10⁵ others, 32 neighbours, with variances",
        lambda scale: noisy_field(100_000 * scale),
        lambda inputs: fa.krige(**inputs, model=MODEL),
        (
            Peer(
                "gstat",
                gstat(
                    'krige(z ~ 1, data, at, vgm(1, "Exp", 10, 0.1), nmax = 32, debug.level = 0)',
                    "var1.pred",
                    "var1.var",
                ),
                agree_on("estimate", "variance"),
                note="Timed inside R, on its one thread. Estimates and variances are compared",
            ),
        ),
    ),
]
