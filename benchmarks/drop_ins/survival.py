"""SciPy's ecdf and lifelines' fitter. On S1, each side gives the values, the curve and its band."""

import warnings

import numpy as np

import fastastro as fa
from benchmarks.drop_in import Races


def sample(n):
    rng = np.random.default_rng(0)
    return rng.lognormal(size=n), rng.random(n) < 0.3


def small_ecdf(n, censored):
    from scipy import stats

    from fastastro.compat.scipy import ecdf

    data = stats.CensoredData.right_censored(*sample(n)) if censored else sample(n)[0]
    return lambda: ecdf(data).cdf.probabilities, lambda: stats.ecdf(data).cdf.probabilities


def native(inputs, curve):
    estimate = fa.kaplan_meier(inputs["values"], lower_limit=inputs["is_limit"])
    _, probabilities, (low, high) = estimate.value, getattr(estimate, curve)(), estimate.band()
    middle = len(low) // 2
    return probabilities[middle], high[middle] - low[middle]


def large_ecdf(inputs):
    from scipy.stats import CensoredData

    from fastastro.compat.scipy import ecdf

    data = CensoredData.right_censored(inputs["values"], inputs["is_limit"])

    def call():
        cdf = ecdf(data).cdf
        with warnings.catch_warnings(action="ignore"):  # the band is NaN where the cdf is 0 or 1
            low, high = cdf.confidence_interval(method="log-log")
        middle = len(cdf.quantiles) // 2
        return cdf.probabilities[middle], high.probabilities[middle] - low.probabilities[middle]

    return call, lambda: native(inputs, "cdf")


def small_fitter(n):
    import lifelines

    from fastastro.compat.lifelines import KaplanMeierFitter

    values, is_limit = sample(n)

    def call(fitter):
        fitted = fitter().fit(values, ~is_limit)
        _ = fitted.event_table, fitted.median_survival_time_, fitted.cumulative_density_
        return fitted.confidence_interval_

    return lambda: call(KaplanMeierFitter), lambda: call(lifelines.KaplanMeierFitter)


def large_fitter(inputs):
    from fastastro.compat.lifelines import KaplanMeierFitter

    detected = ~inputs["is_limit"]

    def call():
        fitted = KaplanMeierFitter().fit(inputs["values"], detected)
        middle = (len(fitted.timeline) - 1) // 2 + 1  # its tables open with a row at zero
        low, high = fitted.confidence_interval_.to_numpy()[middle]
        return fitted.survival_function_.to_numpy()[middle, 0], high - low

    return call, lambda: native(inputs, "sf")


RACES = [
    Races("scipy.ecdf", lambda n: small_ecdf(n, False)),
    Races("scipy.ecdf, censored", lambda n: small_ecdf(n, True), {"S1": large_ecdf}),
    Races("lifelines.KaplanMeierFitter", small_fitter, {"S1": large_fitter}),
]
