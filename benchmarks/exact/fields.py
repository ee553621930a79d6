"""Variograms and kriging, from dense matrices."""

import numpy as np

from benchmarks.workload import Error, relative_error
from benchmarks.workloads.fields import EDGES, MODEL
from tests.naive import fields


def of_variogram(inputs, run):
    few = {name: column[:2000] for name, column in inputs.items()}
    exact = fields.lag_sums(few["points"], few["values"], EDGES)[2]
    return relative_error(run(few).semivariance, exact)


def covariance(apart):
    return MODEL.partial_sill * np.exp(-apart / MODEL.range)


def of_kriging(inputs, run):
    points, values, at = inputs["points"], inputs["values"], inputs["at"][:50]
    exact = []
    for target in at:
        near = np.hypot(*(points - target).T).argsort()[:32]
        given = points[near], values[near], np.full(32, MODEL.nugget), target
        exact.append(fields.krige(*given, covariance, lambda some: np.ones((len(some), 1))))
    ours = run({**inputs, "at": at})
    return relative_error(np.column_stack([ours.estimate, ours.field_variance]), exact)


ERRORS = {
    "F1": Error("Relative, for 2,000 of the points, against every pair", of_variogram, 1e-11),
    "F2": Error("Relative, at 50 positions, against the system solved in full", of_kriging, 1e-9),
}
