"""Estimates with limits, from their definitions in extended precision. The values have no ties."""

import numpy as np

from benchmarks.workload import Error, relative_error


def at_risk(n):
    return np.arange(n, 0, -1, dtype=np.longdouble)


def curve_error(estimate, values, is_limit):
    order = np.argsort(values)
    exact = 1 - np.cumprod(1 - ~is_limit[order] / at_risk(len(values)))
    return np.abs(estimate.cdf(values[order]) - exact).max()


def of_curve(inputs, run):
    return curve_error(run(inputs)[0], **inputs)


def of_curves(inputs, run):
    values, is_limit, labels = inputs.values()
    found, table = run(inputs), np.argsort(labels).reshape(labels.max() + 1, -1)
    return max(
        curve_error(found.curve(label), values[rows], is_limit[rows])
        for label, rows in enumerate(table)
    )


def of_logrank(inputs, run):
    order = np.argsort(inputs["values"])
    first, detected = inputs["groups"][order] == 0, ~inputs["is_limit"][order]
    share = np.cumsum(first[::-1])[::-1] / at_risk(len(order))
    exact = (first - share)[detected].sum() / np.sqrt((share * (1 - share))[detected].sum())
    return relative_error(run(inputs).statistic, exact)


def of_cox(inputs, run):
    found, order = run(inputs), np.argsort(-inputs["y"])
    x, detected = inputs["x"][order].astype(np.longdouble), ~inputs["is_limit"][order]
    hazard = np.exp(x @ found.coefficient)[:, None]
    score = (x - np.cumsum(hazard * x, axis=0) / np.cumsum(hazard, axis=0))[detected].sum(axis=0)
    return np.abs(score * found.coefficient_error).max()


PRODUCT = "Absolute, in the distribution, against the product in extended precision"
ERRORS = {
    "S1": Error(PRODUCT, of_curve, 1e-10),
    "S2": Error(PRODUCT, of_curves, 1e-10),
    "U1": Error("Relative, in the statistic, against sums in extended precision", of_logrank, 1e-9),
    "U2": Error("The distance from the likelihood's maximum, in standard errors", of_cox, 1e-4),
}
