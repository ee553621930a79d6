"""The bootstrap with infinitely many resamples."""

import numpy as np
from scipy import special, stats

from benchmarks.workload import Error, relative_error

GROUPS = 500


def ideal_error_of_median(values):
    """For an even number of values, from the joint law of the two middle order statistics."""
    x, n, k = np.sort(values - np.median(values)), len(values), len(values) // 2
    below = np.arange(n + 1) / n
    lower, upper = (np.diff(stats.binom.sf(rank - 1, n, below)) for rank in (k, k + 1))
    # The gap between the two spans steps i <= j if k draws lie below the one and k above the other.
    step, share = np.diff(x), below[1:-1]
    start = np.log(step) + k * np.log(share)
    end = np.log(step) + k * np.log1p(-share) + special.gammaln(n + 1) - 2 * special.gammaln(k + 1)
    squared_gap = np.sum(2 * np.exp(np.logaddexp.accumulate(start) + end) - np.exp(start + end))
    middle = (lower + upper) / 2
    return np.sqrt(middle @ x**2 - squared_gap / 4 - (middle @ x) ** 2)


def of_mean(inputs, run):
    values = inputs["values"]
    return relative_error(run(inputs).standard_error, values.std() / np.sqrt(len(values)))


def of_median(inputs, run):
    return relative_error(run(inputs).standard_error, ideal_error_of_median(inputs["values"]))


def of_groups(inputs, run):
    values, labels = inputs.values()
    exact = [ideal_error_of_median(values[labels == label]) for label in range(GROUPS)]
    return np.sqrt(np.mean((run(inputs).standard_error[:GROUPS] / exact - 1) ** 2))


IDEAL = (
    "Relative, in the standard error, against infinitely many resamples. It is Monte Carlo noise"
)
ERRORS = {
    "B1": Error(IDEAL, of_mean, 0.025),  # the noise is 1 / sqrt(2 × resamples), or 0.007
    "B2": Error(IDEAL, of_median, 0.025),
    "B3": Error(f"The same, as the root mean square over {GROUPS} groups", of_groups, 0.03),
}


def of_statistic(field, exact):
    """A p-value from random arrangements has no exact twin, but the statistic of the data has."""

    def measure(inputs, run):
        return relative_error(getattr(run(inputs), field), exact(**inputs))

    return Error("Relative, in the statistic of the data, against SciPy's", measure, 1e-9)


ERRORS |= {
    "B4": of_statistic("statistic", lambda x, y, **_: x.mean() - y.mean()),
    "B5": of_statistic("statistic", lambda values, **_: stats.f_oneway(*np.split(values, 3))[0]),
    "B6": of_statistic("coefficient", lambda x, y, **_: stats.pearsonr(x, y)[0]),
    "B7": of_statistic("coefficient", lambda x, y, **_: stats.spearmanr(x, y)[0]),
    "B8": of_statistic("coefficient", lambda x, y, **_: stats.kendalltau(x, y)[0]),
}
