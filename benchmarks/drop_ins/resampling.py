"""SciPy's and astropy's resampling. The random streams differ, so scatters are compared."""

from functools import partial

import numpy as np

import fastastro as fa
from benchmarks.drop_in import Races
from benchmarks.workloads.resampling import GROUP_SIZE
from fastastro.compat import astropy as for_astropy
from fastastro.compat import scipy as for_scipy


def values(n):
    return np.random.default_rng(0).normal(size=n)


def root_mean_square(x, axis=-1):
    return np.sqrt(np.mean(x * x, axis=axis))


def difference(x, y, axis):
    return x.mean(axis=axis) - y.mean(axis=axis)


def product(x, y, axis):
    return np.mean(x * y, axis=axis)


def small_bootstrap(statistic, n):
    from scipy import stats

    x = values(n)
    return tuple(
        lambda library=library: library.bootstrap((x,), statistic, rng=1).standard_error
        for library in (for_scipy, stats)
    )


def small_permutation_test(statistic, kind, n):
    from scipy import stats

    data, options = np.split(values(n), 2), {"permutation_type": kind, "rng": 1}
    return tuple(
        lambda test=test: test(data, statistic, **options).null_distribution.std()
        for test in (for_scipy.permutation_test, stats.permutation_test)
    )


def small_astropy(bootfunc, n):
    from astropy import stats

    x = values(n)

    def scatter(library):
        np.random.seed(1)  # noqa: NPY002
        return library.bootstrap(x, bootfunc=bootfunc).std()

    return partial(scatter, for_astropy), partial(scatter, stats)


def one_sample(statistic, inputs):
    x = inputs["values"]
    return (
        lambda: for_scipy.bootstrap((x,), statistic, rng=1).standard_error,
        lambda: fa.bootstrap(x, statistic, rng=1).standard_error,
    )


def one_sample_astropy(statistic, inputs):
    x = inputs["values"]
    return (
        lambda: for_astropy.bootstrap(x, 9999, bootfunc=statistic).std(),
        lambda: fa.bootstrap(x, statistic, rng=1).standard_error,
    )


def many_groups(inputs):
    x, labels, options = inputs["values"], inputs["labels"], {"n_resamples": 999, "rng": 1}
    table = x[np.argsort(labels)].reshape(-1, GROUP_SIZE)
    return (
        lambda: for_scipy.bootstrap((table,), np.median, axis=1, **options).standard_error.mean(),
        lambda: fa.bootstrap(x, "median", groups=labels, **options).standard_error.mean(),
    )


def scipy_bootstrap(name, statistic, **large):
    return Races(f"scipy bootstrap, {name}", partial(small_bootstrap, statistic), large, rtol=0.05)


def astropy_bootstrap(name, bootfunc, **large):
    # The scatter of astropy's hundred resamples is itself uncertain by a tenth.
    return Races(f"astropy bootstrap, {name}", partial(small_astropy, bootfunc), large, rtol=0.3)


RACES = [
    scipy_bootstrap("mean", np.mean, B1=partial(one_sample, np.mean)),
    scipy_bootstrap("median", np.median, B2=partial(one_sample, np.median), B3=many_groups),
    scipy_bootstrap("other function", root_mean_square),
    *(
        Races(
            f"scipy permutation_test, {kind}", partial(small_permutation_test, f, kind), rtol=0.05
        )
        for kind, f in {
            "independent": difference,
            "samples": difference,
            "pairings": product,
        }.items()
    ),
    astropy_bootstrap("resamples", None),
    astropy_bootstrap("mean", np.mean, B1=partial(one_sample_astropy, np.mean)),
    astropy_bootstrap("median", np.median, B2=partial(one_sample_astropy, np.median)),
    astropy_bootstrap("other function", root_mean_square),
]
